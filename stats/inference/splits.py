"""Runs on one split of the data or on several: the luck of their seeds and of the splits."""

import functools
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from ...datasets.sampling.partition import HELD_OUT_SHARE
from .contrast import Compares, Contrast
from .covariance import Covariance, between, independent
from .estimator import Basis, Sampling, less
from .jackknife import Fit
from .lengths import (
    Rows,
    fitted,
    scores_at_equal_length,
    shares_at_equal_length,
    values_at_equal_length,
)
from .runs import Floats, Ints, Run, grouped, length_strata, merged, ratio

_TRAINING_SHARE = 1 - 2 * HELD_OUT_SHARE
_MOST_RETESTED = 0.5
"""Splits that share more of their test units than this also train on the same ones."""


class Splits(Sampling):
    """A score is the mean over seeds, then over cells, then over splits."""

    basis: Basis = "single runs"

    def __init__(self, contrast: Contrast, runs: Sequence[Run]) -> None:
        super().__init__(contrast, runs)
        self._splits = [_Split(self, own) for own in grouped(runs, "sample")]
        if len(self._splits) > 1:
            # Folds and given files deal no new training sample, whatever the data seed.
            same = contrast.compares.about_training and self._retested() > _MOST_RETESTED
            self.basis = "seeds" if same else "splits"
        elif all(len(seeds) > 1 for _, seeds in self._splits[0].by_seed):
            self.basis = "seeds"

    @staticmethod
    def complete(contrast: Contrast, runs: Sequence[Run]) -> list[Run]:
        tables = grouped(runs, "sample", "cell", "within")
        whole = (own for own in tables if len({run.row for run in own}) == len(contrast.rows))
        return [run for own in whole for run in own]

    def fits(self, column: int) -> list[Fit] | None:
        fits = [fit for split in self._splits if (fit := split.fit(column))]
        return fits if len(fits) == len(self._splits) else None

    def values(self, column: int) -> Floats | None:
        found = [own for split in self._splits if (own := split.values(column)) is not None]
        return sum(found[1:], found[0]) / len(found) if len(found) == len(self._splits) else None

    def error(
        self, column: int, fits: Sequence[Fit], units: Covariance, base: int | None = None
    ) -> Covariance:
        """The spread over several splits covers their seeds too."""
        if len(fits) == 1:
            by_seed = self._splits[0].by_seed.values()
            seeds = (less(values.swapaxes(0, 1), column, base) for values in by_seed)
            return sum((between(values) for values in seeds if len(values) > 1), units)
        values, compares = np.array([fit.values for fit in fits]), self.contrast.compares
        spread = _of_leads(values) if compares.asks_for_leads else between(values)
        if compares == Compares.TRAINING_GROUPS and self.basis == "splits":
            # Each split trains on a share f of one corpus. Splits show only 1 - f of the variance
            # of a training sample's luck, and the other f is common to them all.
            spread = spread.times(1 + len(fits) * _TRAINING_SHARE / (1 - _TRAINING_SHARE))
            # Splits that agree by chance would else borrow the test units' degrees of freedom.
            spread = replace(spread, most_degrees=len(fits) - 1)
        return units + spread

    def _retested(self) -> float:
        """The share of one split's test units that another split tests too, on average."""
        tested = [np.bincount(self.texts.unit, s.sizes.sum(axis=0)) > 0 for s in self._splits]
        times = np.sum(tested, axis=0)
        return float((times * (times - 1)).sum() / max(1, (len(tested) - 1) * times.sum()))


class _Split:
    """The means over one split's runs."""

    def __init__(self, sampling: Sampling, runs: Sequence[Run]) -> None:
        contrast, texts = self._contrast, self._texts = sampling.contrast, sampling.texts
        columns = runs[0].tested[contrast.tests[0]].columns
        cells = len({(run.cell, run.within) for run in runs})
        self._falls = np.zeros((columns, len(contrast.rows), len(texts)))
        self._values = np.zeros((columns, len(contrast.names)))
        self._is_scored = np.ones(columns, dtype=bool)
        self._weighted: list[tuple[float, Run]] = []
        self.sizes = np.zeros((columns, len(texts)))
        self.by_seed: defaultdict[tuple[Hashable, tuple[Hashable, ...]], Floats]
        """What each system adds to the values under each of its seeds: (seeds, columns, values)."""
        self.by_seed = defaultdict(lambda: np.zeros(1))
        weighted: defaultdict[int, list[tuple[float, Run]]] = defaultdict(list)
        for seeds in grouped(runs, "cell", "within", "row"):
            first, row = seeds[0], contrast.rows.index(seeds[0].row)
            totals = texts.run_totals(seeds)
            self._is_scored &= totals[1].sum(axis=0).all(axis=1)
            weighted[row] += [(1 / len(seeds), run) for run in seeds]
            if contrast.at_equal_length:
                values = np.array(list(map(self._at_equal_length, seeds))) / len(contrast.rows)
            else:
                values = ratio(*totals) @ contrast.weights[:, row].T
            self._values += values.mean(axis=0) / cells
            system = first.seeded_as or first.row, tuple(run.seed for run in seeds)
            self.by_seed[system] = self.by_seed[system] + values / cells
        for row, own in weighted.items():
            for weight, run in merged(own):
                part, whole = texts.counts([run])[:, 0]
                self.sizes += weight * whole
                if contrast.at_equal_length:
                    self._weighted.append((weight, run))
                else:
                    self._falls[:, row] += texts.falls(part, whole) * (weight / cells)

    def values(self, column: int) -> Floats | None:
        if not self._is_scored[column]:
            return None
        if self._contrast.at_equal_length:
            return values_at_equal_length(self._rows.of(column), len(self._contrast.tests))
        return np.asarray(self._values[column])

    def fit(self, column: int) -> Fit | None:
        texts, contrast = self._texts, self._contrast
        if not self._is_scored[column]:
            return None
        if not contrast.at_equal_length:
            shifts = texts.shifts(self._falls[column], contrast.weights)
            return Fit(self._values[column], shifts, texts.shares(self.sizes[column]))
        table = self._rows.of(column), texts.units, len(contrast.tests)
        found = scores_at_equal_length(*table)
        return Fit(*found, shares_at_equal_length(*table)) if found else None

    def _at_equal_length(self, run: Run) -> Floats:
        """(columns, test sets): one run's scores."""
        sets = [run.tested[name].by_stratum for name in self._contrast.tests]
        tables = np.zeros((2, sets[0].shape[1], len(sets), max(own.shape[2] for own in sets)))
        for test, own in enumerate(sets):
            tables[:, :, test, : own.shape[2]] = own
        return fitted(*tables)

    @functools.cached_property
    def _rows(self) -> Rows:
        """The sentences of each test set, with their counts added up over the runs."""
        layouts: dict[tuple[int, int], tuple[Ints, ...]] = {}
        sums: defaultdict[tuple[int, int], Floats] = defaultdict(lambda: np.zeros(1))
        for weight, run in self._weighted:
            for test, (scored, places) in enumerate(self._texts.of(run)):
                if (key := (test, id(scored.units))) not in layouts:
                    text = places[scored.units.distinct[1]]
                    strata = length_strata(scored.lengths)
                    layouts[key] = self._texts.unit[text], self._texts.test[text], strata
                sums[key] = sums[key] + weight * scored.by_sentence
        columns = zip(*((*layouts[key], *sums[key]) for key in layouts), strict=True)
        return Rows(*map(np.hstack, columns))


def _of_leads(values: Floats) -> Covariance:
    """Of the means of (splits, groups), of which only differences are asked.

    A few splits cannot give a whole covariance matrix, so the groups share one variance.
    """
    splits, groups = values.shape
    spread = between(values - values.mean(axis=1, keepdims=True))
    variance = np.trace(spread.parts[0]) / (groups - 1)
    degrees = (splits - 1) * (groups - 1) / groups
    return independent(np.full(groups, variance), np.full(groups, degrees))
