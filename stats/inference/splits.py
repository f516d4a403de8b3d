"""Runs on one split of the data or on several: the luck of their seeds and of the splits."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from ...datasets.sampling.partition import HELD_OUT_SHARE
from .contrast import Compares, Contrast
from .covariance import Covariance, between, independent
from .estimator import Basis, Sampling
from .jackknife import Fit
from .lengths import Rows, fitted, length_strata, scores_at_equal_length, shares_at_equal_length
from .runs import Floats, Ints, Run, grouped, summed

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

    def error(self, column: int, fits: Sequence[Fit], units: Covariance) -> Covariance:
        """The spread over several splits covers their seeds too."""
        if len(fits) == 1:
            seeds = (values[:, column] for values in self._splits[0].by_seed.values())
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
        columns = len(runs[0].tested[contrast.tests[0]].part)
        cells = len({(run.cell, run.within) for run in runs})
        self._falls = np.zeros((columns, len(contrast.rows), len(texts)))
        self._values = np.zeros((columns, len(contrast.names)))
        self._is_scored = np.ones(columns, dtype=bool)
        self._weighted: list[tuple[float, Run]] = []
        self.sizes = np.zeros((columns, len(texts)))
        self.by_seed: defaultdict[tuple[Hashable, tuple[Hashable, ...]], Floats]
        """What each system adds to the values under each of its seeds: (seeds, columns, values)."""
        self.by_seed = defaultdict(lambda: np.zeros(1))
        for seeds in grouped(runs, "cell", "within", "row"):
            first, row = seeds[0], contrast.rows.index(seeds[0].row)
            part, whole = texts.counts(seeds)
            self._is_scored &= texts.totals(whole.sum(axis=0)).all(axis=1)
            self.sizes += whole.mean(axis=0)
            if contrast.at_equal_length:
                self._weighted += [(1 / len(seeds), run) for run in seeds]
                values = np.array(list(map(self._at_equal_length, seeds))) / len(contrast.rows)
            else:
                self._falls[:, row] += texts.falls(part, whole).mean(axis=0) / cells
                values = texts.scores(part, whole) @ contrast.weights[:, row].T
            self._values += values.mean(axis=0) / cells
            system = first.seeded_as or first.row, tuple(run.seed for run in seeds)
            self.by_seed[system] = self.by_seed[system] + values / cells

    def fit(self, column: int) -> Fit | None:
        texts, contrast = self._texts, self._contrast
        if not self._is_scored[column]:
            return None
        if not contrast.at_equal_length:
            shifts = texts.shifts(self._falls[column], contrast.weights)
            return Fit(self._values[column], shifts, texts.shares(self.sizes[column]))
        table = self._rows(column), texts.units, len(contrast.tests)
        found = scores_at_equal_length(*table)
        return Fit(*found, shares_at_equal_length(*table)) if found else None

    def _at_equal_length(self, run: Run) -> Floats:
        """(columns, test sets): one run's scores."""
        sets = [run.tested[name] for name in self._contrast.tests]
        strata = [length_strata(scored.lengths) for scored in sets]
        size = max(int(own.max(initial=0)) for own in strata) + 1
        tables = [
            [summed(scored.part, own, size), summed(scored.whole, own, size)]
            for scored, own in zip(sets, strata, strict=True)
        ]
        return fitted(*np.transpose(tables, (1, 2, 0, 3)))

    def _rows(self, column: int) -> Rows:
        """The sentences of each test set, with their counts added up over the runs."""
        layouts: dict[tuple[int, int], tuple[Ints, ...]] = {}
        sums: defaultdict[tuple[int, int], Floats] = defaultdict(lambda: np.zeros(1))
        for weight, run in self._weighted:
            for test, (scored, places) in enumerate(self._texts.of(run)):
                if (key := (test, id(scored.units))) not in layouts:
                    text = places[scored.units.distinct[1]]
                    strata = length_strata(scored.lengths)
                    layouts[key] = self._texts.unit[text], self._texts.test[text], strata
                counts = np.array([scored.part[column], scored.whole[column]])
                sums[key] = sums[key] + weight * counts
        columns = zip(*((*layouts[key], *sums[key]) for key in layouts), strict=True)
        return Rows(*map(np.concatenate, columns))


def _of_leads(values: Floats) -> Covariance:
    """Of the means of (splits, groups), of which only differences are asked.

    A few splits cannot give a whole covariance matrix, so the groups share one variance.
    """
    splits, groups = values.shape
    spread = between(values - values.mean(axis=1, keepdims=True))
    variance = np.trace(spread.parts[0]) / (groups - 1)
    degrees = (splits - 1) * (groups - 1) / groups
    return independent(np.full(groups, variance), np.full(groups, degrees))
