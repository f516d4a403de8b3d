"""A trial: one model to train, and the evaluations to make of it."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal

from ...datasets.sentence import TreeKind
from ...infra.store.records import TrainingInputs
from ...parsers.capabilities import EncoderUse
from ...parsers.own.stored import StoredArchitecture
from ...parsers.registry import ARCHITECTURES, Architecture
from .axes import Axes, name_parts

Part = Literal["test", "dev"]


@dataclass(frozen=True)
class Evaluation:
    key: str
    axes: Axes
    test: str
    """The digest of the test data."""
    decoding: dict[str, Any] | None
    scoring: dict[str, Any]
    part: Part = "test"
    """Dev data is scored only to choose among a search's candidates."""


@dataclass(frozen=True)
class Trial:
    key: str
    axes: Axes
    training: TrainingInputs
    words: int
    evaluations: list[Evaluation]

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.training["architecture"]]

    @property
    def kind(self) -> TreeKind:
        return self.architecture.kind

    @property
    def is_candidate(self) -> bool:
        """Whether it is trained for a search, and so scored on dev data alone."""
        return {evaluation.part for evaluation in self.evaluations} == {"dev"}

    @property
    def encoder(self) -> EncoderUse | None:
        if "encoder" not in self.training:
            return None
        architecture = self.architecture
        return architecture.capabilities.encoder(architecture.settings(**self.training["settings"]))

    @property
    def name(self) -> str:
        plain, rest = name_parts(self.axes)
        return " ".join([*plain.values(), *(f"{name}={value}" for name, value in rest.items())])

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Trial":
        evaluations = [Evaluation(**evaluation) for evaluation in values["evaluations"]]
        trial = (OwnTrial if "traits" in values else cls)(**values)
        return dataclasses.replace(trial, evaluations=evaluations)

    def stored(self) -> "Trial":
        """As a store should hold it."""
        return self


@dataclass(frozen=True)
class OwnTrial(Trial):
    """Of a user's own parser, whose `training` also has its `definition`."""

    traits: dict[str, Any]
    launch: dict[str, Any] | None
    """Its table in the study and the study's folder, for `run_trial` alone."""

    @property
    def architecture(self) -> Architecture:
        """Made of this trial's own values: nothing is imported, and nothing can be run."""
        return StoredArchitecture(
            self.training["architecture"],
            self.training["definition"]["kind"],
            self.training["version"],
            self.traits["uses_gpu"],
            values=self.training["settings"],
            decoding_defaults=self.traits["decoding"],
        )

    def stored(self) -> "OwnTrial":
        return dataclasses.replace(self, launch=None)
