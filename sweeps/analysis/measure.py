"""From a hypothesis's results to its evidence, through the estimator."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace

from ...stats.inference.blocks import Block
from ...stats.inference.contrast import Contrast
from ...stats.inference.estimates import Declined, Test
from ...stats.inference.estimator import Evidence, estimate
from ...stats.inference.runs import Counted, Run, end_to_end
from ..designs.design import Design
from ..plan.axes import Role, without
from ..plan.results import Point, Result
from ..plan.scores import Scores
from .bars import barred
from .hypotheses import Hypothesis
from .pairs import pairs_of
from .selection import CHANCE, distinct_splits


@dataclass(frozen=True)
class Measured:
    hypothesis: Hypothesis
    evidence: Evidence
    raw: Test | None = None
    """For a gap at equal length: the gap as it stands. Sentence length alone can make one."""


def measure(hypothesis: Hypothesis) -> Measured:
    scores, sampling = hypothesis.scores, hypothesis.design.sampling
    contrast = hypothesis.question.contrast(hypothesis.values, scores)
    results = usable_results(hypothesis)
    runs = runs_of(hypothesis, results.real())
    (evidence,) = estimate(contrast, runs, sampling)
    evidence = replace(
        evidence,
        unfinished=len(scores.real().finished()) < len(scores.real()),
        placebos=list(_placebos(hypothesis, contrast, results)) if evidence.runs else [],
        draws=hypothesis.draws,
        share=hypothesis.plan.share,
    )
    if evidence.runs:
        units = [run.tested[n].units for run in runs for n in contrast.tests if n in run.tested]
        evidence = barred(hypothesis, evidence, named=all(own.named for own in units))
    raw = None
    if contrast.at_equal_length and evidence.runs and not hypothesis.overall:
        raw = estimate(replace(contrast, at_equal_length=False), runs, sampling)[0].test
        if isinstance(evidence.test, Declined):
            raw = replace(evidence.test, difference=raw.difference)
    return Measured(hypothesis, evidence, raw)


def usable_results(hypothesis: Hypothesis) -> Scores[Result]:
    return distinct_splits(hypothesis.scores.finished())


def runs_of(
    hypothesis: Hypothesis,
    results: Scores[Result],
    counted: Callable[[Result], Counted] | None = None,
) -> list[Run]:
    """`counted` gives a result's counts, in place of those of the hypothesis's metric."""
    return [
        replace(run, tested={r.axes["test_on"]: counted(r) for r in model}) if counted else run
        for run, model in _runs(hypothesis, results)
    ]


def placebo_draws(hypothesis: Hypothesis, results: Scores[Result]) -> Iterator[Scores[Result]]:
    """A draw must have all that the real run has, or it would vary more than that does."""
    if not hypothesis.draws:
        return
    real = len(results.real())
    alike = (own for own in results.over("placebo").values() if own.real())
    for (number,), draw in results.among(alike).by("placebo").items():
        if number and len(draw) == real:
            yield draw


def run_of(model: Scores[Result], metric: str, design: Design, row: Hashable) -> Run:
    """`model` holds one model's results on its test sets. Each other setting is a cell."""
    axes = model[0].axes
    cell = frozenset(without(axes, ("train_on", "test_on", *CHANCE)))
    tested = {result.axes["test_on"]: result.scored[metric] for result in model}
    return Run(row, tested, axes["seed"], *design.place_of(axes), cell, None, seeded_as(model[0]))


def block_of(results: Scores[Result], metric: str, design: Design, side: object = None) -> Block:
    """One system's runs, each with its test sets end to end. Each `side` has seeds of its own."""
    first, runs = results[0].axes, results.by(*design.paired_by)
    tests = max(map(len, runs.values()))
    whole = {key: own for key, own in runs.items() if len(own) == tests}
    scored = [end_to_end([r.scored[metric] for r in own]) for own in whole.values()]
    return Block(seeded_as(results[0], side), first["test_on"], list(whole), scored)


def seeded_as(point: Point, side: object = None) -> str:
    """Under one seed, models of one architecture and training set may share their luck."""
    return f"{point.axes['architecture']} {point.axes['train_on']} {side}"


def _runs(hypothesis: Hypothesis, results: Scores[Result]) -> Iterator[tuple[Run, Scores[Result]]]:
    if not hypothesis.question.about_groups:
        yield from _runs_of_pairs(hypothesis, results)
        return
    for model in results.over("test_on").values():
        yield run_of(model, hypothesis.metric, hypothesis.design, model[0].axes["train_on"]), model


def _runs_of_pairs(
    hypothesis: Hypothesis, results: Scores[Result]
) -> Iterator[tuple[Run, Scores[Result]]]:
    axis, splits = hypothesis.question.axis, results.values("data_seed")
    retrained = axis not in hypothesis.scores[0].axes_with(Role.EVALUATION)
    for shared, pair in pairs_of(hypothesis.scores, axis, *hypothesis.values).items():
        cell = frozenset(without(dict(shared), ["train_on"]))
        for model in pair.finished().over("test_on").values():
            if (axes := model[0].axes)["data_seed"] in splits:
                seeds = seeded_as(model[0], axes[axis] if retrained else None)
                run = run_of(model, hypothesis.metric, hypothesis.design, axes[axis])
                yield replace(run, cell=cell, within=axes["train_on"], seeded_as=seeds), model


def _placebos(
    hypothesis: Hypothesis, contrast: Contrast, results: Scores[Result]
) -> Iterator[float]:
    for draw in placebo_draws(hypothesis, results):
        (found,) = estimate(contrast, runs_of(hypothesis, draw), hypothesis.design.sampling)
        if found.statistic is not None:
            yield found.statistic
