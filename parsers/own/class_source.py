"""A user's class, imported and checked against the contract of `protocol.ParserClass`."""

import dataclasses
import hashlib
import importlib
import inspect
import sys
import traceback
import types
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from ...datasets.sentence import TreeKind
from ...datasets.text import user_path
from ...infra.errors import InputError
from ...infra.settings import build, setting_error, suggestion
from ..protocol import Workplace
from .classes import Instance
from .fields import check_fields, dataclass_of, defaults_of
from .modules import own_modules
from .running.transcript import Keep
from .spec import WHOLE_CONLLU

_CONTRACT = "docs/own-parser.md shows a whole class."
_EMPTY = hashlib.sha256().hexdigest()


class ClassSource:
    reads_gold_tags = False

    def __init__(
        self,
        name: str,
        target: str,
        base: Path | None,
        version: str,
        where: str,
        whole_conllu: bool = False,
        listed: Sequence[Path] = (),
    ) -> None:
        """`listed` are the `files` of its table in the study."""
        self.name, self._where = name, where
        module, attribute, path = _parts_of(target, base, where)
        folder = path.parent if path else base
        self._modules = own_modules(path.name if path else module, folder, listed)
        with self._modules.in_place():
            self._class = _imported(module, attribute, path, where)
            self._check()
            file = _file_of(self._class)
        self._modules.note_import()
        self.definition: dict[str, Any] = {
            "class": attribute if path else target,
            "source": hashlib.sha256(file.read_bytes()).hexdigest() if file else "",
        }
        known = self.definition["source"], _EMPTY
        imports = {n: found for n, found in self._modules.imported().items() if found not in known}
        # Version 0.1 could run another parser's module of the same name. The entry gives every
        # parser that has modules a key that it did not have then, and leaves the others' alone.
        if imports or any(one != file for given in listed for one in _python_files(given)):
            self.definition["imports"] = imports
        if whole_conllu or getattr(self._class, WHOLE_CONLLU, False) is True:
            if self.kind != "dependency":
                raise setting_error(
                    where, f"{WHOLE_CONLLU} is for dependency parsers", "Remove it."
                )
            self.definition[WHOLE_CONLLU] = True
        self.version = " ".join(filter(None, [str(getattr(self._class, "version", "")), version]))

    def _check(self) -> None:
        cls, where = self._class, self._where
        self.kind: TreeKind = getattr(cls, "kind", None)  # type: ignore[assignment]
        if self.kind not in get_args(TreeKind):
            remedy = 'Give it kind = "dependency" or kind = "constituency".'
            raise setting_error(where, f"{cls.__name__}.kind is {self.kind!r}", remedy)
        self.uses_gpu = bool(getattr(cls, "uses_gpu", False))
        self.ranges = getattr(cls, "ranges", {})
        self.settings = self._dataclass("Settings") or dataclass_of("Settings", {"seed": 1})
        self.decoding = self._dataclass("Decoding")
        settings, decoding = defaults_of(self.settings), defaults_of(self.decoding)
        self.takes_vectors = "word_dim" in settings
        if type(settings.get("seed")) is not int:
            raise setting_error(where, "its Settings have no seed", "Add `seed: int = 1`.")
        if both := sorted(settings.keys() & {*decoding, "tags"}):
            raise setting_error(where, f"'{both[0]}' is a choice after training", "Rename it.")
        if decoding.get("tags", "own") not in ("own", "gold"):
            raise setting_error(where, "Decoding.tags must be 'own' or 'gold'")
        self._check_method("__init__", "settings", "place")
        self._check_method("train", "training")
        self._check_method("parse", "sentences", *["decoding"] * bool(decoding))

    def start(self, settings: Any, place: Workplace, keep: Keep | None) -> Instance:
        return Instance(self._class, self.definition["class"], settings, place, keep, self._modules)

    def _dataclass(self, name: str) -> Any:
        cls = getattr(self._class, name, None)
        if cls is None:
            return None
        if not (isinstance(cls, type) and dataclasses.is_dataclass(cls)):
            raise setting_error(self._where, f"its {name} are no dataclass", _CONTRACT)
        try:
            defaults = defaults_of(cls)
            check_fields(defaults, name)
            build(cls, defaults)
        except InputError as error:
            raise setting_error(self._where, error.cause, error.remedy) from None
        except Exception as error:
            remedy = "Give every field a plain type and a default."
            raise setting_error(self._where, f"its {name} fail: {error}", remedy) from None
        return cls if defaults else None

    def _check_method(self, name: str, *arguments: str) -> None:
        method = getattr(self._class, name, None)
        try:
            if not callable(method) or method is object.__init__:
                raise TypeError
            inspect.signature(method).bind("self", *arguments)
        except TypeError:
            cause = f"{self._class.__name__} needs a method {name}(self, {', '.join(arguments)})"
            raise setting_error(self._where, cause, _CONTRACT) from None
        except ValueError:  # compiled code has no signature to check
            pass


def _parts_of(target: str, base: Path | None, where: str) -> tuple[str, str, Path | None]:
    """The module, the class, and the module's path if it is named as a file."""
    module, _, attribute = target.rpartition(":")
    if not module or not attribute:
        remedy = "Write file.py:Class or package.module:Class."
        raise setting_error(where, f"'{target}' names no class", remedy)
    path = (base or Path()) / user_path(module) if module.endswith(".py") else None
    if path and not path.is_file():
        raise setting_error(where, f"there is no file {path}", "Give it relative to the study.")
    return module, attribute, path


def _imported(module: str, attribute: str, path: Path | None, where: str) -> type:
    try:
        importlib.invalidate_caches()
        found: Any = _from_file(path) if path else importlib.import_module(module)
    except (Exception, SystemExit) as error:
        cause = f"importing {module} failed{_place(error)}: {type(error).__name__}: {error}"
        missing = isinstance(error, ModuleNotFoundError)
        remedy = (
            "Install it where parsesweep is installed."
            if missing
            else "Correct that error in your code."
        )
        raise setting_error(where, cause, remedy) from None
    for part in attribute.split("."):
        if not hasattr(found, part):
            classes = [name for name, value in vars(found).items() if isinstance(value, type)]
            remedy = suggestion(part, classes) if classes else _CONTRACT
            raise setting_error(where, f"{module} has no '{attribute}'", remedy)
        found = getattr(found, part)
    if not isinstance(found, type):
        raise setting_error(where, f"'{attribute}' is no class", _CONTRACT)
    return found


def _from_file(path: Path) -> types.ModuleType:
    """Named by its content, so that a process never runs an older edit under the newer's key."""
    code = path.read_bytes()
    name = f"parsesweep_own_{hashlib.sha256(code).hexdigest()[:16]}"
    if getattr(sys.modules.get(name), "__file__", None) != str(path):
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(code, path, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _place(error: BaseException) -> str:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.name == "<module>"]
    return f" at {Path(frames[0].filename).name}:{frames[0].lineno}" if frames else ""


def _file_of(cls: type) -> Path | None:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    return Path(file) if file and Path(file).is_file() else None


def _python_files(path: Path) -> list[Path]:
    return [path] if path.suffix == ".py" else list(path.rglob("*.py"))
