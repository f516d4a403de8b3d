"""Files of dependency trees against their gold."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ....datasets.corpus.treebank import Treebank
from ....datasets.readers.conll import BadTree
from ....datasets.readers.conll_columns import read_words
from ....datasets.readers.formats import fits_layout, tree_kind_of
from ....datasets.readers.words import Words
from ....datasets.sentence import Tally
from ....infra.errors import InputError
from ....infra.settings import build, key_values
from ....stats.scoring.attachment import ArcComparison, AttachmentScoring, attachment_metrics
from ....stats.scoring.bracket_counts import Counts
from ....stats.scoring.breakdown import compared_arcs_breakdown
from ....stats.scoring.differences import label_notes
from .scored import FileScorer, Scored, ScoreRequest, of_side

_OF_CONTENT_WORDS = ("clas", "mlas", "blex")


def score_files(request: ScoreRequest, tally: Tally) -> dict[str, Any]:
    if for_brackets := set(request.settings) & {"preset", "functions"}:
        cause = f"{for_brackets.pop()} applies to brackets, and this file holds none"
        raise InputError(cause, "Leave it out.", request.gold[0])
    scoring = build(AttachmentScoring, request.settings)
    layout = {"format": request.format, "columns": request.columns}
    fitting = [
        path
        for path in (*request.gold, *request.predicted)
        if fits_layout(path, request.encoding, request.format, request.columns)
    ]

    def read(paths: Sequence[Path], notes: Tally, predictions: bool) -> Words:
        # The settings are for the files that they fit. If they fit none, the reader says why.
        options = (layout if path in fitting or not fitting else {} for path in paths)
        parts = [
            _read(path, notes, request.encoding, scoring, predictions, **chosen)
            for path, chosen in zip(paths, options, strict=True)
        ]
        return Words.joined(parts)

    gold_notes, notes = Tally(), Tally()
    try:
        gold = read(request.gold, gold_notes, False)
    except BadTree as error:
        remedy = "Mend the gold tree, and check that the gold file is named first."
        raise InputError(error.cause, remedy, error.file, error.line) from None
    if not gold.forms:
        raise InputError("holds no sentence", "Check the file.", request.gold[0])
    predicted = read(request.predicted, notes, True)
    counts = ArcComparison(gold, predicted, scoring, str(request.predicted[-1])).counts()
    metrics = attachment_metrics(counts)
    if not counts["content_gold"].any():
        metrics = {name: value for name, value in metrics.items() if name not in _OF_CONTENT_WORDS}
    tally.update(of_side("gold", gold_notes + _gold_notes(gold, counts, scoring)))
    tally.update(of_side("predicted", notes + _accidents(gold, predicted, scoring)))
    totals = {"sentences": len(counts["words"]), "words": int(counts["words"].sum())}
    return metrics | totals | {"settings": key_values(scoring)}


def against(treebank: Treebank) -> FileScorer:
    spec = treebank.spec
    gold_words = functools.cache(functools.partial(Words.of, treebank.sentences))

    def score_file(path: Path, scoring: AttachmentScoring, tally: Tally) -> Scored:
        fits = fits_layout(path, spec.encoding, spec.format, spec.columns)
        layout = {"format": spec.format, "columns": spec.columns} if fits else {}
        gold = gold_words(scoring.align)
        predicted = _read(path, tally, spec.encoding, scoring, True, **layout)
        comparison = ArcComparison(gold, predicted, scoring, str(path))
        counts = comparison.counts()
        tally.update(_accidents(gold, predicted, scoring))
        tally.update(of_side("gold", _gold_notes(gold, counts, scoring)))
        return Scored(counts, functools.partial(compared_arcs_breakdown, comparison))

    return score_file


def _read(
    path: Path,
    notes: Tally,
    encoding: str | None,
    scoring: AttachmentScoring,
    predictions: bool,
    **layout: Any,
) -> Words:
    try:
        return read_words(
            path, notes, encoding=encoding, predictions=predictions, details=scoring.align, **layout
        )
    except InputError:
        if predictions and tree_kind_of(path, encoding) != "dependency":
            cause = "holds constituency trees, but the gold trees are dependencies"
            raise InputError(cause, "Check that the files belong together.", path) from None
        raise


def _gold_notes(gold: Words, counts: Counts, scoring: AttachmentScoring) -> Tally:
    notes = Tally()
    if not counts["content_gold"].any():
        notes["words, none with a content relation of UD, so CLAS does not apply"] = len(gold.forms)
    if scoring.align and _is_blank(gold.tags):
        notes["words without UPOS, so upos and mlas do not apply"] = len(gold.forms)
    return notes


def _accidents(gold: Words, predicted: Words, scoring: AttachmentScoring) -> Tally:
    codes, names = predicted.relations
    frequency = dict(zip(names, np.bincount(codes).tolist(), strict=True))
    notes = label_notes(frequency, gold.relations.names, "words")
    for column, name, metrics in (
        ("tags", "UPOS", "upos and mlas"),
        ("features", "features", "mlas"),
        ("lemmas", "lemmas", "blex"),
    ):
        ours, theirs = (_is_blank(getattr(side, column)) for side in (gold, predicted))
        if scoring.align and theirs and not ours:
            notes[f"words without {name}, which lowers {metrics}"] = len(predicted.forms)
    return notes


def _is_blank(cells: list[str]) -> bool:
    return cells.count("_") == len(cells)
