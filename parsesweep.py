"""parsesweep: find out whether a difference between parsers is real.

This file makes the five source folders beside it one package, so that our `datasets` never
shadows Hugging Face's. In a wheel it is the package's `__init__.py`.
"""

import importlib
import os
from typing import Any

__version__ = "0.2.0"
__path__ = [os.path.dirname(os.path.realpath(__file__))]

# Loaded on first use, so that importing the package costs nothing.
_API = {
    "InputError": "infra.errors",
    "Stopped": "infra.errors",
    "clean": "sweeps.commands.stores.clean",
    "compare": "sweeps.commands.compare",
    "diff": "sweeps.commands.diff",
    "export": "sweeps.commands.stores.export",
    "init": "sweeps.commands.init",
    "load_model": "sweeps.study.saved_models",
    "parse": "sweeps.commands.parse",
    "report": "sweeps.commands.report",
    "run": "sweeps.commands.run",
    "score": "sweeps.commands.score",
    "status": "sweeps.commands.status",
    "sync": "sweeps.commands.sync",
    "train": "sweeps.commands.train",
}
__all__ = list(_API)


def __getattr__(name: str) -> Any:
    if name not in _API:
        raise AttributeError(f"module 'parsesweep' has no attribute '{name}'")
    return getattr(importlib.import_module(f"parsesweep.{_API[name]}"), name)


if __name__ == "__main__":
    from parsesweep.sweeps.cli import main

    main()
