"""A user's architecture, as a study or an entry point defines it."""

import dataclasses
import functools
import hashlib
import importlib.metadata
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...datasets.text import user_path
from ...infra.errors import InputError
from ...infra.settings import setting_error
from ..capabilities import Capabilities, by_field_names
from ..protocol import Implementation
from ..registry import ARCHITECTURES, Architecture
from .class_source import ClassSource
from .command_source import CommandSource
from .fields import defaults_of
from .imports import file_checksum
from .parser import OwnImplementation, Source
from .running.transcript import Keep
from .spec import ALSO_FOR_A_CLASS, WHOLE_CONLLU, ArchitectureSpec

ENTRY_POINTS = "parsesweep.architectures"
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_FILE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


@dataclass(frozen=True, kw_only=True)
class OwnArchitecture(Architecture):
    source: Source
    spec: ArchitectureSpec | None = None
    """None for an entry point."""
    base: Path = field(default_factory=Path)
    keep: Keep | None = None

    @property
    def settings(self) -> Any:
        return self.source.settings

    @property
    def decoding(self) -> Any:
        return self.source.decoding

    @property
    def ranges(self) -> Any:
        return self.source.ranges if isinstance(self.source, ClassSource) else {}

    @property
    def capabilities(self) -> Capabilities:
        whole = WHOLE_CONLLU in self.source.definition
        found = dataclasses.replace(by_field_names(self.settings), whole_conllu=whole)
        return found if self.source.takes_vectors else dataclasses.replace(found, vector_width=None)

    @property
    def implementation(self) -> Implementation:
        return OwnImplementation(self.source, self._files, self.definition, self.keep)

    @functools.cached_property
    def definition(self) -> dict[str, Any]:
        """Its part of a trial's key. Asking for it checks that files and programs are there."""
        checksums = {name: self._checksum(name, path) for name, path in self._files.items()}
        if isinstance(self.source, CommandSource):
            self.source.check_programs(self.base, self._files)
        return {"kind": self.kind} | self.source.definition | {"files": checksums}

    @functools.cached_property
    def traits(self) -> dict[str, Any]:
        """What a `StoredArchitecture` needs besides the definition; no part of a key."""
        return {"uses_gpu": self.uses_gpu, "decoding": defaults_of(self.decoding)}

    @functools.cached_property
    def launch(self) -> dict[str, Any]:
        """What a worker needs to find it again, with `lookup.launched`."""
        return {"base": str(self.base), "spec": self.spec and dataclasses.asdict(self.spec)}

    @property
    def _files(self) -> dict[str, Path]:
        files = self.spec.files if self.spec else {}
        return {name: self.base / user_path(path) for name, path in files.items()}

    def _checksum(self, name: str, path: Path) -> str:
        try:
            if not path.is_dir():
                return file_checksum(path)
            below = sorted(p for p in path.rglob("*") if p.is_file() and _counts(p, path))
            lines = (f"{p.relative_to(path).as_posix()} {file_checksum(p)}\n" for p in below)
            return hashlib.sha256("".join(lines).encode(errors="surrogateescape")).hexdigest()
        except OSError as error:
            key = f"architectures.{self.name}.files.{name}"
            remedy = f"Give its path, relative to the study file, there or by --set {key}=PATH."
            raise setting_error(key, f"{error.filename}: {error.strerror}", remedy) from None


def defined(name: str, spec: ArchitectureSpec, base: Path) -> OwnArchitecture:
    """Imports the class, if it is one: `spec` must come from a study that the user named."""
    where, base = f"architectures.{name}", base.absolute()
    if name in ARCHITECTURES:
        raise setting_error(where, "a built-in architecture has this name", "Choose another.")
    if not _NAME.fullmatch(name):
        raise setting_error(where, "cannot be a name", "Use letters, digits, _ and -.")
    for file in spec.files:
        if not _FILE_NAME.fullmatch(file):
            remedy = "Use letters, digits and _."
            raise setting_error(f"{where}.files.{file}", "cannot be a name", remedy)
    source: Source
    if spec.python_class is None:
        source = CommandSource(name, spec, where)
    else:
        usual = ArchitectureSpec()
        for key in (one.name for one in dataclasses.fields(spec)):
            if key not in ALSO_FOR_A_CLASS and getattr(spec, key) != getattr(usual, key):
                remedy = f"Remove it; a class's settings go under [parsers.{name}]."
                raise setting_error(f"{where}.{key}", "is for command lines, not a class", remedy)
        version, key = str(spec.version), f"{where}.python_class"
        listed = [base / user_path(path) for path in spec.files.values()]
        source = ClassSource(name, spec.python_class, base, version, key, spec.whole_conllu, listed)
    return OwnArchitecture(*_basics(source), source=source, spec=spec, base=base)


def entry_points() -> Mapping[str, importlib.metadata.EntryPoint]:
    """Listing them imports nothing."""
    points = importlib.metadata.entry_points(group=ENTRY_POINTS)
    return {point.name: point for point in points if point.name not in ARCHITECTURES}


def installed(point: importlib.metadata.EntryPoint) -> OwnArchitecture:
    package = f"{point.dist.name} {point.dist.version}" if point.dist else ""
    try:
        source = ClassSource(point.name, f"{point.module}:{point.attr or ''}", None, package, "")
    except InputError as error:
        cause = f"the architecture '{point.name}' of {package}: {error.cause}"
        raise InputError(cause, error.remedy) from None
    return OwnArchitecture(*_basics(source), source=source)


def _basics(source: Source) -> tuple[Any, ...]:
    return source.name, source.kind, source.version, source.uses_gpu


def _counts(file: Path, folder: Path) -> bool:
    """Not what running or version control leaves in a folder."""
    parts = file.relative_to(folder).parts
    return not any(part.startswith(".") or part == "__pycache__" for part in parts)
