"""Own parsers in a study that scores malformed output."""

import dataclasses
import sys

import pytest

from parsesweep.datasets.sentence import Bracket, Sentence
from parsesweep.infra.errors import InputError
from parsesweep.parsers.own.mending import mended_trees
from parsesweep.sweeps.plan.results import read_results
from tests.sweeps.own_parsers import STUDY, write_parsers
from tests.sweeps.support import filled_store, plan_of

BOTH = "evaluation.malformed=['wrong','repair']"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    return write_parsers(tmp_path / "study")


def results(folder, *overrides):
    plan, store = filled_store(folder, *overrides, text=STUDY)
    return read_results(plan, store), store.trial(plan.trials[0].key).record()


@pytest.mark.parametrize(
    ("parser", "fault", "place", "note", "right"),
    [
        ("chain", "other word", 0, "words changed", "uas"),
        ("chain", "short", -1, "sentences missing", "uas"),
        ("flat", "short", -1, "sentences missing", "matched"),
    ],
)
def test_only_the_bad_sentence_is_lost(folder, monkeypatch, parser, fault, place, note, right):
    chosen = f"grid.architecture={parser}"
    (clean,), _ = results(write_parsers(folder.parent / "clean"), chosen)
    monkeypatch.setenv("FAULT", fault)
    (wrong, repair), record = results(folder, chosen, BOTH)
    expected = clean.counts[right].copy()
    expected[place] = 0
    assert wrong.counts[right].tolist() == expected.tolist()
    assert (
        repair.counts[right].sum()
        == (clean if fault == "other word" else wrong).counts[right].sum()
    )
    assert wrong.counts["words"].tolist() == clean.counts["words"].tolist()
    assert wrong.counts["well_formed"].sum() == len(expected) - 1
    assert wrong.tally[f"malformed: {note}"] == 1
    assert record["curve"], "a malformed dev sentence must not cost the dev score"


def test_by_default_the_trial_fails_and_names_both_choices(folder, monkeypatch):
    monkeypatch.setenv("FAULT", "other word")
    with pytest.raises(InputError, match=r"sentence 1 .*'zzz'.*\"wrong\" or \"repair\""):
        results(folder)


def test_a_parser_that_prints_nothing_scores_nothing(folder, monkeypatch):
    monkeypatch.setenv("FAULT", "silent")
    (wrong, repair), _ = results(folder, BOTH)
    assert {one.metrics[name] for one in (wrong, repair) for name in ("las", "well_formed")} == {0}


def test_the_default_is_no_part_of_a_key(folder):
    def keys(*overrides):
        trials = plan_of(
            folder, "grid.architecture=['chain','flat']", *overrides, text=STUDY
        ).trials
        return {evaluation.key for trial in trials for evaluation in trial.evaluations}

    assert keys() == keys("evaluation.malformed=error") and not keys() & keys(BOTH)


def test_a_class_may_give_text_or_damaged_sentences():
    given = [Sentence((word, f"{word}s")) for word in ("ant", "bee", "cow", "doe")]
    output = [
        "Sure!\n1\tant\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tants\t_\t_\t_\t_\t0\troot\t_\t_",
        None,
        dataclasses.replace(given[2], heads=[2], relations=["nsubj", "root"]),
        dataclasses.replace(given[3], heads=[2, 0], relations=["nsubj", "root"]),
    ]
    found = mended_trees(given, output, "dependency").sentences
    assert [s.heads for s in found] == [(2, 0), (1, 2), (2, 2), (2, 0)]
    assert [bool(s.faults) for s in found] == [False, True, True, False]

    whole = [Bracket("ROOT", 0, 2), Bracket("S", 0, 2)]
    output = [
        "(S (N ant) (V ants))",
        None,
        dataclasses.replace(given[2], brackets=whole),
        dataclasses.replace(given[3], tags=("N", "V"), brackets=whole),
    ]
    found = mended_trees(given, output, "constituency").sentences
    assert [s.brackets and list(s.brackets) for s in found] == [whole, None, whole, whole]
    assert [bool(s.faults) for s in found] == [False, True, True, False]
