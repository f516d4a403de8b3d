"""The questions that findings answer, as contrasts between blocks."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from ...datasets.corpus.spec import ALL, GENERIC
from .contrasts import Block, Contrast, at_equal_length, difference, estimate, is_scored, mean_of
from .verdicts import Evidence

Question = Literal["test-gap", "own-group-advantage", "training-group", "architecture"]
QUESTIONS: tuple[Question, ...] = get_args(Question)
ABOUT_TRAINING = ("own-group-advantage", "training-group")
RAW_GAP = "raw-gap"
"""Shown beside `test-gap`, and never a finding: sentence length alone can make it."""

Asked = tuple[str, str, str]
"""A question with its two sides."""
Blocks = Mapping[tuple[str, str], Block]
"""The blocks of one split, by system and test set."""


def askable(systems: Sequence[str], tests: Sequence[str]) -> list[Asked]:
    """What models trained on `systems` and tested on `tests` can say about groups."""
    tested = [name for name in tests if name not in (ALL, GENERIC)]
    trained = [name for name in systems if name not in (ALL, GENERIC)]
    pairs = {
        RAW_GAP: tested,
        "test-gap": tested,
        "own-group-advantage": [name for name in trained if name in tested],
        "training-group": trained if common_test(tests) else [],
    }
    return [(kind, a, b) for kind in pairs for a, b in itertools.combinations(pairs[kind], 2)]


def common_test(tests: Sequence[str]) -> str | None:
    return next((name for name in (GENERIC, ALL) if name in tests), None)


def evidence_for(
    asked: Asked,
    splits: Sequence[Blocks],
    placebos: Sequence[Sequence[Blocks]],
    systems: Sequence[str],
    tests: Sequence[str],
) -> Evidence:
    """The mean over the splits that have results. A placebo draw is a list of splits too.

    A draw counts only if it has as many splits and seeds as the real run, or it would vary more
    or less than that does.
    """

    def over(some: Sequence[Blocks]) -> Contrast:
        found = (contrast_of(asked, blocks, systems, tests) for blocks in some)
        return mean_of([contrast for contrast in found if contrast])

    def shape(contrast: Contrast) -> list[int]:
        return [len(block.seeds) for _, block in contrast]

    if not (real := over(splits)):
        return Evidence(None)
    draws = (draw for draw in map(over, placebos) if shape(draw) == shape(real) and is_scored(draw))
    return Evidence(real, list(map(estimate, draws)), about_training=asked[0] in ABOUT_TRAINING)


def contrast_of(
    asked: Asked, blocks: Blocks, systems: Sequence[str], tests: Sequence[str]
) -> Contrast | None:
    """None while results are missing.

    A gap is the mean over all systems of their score on group a minus that on group b. The
    own-group advantage is how much better a group is parsed by its own model than by the other's,
    as the mean over both. The rest compare two systems on a test set that mixes the groups.
    """
    kind, a, b = asked
    try:
        if kind in (RAW_GAP, "test-gap"):
            gap = difference if kind == RAW_GAP else at_equal_length
            return mean_of([gap(blocks[system, a], blocks[system, b]) for system in systems])
        if kind == "own-group-advantage":
            return mean_of([difference(blocks[x, x], blocks[y, x]) for x, y in ((a, b), (b, a))])
        test = common_test(tests) or tests[0]
        return difference(blocks[a, test], blocks[b, test])
    except KeyError:
        return None
