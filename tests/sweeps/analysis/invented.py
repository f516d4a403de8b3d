"""Studies of invented counts, made without a store."""

import dataclasses
import itertools
import zlib

import numpy as np

from parsesweep.datasets.sampling.packing import unpack
from parsesweep.datasets.sentence import Tally
from parsesweep.infra.digests import digest
from parsesweep.stats.inference.units import Units, units_of
from parsesweep.sweeps.analysis.study_results import StudyResults
from parsesweep.sweeps.plan.completion import Status
from parsesweep.sweeps.plan.plan import Plan
from parsesweep.sweeps.plan.results import Point, Result, planned_points
from parsesweep.sweeps.plan.scores import Scores
from parsesweep.sweeps.plan.terms import Comparison
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.planner import make_plan
from tests.sweeps.support import write_study

DONE = Status(1, 1, 0, [])
FIXED = {"treebank": "t", "language": "x", "balance": "none", "train_on": "all", "test_on": "all"}
FIXED |= {"architecture": "transition", "data_seed": 1}


def generator(*names):
    return np.random.default_rng(zlib.crc32(repr(names).encode()))


def counted(axes, words, score):
    right = generator(axes).binomial(words, score / 100)
    totals = dict.fromkeys(("length", "words", "content_gold", "content_test"), words)
    return totals | dict.fromkeys(("uas", "las", "las_universal", "clas"), right)


def grid(score, documents=30, text=lambda axes: axes["treebank"], **axes):
    """A result for each combination of `axes`, near `score(axes)`, on 300 sentences."""
    axes = {"seed": [1, 2, 3]} | axes
    found = []
    for values in itertools.product(*axes.values()):
        own = FIXED | dict(zip(axes, values, strict=True))
        rng = generator(text(own), own["test_on"])
        words, texts = rng.integers(5, 40, 300), rng.integers(2**62, size=300)
        units = Units("document", rng.integers(2**62) + np.arange(300) % documents, texts)
        counts = counted(own, words, score(own))
        trial = repr([item for item in own.items() if item[0] != "test_on"])
        found.append(Result(own, "dependency", trial, {}, counts, Tally(), {}, units))
    return found


def study(results, planned=None, baseline=None, tune=(), dev=(), **terms):
    plan = Plan("s", comparison=Comparison(baseline or {}, tune), **terms)
    points = [Point(point.axes, point.kind) for point in planned or results]
    return StudyResults(plan, Scores.of(points, results), DONE, dev=dev)


def planned_study(folder, text, score, *overrides):
    """The real planner's trials and sets, with counts near `score(axes)`."""
    data = {}

    def keep(content):
        data[digest(content)] = content
        return digest(content)

    plan = make_plan(load_study(write_study(folder, text), overrides), keep)
    tests = {e.test for trial in plan.trials for e in trial.evaluations}
    sentences = {name: unpack(data[name]) for name in tests}
    lengths = (np.array(list(map(len, own))) for own in sentences.values())
    sets = dict(
        zip(sentences, zip(lengths, units_of(sentences.values()), strict=True), strict=True)
    )
    parts = {"test": [], "dev": []}
    for trial in plan.trials:
        for evaluation in trial.evaluations:
            axes, (words, units) = trial.axes | evaluation.axes, sets[evaluation.test]
            counts = counted(axes | {"part": evaluation.part}, words, score(axes))
            result = Result(axes, trial.kind, trial.key, {}, counts, Tally(), {}, units)
            parts[evaluation.part].append(result)
    scores = Scores.of(planned_points(plan), parts["test"])
    return plan, StudyResults(plan, scores, DONE, dev=parts["dev"])


def asked(findings):
    return [(finding.treebank, finding.question.name, *finding.sides) for finding in findings]


def mean_score(results, **axes):
    own = [r for r in results if all(r.axes.get(name) == value for name, value in axes.items())]
    return np.mean([100 * r.counts["las"].sum() / r.counts["words"].sum() for r in own])


def unfinished(found, is_done):
    """The study with only some of its results."""
    planned = [Point(point.axes, point.kind) for point in found.scores]
    return dataclasses.replace(found, scores=Scores.of(planned, filter(is_done, found.results)))
