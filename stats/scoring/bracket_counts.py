"""Integer counts per sentence, which every bracket scorer gives, and the figures made of them."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from .well_formed import well_formed_fraction

Counts = dict[str, np.ndarray]

COLUMNS = (
    "length",  # gold words; decides whether the sentence is within a cut-off
    "matched",
    "gold",
    "test",
    "crossing",  # test brackets that cross a gold bracket
    "words",  # words whose tags were scored
    "correct_tags",
    "complete",
    "unparsed",
    "skip",  # unparsed, and left out of the score
    "error",  # left out of the score by EVALB, because the words differ
)
Row = tuple[int, int, int, int, int, int, int, int, int, int, int]


def as_counts(rows: Sequence[Row]) -> Counts:
    table = np.array(rows, dtype=np.int64).reshape(-1, len(COLUMNS))
    return {name: table[:, index].copy() for index, name in enumerate(COLUMNS)}


def skipped_row(length: int) -> Row:
    return length, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0


def count_crossing(test: Iterable[tuple[int, int]], gold: Collection[tuple[int, int]]) -> int:
    """How many test spans overlap a gold span with neither inside the other."""
    crossing = 0
    for start, end in test:
        for left, right in gold:
            if left < start < right < end or start < left < end < right:
                crossing += 1
                break
    return crossing


def within(counts: Mapping[str, np.ndarray], cutoff: int) -> Counts:
    """The counts of the sentences with at most `cutoff` words."""
    short = counts["length"] <= cutoff
    return {name: column[short] for name, column in counts.items()}


def bracket_totals(counts: Mapping[str, np.ndarray]) -> dict[str, int]:
    """Each column's sum, with the number of `sentences` and of `valid` (scored) ones."""
    totals = {name: int(counts[name].sum()) for name in COLUMNS}
    sentences = len(counts["length"])
    return {"sentences": sentences, "valid": sentences - totals["skip"] - totals["error"], **totals}


def bracket_metrics(counts: Mapping[str, np.ndarray]) -> dict[str, float]:
    """Unrounded percentages, but for `average_crossing`. A share of nothing is 0."""
    total = bracket_totals(counts)
    crossing = counts["crossing"][(counts["skip"] == 0) & (counts["error"] == 0)]
    shares = well_formed_fraction(counts).items()
    return {
        "precision": _ratio(100 * total["matched"], total["test"]),
        "recall": _ratio(100 * total["matched"], total["gold"]),
        "f1": _ratio(200 * total["matched"], total["gold"] + total["test"]),
        "complete_match": _ratio(100 * total["complete"], total["valid"]),
        "average_crossing": _ratio(total["crossing"], total["valid"]),
        "no_crossing": _ratio(100 * int((crossing == 0).sum()), total["valid"]),
        "two_or_less_crossing": _ratio(100 * int((crossing <= 2).sum()), total["valid"]),
        "tagging_accuracy": _ratio(100 * total["correct_tags"], total["words"]),
        **{name: _ratio(100 * int(part.sum()), len(whole)) for name, (part, whole) in shares},
    }


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
