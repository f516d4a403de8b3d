"""Running a user's code: command lines, the files that they get, their process and output."""
