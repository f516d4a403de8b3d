"""A study's `[grid]`, `[parsers]` and `[evaluation]` tables, checked and multiplied out."""

import dataclasses
import itertools
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...datasets.sampling.balance import Balance
from ...infra.settings import SettingError, build, key_values, require, setting_error, suggestion
from ...parsers.own.architecture import OwnArchitecture, entry_points
from ...parsers.own.fields import check_fields
from ...parsers.own.lookup import architectures_for
from ...parsers.registry import Architecture, default_architectures
from ..designs.table import DESIGNS
from ..plan.axes import CANDIDATE, Axes
from ..plan.plan import Search
from ..tasks.kinds import TASKS
from .file import Study
from .search import check_budget, extremes, search_of

MAX_TRIALS = 100_000
DEFAULT_SEEDS = [1, 2, 3, 4, 5, 6]


@dataclass(frozen=True)
class DataAxes:
    """The axes that choose data, not parser settings. None takes all that there is."""

    treebank: tuple[str, ...] | None = None
    architecture: tuple[str, ...] | None = None
    train_on: tuple[str, ...] | None = None
    balance: tuple[Balance, ...] = ("length-matched",)
    data_seed: tuple[int, ...] = (1,)
    function_labels: tuple[bool, ...] = (False,)
    train_sentences: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        require(all(seed >= 0 for seed in self.data_seed), "data_seed", "must not be negative")
        sizes = self.train_sentences or ()
        require(all(size >= 1 for size in sizes), "train_sentences", "must be at least 1")


@dataclass(frozen=True)
class Variant:
    """One combination of an architecture's training settings."""

    axes: Axes
    settings: Any
    seeded_by_repeat: bool = False
    """In repeated halves whose study names no seed."""

    def for_repeat(self, repeat: int) -> "Variant":
        if not self.seeded_by_repeat:
            return self
        return Variant(
            self.axes | {"seed": repeat}, dataclasses.replace(self.settings, seed=repeat)
        )


@dataclass(frozen=True)
class Measure:
    """One combination of the choices made after training."""

    axes: Axes
    decoding: dict[str, Any] | None
    scoring: dict[str, Any]


@dataclass(frozen=True)
class Grid:
    data: DataAxes
    test_on: tuple[str, ...] | None
    variants: dict[str, list[Variant]]
    measures: dict[str, list[Measure]]
    architectures: dict[str, Architecture]
    """Those that the study runs."""
    left_out: list[str]
    """The combinations of settings that cannot be trained, each with the reason."""
    searches: dict[str, Search]


def expand(study: Study, base: Path | None = None) -> Grid:
    """`base` is where the study's paths start. The classes that it names are imported."""
    data_names = _names(DataAxes)
    data = _data_axes(study, set(data_names) - {"train_sentences"})
    _check_names("grid.treebank", data.treebank or (), study.treebanks)
    known = architectures_for(study.architectures, base or Path(), _named(study, data))
    # A user's parser may have had a setting of this name before the grid had the axis.
    if not any("train_sentences" in _names(arch.settings) for arch in known.values()):
        data = _data_axes(study, set(data_names))
    _check_architectures("grid.architecture", data.architecture or (), known)
    for name, table in study.parsers.items():
        _check_architectures(f"parsers.{name}", [name], known)
        # The grid may give what the table lacks, such as the encoder that it fine-tunes.
        if not known[name].capabilities.conflict(table):
            _settings(known[name], table, f"parsers.{name}")
    for name in study.search:
        _check_architectures(f"search.{name}", [name], known)
        search_of(study, known[name])  # checks its table, even if the grid does not run it

    everything = known.values()
    settings = [name for arch in everything for name in _names(arch.settings)]
    for key, values in study.grid.items():
        _check_names(f"grid.{key}", [key], data_names + settings)
        if isinstance(values, dict):
            having = [arch.name for arch in everything if key in _names(arch.settings)]
            _check_names(f"grid.{key}", values, having)
    after = [n for a in everything for n in _names(a.decoding) + _names(TASKS[a.kind].settings)]
    for key in study.evaluation:
        _check_names(f"evaluation.{key}", [key], ["test_on", *after])

    for key in (key for rule in study.exclude for key in rule):
        _check_names(f"exclude.{key}", [key], ["language", *data_names, *settings])

    test_on = study.evaluation.get("test_on")
    tested = _values(test_on, "evaluation.test_on") if test_on else []
    DESIGNS[study.design].check(data.data_seed, list(map(str, tested)))
    usual = [*(one.name for one in default_architectures()), *study.architectures]
    run = {name: known[name] for name in data.architecture or usual}
    measures = {arch.name: _measures(study, arch) for arch in everything}
    searches = {name: found for name, arch in run.items() if (found := search_of(study, arch))}
    check_budget(study, searches)
    return Grid(
        data,
        None if test_on is None else tuple(map(str, _values(test_on, "evaluation.test_on"))),
        {name: variants_of(study, arch, searches.get(name)) for name, arch in run.items()},
        measures,
        run,
        [
            f"{name} with {conflict}"
            for name, arch in run.items()
            for conflict in dict.fromkeys(_conflict(study, arch, c) for c in _choices(study, arch))
            if conflict
        ]
        + [
            f"[search.{name}]: the grid does not run it" for name in study.search if name not in run
        ],
        searches,
    )


def _data_axes(study: Study, names: set[str]) -> DataAxes:
    chosen: dict[str, Any] = dict(DESIGNS[study.design].grid)
    chosen |= {key: _values(v, f"grid.{key}") for key, v in study.grid.items() if key in names}
    data = build(DataAxes, chosen, "grid")
    for name, spec in study.treebanks.items():
        if data.train_sentences and spec.train_sentences:
            key = f"treebanks.{name}.train_sentences"
            raise setting_error(key, "is also a grid axis", "Remove it here or under [grid].")
    return data


def is_excluded(axes: Axes, rule: Mapping[str, Any]) -> bool:
    return all(
        name in axes and axes[name] in [axis_label(v) for v in _values(values, f"exclude.{name}")]
        for name, values in rule.items()
    )


def check_size(trials: int) -> None:
    if trials > MAX_TRIALS:
        raise setting_error(
            "grid",
            f"has over {MAX_TRIALS:,} trials",
            "Give the axes fewer values, or make several studies.",
        )


def variants_of(
    study: Study, architecture: Architecture, search: Search | None = None
) -> list[Variant]:
    """Without the combinations that cannot be trained; if that is all of them, it is an error."""
    fixed, choices = study.parsers.get(architecture.name, {}), _choices(study, architecture)
    possible = [choice for choice in choices if not _conflict(study, architecture, choice)]
    if not possible:
        _settings(architecture, fixed, f"parsers.{architecture.name}")
    # A user's parser may count rare words in its own way, so only the grid makes that an axis.
    always = ["seed"] if isinstance(architecture, OwnArchitecture) else ["seed", "rare_threshold"]
    variants = []
    for choice in possible or choices:
        settings = _settings(architecture, fixed | choice, "grid")
        shown = dict.fromkeys([*always, *choice])
        labels = {name: axis_label(getattr(settings, name)) for name in shown}
        variant = Variant(labels, settings, _seeded_by_repeat(study, architecture))
        variants += _drawn(variant, architecture, fixed | choice, search) if search else [variant]
        check_size(len(variants))
    return variants


def _drawn(
    variant: Variant, architecture: Architecture, given: Axes, search: Search
) -> list[Variant]:
    """The variant with each candidate's settings. Their one axis is the candidate's number."""
    where = f"search.{architecture.name}"
    for values in extremes(search):
        _settings(architecture, given | values, where)
    labels = {name: value for name, value in variant.axes.items() if name not in search["ranges"]}
    return [
        dataclasses.replace(
            variant,
            axes=labels | {CANDIDATE: number},
            settings=_settings(architecture, given | values, where),
        )
        for number, values in enumerate(search["candidates"], 1)
    ]


def _seeded_by_repeat(study: Study, architecture: Architecture) -> bool:
    named = "seed" in study.parsers.get(architecture.name, {}) or "seed" in study.grid
    return not named and DESIGNS[study.design].repeated


def _conflict(study: Study, architecture: Architecture, choice: dict[str, Any]) -> str | None:
    return architecture.capabilities.conflict(study.parsers.get(architecture.name, {}) | choice)


def _choices(study: Study, architecture: Architecture) -> list[dict[str, Any]]:
    """Each combination of the grid's values for this architecture's settings."""
    fixed = study.parsers.get(architecture.name, {})
    known = _names(architecture.settings)
    seeds = [1] if _seeded_by_repeat(study, architecture) else DEFAULT_SEEDS
    grid = ({} if "seed" in fixed else {"seed": seeds}) | study.grid
    axes: dict[str, list[Any]] = {}
    for name, values in grid.items():
        where = f"grid.{name}"
        if isinstance(values, dict):
            values = values.get(architecture.name)
        if name in known and values is not None:
            if name in fixed:
                key = f"parsers.{architecture.name}.{name}"
                raise setting_error(key, "is also a grid axis", f"Set `{where}` instead.")
            axes[name] = _values(values, where)
    return _product(axes)


def _settings(architecture: Architecture, values: Mapping[str, Any], where: str) -> Any:
    settings = build(architecture.settings, values, where)
    if isinstance(architecture, OwnArchitecture):
        check_fields(dataclasses.asdict(settings), where)
    return settings


def _named(study: Study, data: DataAxes) -> list[str]:
    """The architectures that a study mentions."""
    apart = [name for values in study.grid.values() if isinstance(values, dict) for name in values]
    return list(dict.fromkeys([*(data.architecture or ()), *study.parsers, *study.search, *apart]))


def _measures(study: Study, architecture: Architecture) -> list[Measure]:
    scorer = TASKS[architecture.kind]
    classes = [architecture.decoding, scorer.settings]
    known = [name for cls in classes for name in _names(cls)]
    axes = {n: _values(v, f"evaluation.{n}") for n, v in study.evaluation.items() if n in known}
    measures = []
    for choice in _product(axes):
        chosen = [_resolved(cls, choice) for cls in classes]
        decoding, scoring = (key_values(one) if one else {} for one in chosen)
        resolved = {name: value for one in chosen if one for name, value in vars(one).items()}
        shown = [name for name in known if name in choice or name in scorer.always_shown]
        labels = {name: axis_label(resolved[name]) for name in shown}
        if isinstance(architecture, OwnArchitecture):
            check_fields(decoding, "evaluation")
            if "tags" in scorer.always_shown:
                usual = "gold" if architecture.source.reads_gold_tags else "own"
                labels = {"tags": usual} | labels
                _check_names("evaluation.tags", [labels["tags"]], ["own", "gold"])
        measures.append(Measure(labels, decoding or None, scoring))
    return measures


def _resolved(cls: Any, choice: Mapping[str, Any]) -> Any:
    own = {name: value for name, value in choice.items() if name in _names(cls)}
    return build(cls, own, "evaluation") if cls else None


def _product(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    check_size(math.prod(map(len, axes.values())))
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _names(cls: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(cls)] if cls else []


def _values(values: Any, where: str) -> list[Any]:
    listed = values if isinstance(values, list) else [values]
    if not listed:
        raise setting_error(where, "has no value", "Give one, or remove the line.")
    if len({json.dumps(value, default=str) for value in listed}) < len(listed):
        raise setting_error(where, "lists a value twice", "Give each once.")
    return listed


def axis_label(value: Any) -> Any:
    """A setting as the value of an axis, which cannot be a list."""
    return "x".join(map(str, value)) if isinstance(value, tuple | list) else value


def _check_names(where: str, names: Any, known: Any) -> None:
    for name in names:
        if name not in known:
            raise unknown_name(where, name, known)


def _check_architectures(where: str, names: Any, known: Any) -> None:
    if not set(names) <= set(known):
        _check_names(where, names, [*known, *entry_points()])


def unknown_name(where: str, name: str, known: Any) -> SettingError:
    return setting_error(where, f"'{name}' is unknown", suggestion(name, dict.fromkeys(known)))
