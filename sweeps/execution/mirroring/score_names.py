"""The names of scores and registered models in MLflow. What differs is named differently."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from ....infra.tracking.names import mark_of, mlflow_name, shortened, spelled_out
from ...plan.axes import CANDIDATE, Cell, name_parts
from ...plan.plan import Plan
from ...plan.trial import Evaluation, Trial
from ...tasks.kinds import TASKS

ABROAD = ".test_treebank-"
_LONGEST_PATTERN = 232  # MLflow takes 250 characters, and a metric's own name needs the rest
_LONGEST_MODEL_NAME = 256

T = TypeVar("T", bound=Hashable)
N = TypeVar("N", bound=Hashable)


class Pattern(NamedTuple):
    """The name of an evaluation's scores, around that of each metric."""

    start: str
    end: str

    def of(self, metric: str) -> str:
        return f"{self.start}_{metric}{self.end}"

    def matches(self, name: str) -> bool:
        return bool(re.fullmatch(rf"{re.escape(self.start)}_\w+{re.escape(self.end)}", name))


class ScoreNames:
    """`test_SET_METRIC` or `dev_SET_METRIC`, with an ending for each setting off its default."""

    def __init__(self, plan: Plan) -> None:
        wished = (_wished(trial, e) for trial in plan.trials for e in trial.evaluations)
        self._patterns, self.ambiguous = _apart(wished, _pattern)

    def patterns(self) -> Iterable[Pattern]:
        """Of all the plan's evaluations."""
        return self._patterns.values()

    def pattern(self, trial: Trial, evaluation: Evaluation) -> Pattern:
        return self._patterns[_wished(trial, evaluation)]


def model_names(study: str, cells: Iterable[Cell]) -> tuple[dict[Cell, str], set[str]]:
    """Each cell's, and the names that are given up because they would stand for several."""

    def name(cell: Cell, allowed: Callable[[str], str], mark: str) -> str:
        plain, rest = name_parts(dict(cell))
        rest.pop(CANDIDATE, None)  # the name stays when a larger budget finds a better one
        first = [plain.pop("treebank"), plain.pop("architecture"), *plain.values()]
        parts = [study, *first, *(f"{axis}-{value}" for axis, value in rest.items())]
        text = ".".join(map(allowed, parts)).replace(" ", "_") + mark
        return shortened(re.sub(r"^\.(?=\.)", "_", text), _LONGEST_MODEL_NAME)  # `..` is refused

    names, ambiguous = _apart(cells, name)
    return names, ambiguous - set(names.values())


def _wished(trial: Trial, evaluation: Evaluation) -> Pattern:
    """Only settings off their defaults are named, so that a name never changes its meaning."""
    classes = (trial.architecture.decoding, TASKS[trial.kind].settings)
    usual = {k: v for cls in classes if cls for k, v in dataclasses.asdict(cls()).items()}
    usual["test_treebank"] = trial.axes["treebank"]
    axes = evaluation.axes
    end = "".join(f".{name}-{v}" for name, v in axes.items() if usual.get(name, v) != v)
    return Pattern(f"{evaluation.part}_{axes['test_on']}", end)


def _pattern(wished: Pattern, allowed: Callable[[str], str], mark: str) -> Pattern:
    part, _, test_on = wished.start.partition("_")
    start, end = f"{part}_{allowed(test_on)}{mark}", allowed(wished.end)
    if len(start + end) > _LONGEST_PATTERN:
        start, end = (shortened(text, _LONGEST_PATTERN // 2) for text in (start, end))
    return Pattern(start, end)


def _apart(
    things: Iterable[T], name: Callable[[T, Callable[[str], str], str], N]
) -> tuple[dict[T, N], set[N]]:
    """The shortest name that tells each from the others; and the short names that do not."""
    short = {thing: name(thing, mlflow_name, "") for thing in dict.fromkeys(things)}
    names = short | {thing: name(thing, spelled_out, "") for thing in _confused(short)}
    names |= {thing: name(thing, spelled_out, mark_of(repr(thing))) for thing in _confused(names)}
    return names, {short[thing] for thing in _confused(short)}


def _confused(names: Mapping[T, N]) -> list[T]:
    sharing = defaultdict(list)
    for thing, name in names.items():
        sharing[name].append(thing)
    return [thing for things in sharing.values() if len(things) > 1 for thing in things]
