"""`score`: one prediction file against its gold file. Imports neither Ray, MLflow nor torch."""

import itertools
import shutil
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...datasets.readers.conll import read_conll
from ...datasets.readers.formats import file_lines, sniff
from ...datasets.sentence import Tally
from ...datasets.text import STANDARD_INPUT, find_files
from ...datasets.tree_settings import TreeSettings
from ...infra.errors import InputError
from ...infra.settings import build
from ...stats.scoring import attachment, brackets
from ...stats.scoring.evalb import count_evalb
from ...stats.scoring.evalb_params import read_params
from ..tasks.scorer import Counts, pooled


def score(
    gold: str | Path,
    predicted: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    evalb_params: str | Path | None = None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Percentages and counts by name, with the scorer's `settings` and the readers' `notes`.

    `settings` are those of `[evaluation]`, and `trees`; with `evalb_params` they are `functions`,
    `dialect`, `penalise_unparsed` and `first`.
    """
    values, tally = dict(settings or {}), Tally()
    if str(gold) == str(predicted) == STANDARD_INPUT:
        raise InputError("only one file can be standard input", "Name the other.")
    with tempfile.TemporaryDirectory() as folder:
        sides = [_files(source, Path(folder)) for source in (gold, predicted)]
        if evalb_params is not None:
            scores = _evalb(sides, evalb_params, values, tally, encoding)
        elif sniff(file_lines(sides[0][0], encoding))[0] == "trees":
            scores = _brackets(sides, values, tally, encoding)
        else:
            scores = _attachments(sides, values, tally, encoding)
    return scores | {"notes": dict(+tally)}


def _files(source: str | Path, folder: Path) -> list[Path]:
    """A pipe is copied, as the format is told from the start of the file before it is read."""
    paths = find_files([source])
    if str(source) != STANDARD_INPUT and paths[0].is_file():
        return paths
    copy = folder / ("standard input" if str(source) == STANDARD_INPUT else paths[0].name)
    with copy.open("wb") as target:
        if str(source) == STANDARD_INPUT:
            shutil.copyfileobj(sys.stdin.buffer, target)
        else:
            target.write(paths[0].read_bytes())
    return [copy]


def _attachments(
    sides: list[list[Path]], values: dict[str, Any], tally: Tally, encoding: str | None
) -> dict[str, Any]:
    if for_brackets := set(values) & {"preset", "functions"}:
        cause = f"{for_brackets.pop()} applies to brackets, and this file holds none"
        raise InputError(cause, "Leave it out.", sides[0][0])
    scoring = build(attachment.AttachmentScoring, values)
    notes = {"gold": Tally(), "predicted": Tally()}
    gold, predicted = (
        itertools.chain.from_iterable([read_conll(p, noted, encoding=encoding) for p in paths])
        for paths, noted in zip(sides, notes.values(), strict=True)
    )
    counts = attachment.count_attachments(gold, predicted, scoring)
    if not len(counts["words"]):
        raise InputError("holds no sentence", "Check the file.", sides[0][0])
    tally.update({f"{side}: {n}": c for side, noted in notes.items() for n, c in noted.items()})
    totals = {"sentences": len(counts["words"]), "words": int(counts["words"].sum())}
    return attachment.attachment_metrics(counts) | totals | {"settings": vars(scoring)}


def _brackets(
    sides: list[list[Path]], values: dict[str, Any], tally: Tally, encoding: str | None
) -> dict[str, Any]:
    trees = build(TreeSettings, values.pop("trees", {}), "trees")
    scoring = build(brackets.BracketScoring, values)
    parts = [
        brackets.score_bracket_files(*pair, scoring, trees, tally, encoding=encoding)
        for pair in _pairs(sides)
    ]
    return _bracket_summary(parts, scoring.cutoff) | {"settings": vars(scoring)}


def _evalb(
    sides: list[list[Path]],
    params_file: str | Path,
    values: dict[str, Any],
    tally: Tally,
    encoding: str | None,
) -> dict[str, Any]:
    if "preset" in values:
        raise InputError("a preset cannot go with EVALB parameters", "Give one of the two.")
    flags = vars(build(_EvalbFlags, values))
    params = read_params(params_file, tally, encoding)
    parts = [
        count_evalb(*pair, params, tally, encoding=encoding, **flags) for pair in _pairs(sides)
    ]
    return _bracket_summary(parts, params.cutoff) | {"settings": flags}


@dataclass(frozen=True)
class _EvalbFlags:
    functions: bool = False
    dialect: Literal["evalb", "spmrl"] = "evalb"
    penalise_unparsed: bool = False
    first: int | None = None


def _pairs(sides: list[list[Path]]) -> list[tuple[Path, Path]]:
    if len(sides[0]) != len(sides[1]):
        cause = f"there are {len(sides[0])} gold files and {len(sides[1])} with predictions"
        raise InputError(cause, "Give one for each, in the same order by name.")
    return list(zip(*sides, strict=True))


def _bracket_summary(parts: list[Counts], cutoff: int) -> dict[str, Any]:
    def summary(counts: Counts) -> dict[str, Any]:
        return brackets.bracket_metrics(counts) | brackets.bracket_totals(counts)

    counts = pooled(parts)
    return summary(counts) | {
        "within_cutoff": summary(brackets.within(counts, cutoff)),
        "cutoff": cutoff,
    }
