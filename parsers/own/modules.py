"""Keeps the modules of a user's parser apart from all others in the process.

Two versions of a parser may each `import helper` from their own folder, and a worker runs one
after the other. Python would give both the first. So a parser's modules and its additions to
`sys.path` are in place only while it runs. They keep their plain names, which pickles rely on.
"""

import contextlib
import sys
import threading
import types
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from .imports import file_checksum, is_installed, module_files, names_in

_LOCK = threading.RLock()
_RUNNING: list["OwnModules"] = []
_KNOWN: dict[tuple[Any, ...], "OwnModules"] = {}


def own_modules(module: str, folder: Path | None, listed: Sequence[Path]) -> "OwnModules":
    """Those that this process has for the parser already, unless a file of theirs has changed."""
    key = module, folder, *listed
    if key not in _KNOWN or _KNOWN[key].is_stale():
        _KNOWN[key] = OwnModules(module, folder, listed)
    return _KNOWN[key]


class OwnModules:
    """`module` defines the class, `folder` holds it, and `listed` are its study's `files`."""

    def __init__(self, module: str, folder: Path | None, listed: Sequence[Path]) -> None:
        self._folder = folder
        self._modules: dict[str, types.ModuleType] = {}
        self._checksums: dict[Path, str] = {}
        self._first: list[str] = []
        self._last = [str(folder)] if folder else []
        self._names = _names_beside(module, folder, listed) if folder else set()
        self._outside: tuple[list[str], dict[str, types.ModuleType], set[str]] = [], {}, set()
        self.at_import: list[tuple[Path, Path]] | None = None
        """The files that importing the class read, each with its folder on the import path."""

    @contextlib.contextmanager
    def in_place(self) -> Iterator[None]:
        with _LOCK:
            if _RUNNING:  # one parser calls another
                _RUNNING[-1]._leave()
            _RUNNING.append(self)
            self._enter()
            try:
                yield
            finally:
                _RUNNING.pop()._leave()
                if _RUNNING:
                    _RUNNING[-1]._enter()

    def imported(self) -> dict[str, str]:
        """The checksums of the files of its own that it imports, at once or inside a function."""
        roots = dict.fromkeys(root for _, root in self.at_import or ())
        return module_files(self.at_import or [], [*roots], self._is_elsewhere)

    def is_stale(self) -> bool:
        return self.at_import is None or any(
            not path.is_file() or file_checksum(path) != checksum
            for path, checksum in self._checksums.items()
        )

    def note_import(self) -> None:
        if self.at_import is None:
            self.at_import = [
                (path, root)
                for name, module in self._modules.items()
                if (path := _file_of(module)) and (root := _root_of(name, module))
            ]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """For `sys.meta_path`: the modules beside the parser go before others of their name."""
        if name.partition(".")[0] not in self._names:
            return None
        spec = PathFinder.find_spec(name, path or [*self._added()[0], str(self._folder)])
        if spec and spec.origin and type(spec.loader) is SourceFileLoader:
            spec.loader = _FromSource(name, spec.origin)
        return spec

    def _is_elsewhere(self, name: str) -> bool:
        return name not in self._names and _is_library(name)

    def _added(self) -> tuple[list[str], list[str]]:
        """The entries that it has put before the process's own `sys.path`, and after it."""
        outside, now = self._outside[0], list(map(str, sys.path))
        middle = next((n for n in range(len(now)) if now[n : n + len(outside)] == outside), None)
        if middle is None:
            return [entry for entry in now if entry not in outside], []
        return now[:middle], now[middle + len(outside) :]

    def _enter(self) -> None:
        tops = self._names | {name.partition(".")[0] for name in self._modules}
        hidden = {n: sys.modules.pop(n) for n in list(sys.modules) if n.partition(".")[0] in tops}
        self._outside = list(map(str, sys.path)), hidden, set(sys.modules)
        sys.modules.update(self._modules)
        sys.path[:] = [*self._first, *sys.path, *self._last]
        sys.meta_path.insert(0, self)

    def _leave(self) -> None:
        outside, hidden, others = self._outside
        # A library may add a folder of its own while the parser imports it. That one stays.
        first, last = self._added()
        self._first, self._last = (
            [e for e in part if not is_installed(e)] for part in (first, last)
        )
        roots = {Path(entry).absolute() for entry in (*self._first, *self._last)}
        roots |= {self._folder} if self._folder and not is_installed(self._folder) else set()
        new = {name: module for name, module in list(sys.modules.items()) if name not in others}
        tops = {n for n, module in new.items() if "." not in n and _root_of(n, module) in roots}
        tops = (tops | self._names | self._modules.keys()) - {"parsesweep"}
        self._modules = {n: module for n, module in new.items() if n.partition(".")[0] in tops}
        for name, module in self._modules.items():
            del sys.modules[name]
            if (path := _file_of(module)) and path not in self._checksums:
                self._checksums[path] = file_checksum(path)
        sys.modules.update(hidden)
        sys.path[:] = [*filter(is_installed, first), *outside, *filter(is_installed, last)]
        sys.meta_path.remove(self)


class _FromSource(SourceFileLoader):
    """Cached bytecode would pass for a file that was edited within a second and kept its size."""

    def get_code(self, fullname: str) -> types.CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


def _names_beside(module: str, folder: Path, listed: Sequence[Path]) -> set[str]:
    """The modules and packages in `folder` that the parser's imports mean.

    A library keeps its name, since `stanza.py` may well wrap Stanza, unless the study lists the
    file that has it.
    """
    beside = {} if is_installed(folder) else names_in(folder)
    named = {path.resolve() for path in listed}
    return {
        name
        for name, path in beside.items()
        if not _is_library(name) or (path.resolve() in named and path.name != module)
    } - {"parsesweep"}


def _is_library(name: str) -> bool:
    libraries = [entry for entry in sys.path if is_installed(entry)]
    spec = PathFinder.find_spec(name, libraries)
    return name in (*sys.stdlib_module_names, "parsesweep") or spec is not None


def _file_of(module: object) -> Path | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return Path(file).absolute() if isinstance(file, str) and Path(file).is_file() else None


def _root_of(name: str, module: object) -> Path | None:
    """The folder on the import path in which the module, or its outermost package, was found."""
    if path := _file_of(module):
        depth = name.count(".") + (path.stem == "__init__")
        return path.parents[depth] if depth < len(path.parents) else None
    folders = () if "." in name else getattr(module, "__dict__", {}).get("__path__") or ()
    return next((Path(folder).absolute().parent for folder in folders), None)
