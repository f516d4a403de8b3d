"""The JSON records of a trial's folder. docs/reference/commands.md says what each field means."""

from collections.abc import Iterable
from typing import Any, NotRequired, TypedDict

from ..provenance import Provenance


class TrainingInputs(TypedDict):
    """All that a trial's key is a hash of. Data is named by its digest."""

    architecture: str
    version: int | str
    settings: dict[str, Any]
    train: str
    dev: str
    vectors: NotRequired[str | None]
    trees: NotRequired[dict[str, Any]]
    function_labels: NotRequired[bool]
    definition: NotRequired[dict[str, Any]]
    """Of a user's own parser."""
    encoder: NotRequired[dict[str, Any]]
    """Of a pretrained encoder: its digest, layer and width, which the key has for its name."""


class TrainingProvenance(Provenance):
    device: str
    threads: int
    card: NotRequired[str]
    """The name of the GPU."""


class TrialRecord(TypedDict):
    training: TrainingInputs
    curve: list[dict[str, float]]
    tally: dict[str, int]
    facts: dict[str, str | int | float]
    provenance: TrainingProvenance
    started: float
    resumed: bool
    cpu_seconds: float
    model_files: NotRequired[dict[str, int | None] | None]
    """The size of each, which the store fills in; None once the model was dropped on purpose."""


class EvaluationRecord(TypedDict):
    test: str
    decoding: dict[str, Any] | None
    scoring: dict[str, Any]
    predictions: str
    tally: dict[str, int]
    breakdown: dict[str, Any]
    counts_bytes: NotRequired[int]
    """The store fills it in."""


class Spent(TypedDict):
    cpu_seconds: float
    gpu_seconds: float


def total(parts: Iterable[Spent | None]) -> Spent:
    known = list(filter(None, parts))
    return {
        "cpu_seconds": sum(part["cpu_seconds"] for part in known),
        "gpu_seconds": sum(part["gpu_seconds"] for part in known),
    }


class FailureRecord(TypedDict):
    cause: str
    details: str
