"""What a study can ask: of its groups, and of each compared setting. One file per question."""
