"""Study files: their schema, `--set`, and errors that give the line."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from ...datasets.catalog import catalog_entry, catalog_names
from ...datasets.corpus.spec import TreebankSpec
from ...datasets.text import read_utf8_lines, user_path
from ...infra.errors import InputError
from ...infra.overrides import Overrides, apply_overrides
from ...infra.settings import SettingError, build, require, setting_error, suggestion
from ...parsers.own.spec import ArchitectureSpec
from ..designs.table import DESIGNS
from ..plan.plan import LOOKS
from ..plan.terms import Terms
from .slips import check_escapes, parsed_toml

BUILT_IN = Path(__file__).parents[1] / "studies"
_SOURCES = {"files", "train", "test", "generated", "ud"}
_SHARED_BY_TREEBANKS = ("folds", "split_by", "folder")


@dataclass(frozen=True)
class Resources:
    cpus: int | None = None
    """The CPUs of a local Ray; None takes all."""
    threads: int = 1
    gpus: Literal["auto", "always", "never"] = "auto"
    """`auto` takes GPUs while the cluster has any; `always` makes an autoscaler start them."""
    gpu_share: float | None = None
    """Of a card, for each network; None gives each what its memory needs."""
    gpu_gigabytes: float | None = None
    """The memory of the smallest card; None asks the nodes."""
    pending: int | None = None
    """How many trials wait in Ray's queue; None is one per CPU, and at least four."""
    wait_minutes: float = 20.0
    checkpoint_seconds: float = 5.0
    """An epoch or cycle is saved if this much work would otherwise be lost."""

    def __post_init__(self) -> None:
        require(self.threads >= 1, "threads", "must be at least 1")
        require(self.cpus is None or self.cpus >= self.threads, "cpus", "must cover `threads`")
        require(0 <= (self.gpu_share or 0) <= 1, "gpu_share", "must be from 0 to 1")
        card = self.gpu_gigabytes
        require(card is None or card > 0, "gpu_gigabytes", "must be above 0")
        require(self.pending is None or self.pending >= 1, "pending", "must be at least 1")
        require(self.wait_minutes > 0, "wait_minutes", "must be above 0")
        require(self.checkpoint_seconds >= 0, "checkpoint_seconds", "must not be negative")


@dataclass(frozen=True)
class Study(Terms):
    name: str
    treebanks: dict[str, TreebankSpec]
    grid: dict[str, Any] = field(default_factory=dict)
    exclude: tuple[dict[str, Any], ...] = ()
    architectures: dict[str, ArchitectureSpec] = field(default_factory=dict)
    parsers: dict[str, dict[str, Any]] = field(default_factory=dict)
    search: dict[str, dict[str, Any]] = field(default_factory=dict)
    evaluation: dict[str, Any] = field(default_factory=dict)
    resources: Resources = field(default_factory=Resources)
    folds: int | None = None
    split_by: str | None = None
    folder: str | None = None
    placebo: int = 0
    """How many times all is run again with the group labels shuffled."""

    def __post_init__(self) -> None:
        require(bool(self.name.strip()), "name", "must not be empty")
        require(self.placebo >= 0, "placebo", "must not be negative")
        require(bool(self.treebanks), "treebanks", "must name at least one")
        super().__post_init__()


@dataclass(frozen=True)
class StudyFile:
    study: Study
    path: Path
    text: str
    overridden: tuple[str, ...]
    staged: str = ""
    """The axis that is "auto". `study` has all the values that it could take."""

    @property
    def base(self) -> Path:
        """Where the study's paths start: beside it, or for a built-in one in the current folder."""
        return Path() if self.path.parent == BUILT_IN else self.path.parent

    def located(self) -> contextlib.AbstractContextManager[None]:
        """Gives a wrong setting found inside the block its place in this file."""
        return _located(self.path, self.text, self.overridden)


def built_in_studies() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def load_study(study: str | Path, overrides: Overrides = ()) -> StudyFile:
    """`study` is a TOML file or a built-in name; `overrides` are `key=value` as in `--set`."""
    path = user_path(study)
    if not path.is_file():
        if str(study) not in built_in_studies():
            cause = f"'{study}' is neither a file nor a built-in study"
            raise InputError(cause, suggestion(study, built_in_studies()))
        path = BUILT_IN / f"{study}.toml"
    text = "\n".join(read_utf8_lines(path))
    values = parsed_toml(text, path)
    with _located(path, text, ()):
        check_escapes(values)
    overridden = apply_overrides(values, overrides)
    with _located(path, text, overridden):
        values.setdefault("name", path.stem)
        if isinstance(values.get("grid"), dict) and "placebo" in values["grid"]:
            draws = values["grid"].pop("placebo")
            if "placebo" not in values or "grid.placebo" in overridden:
                values["placebo"] = draws
        if not values.get("treebanks") and values.keys() <= {f.name for f in fields(Study)}:
            remedy = (
                'Add a table such as [treebanks.mine] with files = "*.conllu", '
                "or let `parsesweep init` draft the study."
            )
            raise setting_error("treebanks", "the study names no treebank", remedy)
        shared = {key: values[key] for key in _SHARED_BY_TREEBANKS if key in values}
        build(TreebankSpec, shared | {"files": "*"})  # so that a mistake gets its own line
        treebanks = values.get("treebanks")
        for name, table in treebanks.items() if isinstance(treebanks, dict) else ():
            if isinstance(table, dict):
                values["treebanks"][name] = _with_catalog(name, shared | table)
        staged = _spell_out_auto(values)
        checked = build(Study, values)
        _check_design(checked, "repeats" in values and "design" not in values)
        _check_stages(checked, staged)
        return StudyFile(checked, path, text, overridden, "".join(staged))


def _spell_out_auto(values: dict[str, Any]) -> list[str]:
    """Puts the most runs in the place of "auto", and returns the axes that had it."""
    staged, grid = [], values.get("grid")
    if isinstance(grid, dict) and grid.get("seed") in ("auto", ["auto"]):
        grid["seed"] = list(range(1, LOOKS["seed"][-1] + 1))
        staged.append("seed")
    if values.get("repeats") == "auto":
        values["repeats"] = LOOKS["data_repeat"][-1]
        staged.append("data_repeat")
    return staged


def _check_stages(study: Study, staged: Sequence[str]) -> None:
    design = DESIGNS[study.design]
    if "seed" in staged and design.repeated:
        remedy = 'Remove it, and set `repeats = "auto"`: each repeat has a seed of its own.'
        raise setting_error("grid.seed", f'cannot be "auto" in {design.title}', remedy)
    if "data_repeat" in staged and not design.repeated:
        remedy = 'Set `design = "halves"`, or `seed = "auto"` under [grid].'
        raise setting_error("repeats", "belongs to repeated halves", remedy)
    if staged and study.placebo:
        cause = 'cannot go with "auto", as each placebo run must repeat a study of a fixed size'
        raise setting_error("placebo", cause, "Give the seeds or repeats as numbers.")


def _check_design(study: Study, repeats_alone: bool) -> None:
    if study.design not in DESIGNS:
        cause = f"there is no design '{study.design}'"
        raise setting_error("design", cause, suggestion(study.design, DESIGNS))
    design = DESIGNS[study.design]
    if repeats_alone:
        raise setting_error("repeats", "belongs to repeated halves", 'Add `design = "halves"`.')
    for name, spec in study.treebanks.items():
        if spec.folds and not design.takes_folds:
            key = "folds" if study.folds else f"treebanks.{name}.folds"
            raise setting_error(
                key, f"cannot go with {design.title}", 'Remove it, or set `design = "split"`.'
            )
        others = [other for other in study.treebanks if other != name]
        for other in spec.test_treebanks:
            if other not in others:
                cause = f"the study has no other treebank named '{other}'"
                remedy = suggestion(other, others) if others else f"Add [treebanks.{other}]."
                raise setting_error(f"treebanks.{name}.test_treebanks", cause, remedy)


def _with_catalog(name: str, table: dict[str, Any]) -> dict[str, Any]:
    if "catalog" not in table and _SOURCES & set(table):
        return table
    entry = table.get("catalog", name)
    if entry not in catalog_names():
        build(TreebankSpec, table | {"files": "*"}, f"treebanks.{name}")  # `files` misspelt?
        cause = f"'{entry}' is not in the catalog, and no `files` are given"
        raise setting_error(f"treebanks.{name}", cause, suggestion(entry, catalog_names()))
    defaults = dict(catalog_entry(entry).treebank)
    if _SOURCES & set(table):
        defaults.pop("files")
    if table.get("group", defaults.get("group")) != defaults.get("group"):
        defaults.pop("groups", None)
    merged = defaults | table | {"catalog": entry}
    if isinstance(table.get("trees"), dict):
        merged["trees"] = defaults.get("trees", {}) | table["trees"]
    return merged


@contextlib.contextmanager
def _located(path: Path, text: str, overridden: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except SettingError as error:
        if any(f"{error.key}.".startswith(f"{key}.") for key in overridden):
            raise InputError(error.cause, error.remedy, "--set") from None
        remedy, (table, _, name) = error.remedy, error.key.rpartition(".")
        is_unknown = error.cause.endswith((f"'{name}' is unknown", "no such setting"))
        if table and is_unknown and name in {f.name for f in fields(Study)}:
            remedy = f"It belongs to the whole study: move `{name}` above the first table."
        raise InputError(error.cause, remedy, path, _line_of(error.key, text)) from None


def _line_of(key: str, text: str) -> int | None:
    """The line that sets `key`, or else the nearest table or key above it."""
    wanted = key.split(".")
    table: list[str] = []
    best, best_line = 0, None
    for number, line in enumerate(text.split("\n"), 1):
        found = re.match(r"\s*(\[*)([\w.\"' -]+?)\s*[\]=]", line)
        if found:
            names = [name.strip("\"' ") for name in found[2].split(".")]
            table = names if found[1] else table
            names = names if found[1] else table + names
            shared = min(len(names), len(wanted))
            if names[:shared] == wanted[:shared] and shared > best:
                best, best_line = shared, number
    return best_line
