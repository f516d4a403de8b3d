"""A contrast in each slice of the test items: its difference, its excess and its contribution.

The estimate and its error are the overall finding's, on fewer items. docs/where.md has the method.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from .contrast import Compares, Contrast
from .covariance import Covariance, independent, lead_weights
from .estimates import Estimate, combined
from .estimator import Sampling, sampled_from
from .jackknife import Fit, too_few_units
from .placebos import placebo_estimate
from .runs import Floats, Run
from .sliced import Sliced

FEWEST_ITEMS, FEWEST_EFFECTIVE_UNITS = 30, 5
ALL_ITEMS = 0
"""The place of the slice that holds them all."""
_LENT_DEGREES, _SLICES_A_DEGREE = 2.0, 5
"""What the other slices know of the spread between runs counts as so many more runs."""


class _Error(NamedTuple):
    whole: Covariance
    of_runs: int
    """How many of its last parts come from the runs. The others come from the text."""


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
        self._units = self.counts**2 / np.maximum(1, sampled.texts.totals(self.sizes**2))
        enough = (self.counts >= FEWEST_ITEMS) & (self._units >= FEWEST_EFFECTIVE_UNITS)
        self._is_common = enough.all(axis=1) & totals[1].all(axis=(0, 2))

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
        return bool(self._is_common[place])

    def estimates(self, placebos: Sequence[Floats] = ()) -> list[list[SliceEstimate]]:
        """By side and slice. `placebos` are the `values` of draws, which then widen the errors."""
        if (overall := self.sampled.fits(ALL_ITEMS)) is None:
            return [[] for _ in self.sides]
        common = (place for place in range(1, self.slices) if self.is_common(place))
        errors = {place: pair for place in common if (pair := self._errors(place, overall))}
        values, found = self.values(), []
        shares = np.array([self.sampled.values(self.slices + n) for n in range(self.slices)])
        for side, weights in enumerate(self.sides):
            own, beyond = values[:, side], values[:, side] - values[ALL_ITEMS, side]
            differences = _steadied(own, {n: both[0] for n, both in errors.items()}, weights)
            excesses = _steadied(beyond, {n: both[1] for n, both in errors.items()}, weights)
            if placebos:
                draws = np.array(placebos)[..., side]
                differences = _beyond(differences, draws)
                excesses = _beyond(excesses, draws - draws[:, ALL_ITEMS, None])
            found.append(
                [
                    SliceEstimate(
                        int(self.counts[place].sum()),
                        None if np.isnan(own[place]) else float(own[place]),
                        float(weights @ shares[place]),
                        differences[place] if tested else None,
                        excesses[place] if tested else None,
                        None if np.isnan(own[place]) else float(beyond[place]),
                        common=tested,
                    )
                    for place in range(self.slices)
                    for tested in [place in differences and place in excesses]
                ]
            )
        return found

    def _errors(self, place: int, overall: Sequence[Fit]) -> tuple[_Error, _Error] | None:
        """Of the slice's values, and of their excess."""
        sampled = self.sampled
        fits = sampled.fits(place)
        if fits is None or too_few_units(fits, [None] * len(self.counts[place])):
            return None
        # A unit without these items still moves the overall difference, so it keeps a small share.
        beyond = [
            Fit(
                own.values - whole.values,
                own.shifts - whole.shifts,
                own.shares + whole.shares / 1e6,
            )
            for own, whole in zip(fits, overall, strict=True)
        ]
        units = sampled.unit_error(fits), sampled.unit_error(beyond)
        errors = (
            sampled.error(place, fits, units[0]),
            sampled.error(place, beyond, units[1], ALL_ITEMS),
        )
        floor = self._floor(place, units[0])
        own, excess = (
            _Error(floor + whole, len(whole.degrees) - len(part.degrees))
            for whole, part in zip(errors, units, strict=True)
        )
        return own, excess

    def _floor(self, place: int, error: Covariance) -> Covariance:
        """One more item could go either way in each score, though all agree in the sample."""
        contrast, counts = self.sampled.contrast, self.counts[place]
        degrees = self._units[place] - 1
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
        if (key := tuple(one.alike or one for one, _ in sources)) not in seen:
            seen.add(key)
            own = np.zeros_like(sizes)
            for source, places in sources:
                own[:, places] += source.gold_by_unit()
            np.maximum(sizes, own, out=sizes)
    return sizes


def _steadied(values: Floats, errors: Mapping[int, _Error], weights: Floats) -> dict[int, Estimate]:
    """The estimates of the slices, each with what the others show of the luck of runs.

    Among fifty slices, a few runs will agree by chance in some, and those would be claimed. So
    a slice's variance between runs is averaged with the one that is usual for its size, as in a
    moderated t test (Smyth 2004), but never lowered by that.
    """
    variances = {place: error.whole.of(weights) for place, error in errors.items()}
    if not variances:
        return {}
    runs = next(iter(errors.values())).of_runs
    of_text = {place: own[: len(own) - runs].sum() for place, own in variances.items()}
    usual = np.mean([own[len(own) - runs :] / of_text[n] for n, own in variances.items()], axis=0)
    lent, found = min(_LENT_DEGREES, (len(errors) - 1) / _SLICES_A_DEGREE), {}
    for place, own in variances.items():
        degrees, last = errors[place].whole.degrees.copy(), slice(len(own) - runs, None)
        mean = (lent * usual * of_text[place] + degrees[last] * own[last]) / (lent + degrees[last])
        own[last] = np.maximum(own[last], mean)
        degrees[last] += lent
        variance, satterthwaite = combined(own, degrees)
        capped = min(satterthwaite, errors[place].whole.most_degrees)
        found[place] = Estimate(float(values[place]), variance**0.5, capped)
    return found


def _beyond(estimates: Mapping[int, Estimate], draws: Floats) -> dict[int, Estimate]:
    """Each beyond its placebo draws, whose spread holds the luck of training too.

    `draws` are (draws, slices). Where they agree by chance, a slice keeps its own error.
    """
    found = {}
    for place, own in estimates.items():
        if not np.isnan(draws[:, place]).any():
            drawn = placebo_estimate(own.difference, draws[:, place].tolist())
            if isinstance(drawn, Estimate):
                error, degrees = max(drawn.error, own.error), min(drawn.degrees, own.degrees)
                found[place] = Estimate(drawn.difference, error, degrees)
    return found
