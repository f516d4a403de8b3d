import dataclasses

import numpy as np
import pytest

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.sentence import Bracket, Sentence
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.stats.scoring.attachment import AttachmentScoring, count_attachments
from parsesweep.stats.scoring.brackets import BracketScoring, bracket_totals, count_brackets
from parsesweep.stats.scoring.breakdown import arc_breakdown, bracket_breakdown, summed

GOLD = generate(GeneratedSettings(sentences=80))


def totals(bins):
    return np.sum(list(bins.values()), axis=0).tolist()


def test_recall_bins_an_arc_by_the_gold_tree_and_precision_by_the_predicted_one():
    gold = Sentence(tuple("abcd"), heads=(2, 0, 2, 3), relations=("x", "root", "y", "y"))
    guess = dataclasses.replace(gold, heads=(2, 0, 2, 2), relations=("x:sub", "root", "y", "y"))
    assert arc_breakdown([gold], [guess], AttachmentScoring()) == {
        "sentence length": {"1-10": [2, 4, 2, 4]},
        "dependency length": {"1": [1, 3, 1, 2], "2": [0, 0, 0, 1]},
        "distance to root": {"1": [1, 1, 1, 1], "2": [1, 2, 1, 3], "3": [0, 1, 0, 0]},
        "label": {
            "root": [1, 1, 1, 1],
            "x": [0, 1, 0, 0],
            "x:sub": [0, 0, 0, 1],
            "y": [1, 2, 1, 2],
        },
    }


@pytest.mark.parametrize("punctuation", [True, False])
def test_arc_bins_add_up_to_the_scorers_counts(punctuation):
    gold = [dataclasses.replace(s, words=(*s.words[:-1], ".")) for s in GOLD]
    chains = [dataclasses.replace(s, heads=tuple(range(len(s)))) for s in gold]
    scoring = AttachmentScoring(punctuation)
    counts, found = count_attachments(gold, chains, scoring), arc_breakdown(gold, chains, scoring)
    for dimension in ("sentence length", "distance to root", "label"):
        assert totals(found[dimension]) == 2 * [counts["las"].sum(), counts["words"].sum()]


def spoiled(number, sentence):
    """Unparsed; or with a bracket doubled, one lost and the functions changed."""
    if number % 7 == 0:
        return sentence.without_tree()
    root, *rest = sentence.brackets
    rest = [Bracket(b.label.replace("-SBJ", "-OBJ"), b.start, b.end) for b in rest]
    return dataclasses.replace(sentence, brackets=(root, *rest[:1], *rest[:-1]))


@pytest.mark.parametrize("preset", ["standard", "del", "pen"])
@pytest.mark.parametrize("functions", [True, False])
def test_bracket_bins_add_up_to_the_scorers_counts(preset, functions):
    predicted = [spoiled(*pair) for pair in enumerate(GOLD)]
    scoring = BracketScoring(preset, functions)
    total = bracket_totals(count_brackets(GOLD, predicted, scoring))
    found = bracket_breakdown(GOLD, predicted, scoring, TreeSettings())
    assert set(found) == {"sentence length", "span length", "label"}
    for bins in found.values():
        assert totals(bins) == [total[name] for name in ("matched", "gold", "matched", "test")]


def test_the_spmrl_penalty_is_binned_once():
    predicted = [spoiled(*pair) for pair in enumerate(GOLD)]
    once, spmrl = (
        bracket_breakdown(GOLD, predicted, BracketScoring(preset), TreeSettings())
        for preset in ("pen", "pen-spmrl")
    )
    assert once == spmrl


def test_the_sum_of_folds_is_the_breakdown_of_all_sentences():
    chains = [dataclasses.replace(s, heads=tuple(range(len(s)))) for s in GOLD]
    parts = [arc_breakdown(GOLD[n::3], chains[n::3], AttachmentScoring()) for n in range(3)]
    assert summed(parts) == arc_breakdown(GOLD, chains, AttachmentScoring())
