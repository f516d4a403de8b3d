"""A user's architecture as a store knows it: enough to report on, and nothing to run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...infra.errors import InputError
from ..capabilities import Capabilities, by_field_names
from ..protocol import Implementation
from ..registry import Architecture
from .fields import dataclass_of


@dataclass(frozen=True, kw_only=True)
class StoredArchitecture(Architecture):
    values: Mapping[str, Any]
    decoding_defaults: Mapping[str, Any]

    @property
    def settings(self) -> Any:
        return dataclass_of("Settings", self.values)

    @property
    def decoding(self) -> Any:
        return dataclass_of("Decoding", self.decoding_defaults)

    @property
    def capabilities(self) -> Capabilities:
        return by_field_names(self.settings)

    @property
    def implementation(self) -> Implementation:
        raise InputError(f"a store cannot run {self.name}", "Name the study that defines it.")
