"""Rough time and disk for a trial, for the plan and to start long trials first."""

from ...parsers.capabilities import Cost
from .trial import Trial

_START_SECONDS = 0.5


def seconds_of(trial: Trial) -> float | None:
    """On one core. None for an architecture that declares no cost, such as a user's own."""
    cost = _cost(trial)
    return None if cost is None else _START_SECONDS + cost.seconds


def bytes_of(trial: Trial) -> float | None:
    """Of its model."""
    cost = _cost(trial)
    return None if cost is None else cost.model_bytes


def _cost(trial: Trial) -> Cost | None:
    architecture, inputs = trial.architecture, trial.training
    if (cost := architecture.capabilities.cost) is None:
        return None
    settings = architecture.settings(**inputs["settings"])
    return cost(settings, trial.words, bool(inputs.get("function_labels")))
