"""Small studies, and ways to run them with and without Ray."""

import contextlib
import functools
import io
from dataclasses import dataclass

from parsesweep.datasets.sampling.packing import unpack
from parsesweep.infra.provenance import provenance
from parsesweep.infra.store.contents import Store
from parsesweep.sweeps.analysis.stages import Results, next_trials
from parsesweep.sweeps.cli import main
from parsesweep.sweeps.execution.one_trial import run_trial
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.planner import make_plan

NETWORK = (
    "word_dim = 8\ntag_dim = 8\nhidden_dim = 16\ndropout = 0.0\nepochs = 2\nlearning_rate = 0.02\n"
)
STUDY = f"""name = "small"

[treebanks.toy]
generated = {{ sentences = 800, authors = 40 }}

[grid]
train_on = ["female", "male"]
architecture = "transition"
seed = [1, 2]

[parsers.transition]
{NETWORK}
[parsers.graph]
{NETWORK}
[parsers.pcfgla]
cycles = 1
split_iterations = 5
merge_iterations = 2
smooth_iterations = 2
"""


@dataclass
class Done:
    code: int
    out: str
    err: str


def cli(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            return Done(stop.code, out.getvalue(), err.getvalue())


def write_study(folder, text=STUDY):
    path = folder / "study.toml"
    path.write_text(text, encoding="utf-8")
    return path


def plan_of(folder, *overrides, text=STUDY):
    return make_plan(load_study(write_study(folder, text), overrides))


def planned_store(folder, *overrides, text=STUDY):
    store = Store(folder / "out")
    with store.driving():
        plan = make_plan(load_study(write_study(folder, text), overrides), store.put_data)
        plan.save(store)
    return plan, store


def filled_store(folder, *overrides, text=STUDY):
    plan, store = planned_store(folder, *overrides, text=text)
    for trial in plan.distinct_trials():
        run_trial(trial, store, lambda step, metrics: None)
    return plan, store


def train_without_ray(study, out, overrides=()):
    """Does what `run` would hand to Ray, so that `run` then finds nothing to do and starts none."""
    store = Store(out)
    with store.driving():
        plan = make_plan(load_study(study, overrides), store.put_data)
        plan.save(store)
        while due := next_trials(plan, Results(store)):
            for trial in due:
                run_trial(trial, store, lambda step, metrics: None)


def invent_results(plan, store, draw, skip=lambda trial: False):
    """`draw(axes, sentences)` gives each sentence's words, right heads and right arcs."""
    sentences = functools.cache(lambda digest: unpack(store.get_data(digest)))
    for trial in plan.trials:
        if not skip(trial):
            folder = store.trial(trial.key)
            made = provenance() | {"device": "cpu"}
            record = {"curve": [], "tally": {}, "facts": {}, "provenance": made, "started": 0}
            folder.finish_training(record, lambda model: None)
            for evaluation in trial.evaluations:
                evaluated = {"tally": {}, "breakdown": {}, "predictions": ""}
                gold = sentences(evaluation.test)
                words, heads, arcs = draw(trial.axes | evaluation.axes, gold)
                counts = {"length": list(map(len, gold)), "uas": heads}
                counts |= dict.fromkeys(("words", "content_gold", "content_test"), words)
                counts |= dict.fromkeys(("las", "las_universal", "clas"), arcs)
                folder.finish_evaluation(evaluation.key, evaluated, counts)


def invent_due(plan, store, draw):
    """As `invent_results`, but only for what the stages call for. Returns each batch of those."""
    batches = []
    while due := next_trials(plan, Results(store)):
        batches.append(due)
        keys = {trial.key for trial in due}
        invent_results(plan, store, draw, lambda trial, keys=keys: trial.key not in keys)
    return batches


def table_named(report, name):
    return next(table for table in report.tables if table.name.startswith(name))
