#!/usr/bin/env python3
"""Runs the study `full`, or the one in PARSESWEEP_STUDY. Takes the flags of `parsesweep run`."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    root = Path(__file__).resolve().parent.parent
    # In place of this folder, whose modules would shadow others. In a wheel, `root` is the package.
    sys.path[0] = str(root if (root / "parsesweep.py").exists() else root.parent)
    from parsesweep.sweeps.cli import main

    main(["run", os.environ.get("PARSESWEEP_STUDY") or "full", *sys.argv[1:]])
