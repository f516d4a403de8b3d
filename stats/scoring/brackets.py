"""PARSEVAL scores under the settings that Dakota and Kübler (2017) compare."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from ...datasets.labels import split_label
from ...datasets.readers.constituency.escapes import unescape_word
from ...datasets.readers.malformed.attempts import Malformed
from ...datasets.sentence import Sentence
from ...datasets.spelling import composed
from ...datasets.tree_settings import TreeSettings
from ...infra.errors import InputError
from ...infra.settings import added_later, require
from .bracket_counts import (
    Counts,
    Row,
    as_counts,
    bracket_metrics,
    bracket_totals,
    count_crossing,
    skipped_row,
    within,
)
from .differences import ending_early, unseen_difference
from .well_formed import WELL_FORMED

__all__ = [
    "BracketScoring",
    "Preset",
    "bracket_metrics",
    "bracket_scores",
    "bracket_totals",
    "count_brackets",
    "within",
]

Preset = Literal["standard", "del", "pen", "pen-spmrl"]


@dataclass(frozen=True)
class BracketScoring:
    """Punctuation is scored under every preset."""

    preset: Preset = "pen"
    """`standard` scores the root and skips unparsed sentences; `del` drops the root; `pen` also
    counts an unparsed sentence's gold brackets once; `pen-spmrl` as often as `evalb_spmrl -X`."""
    functions: bool = False
    """Whether labels and tags must agree in their functions too."""
    cutoff: int = 40
    """The greatest length in the second summary; see `within`."""
    spmrl_delete_labels: int = 1
    """For `pen-spmrl`: the DELETE_LABEL lines in the parameter file, which inflate its penalty."""
    malformed: Malformed = added_later("error")  # noqa: RUF009
    """`wrong` counts every bracket of a sentence with faults as wrong; `repair` scores them."""

    def __post_init__(self) -> None:
        presets = get_args(Preset)
        require(self.preset in presets, "preset", f"must be one of {', '.join(presets)}")
        require(self.cutoff >= 1, "cutoff", "must be at least 1")
        require(
            1 <= self.spmrl_delete_labels <= 1000, "spmrl_delete_labels", "must be from 1 to 1000"
        )

    @property
    def skips_unparsed(self) -> bool:
        """Where malformed output is scored, no sentence leaves the denominator."""
        return self.preset in ("standard", "del") and self.malformed == "error"

    def voids(self, predicted: Sentence) -> bool:
        """Whether nothing in this tree counts as right.

        Its brackets still count as predicted, or damage would raise the precision.
        """
        return bool(predicted.faults) and self.malformed != "repair"


_SCORING = BracketScoring()
_TREES = TreeSettings()


class _Compared(dict[str, str]):
    """The part of each label that is scored."""

    def __init__(self, separator: str, whole: bool) -> None:
        self.separator = separator
        self.whole = whole

    def __missing__(self, label: str) -> str:
        self[label] = label if self.whole else split_label(label, self.separator)[0]
        return self[label]


def count_brackets(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    scoring: BracketScoring = _SCORING,
    trees: TreeSettings = _TREES,
) -> Counts:
    """One entry per sentence in each of `bracket_counts.COLUMNS`. The first bracket is the root."""
    gold, predicted = list(gold), list(predicted)
    labels = _Compared(trees.function_separator, scoring.functions)
    tags = _Compared(trees.function_separator, scoring.functions or not trees.tags_carry_functions)
    rows = []
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=False), 1):
        if truth.brackets is None:
            cause = f"gold sentence {number} has no constituency tree"
            raise InputError(cause, "Check the gold file.", truth.file, truth.line)
        if truth.words != guess.words and (guess.words or guess.brackets is not None):
            _require_same_words(truth, guess, number)
        if guess.brackets is None:
            rows.append(_count_unparsed(truth, scoring))
        else:
            row = _count(truth, guess, scoring.preset != "standard", labels, tags)
            rows.append(_voided(row) if scoring.voids(guess) else row)
    if len(gold) != len(predicted):
        extra = max(gold, predicted, key=len)[len(rows)]
        cause = (
            f"sentence {len(rows) + 1} has no counterpart: there are {len(gold):,} gold trees "
            f"and {len(predicted):,} predictions"
        )
        remedy = "Give one prediction for each gold tree, and (()) where there is no parse."
        error = InputError(cause, remedy, extra.file, extra.line)
        raise ending_early(error, predicted[-1].file) if 0 < len(predicted) < len(gold) else error
    if scoring.malformed == "error":
        return as_counts(rows)
    sound = [guess.brackets is not None and not guess.faults for guess in predicted]
    return as_counts(rows) | {WELL_FORMED: np.array(sound, np.int64)}


def bracket_scores(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    scoring: BracketScoring = _SCORING,
    trees: TreeSettings = _TREES,
) -> dict[str, float]:
    """`bracket_metrics` over sentences of every length."""
    return bracket_metrics(count_brackets(gold, predicted, scoring, trees))


def _count(
    truth: Sentence, guess: Sentence, drop_root: bool, labels: _Compared, tags: _Compared
) -> Row:
    assert truth.brackets is not None and guess.brackets is not None
    gold, test = truth.brackets[drop_root:], guess.brackets[drop_root:]
    matched, crossing = len(gold), 0
    if gold != test:
        unused: dict[tuple[str, int, int], int] = {}
        for label, start, end in gold:
            key = labels[label], start, end
            unused[key] = unused.get(key, 0) + 1
        wrong = []
        for label, start, end in test:
            key = labels[label], start, end
            if unused.get(key):
                unused[key] -= 1
            else:
                wrong.append((start, end))
        matched = len(test) - len(wrong)
        if wrong:  # a matched bracket is part of the gold tree, and so crosses nothing in it
            crossing = count_crossing(wrong, [(s, e) for _, s, e in gold if e - s > 1])
    length = len(truth.words)
    if truth.tags is None or guess.tags is None:
        correct = 0
    elif truth.tags == guess.tags:
        correct = length
    else:
        scored = tags.__getitem__
        correct = sum(map(operator.eq, map(scored, truth.tags), map(scored, guess.tags)))
    complete = matched == len(gold) == len(test)
    return length, matched, len(gold), len(test), crossing, length, correct, complete, 0, 0, 0


def _voided(row: Row) -> Row:
    length, _, gold, test, crossing, words = row[:6]
    return length, 0, gold, test, crossing, words, 0, 0, 0, 0, 0


def _count_unparsed(truth: Sentence, scoring: BracketScoring) -> Row:
    if scoring.skips_unparsed:
        return skipped_row(len(truth))
    brackets = truth.brackets or ()
    gold = len(brackets[scoring.preset != "standard" :])
    if scoring.preset == "pen-spmrl":
        gold += scoring.spmrl_delete_labels * len(brackets)
    return len(truth), 0, gold, 0, 0, len(truth), 0, 0, 1, 0, 0


def _require_same_words(truth: Sentence, guess: Sentence, number: int) -> None:
    """`(` and `-LRB-` are the same word."""
    for position, (ours, theirs) in enumerate(zip(truth.words, guess.words, strict=False), 1):
        if composed(unescape_word(ours)) != composed(unescape_word(theirs)):
            difference = f"word {position} is {theirs!r}, but {ours!r} in gold"
            difference += unseen_difference(theirs, ours)
            break
    else:
        if len(truth) == len(guess):
            return
        difference = f"it has {len(guess)} words, but {len(truth)} in gold"
    place = f" ({truth.file}:{truth.line})" if truth.file else ""
    remedy = "Parse the gold file's words, in order, and write (()) where there is no parse."
    cause = f"sentence {number} differs: {difference}{place}"
    raise InputError(cause, remedy, guess.file, guess.line)
