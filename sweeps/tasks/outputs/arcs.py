"""Files of dependency trees against their gold."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ....datasets.corpus.treebank import Treebank
from ....datasets.readers.conll import BadTree
from ....datasets.readers.conll_columns import read_words
from ....datasets.readers.formats import fits_layout, tree_kind_of
from ....datasets.readers.malformed.attempts import CHOICES, over_gold_words, with_choices
from ....datasets.readers.malformed.rows import NO_RELATION, arcs_over, row_attempts
from ....datasets.readers.words import Words
from ....datasets.sentence import Sentence, Tally
from ....datasets.text import read_lines
from ....infra.errors import InputError
from ....infra.settings import build, key_values
from ....stats.scoring.alignment import align_words
from ....stats.scoring.attachment import (
    OF_CONTENT_WORDS,
    ArcComparison,
    AttachmentScoring,
    attachment_metrics,
)
from ....stats.scoring.bracket_counts import Counts
from ....stats.scoring.breakdown import compared_arcs_breakdown
from ....stats.scoring.differences import label_notes
from ....stats.scoring.slices.arcs import arc_record
from .scored import FileScorer, Scored, ScoreRequest, of_side

_ALIGN = "The text is the same, so set align=true to score a parser's own tokens and sentences."


@dataclass(frozen=True)
class _File:
    path: Path
    encoding: str | None
    layout: Mapping[str, Any]

    def words(self, notes: Tally, details: bool, predictions: bool = True) -> Words:
        options = {"predictions": predictions, "details": details, **self.layout}
        try:
            return read_words(self.path, notes, encoding=self.encoding, **options)
        except InputError as error:
            if not predictions:
                raise
            self._check_kind()
            raise with_choices(error, lambda: self.attempts(Tally())) from None

    def attempts(self, notes: Tally) -> list[Sentence]:
        lines = read_lines(self.path, self.encoding)
        if not (found := row_attempts(lines, str(self.path), notes, **self.layout)):
            self._check_kind()
        return found

    def _check_kind(self) -> None:
        if tree_kind_of(self.path, self.encoding) != "dependency":
            cause = "holds constituency trees, but the gold trees are dependencies"
            raise InputError(cause, "Check that the files belong together.", self.path) from None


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

    # The settings are for the files that they fit. If they fit none, the reader says why.
    gold_files, files = (
        [_File(p, request.encoding, layout if p in fitting or not fitting else {}) for p in paths]
        for paths in (request.gold, request.predicted)
    )
    gold_notes, notes = Tally(), Tally()

    def read_gold(details: bool, noted: Tally) -> Words:
        return Words.joined([file.words(noted, details, False) for file in gold_files])

    try:
        gold = read_gold(scoring.align, gold_notes)
    except BadTree as error:
        remedy = "Mend the gold tree, and check that the gold file is named first."
        raise InputError(error.cause, remedy, error.file, error.line) from None
    if not gold.forms:
        raise InputError("holds no sentence", "Check the file.", request.gold[0])
    comparison = _compared(gold, lambda: read_gold(True, Tally()), files, scoring, notes)
    counts = comparison.counts()
    metrics = attachment_metrics(counts)
    if not counts["content_gold"].any():
        metrics = {name: value for name, value in metrics.items() if name not in OF_CONTENT_WORDS}
    tally.update(of_side("gold", gold_notes + _gold_notes(gold, counts, scoring)))
    tally.update(of_side("predicted", notes + _accidents(gold, comparison.predicted, scoring)))
    totals = {"sentences": len(counts["words"]), "words": int(counts["words"].sum())}
    return metrics | totals | {"settings": key_values(scoring)}


def against(treebank: Treebank) -> FileScorer:
    spec = treebank.spec
    gold_words = functools.cache(functools.partial(Words.of, treebank.sentences))

    def score_file(path: Path, scoring: AttachmentScoring, tally: Tally) -> Scored:
        fits = fits_layout(path, spec.encoding, spec.format, spec.columns)
        layout = {"format": spec.format, "columns": spec.columns} if fits else {}
        gold = gold_words(scoring.align)
        files = [_File(path, spec.encoding, layout)]
        comparison = _compared(gold, lambda: gold_words(True), files, scoring, tally)
        counts = comparison.counts()
        tally.update(_accidents(gold, comparison.predicted, scoring))
        tally.update(of_side("gold", _gold_notes(gold, counts, scoring)))
        return Scored(
            counts,
            functools.partial(compared_arcs_breakdown, comparison),
            functools.partial(arc_record, comparison, False),
            functools.partial(_trees, treebank.sentences, comparison),
        )

    return score_file


def _trees(
    sentences: Sequence[Sentence], comparison: ArcComparison, place: int
) -> tuple[Sentence, Sentence] | None:
    gold, predicted = sentences[place], comparison.predicted
    rows = np.flatnonzero(comparison.alignment.sentence_of == place)
    own = np.unique(predicted.sentence_of[rows])
    if len(rows) != len(gold) or predicted.lengths[own].tolist() != [len(gold)]:
        return None
    heads, relations = predicted.heads[rows].tolist(), [predicted.relation_cells[n] for n in rows]
    return gold, Sentence(gold.words, gold.tags, heads=tuple(heads), relations=tuple(relations))


def _compared(
    gold: Words,
    detailed: Callable[[], Words],
    files: Sequence[_File],
    scoring: AttachmentScoring,
    notes: Tally,
) -> ArcComparison:
    """`detailed` gives gold with its tokens, to find out whether an error should advise `align`."""
    if scoring.malformed != "error":
        attempts = [attempt for file in files for attempt in file.attempts(notes)]
        ends = zip(gold.starts.tolist(), gold.lengths.tolist(), strict=True)
        given = [Sentence(tuple(gold.forms[start : start + size])) for start, size in ends]
        found = over_gold_words(given, attempts, arcs_over, notes)
        return ArcComparison(gold, Words.of(found), scoring)
    predicted = Words.joined([file.words(notes, scoring.align) for file in files])
    try:
        return ArcComparison(gold, predicted, scoring, str(files[-1].path))
    except InputError as error:
        remedy = f"{error.remedy} Without align, it can be scored. {CHOICES}"
        if not scoring.align:
            remedy = f"{error.remedy} {_ALIGN * _can_align(detailed, files)} {CHOICES}"
        raise InputError(error.cause, " ".join(remedy.split()), error.file, error.line) from None


def _can_align(gold: Callable[[], Words], files: Sequence[_File]) -> bool:
    try:
        align_words(gold(), Words.joined([file.words(Tally(), True) for file in files]))
    except InputError:
        return False
    return True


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
    if predicted.malformed:  # it stands for the words that are missing
        frequency.pop(NO_RELATION, None)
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
