"""Both bracket scorers on trees small enough to count on paper. Needs no outside file."""

import pytest

from parsesweep.stats.scoring.bracket_files import score_bracket_files
from parsesweep.stats.scoring.brackets import BracketScoring
from parsesweep.stats.scoring.evalb import EvalbParams, count_evalb

PAIRS = [
    # Six brackets with the root. The prediction has them all, and an NP over "owls at dusk".
    (
        "(ROOT (S (NP (P we)) (VP (V saw) (NP (N owls)) (PP (I at) (N dusk))) (. .)))",
        "(ROOT (S (NP (P we)) (VP (V saw) (NP (NP (N owls)) (PP (I at) (N dusk)))) (. .)))",
    ),
    # "old barns" crosses the VP "barns creak", "creak" is a VP of its own, and one tag is wrong.
    (
        "(ROOT (S (NP (N old)) (VP (N barns) (V creak))))",
        "(ROOT (S (NP (A old) (N barns)) (VP (V creak))))",
    ),
    # Gold has the NP twice, and one of the two has a function.
    (
        "(ROOT (S (NP-SBJ (NP (N rain))) (VP-PRD (V fell))))",
        "(ROOT (S (NP (N rain)) (VP (V fell))))",
    ),
    # Unparsed: two brackets below the root.
    ("(ROOT (S (VP (V go))))", "(())"),
]
NO_ROOT = EvalbParams(delete_labels=("ROOT",))
WITH_ROOT_COUNTS = [(6, 6, 7), (2, 4, 4), (4, 5, 4), (0, 0, 0)]
DELETED = [(5, 5, 6), (1, 3, 3), (3, 4, 3), (0, 0, 0)]
FUNCTIONS = [*DELETED[:2], (2, 4, 3), DELETED[3]]
# With one DELETE_LABEL, each of the two phrases counts twice and the root once.
INFLATED = [*DELETED[:3], (0, 5, 0)]


@pytest.fixture
def paths(tmp_path):
    for name, trees in zip(("gold", "predicted"), zip(*PAIRS, strict=True), strict=True):
        (tmp_path / name).write_text("\n".join(trees) + "\n")
    return tmp_path / "gold", tmp_path / "predicted"


def check(counts, expected):
    assert list(zip(counts["matched"], counts["gold"], counts["test"], strict=True)) == expected
    assert counts["crossing"].tolist() == [0, 1, 0, 0]
    assert counts["correct_tags"].tolist() == [6, 2, 2, 0]
    assert counts["unparsed"].tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("scoring", "expected"),
    [
        (BracketScoring("standard"), WITH_ROOT_COUNTS),
        (BracketScoring("del"), DELETED),
        (BracketScoring("del", functions=True), FUNCTIONS),
        (BracketScoring("pen"), [*DELETED[:3], (0, 2, 0)]),
        (BracketScoring("pen-spmrl"), INFLATED),
    ],
)
def test_the_presets(paths, scoring, expected):
    check(score_bracket_files(*paths, scoring), expected)


@pytest.mark.parametrize(
    ("params", "options", "expected"),
    [
        (None, {}, WITH_ROOT_COUNTS),
        (NO_ROOT, {}, DELETED),
        (NO_ROOT, {"functions": True}, FUNCTIONS),
        (NO_ROOT, {"dialect": "spmrl", "penalise_unparsed": True}, INFLATED),
    ],
)
def test_counting_as_evalb(paths, params, options, expected):
    check(count_evalb(*paths, params, **options), expected)
