"""Reading output that is not one tree for each gold sentence, as language models write it."""
