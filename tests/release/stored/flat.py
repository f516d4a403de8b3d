"""A user's command. Its content is part of its trials' keys, so it must never change."""

import pathlib
import sys

label = pathlib.Path(sys.argv[2], "label")
lines = sys.stdin.read().splitlines()
if sys.argv[1] == "train":
    label.write_text("S" if sys.argv[3] == "1" else "NP")
else:
    for line in lines:
        print(f"( ({label.read_text()}", *(f"(NOUN {word})" for word in line.split()), "))")
