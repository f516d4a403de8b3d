"""What an analysis consists of: questions, findings, scores and notes, as plain data."""
