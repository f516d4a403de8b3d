"""parsesweep: find out whether a difference between parsers is real.

This file makes the five source folders beside it one package, so that our `datasets` never
shadows Hugging Face's. In a wheel it is the package's `__init__.py`.
"""

import os

__version__ = "0.1.0"
__path__ = [os.path.dirname(os.path.realpath(__file__))]

if __name__ == "__main__":
    from parsesweep.sweeps.cli import main

    main()
