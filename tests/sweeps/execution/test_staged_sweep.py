"""A search with seeds in stages on real Ray and MLflow, killed between two looks."""

import pandas as pd
import pytest

import parsesweep
from parsesweep.infra.store.contents import Store
from parsesweep.sweeps.analysis.stages import Results, next_trials
from parsesweep.sweeps.execution.one_trial import run_trial
from tests.sweeps.execution.linked_views import assert_means_agree
from tests.sweeps.processes import PARSESWEEP, Command, finished_models_in, models_in, run, runs_of
from tests.sweeps.support import planned_store

pytestmark = pytest.mark.ray

PARSER = '''
import dataclasses, os, pathlib, random, time


class Guesser:
    """Attaches each word to the next. Its skill and its seed say how often the label is right."""

    kind = "dependency"
    ranges = {"skill": {"low": 0.0, "high": 0.6}}

    @dataclasses.dataclass(frozen=True)
    class Settings:
        seed: int = 1
        skill: float = 0.5
        bonus: float = 0.0

    def __init__(self, settings, place):
        self.settings, self.file = settings, place.model / "labels"

    def train(self, training):
        if self.settings.skill < 0.32:
            raise ValueError("it diverged")
        if self.settings.seed == 5 and (mark := os.environ.get("HANG")):
            pathlib.Path(mark).touch()
            time.sleep(600)
        labels = {t: r for s in training.train for t, r in zip(s.tags, s.relations) if r != "root"}
        self.file.write_text(" ".join(f"{tag}={label}" for tag, label in labels.items()))
        return {"parameters": len(labels)}

    def parse(self, sentences):
        labels = dict(pair.split("=") for pair in self.file.read_text().split())
        rng = random.Random(f"{self.settings.seed} {self.settings.bonus}")
        share = self.settings.skill + self.settings.bonus + 0.1 * (-1) ** self.settings.seed
        for s in sentences:
            found = [labels.get(tag, "dep") if rng.random() < share else "dep" for tag in s.tags]
            yield dataclasses.replace(s, heads=[*range(2, len(s) + 1), 0], relations=found)
'''
STUDY = """name = "staged"
[treebanks.toy]
generated = { sentences = 400, authors = 200 }
[architectures.guesser]
python_class = "guesser.py:Guesser"
[grid]
architecture = "guesser"
balance = "none"
train_on = "all"
bonus = [0.0, 0.2]
seed = "auto"
[evaluation]
test_on = "all"
[comparison]
budget = 3
[resources]
cpus = 2
"""


def test_a_killed_search_in_stages_ends_as_an_undisturbed_one(tmp_path, few_figures):
    (tmp_path / "guesser.py").write_text(PARSER)
    plan, calm = planned_store(tmp_path, text=STUDY)
    while due := next_trials(plan, Results(calm)):
        for trial in due:
            try:
                run_trial(trial, calm, lambda *point: None)
            except ValueError as error:
                calm.trial(trial.key).fail(str(error), "")
    expected = parsesweep.report(calm.root)
    assert expected.status.failed == 2 and expected.analysis.study.plan.look > 3

    out, mark = tmp_path / "killed", tmp_path / "hanging"
    command = *PARSESWEEP, "run", tmp_path / "study.toml", "--out", out
    with Command(tmp_path / "log", *command, env={"HANG": str(mark)}) as first:
        first.until(mark.exists)
    assert "rest on 3 seeds until every system has 5" in str(parsesweep.report(out).screen)
    before = finished_models_in(out)
    printed = run(tmp_path, *command, code=1)
    assert "it diverged" in printed and before.items() <= models_in(out).items()
    assert {path.name for path in out.glob("trials/*")} == {
        path.name for path in calm.root.glob("trials/*")
    }
    findings = (pd.read_csv(root / "report/findings.csv") for root in (out, calm.root))
    pd.testing.assert_frame_equal(*findings)

    assert_means_agree(out)
    status, (_, parent, runs) = parsesweep.status(out), runs_of(out, "staged")
    assert len(runs) == status.planned == status.done + 2
    searched = [found.info.status for found in runs if found.data.tags["purpose"] == "search"]
    assert sorted(searched) == ["FAILED"] * 2 + ["FINISHED"] * 4
    spent = sum(found.data.metrics["cpu_seconds"] for found in runs)
    assert parent.data.metrics["cpu_seconds"] == pytest.approx(spent) == status.cpu_seconds
    for found in (found for found in runs if found.info.status == "FINISHED"):
        facts = Store(out).trial(found.data.params["trial"]).record()["facts"]
        assert found.data.metrics["parameters"] == facts["parameters"]
