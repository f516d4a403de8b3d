import dataclasses
import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from parsesweep.datasets.readers.trees import trees_from_lines
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError
from parsesweep.stats.scoring.bracket_files import score_bracket_files
from parsesweep.stats.scoring.brackets import (
    BracketScoring,
    bracket_metrics,
    bracket_scores,
    bracket_totals,
    count_brackets,
    within,
)

CLAUSE = "(S (NP (NN a)) (VP (VB b)))"
TREE = f"(ROOT {CLAUSE})"


def trees(*lines):
    return list(trees_from_lines(lines, predictions=True))


@pytest.fixture
def totals(tmp_path):
    def score(gold, test, preset="pen", tally=None):
        paths = tmp_path / "gold", tmp_path / "test"
        for path, lines in zip(paths, (gold, test), strict=True):
            path.write_text("".join(line + "\n" for line in lines))
        return bracket_totals(score_bracket_files(*paths, BracketScoring(preset), tally=tally))

    return score


@pytest.mark.parametrize("functions", [False, True])
@pytest.mark.parametrize(
    ("name", "scoring"),
    [
        ("pred.evalb_spmrl.standard", BracketScoring("standard")),
        ("pred.evalb_spmrl.del", BracketScoring("del")),
        ("pred_flat.evalb_spmrl.del", BracketScoring("pen")),
        ("pred.evalb_spmrl.pen_root", BracketScoring("pen-spmrl")),
        ("pred.evalb_spmrl.pen_roots5", BracketScoring("pen-spmrl", False, 70, 5)),
    ],
)
def test_presets_equal_the_c_scorer(shared, name, scoring, functions):
    folder = shared / "cases" / "evalb"
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    (case,) = (case for case in cases if case["id"] == name + ".gf" * functions)
    scoring = dataclasses.replace(scoring, functions=functions)
    counts = score_bracket_files(folder / "gold.mrg", folder / "pred.mrg", scoring)
    assert all(column.dtype == np.int64 and len(column) == 300 for column in counts.values())
    assert {name: int(counts[name].sum()) for name in case["totals"]} == case["totals"]
    for block, part in (("all", counts), ("cutoff", within(counts, scoring.cutoff))):
        found = bracket_totals(part) | bracket_metrics(part)
        assert {name: round(found[name], 2) for name in case[block]} == case[block]


@pytest.mark.parametrize(
    ("gold", "predicted", "f1"),
    [
        ("cases/evalb/gold.mrg", "cases/evalb/pred.mrg", 68.21),
        ("benchmark/constituency/test.mrg", "benchmark/constituency/berkeley-output.mrg", 78.00),
    ],
)
def test_pen_gives_the_known_figures(shared, gold, predicted, f1):
    counts = score_bracket_files(shared / gold, shared / predicted)
    assert round(bracket_metrics(counts)["f1"], 2) == f1


def test_duplicate_brackets_match_once_each(totals):
    double, single = "(ROOT (NP (NP (NN a))))", "(ROOT (NP (NN a)))"
    found = totals([double, single], [single, double])
    assert (found["matched"], found["gold"], found["test"], found["complete"]) == (2, 3, 3, 0)


@pytest.mark.parametrize("gold_root", ["({})", "(TOP {})", "(SATZ {})", "{}"])
@pytest.mark.parametrize("test_root", ["(ROOT {})", "(START {})"])
def test_the_root_is_dropped_whatever_its_label(totals, gold_root, test_root):
    found = totals([gold_root.format(CLAUSE)], [test_root.format(CLAUSE)], "del")
    assert found["matched"] == found["gold"] == found["test"] == 3


def test_files_without_roots_keep_their_outermost_phrases_and_gain_nothing(totals):
    lines = [CLAUSE, "(FRAG (NN a))", "(UH a)"]
    assert totals(lines, lines, "standard")["matched"] == 4
    assert totals(lines, lines, "del")["matched"] == 4


def test_functions_on_tags_count_only_when_asked_for():
    gold, test = trees("(ROOT (NN-SB a) (-LRB- b))"), trees("(ROOT (NN-OA a) (-RRB- b))")
    assert bracket_scores(gold, test)["tagging_accuracy"] == 50
    assert bracket_scores(gold, test, BracketScoring(functions=True))["tagging_accuracy"] == 0
    case = TreeSettings(tags_carry_functions=False)
    assert bracket_scores(gold, test, trees=case)["tagging_accuracy"] == 0


def test_an_unparsed_sentence_may_keep_its_words_and_is_never_a_complete_match():
    gold = trees(TREE, "(ROOT (UH a))")
    found = bracket_totals(count_brackets(gold, [s.without_tree() for s in gold]))
    assert (found["unparsed"], found["gold"], found["complete"]) == (2, 3, 0)
    assert (found["words"], found["correct_tags"]) == (3, 0)


@pytest.mark.parametrize("preset", ["standard", "del", "pen", "pen-spmrl"])
def test_nothing_to_score_gives_zeros(preset):
    assert set(bracket_scores([], [], BracketScoring(preset)).values()) == {0}
    assert bracket_scores(trees(TREE), trees("(())"), BracketScoring(preset))["f1"] == 0


def test_empty_lines_are_failures_or_spacing_as_the_gold_file_shows(totals):
    tally = Counter()
    assert totals([TREE] * 3, [TREE, "", TREE, ""], tally=tally)["unparsed"] == 1
    assert tally == {"predicted: unparsed sentences": 1}
    assert totals([TREE] * 2, [TREE, "", TREE, ""])["unparsed"] == 0
    assert totals([TREE] * 2, [TREE, ""])["unparsed"] == 1


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ([TREE, TREE.replace("b)", "c)")], "test:2: .*word 2 is 'c', but 'b'"),
        ([TREE, "(ROOT (NN a))"], "test:2: .*1 words, but 2"),
        ([TREE], "test: .*2 gold trees and 1 predictions.*gold:2"),
        ([TREE] * 3, "test:3: "),
        ([], "test:1: "),
    ],
)
def test_files_that_do_not_belong_together_get_no_score(totals, test, message):
    with pytest.raises(InputError, match=message):
        totals([TREE, TREE], test)


def test_the_scorers_import_nothing_heavy():
    code = (
        "import sys, parsesweep.stats.scoring.bracket_files, parsesweep.stats.scoring.evalb;"
        "assert not {'pandas', 'scipy', 'numba', 'torch', 'ray', 'mlflow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
