"""A contrast in each slice of the test items: its difference, its excess and its contribution.

The estimate and its error are the overall finding's, on fewer items. docs/where.md has the method.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from .contrast import Compares, Contrast
from .covariance import Covariance, independent, lead_weights, weighted_sum
from .estimates import Estimate
from .estimator import Sampling, sampled_from
from .jackknife import Fit, effective_units, too_few_units
from .placebos import placebo_estimate
from .runs import Floats, Run
from .sliced import Sliced

FEWEST_ITEMS, FEWEST_EFFECTIVE_UNITS = 30, 5
ALL_ITEMS = 0
"""The place of the slice that holds them all."""


@dataclass(frozen=True)
class SliceEstimate:
    items: int
    """The distinct gold words or brackets that it rests on."""
    value: float | None
    """The difference. None if a side has none of these items."""
    contribution: float
    """The part of the overall difference that lies in these items' errors."""
    difference: Estimate | None = None
    """None if the slice is too rare to test."""
    excess: Estimate | None = None
    """The difference less the overall one."""
    excess_value: float | None = None
    common: bool = False
    """Whether its items would do for a test."""
    treebanks: int = 1
    """Those that the difference is a mean of."""


class SliceTable:
    """One contrast's runs, whose `tested` are `Sliced` with a column for each slice."""

    def __init__(self, sampled: Sampling, slices: int) -> None:
        self.sampled, self.slices, contrast = sampled, slices, sampled.contrast
        self.sides = side_weights(contrast)
        self.sizes = _sizes(sampled, slices)
        """(slices, texts): the gold items."""
        self.counts = sampled.texts.totals(self.sizes)
        """(slices, test sets)"""
        totals = sampled.texts.run_totals(sampled.runs)[:, :, :slices]
        self.totals = totals.sum(axis=1)
        """(2, slices, test sets): part and whole, over all runs."""
        self._in_every_run = totals[1].all(axis=(0, 2))

    @classmethod
    def of(
        cls, contrast: Contrast, runs: Sequence[Run], sampling: type[Sampling], slices: int
    ) -> "SliceTable | None":
        runs = viewed(runs, 2 * slices, lambda test: _with_errors)
        sampled = sampled_from(contrast, runs, sampling)
        return None if sampled is None else cls(sampled, slices)

    def values(self) -> Floats:
        """(slices, sides), with NaN where there is none."""
        found = np.full((self.slices, len(self.sides)), np.nan)
        for place in range(self.slices):
            if (values := self.sampled.values(place)) is not None:
                found[place] = self.sides @ values
        return found

    def is_common(self, place: int) -> bool:
        """Whether each test set has enough of its items, from enough units."""
        sets = (self.sizes[place, own] for own in self.sampled.texts.slices)
        return bool(self._in_every_run[place]) and all(
            own.sum() >= FEWEST_ITEMS and effective_units(own) >= FEWEST_EFFECTIVE_UNITS
            for own in sets
        )

    def estimates(self, placebos: Sequence[Floats] = ()) -> list[list[SliceEstimate]]:
        """By side and slice. `placebos` are the `values` of draws, which then widen the errors."""
        values, overall = self.values(), self.sampled.fits(ALL_ITEMS)
        found: list[list[SliceEstimate]] = [[] for _ in self.sides]
        for place in range(self.slices) if overall else ():
            errors = self.sampled.values(self.slices + place)
            assert errors is not None and overall
            tests = self._tests(place, overall) if self.is_common(place) else []
            for side, weights in enumerate(self.sides):
                pair = tests[side] if tests else (None, None)
                if placebos and pair[0] and pair[1]:
                    draws = np.array(placebos)[:, [place, ALL_ITEMS], side]
                    pair = _beyond(pair[0], draws[:, 0]), _beyond(pair[1], draws @ [1, -1])
                value = None if np.isnan(values[place, side]) else float(values[place, side])
                found[side].append(
                    SliceEstimate(
                        int(self.counts[place].sum()),
                        value,
                        float(weights @ errors),
                        *(pair if all(pair) else (None, None)),
                        None if value is None else value - float(values[ALL_ITEMS, side]),
                        common=all(pair),
                    )
                )
        return found

    def _tests(
        self, place: int, overall: Sequence[Fit]
    ) -> list[tuple[Estimate | None, Estimate | None]]:
        """Each side's difference and excess."""
        fits = self.sampled.fits(place)
        if fits is None or too_few_units(fits, [None] * len(self.counts[place])):
            return []
        # A unit without these items still moves the overall difference, so it keeps a small share.
        beyond = [
            Fit(
                own.values - whole.values,
                own.shifts - whole.shifts,
                own.shares + whole.shares / 1e6,
            )
            for own, whole in zip(fits, overall, strict=True)
        ]
        errors = self.sampled.whole_error(place, fits)
        floor = self._floor(place, errors)
        both = (fits, errors), (beyond, self.sampled.whole_error(place, beyond, ALL_ITEMS))
        found = [
            [_estimate(np.mean([f.values for f in own], 0), error + floor, w) for w in self.sides]
            for own, error in both
        ]
        return list(zip(*found, strict=True))

    def _floor(self, place: int, error: Covariance) -> Covariance:
        """One more item could go either way in each score, though all agree in the sample."""
        contrast, counts = self.sampled.contrast, self.counts[place]
        sets = (self.sizes[place, own] for own in self.sampled.texts.slices)
        degrees = np.array([effective_units(own) - 1 for own in sets])
        if contrast.compares == Compares.TEST_GROUPS:
            part, whole = self.totals[:, place]
            # Scores at equal length lie about their mean, so only a lead shows a group's variance.
            variances = np.array([error.of(w).sum() for w in lead_weights(len(counts))])
            spread = variances.sum() * (1 - 1 / len(counts))
            return independent(unseen_variance(part / whole, counts, spread), degrees)
        weights = contrast.weights * 100 / counts
        return Covariance(np.einsum("vrt,wrt->tvw", weights, weights), degrees)


def unseen_variance(rates: Floats, sizes: Floats, variance: float) -> Floats:
    """What to add to the variances of groups' scores, in points. `variance` is their sum.

    A group that by chance has few errors, or few uses, also seems to vary little. So each gets at
    least the variance that it would have at the common rate, and one item's on top.
    """
    common = float(rates @ sizes / sizes.sum())
    own, shared = (1e4 * rate * (1 - rate) / sizes for rate in (rates, common))
    clustering = max(1.0, variance / max(own.sum(), 1e-9))
    return np.asarray(clustering * np.maximum(0, shared - own) + (100 / sizes) ** 2)


def side_weights(contrast: Contrast) -> Floats:
    """(sides, values): one difference, or among three or more groups each one's lead."""
    count = len(contrast.names)
    if not contrast.compares.asks_for_leads:
        return np.full((1, count), 1 / count)
    return lead_weights(count)[: 1 if count == 2 else count]


def viewed(
    runs: Sequence[Run], columns: int, view: Callable[[str], Callable[[Floats], Floats]]
) -> list[Run]:
    """The runs with other columns, which `view` makes of the slices of each test set."""
    return [
        replace(
            run,
            tested={
                name: Sliced(cast(Sliced, own).source, columns, view(name))
                for name, own in run.tested.items()
            },
        )
        for run in runs
    ]


def _with_errors(counts: Floats) -> Floats:
    """After the slices, their errors as a negative share of all items.

    Over a partition these add up to the overall score less 100, so their contrasts add up too.
    """
    slices = counts.shape[1]
    both = np.empty((2, 2 * slices, counts.shape[2]))
    both[:, :slices] = counts
    np.subtract(counts[0], counts[1], out=both[0, slices:])
    both[1, slices:] = counts[1, ALL_ITEMS]
    return both


def _sizes(sampled: Sampling, slices: int) -> Floats:
    """A unit that several splits or repeats test counts once."""
    sizes, seen = np.zeros((slices, len(sampled.texts))), set()
    for run in sampled.runs:
        sources = [(cast(Sliced, own).source, at) for own, at in sampled.texts.of(run)]
        if (key := tuple((one.cells, one.alike) for one, _ in sources)) not in seen:
            seen.add(key)
            own = np.zeros_like(sizes)
            for source, places in sources:
                record = source.read()
                own[:, places] += record.layout.sums(record.gold, "unit")
            np.maximum(sizes, own, out=sizes)
    return sizes


def _estimate(values: Floats, error: Covariance, weights: Floats) -> Estimate | None:
    return found if isinstance(found := weighted_sum(values, error, weights), Estimate) else None


def _beyond(own: Estimate, draws: Floats) -> Estimate | None:
    """Draws vary by the luck of training too. Where they agree by chance, its own error holds."""
    if np.isnan(draws).any():
        return None
    found = placebo_estimate(own.difference, draws.tolist())
    if not isinstance(found, Estimate):
        return None
    return Estimate(found.difference, max(found.error, own.error), min(found.degrees, own.degrees))
