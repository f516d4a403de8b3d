"""Keeps every released import path working: the one table of moves is `moves.toml`."""

import functools
import importlib
import importlib.abc
import importlib.machinery
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

_PREFIX = "parsesweep."


def install() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


@functools.cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@functools.cache
def _released_modules() -> set[str]:
    """Those that have moved, or lost a name."""
    return {*_table()["modules"], *(name.rpartition(".")[0] for name in _table()["names"])}


def _home_of(module: str, name: str) -> tuple[ModuleType, str] | None:
    """Where a released module's name lives now, and what it is called there."""
    module = module.removeprefix(_PREFIX)
    if moved := _table()["names"].get(f"{module}.{name}"):
        module, _, name = moved.rpartition(".")
    elif module in _table()["modules"] and not name.startswith("__"):
        module = _table()["modules"][module]
    else:
        return None
    home = importlib.import_module(_PREFIX + module)
    return (home, name) if hasattr(home, name) else None


class _Released(ModuleType):
    """Passes on the names that it no longer holds."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [known for known in dir(self) if not known.startswith("_")]
        if (home := _home_of(self.__name__, name)) is None:
            raise AttributeError(f"module '{self.__name__}' has no attribute '{name}'")
        return getattr(*home)

    def __setattr__(self, name: str, value: Any) -> None:
        """A program that changes a constant must change the one that is read."""
        own = name in vars(self) or isinstance(value, ModuleType)
        if home := None if own else _home_of(self.__name__, name):
            setattr(*home, value)
        else:
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        module = self.__name__.removeprefix(_PREFIX)
        moved = (name.rpartition(".") for name in _table()["names"])
        names = {*vars(self), *(name for owner, _, name in moved if owner == module)}
        if successor := _table()["modules"].get(module):
            names |= set(vars(importlib.import_module(_PREFIX + successor)))
        return sorted(names)


class _StillThere(importlib.machinery.SourceFileLoader):
    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return _Released(spec.name)


class _Gone(importlib.abc.Loader):
    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return _Released(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if not name.startswith(_PREFIX) or name.removeprefix(_PREFIX) not in _released_modules():
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and spec.origin:  # not a folder in which only bytecode was left behind
            spec.loader = _StillThere(name, spec.origin)
            return spec
        is_package = any(
            f"{_PREFIX}{other}".startswith(f"{name}.") for other in _table()["modules"]
        )
        return importlib.machinery.ModuleSpec(name, _Gone(), is_package=is_package)
