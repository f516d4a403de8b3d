"""The built-in architectures by name. Importing this loads neither torch nor Numba."""

import importlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from ..datasets.sentence import TreeKind
from ..infra.errors import InputError
from ..infra.settings import suggestion
from .capabilities import Capabilities, by_field_names
from .protocol import MODEL_FILE, MODEL_FORMAT, Implementation
from .ranges import RANGES


@dataclass(frozen=True)
class Architecture:
    """A folder of `parsers/` with the modules `settings` and `parser`."""

    name: str
    kind: TreeKind
    version: int | str
    """Part of every trial key: raise it when the same settings would train another model."""
    uses_gpu: bool = False
    by_default: bool = True
    """Whether a study that names no architecture runs it."""

    @property
    def settings(self) -> Any:
        """The frozen dataclass of training settings; has `seed` and `rare_threshold`."""
        return self._module("settings").Settings

    @property
    def decoding(self) -> Any:
        """The frozen dataclass of choices made after training, or None if there are none."""
        return getattr(self._module("settings"), "Decoding", None)

    @property
    def capabilities(self) -> Capabilities:
        declared = getattr(self._module("settings"), "CAPABILITIES", None)
        return declared or by_field_names(self.settings)

    @property
    def ranges(self) -> Any:
        """What a search draws its settings from, as in a study's `[search.ARCHITECTURE]`."""
        return RANGES.get(self.name, {})

    @property
    def takes_vectors(self) -> bool:
        return self.capabilities.vector_width is not None

    @property
    def implementation(self) -> Implementation:
        return cast(Implementation, self._module("parser"))

    def _module(self, name: str) -> Any:
        return importlib.import_module(f".{self.name}.{name}", __package__)


ARCHITECTURES = {
    architecture.name: architecture
    for architecture in (
        Architecture("transition", "dependency", version=1, uses_gpu=True),
        Architecture("graph", "dependency", version=1, uses_gpu=True),
        Architecture("pcfgla", "constituency", version=1),
        Architecture("biaffine", "dependency", version=2, uses_gpu=True, by_default=False),
        Architecture("span", "constituency", version=2, uses_gpu=True, by_default=False),
    )
}


def default_architectures() -> list[Architecture]:
    return [architecture for architecture in ARCHITECTURES.values() if architecture.by_default]


def architecture_named(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise InputError(f"unknown architecture '{name}'", suggestion(name, ARCHITECTURES))
    return ARCHITECTURES[name]


def description_of(model: Path) -> dict[str, Any]:
    """The content of a model's `MODEL_FILE`."""
    try:
        description = json.loads((model / MODEL_FILE).read_bytes())
        name, version = str(description["architecture"]), int(description["format"])
    except (OSError, ValueError, KeyError, TypeError):
        remedy = f"Give the folder that `parsesweep train` wrote; it holds {MODEL_FILE}."
        raise InputError("not a parsesweep model", remedy, model) from None
    if version > MODEL_FORMAT:
        raise InputError(f"model format {version} is too new", "Upgrade parsesweep.", model)
    return dict(description, architecture=name)
