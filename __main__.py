"""`python -m parsesweep` from a wheel; in a checkout, `parsesweep.py` does the same."""

from parsesweep.sweeps.cli import main

main()
