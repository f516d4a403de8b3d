"""Files of constituency trees against their gold."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ....datasets.corpus.treebank import Treebank
from ....datasets.readers.malformed.attempts import CHOICES
from ....datasets.sentence import Sentence, Tally
from ....datasets.tree_settings import TreeSettings
from ....infra.errors import InputError
from ....infra.settings import build, key_values
from ....stats.scoring.bracket_counts import Counts, bracket_metrics, bracket_totals, within
from ....stats.scoring.bracket_files import GoldTrees
from ....stats.scoring.brackets import BracketScoring, count_brackets
from ....stats.scoring.breakdown import Breakdown, bracket_breakdown
from ....stats.scoring.evalb import count_evalb
from ....stats.scoring.evalb_params import read_params
from ....stats.scoring.slices.brackets import bracket_record
from .scored import FileScorer, Scored, ScoreRequest

_Files = Sequence[Path]


@dataclass(frozen=True)
class _EvalbFlags:
    functions: bool = False
    dialect: Literal["evalb", "spmrl"] = "evalb"
    penalise_unparsed: bool = False
    first: int | None = None


def score_files(request: ScoreRequest, tally: Tally) -> dict[str, Any]:
    values = dict(request.settings)
    if "align" in values:
        cause = "align applies to dependencies, and this file holds none"
        raise InputError(cause, "Leave it out.", request.gold[0])
    if request.evalb_params is not None:
        return _as_evalb(request, request.evalb_params, tally)
    trees = build(TreeSettings, values.pop("trees", {}), "trees")
    scoring = build(BracketScoring, values)
    parts = []
    for gold, predicted in _pairs(request):
        read = GoldTrees(gold, trees, request.encoding, request.format)
        parts.append(_counts(*read.beside(predicted, scoring, tally), scoring, trees))
    return _summary(parts, scoring.cutoff) | {"settings": key_values(scoring)}


def _counts(
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
    scoring: BracketScoring,
    trees: TreeSettings,
) -> Counts:
    try:
        return count_brackets(gold, predicted, scoring, trees)
    except InputError as error:  # the words or the number of sentences differ
        raise InputError(error.cause, f"{error.remedy} {CHOICES}", error.file, error.line) from None


def _as_evalb(request: ScoreRequest, params_file: str | Path, tally: Tally) -> dict[str, Any]:
    if "preset" in request.settings:
        raise InputError("a preset cannot go with EVALB parameters", "Give one of the two.")
    if "malformed" in request.settings:
        cause = "malformed cannot go with EVALB parameters, as EVALB leaves such sentences out"
        raise InputError(cause, "Give a preset in their place.")
    flags = vars(build(_EvalbFlags, request.settings))
    params = read_params(params_file, tally, request.encoding)
    parts = [
        count_evalb(*pair, params, tally, encoding=request.encoding, **flags)
        for pair in _pairs(request)
    ]
    return _summary(parts, params.cutoff) | {"settings": flags}


def _pairs(request: ScoreRequest) -> list[tuple[_Files, _Files]]:
    """File by file if both sides have as many, or else each side's files joined."""
    if len(request.gold) != len(request.predicted):
        return [(request.gold, request.predicted)]
    return [([a], [b]) for a, b in zip(request.gold, request.predicted, strict=True)]


def _summary(parts: list[Counts], cutoff: int) -> dict[str, Any]:
    def figures(counts: Counts) -> dict[str, Any]:
        return bracket_metrics(counts) | bracket_totals(counts)

    counts = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return figures(counts) | {"within_cutoff": figures(within(counts, cutoff)), "cutoff": cutoff}


def against(treebank: Treebank) -> FileScorer:
    """The gold files are read again, since scoring must know which roots the reader added."""
    spec = treebank.spec
    files = dict.fromkeys(sentence.file for sentence in treebank.sentences if sentence.file)
    read = GoldTrees(list(files), spec.trees, spec.encoding, spec.format)

    def score_file(path: Path, scoring: BracketScoring, tally: Tally) -> Scored:
        gold, predicted = read.beside([path], scoring, tally)

        def breakdown(places: Sequence[int]) -> Breakdown:
            chosen = [gold[place] for place in places], [predicted[place] for place in places]
            return bracket_breakdown(*chosen, scoring, spec.trees)

        return Scored(
            _counts(gold, predicted, scoring, spec.trees),
            breakdown,
            functools.partial(bracket_record, gold, predicted, scoring, spec.trees),
            lambda place: (gold[place], predicted[place]),
        )

    return score_file
