import gzip

import pytest

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import conll_sentences
from parsesweep.datasets.sampling.packing import unpack
from parsesweep.sweeps.execution import one_trial as trials
from parsesweep.sweeps.plan.completion import status_of
from parsesweep.sweeps.plan.results import read_results
from tests.sweeps.support import filled_store, planned_store

ONE = ("grid.seed=1", "grid.train_on=female")


def scores(plan, store):
    return [(result.axes, result.metrics) for result in read_results(plan, store)]


def test_stored_counts_are_those_of_the_stored_predictions(tmp_path):
    plan, store = filled_store(tmp_path, *ONE)
    folder = store.trial(plan.trials[0].key)
    for evaluation in plan.trials[0].evaluations:
        record = folder.evaluation(evaluation.key)
        text = gzip.decompress((folder.path / "predictions" / record["predictions"]).read_bytes())
        predicted = conll_sentences(text.decode().split("\n"), "predictions")
        pairs = zip(unpack(store.get_data(evaluation.test)), predicted, strict=True)
        right = [sum(a == b for a, b in zip(g.heads, p.heads, strict=True)) for g, p in pairs]
        assert list(folder.counts(evaluation.key)["uas"]) == right


@pytest.mark.parametrize("architecture", ["transition", "graph", "pcfgla"])
def test_an_interrupted_trial_goes_on_to_the_same_scores(tmp_path, architecture):
    changes = (*ONE, f"grid.architecture={architecture}", "parsers.pcfgla.cycles=2")
    expected = scores(*filled_store(tmp_path, *changes))
    (tmp_path / "again").mkdir()
    plan, store = planned_store(tmp_path / "again", *changes)

    def interrupt(step, metrics):
        if step == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trials.run_trial(plan.trials[0], store, interrupt, checkpoint_seconds=0)
    assert status_of(plan, store).done == 0
    steps = []
    trials.run_trial(plan.trials[0], store, lambda step, metrics: steps.append(step))
    assert 1 not in steps
    assert scores(plan, store) == expected


def test_the_record_says_how_word_vectors_began(tmp_path):
    words = {
        word for sentence in generate(GeneratedSettings(sentences=80)) for word in sentence.words
    }
    (tmp_path / "v.vec").write_text("".join(f"{word}{' 0.1' * 8}\n" for word in sorted(words)))
    facts = []
    for changes in (ONE, (*ONE, "treebanks.toy.vectors=v.vec")):
        plan, store = filled_store(tmp_path, *changes)
        facts.append(store.trial(plan.trials[0].key).record()["facts"]["word_vectors"])
    assert "random" in facts[0] and "pretrained" in facts[1]


def test_folds_are_pooled_and_shown_only_when_all_are_done(tmp_path):
    plan, store = filled_store(tmp_path, *ONE, "folds=3", "grid.balance=none")
    female = read_results(plan, store)[0]
    assert (female.axes["test_on"], len(female.counts["length"])) == ("female", 200)
    assert female.trial.split("+") == [trial.key for trial in plan.trials]
    for path in (store.trial(plan.trials[1].key).path / "evaluations").iterdir():
        path.unlink()
    assert read_results(plan, store) == []
