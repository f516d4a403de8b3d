"""Each command's flags. A command imports what it needs when it runs, so `--help` is quick."""
