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
_replaced: dict[tuple[ModuleType, str], list[Any]] = {}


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


def _is_submodule(package: ModuleType, name: str) -> bool:
    """Of today or of the release, and imported or not."""
    full = f"{package.__name__}.{name}"
    if full.removeprefix(_PREFIX) in _released_modules():
        return True
    path = vars(package).get("__path__")
    spec = importlib.machinery.PathFinder.find_spec(full, path) if path else None
    return bool(spec and spec.origin)


def _home_of(released: ModuleType, name: str) -> tuple[ModuleType, str] | None:
    """Where a name that a released module no longer holds is now, and what it is called there."""
    if name.startswith("__") or name in vars(released) or _is_submodule(released, name):
        return None
    module = released.__name__.removeprefix(_PREFIX)
    if moved := _table()["names"].get(f"{module}.{name}"):
        module, _, name = moved.rpartition(".")
    elif module in _table()["modules"]:
        module = _table()["modules"][module]
    else:
        return None
    return importlib.import_module(_PREFIX + module), name


class _Released(ModuleType):
    """Passes on the names that it no longer holds, so that a patch changes what is really read."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return self._offered()
        if (home := _home_of(self, name)) is None or not hasattr(*home):
            raise AttributeError(f"module '{self.__name__}' has no attribute '{name}'")
        return getattr(*home)

    def __setattr__(self, name: str, value: Any) -> None:
        if home := _home_of(self, name):
            if hasattr(*home):
                _replaced.setdefault(home, []).append(getattr(*home))
            setattr(*home, value)
        else:
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        """`mock` and pytest undo a patch by deleting it, so what it replaced comes back."""
        if (home := _home_of(self, name)) is None:
            super().__delattr__(name)
        elif earlier := _replaced.get(home):
            setattr(*home, earlier.pop())
        else:
            delattr(*home)

    def __dir__(self) -> list[str]:
        return sorted({*vars(self), *self._moved_names(), *self._successors_names()})

    def __reduce__(self) -> tuple[Any, ...]:
        """Ray pickles the modules that a remote function uses, but knows only plain ones."""
        return importlib.import_module, (self.__name__,)

    def _offered(self) -> list[str]:
        """The names for `import *`."""
        if listed := self._successors_names().get("__all__"):
            return sorted({*listed, *self._moved_names()})
        return [name for name in dir(self) if name[0] != "_" and not _is_submodule(self, name)]

    def _moved_names(self) -> list[str]:
        moved = (name.rpartition(".") for name in _table()["names"])
        return [name for owner, _, name in moved if _PREFIX + owner == self.__name__]

    def _successors_names(self) -> dict[str, Any]:
        successor = _table()["modules"].get(self.__name__.removeprefix(_PREFIX))
        return vars(importlib.import_module(_PREFIX + successor)) if successor else {}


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
