import numpy as np
import pytest

from parsesweep.sweeps.analysis.analyse import Analysis
from parsesweep.sweeps.analysis.study_results import read_study_results
from parsesweep.sweeps.commands.status import status
from tests.sweeps.support import invent_due, invent_results, planned_store

STUDY = """
design = "halves"
repeats = 1
placebo = 19
questions = ["own-group-advantage"]

[treebanks.toy]
generated = { sentences = 96, authors = 24 }

[grid]
architecture = "transition"
"""


def scores_with(advantage):
    """Models trained on the real labels gain `advantage` on their own group."""

    def draw(axes, gold):
        own = axes["train_on"] == axes["test_on"]
        seed = [axes["placebo"], axes["data_half"], own, axes["test_on"] == "male"]
        words = np.array(list(map(len, gold)))
        rate = 0.6 + advantage * own * (not axes["placebo"])
        right = np.random.default_rng(seed).binomial(words, rate)
        return words, right, right

    return draw


def verdicts(plan, store):
    findings = Analysis(read_study_results(plan, store)).findings
    return [finding.reading == "difference" for finding in findings if finding.primary]


@pytest.mark.slow
@pytest.mark.parametrize("advantage", [0, 0.3])
def test_draws_stop_early_only_with_the_verdict_that_all_of_them_give(tmp_path, advantage):
    plan, store = planned_store(tmp_path, text=STUDY)
    rounds = invent_due(plan, store, scores_with(advantage))
    trained = [trial.key for batch in rounds for trial in batch]
    assert {trial.axes["placebo"] for trial in rounds[0]} == {0, 1, 2, 3, 4}
    assert len(trained) == len(set(trained))
    assert len(trained) == 80 if advantage else len(trained) < 80
    assert status(store.location).done == status(store.location).planned == len(trained)
    early = verdicts(plan, store)

    again, _ = planned_store(tmp_path, text=STUDY)
    assert invent_due(again, store, scores_with(advantage)) == []

    invent_results(plan, store, scores_with(advantage), lambda trial: trial.key in trained)
    assert early == verdicts(plan, store) == [bool(advantage)]
