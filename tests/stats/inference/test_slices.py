"""Slices, the parts of a gap, and usage, against plain sums over words."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference import slices
from parsesweep.stats.inference.contrast import Compares, Contrast, system_difference
from parsesweep.stats.inference.decomposition import decomposed
from parsesweep.stats.inference.estimates import Estimate
from parsesweep.stats.inference.estimator import estimate
from parsesweep.stats.inference.halves import Halves
from parsesweep.stats.inference.judge import judge_at_once
from parsesweep.stats.inference.runs import Run, Scored
from parsesweep.stats.inference.sliced import Cells, Layout, Record, Sliced, Source
from parsesweep.stats.inference.slices import SliceTable
from parsesweep.stats.inference.splits import Splits
from parsesweep.stats.inference.units import Units
from parsesweep.stats.inference.usage import usage_rates

CLASSES = 4
EASE = np.array([0.9, 0.6, 0.8, 0.7])
GAP = Contrast(Compares.TEST_GROUPS, np.eye(2)[:, None].repeat(2, 1) / 2, "ab", "ab", "ab", True)
CONTRASTS = {
    "systems": system_difference("a", "b", "ab"),
    "gap": GAP,
    "own": Contrast(Compares.OWN_AND_OTHER, np.array([np.eye(2) - 0.5] * 2), "ab", "ab", "ab"),
    "training": Contrast(
        Compares.TRAINING_GROUPS, np.eye(2)[..., None].repeat(2, 2) / 2, "ab", "ab", "ab"
    ),
}


class Text:
    """Words in four classes, of which the last is rare. Slice 0 is all, and slice n class n - 1."""

    def __init__(self, rng, first, shares=(0.5, 0.3, 0.197, 0.003), units=12):
        self.lengths = rng.integers(3, 20, units * 12)
        self.units = Units("author", first + rng.integers(0, units, len(self.lengths)))
        self.sentence = np.repeat(np.arange(len(self.lengths)), self.lengths)
        self.kind = rng.choice(CLASSES, len(self.sentence), p=shares)
        self.cells = Cells(self.units, self.lengths)
        self.layout = Layout(self.cells, self.sentence, self.kind[:, None] + 1, CLASSES + 1)

    def parsed(self, rng, ease=EASE):
        right = (rng.random(len(self.kind)) < ease[self.kind]).astype(np.uint8)
        record = Record(self.layout, right, np.ones_like(right), np.ones_like(right))
        sliced = Sliced(Source(self.cells, lambda: record, self), CLASSES + 1, lambda c: c)
        self.right[id(sliced)] = self, right
        return sliced

    right = {}  # noqa: RUF012


def plain(runs, kind):
    """The same runs with one class's words counted by sentence."""

    def scored(sliced):
        text, right = Text.right[id(sliced)]
        inside = (text.kind == kind) | (kind is None)
        counts = (np.bincount(text.sentence, own)[None] for own in (right * inside, inside))
        return Scored(*counts, text.units, text.lengths)

    return [replace(run, tested={n: scored(s) for n, s in run.tested.items()}) for run in runs]


def runs_of(rng, design, ease=lambda row, test: EASE, **shares):
    samples, halves = {"seeds": (1, [0]), "splits": (3, [0]), "halves": (2, [1, 2])}[design]
    runs = []
    for sample, half in itertools.product(range(samples), halves):
        texts = {n: Text(rng, 100 * (n == "b"), *filter(None, [shares.get(n)])) for n in "ab"}
        for row, seed in itertools.product("ab", range(3)):
            tested = {name: text.parsed(rng, ease(row, name)) for name, text in texts.items()}
            runs.append(Run(row, tested, seed, sample, half))
    return runs, Halves if design == "halves" else Splits


@pytest.mark.parametrize("design", ["seeds", "splits", "halves"])
@pytest.mark.parametrize("question", CONTRASTS)
def test_a_slice_is_the_finding_on_its_words_alone_and_contributions_add_up(design, question):
    (runs, sampling), contrast = runs_of(np.random.default_rng(1), design), CONTRASTS[question]
    (found,) = SliceTable.of(contrast, runs, sampling, CLASSES + 1).estimates()
    overall = estimate(contrast, plain(runs, None), sampling)[0].test.difference
    assert sum(one.contribution for one in found[1:]) == pytest.approx(overall, abs=1e-6)
    for kind, one in enumerate(found[1:-1]):
        alone = estimate(contrast, plain(runs, kind), sampling)[0].test
        assert one.difference.difference == pytest.approx(alone.difference, abs=1e-6)
        assert one.excess.difference == pytest.approx(alone.difference - overall, abs=1e-6)
        assert alone.error < one.difference.error < 1.4 * alone.error
    assert found[-1].difference is None and not found[-1].common


def test_the_error_of_an_excess_is_its_jackknife_and_its_seeds_and_the_floor(monkeypatch):
    monkeypatch.setattr(slices, "_LENT_DEGREES", 0)
    runs, _ = runs_of(np.random.default_rng(2), "seeds")
    contrast = system_difference("a", "b", ["a"])
    (found,) = SliceTable.of(contrast, runs, Splits, CLASSES + 1).estimates()
    text = Text.right[id(runs[0].tested["a"])][0]
    right = np.array([Text.right[id(run.tested["a"])][1] for run in runs]).reshape(2, 3, -1)
    unit, inside = text.units.numbers[text.sentence], text.kind == 1

    def excess(kept):
        return 100 * (right[..., kept & inside].mean(axis=2) - right[..., kept].mean(axis=2))

    whole = excess(unit >= 0)
    without = [np.subtract(*(excess(unit != n) - whole).mean(axis=1)) for n in range(12)]
    variance = 11 / 12 * np.sum(np.square(without)) + whole.var(axis=1, ddof=1).sum() / 3
    assert found[2].items == inside.sum()
    assert found[2].excess.error ** 2 == pytest.approx(variance + 2 * (100 / inside.sum()) ** 2)


def test_runs_that_agree_in_one_slice_by_chance_get_the_spread_of_the_other_slices(monkeypatch):
    rng = np.random.default_rng(6)
    text = Text(rng, 0)
    eases = {seed: EASE + np.array([0.1, 0, 0.1, 0]) * (seed - 1) for seed in range(3)}
    runs = [Run(row, {"a": text.parsed(rng, eases[n])}, n) for row in "ab" for n in range(3)]

    def calm_slice():
        table = SliceTable.of(system_difference("a", "b", ["a"]), runs, Splits, CLASSES + 1)
        return table.estimates()[0][2].difference

    steadied = calm_slice()
    monkeypatch.setattr(slices, "_LENT_DEGREES", 0)
    assert steadied.error > 1.3 * calm_slice().error


def test_a_slice_on_which_all_runs_agree_still_has_an_error(monkeypatch):
    monkeypatch.setattr(slices, "_LENT_DEGREES", 0)
    runs, _ = runs_of(np.random.default_rng(3), "seeds", lambda row, _: np.array([0.9, 1, 1, 1]))
    (found,) = SliceTable.of(CONTRASTS["systems"], runs, Splits, CLASSES + 1).estimates()
    assert found[2].difference.error == pytest.approx(2**0.5 * 100 / found[2].items)


def test_placebo_draws_take_their_bias_off_a_slice_and_never_narrow_it():
    runs, _ = runs_of(np.random.default_rng(4), "seeds")
    table = SliceTable.of(CONTRASTS["own"], runs, Splits, CLASSES + 1)
    own = table.estimates()[0][1].difference
    wide, narrow = (
        table.estimates([np.arange(CLASSES + 1)[:, None] * (5 + step * n) for n in (-1, 0, 1)])[0][
            1
        ]
        for step in (9, 0.001)
    )
    assert wide.difference == Estimate(own.difference - 5, pytest.approx(9 * (4 / 3) ** 0.5), 2)
    assert narrow.difference.error == own.error


@pytest.mark.parametrize("planted", ["mix", "rate"])
def test_a_gap_is_the_sum_of_kitagawas_mix_and_rate_and_neither_leaks_into_the_other(planted):
    shares = {"a": (0.5, 0.2, 0.2, 0.1), "b": (0.2, 0.5, 0.2, 0.1) if planted == "mix" else None}
    shares["b"] = shares["b"] or shares["a"]
    loss = 0.08 * (planted == "rate")
    runs, _ = runs_of(
        np.random.default_rng(5), "seeds", lambda _, t: EASE - loss * (t == "b"), **shares
    )
    mix, rate = (one.test for one in decomposed(SliceTable.of(GAP, runs, Splits, 5), [1, 2, 3, 4]))
    p, r = np.zeros((2, 2, CLASSES))
    for group, name in enumerate("ab"):
        texts, right = zip(*(Text.right[id(run.tested[name])] for run in runs), strict=True)
        p[group] = np.bincount(texts[0].kind) / len(texts[0].kind)
        r[group] = (
            100 * np.bincount(texts[0].kind, np.mean(right, axis=0)) / np.bincount(texts[0].kind)
        )
    assert mix.difference == pytest.approx((p[0] - p[1]) @ r.mean(axis=0))
    assert rate.difference == pytest.approx((r[0] - r[1]) @ p.mean(axis=0))
    found, other = (mix, rate) if planted == "mix" else (rate, mix)
    assert found.p < 1e-6 and other.p > 0.05


def used(uses, first, words=1000):
    whole = np.full((1, len(uses)), words)
    return Scored(np.array([uses]), whole, Units("author", first + np.arange(len(uses))), whole[0])


def test_with_equal_authors_and_rates_the_error_of_usage_is_that_of_a_t_test():
    a, b = [10, 30, 20, 25, 15, 20], [22, 18, 40, 5, 15, 20]
    (found,) = usage_rates({"a": used(a, 0), "b": used(b, 10)})
    variance = (stats.sem(a) ** 2 + stats.sem(b) ** 2) / 100 + 2 * (100 / 6000) ** 2
    assert found.rates == (2.0, 2.0) and found.uses == 240
    assert found.difference == Estimate(0.0, pytest.approx(variance**0.5), pytest.approx(5))


def test_what_few_authors_use_is_not_tested_however_often_they_do():
    (found,) = usage_rates({"a": used([200] * 9 + [0] * 9, 0), "b": used([0] * 18, 20)})
    assert found.difference is None


def test_a_small_group_that_never_uses_a_rare_construction_is_no_evidence():
    (found,) = usage_rates({"a": used([2] * 40, 0), "b": used([0] * 12, 50, words=60)})
    assert found.difference.p > 0.2


def test_intervals_that_hold_at_once_share_the_level_by_their_weights():
    first, second = judge_at_once([Estimate(3.0, 1.0, 20)] * 2, [9, 1])
    assert first.interval == pytest.approx(stats.t.interval(1 - 0.045, 20, 3))
    assert second.interval == pytest.approx(stats.t.interval(1 - 0.005, 20, 3))
    assert (first.reading, second.reading) == ("difference", "inconclusive")
