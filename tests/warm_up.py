"""Compiles kernels and bytecode once, where the tests' many processes would each do it."""

import importlib
import tempfile
from pathlib import Path

from parsesweep.infra.tracking.client import import_mlflow
from tests.sweeps.support import filled_store

if __name__ == "__main__":
    import_mlflow()
    importlib.import_module("ray.tune")
    with tempfile.TemporaryDirectory() as folder:
        parsers = "grid.architecture=[transition,graph,pcfgla]"
        filled_store(Path(folder), parsers, "grid.seed=1", "grid.train_on=female")
