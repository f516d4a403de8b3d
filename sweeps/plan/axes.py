"""The axes of a study, and the role that each plays."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

Axes = dict[str, Any]
"""A value for each axis that a trial or a score has."""
Cell = tuple[tuple[str, Any], ...]
"""Axes and their values as a dictionary key: what several scores have in common."""
CANDIDATE = "candidate"
"""The axis that numbers the settings which a search draws from its ranges."""


class Role(StrEnum):
    DATA = "data"
    """Chooses the text that a model learns from."""
    SYSTEM = "system"
    """Chooses the parser or one of its settings. Values of these axes are compared."""
    CHANCE = "chance"
    """Draws the same experiment again. Findings average over these, and learn the noise there."""
    EVALUATION = "evaluation"
    """Chooses how a trained model is tested."""


@dataclass(frozen=True)
class Axis:
    name: str
    role: Role
    title: str
    """Its name in a sentence or a table's header."""
    names_trial: bool = False
    """Whether its values explain themselves, and so lead a trial's name without their axis."""
    follows: str | None = None
    """The axis that fixes this one's value, so that it tells no two trials apart."""
    numbers_runs: bool = False
    """Whether it counts the runs of one cell, of which the best model may be kept."""


AXES = {
    axis.name: axis
    for axis in (
        Axis("treebank", Role.DATA, "treebank", names_trial=True),
        Axis("language", Role.DATA, "language", follows="treebank"),
        Axis("balance", Role.DATA, "balancing", names_trial=True),
        Axis("train_on", Role.DATA, "training group", names_trial=True),
        Axis("train_sentences", Role.DATA, "training sentences"),
        Axis("architecture", Role.SYSTEM, "architecture", names_trial=True),
        Axis("rare_threshold", Role.SYSTEM, "rare-word threshold"),
        Axis("function_labels", Role.SYSTEM, "function labels"),
        Axis(CANDIDATE, Role.SYSTEM, "candidate"),
        Axis("seed", Role.CHANCE, "seed", numbers_runs=True),
        Axis("data_seed", Role.CHANCE, "split"),
        Axis("fold", Role.CHANCE, "fold"),
        Axis("data_repeat", Role.CHANCE, "repeat", numbers_runs=True),
        Axis("data_half", Role.CHANCE, "half", numbers_runs=True),
        Axis("placebo", Role.CHANCE, "placebo draw"),
        Axis("test_treebank", Role.EVALUATION, "test treebank"),
        Axis("test_on", Role.EVALUATION, "test group"),
        Axis("tags", Role.EVALUATION, "tags"),
    )
}
RUN_AXES = tuple(name for name, axis in AXES.items() if axis.numbers_runs)


def role_of(name: str, after_training: Collection[str] = ()) -> Role:
    """An axis outside the table is a setting: of the scorer or decoder, or else of the parser."""
    if name in AXES:
        return AXES[name].role
    return Role.EVALUATION if name in after_training else Role.SYSTEM


def axes_with(*roles: Role) -> tuple[str, ...]:
    """The table's axes of these roles. `Point.axes_with` also knows a study's own."""
    return tuple(name for name, axis in AXES.items() if axis.role in roles)


def title_of(name: str) -> str:
    return AXES[name].title if name in AXES else name.replace("_", " ")


def name_parts(axes: Mapping[str, Any]) -> tuple[Axes, Axes]:
    """The axes that lead a trial's name by their value alone, and the others that it needs."""
    plain = {name: axes[name] for name, axis in AXES.items() if axis.names_trial and name in axes}
    implied = {name for name, axis in AXES.items() if axis.follows}
    return plain, {name: v for name, v in axes.items() if name not in plain and name not in implied}


def without(axes: Axes, names: Sequence[str]) -> Cell:
    return tuple((name, value) for name, value in axes.items() if name not in names)


def shown(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
