"""Runs on repeated halves of the data: the luck of their seeds and of their training authors.

docs/reference/statistics.md gives the method, and links to its measured errors.
"""

import functools
from collections.abc import Sequence

import numpy as np

from .contrast import Compares, Contrast
from .covariance import Covariance, between, independent
from .estimates import FEWEST_UNITS, NO_VARIANCE
from .estimator import Basis, Sampling, less
from .jackknife import Fit, effective_units
from .lengths import Rows, scores_at_equal_length, values_at_equal_length
from .luck import HALVES, Models
from .runs import Floats, Run, grouped, length_strata, merged, summed

_NOISE_REMOVED = 0.6
"""The share of the seeds' excess that is taken off the luck of training samples. The excess is
itself estimated from few models, and taking off all of it would reject too often."""


class Halves(Sampling):
    """In each repeat a text counts once, whether one half's model parsed it or both did."""

    basis: Basis = "halves"

    def __init__(self, contrast: Contrast, runs: Sequence[Run]) -> None:
        super().__init__(contrast, runs)
        within = list(dict.fromkeys(run.within for run in runs))
        repeats = list(dict.fromkeys(run.sample for run in runs))
        # Each system has a row for each training set, as their models are tested on other texts.
        self._weights = np.repeat(contrast.weights, len(within), axis=1) / len(within)
        self._models = [
            (
                (
                    contrast.rows.index(run.row) * len(within) + within.index(run.within),
                    repeats.index(run.sample),
                    HALVES.index(run.half),
                ),
                count,
                run,
            )
            for own in grouped(runs, "row", "within", "sample", "half")
            for count, run in merged((1, one) for one in own)
        ]
        columns = runs[0].tested[contrast.tests[0]].columns
        parses = np.zeros((self._weights.shape[1], len(repeats), len(HALVES), len(self.texts)))
        counts = np.zeros((*parses.shape[:3], 2, columns, len(self.texts)))
        for model, count, run in self._models:
            counts[model] += count * self.texts.counts([run])[:, 0]
            parses[model][np.concatenate([places for _, places in self.texts.of(run)])] += count
        self._per_parse = 1 / np.maximum(1, parses.sum(axis=2))
        counts *= self._per_parse[:, :, None, None, None]
        self._columns = [Models(*table) for table in np.moveaxis(counts, (4, 3), (0, 1))]

    @staticmethod
    def complete(contrast: Contrast, runs: Sequence[Run]) -> list[Run]:
        """Those of each cell, seed and repeat that has every model."""
        rows = len(contrast.rows)
        shared = [own for own in grouped(runs, "within") if len(grouped(own, "row")) == rows]
        needed = rows * len(shared) * len(HALVES)
        tables = grouped((run for own in shared for run in own), "cell", "seed", "sample")
        return [run for own in tables if len(own) == needed for run in own]

    def values(self, column: int) -> Floats | None:
        texts, models = self.texts, self._columns[column]
        if not texts.totals(models.means[1]).all():
            return None
        if self.contrast.at_equal_length:
            return values_at_equal_length(self._rows.of(column), len(self.contrast.tests))
        return np.asarray(np.einsum("vrt,rt->v", self._weights, texts.scores(*models.means)))

    def fits(self, column: int) -> list[Fit] | None:
        texts, models = self.texts, self._columns[column]
        if (values := self.values(column)) is None:
            return None
        shares = texts.shares(models.means[1].sum(axis=0))
        if self.contrast.at_equal_length:
            found = scores_at_equal_length(self._rows.of(column), texts.units, shares.shape[1])
            return [Fit(*found, shares)] if found else None
        return [Fit(values, texts.shifts(texts.falls(*models.means), self._weights), shares)]

    def error(
        self, column: int, fits: Sequence[Fit], units: Covariance, base: int | None = None
    ) -> Covariance:
        models, shares = self._columns[column], fits[0].shares
        luck = less(self._luck, column, base)
        match self.contrast.compares:
            case Compares.TEST_GROUPS:
                return units
            case Compares.OWN_AND_OTHER:
                return units.times(self._both_roles(models, shares))
            case Compares.TRAINING_GROUPS:
                return units + self._training_samples(luck, shares)
            case Compares.SYSTEMS:
                luck = np.einsum("vrt,rkh->khv", self._weights, luck)
                return units + between(luck.mean(axis=1) if len(luck) > 1 else luck[0])

    def _both_roles(self, models: Models, shares: Floats) -> float:
        """How many times the jackknife's variance the own-group advantage has: about 1 to 2.

        Two authors who are alike help each other both ways, so their likeness counts twice.
        Likeness shows in every repeat, and the seeds' noise, which counts once, does not. Each
        deal adds chance likeness of its own.
        """
        if (repeats := models.luck.shape[1]) == 1:
            return 2.0
        mean = self._weights.mean(axis=0, keepdims=True)
        falls = self.texts.falls(models.part, models.whole)
        shifts = np.array([self.texts.shifts(falls[:, n], mean) for n in range(repeats)])
        total = float((shifts.mean(axis=0) ** 2).sum())
        noise = min(total, float(shifts.var(axis=0, ddof=1).sum()) / repeats)
        # Where authors are alike in few ways, as by genre, the groups can hide it by chance.
        expected = float(models.likeness() @ mean[0] ** 2 @ (shares**2).sum(axis=0))
        lasting = max(total - noise, expected / 2)
        if len(self._weights) > 2:
            # Now pairs within a group weigh most, and the group's mean hides part of their spread.
            units = np.maximum(FEWEST_UNITS, np.count_nonzero(shares, axis=0))
            lasting *= float(np.mean((units - 1) / (units - 2)))
        return (noise + (2 + 1 / repeats) * lasting) / max(total, NO_VARIANCE)

    def _training_samples(self, luck: Floats, shares: Floats) -> Covariance:
        """The luck of each group's training authors, seen in the gap between its two halves.

        That gap also holds the noise of one seed, of which the mean over repeats keeps only a part.
        """
        sets, repeats, _ = luck.shape
        variances = ((luck[..., 0] - luck[..., 1]) ** 2).mean(axis=1) / 4
        if repeats > 1:
            # Both halves together hold the same authors in every repeat.
            leads = luck.mean(axis=2) - luck.mean(axis=(0, 2))
            noise = (leads**2).sum() / ((sets - 1) * (repeats - 1))
            variances -= _NOISE_REMOVED * (1 - 1 / repeats) * np.minimum(variances, noise)
        tested = dict(zip(self.contrast.tests, shares.T, strict=False))
        sizes = [tested.get(name, shares.sum(axis=1)) for name in self.contrast.names]
        degrees = [degrees_of_deals(repeats, effective_units(size)) for size in sizes]
        return independent(variances, np.array(degrees))

    @functools.cached_property
    def _luck(self) -> Floats:
        """(columns, training sets, repeats, halves)"""
        return np.array([models.luck for models in self._columns])

    @functools.cached_property
    def _rows(self) -> Rows:
        """Each text's counts by stratum of length, without the models' luck."""
        pieces = [
            (model, count, scored, places[scored.units.distinct[1]], length_strata(scored.lengths))
            for model, count, run in self._models
            for scored, places in self.texts.of(run)
        ]
        size = max(int(strata.max(initial=0)) for *_, strata in pieces) + 1
        cells = np.unique(np.concatenate([text * size + strata for *_, text, strata in pieces]))
        sums = np.zeros((len(cells), 2, len(self._columns)))
        for model, count, scored, text, strata in pieces:
            counts = scored.by_sentence * (count * self._per_parse[model[:2]][text])
            counts[0] -= self._luck[:, *model, None] * counts[1] / 100
            own, places = np.unique(text * size + strata, return_inverse=True)
            added = summed(counts.reshape(-1, len(places)), places, len(own))
            sums[np.searchsorted(cells, own)] += added.T.reshape(len(own), 2, -1)
        text, stratum = np.divmod(cells, size)
        means = sums.transpose(1, 2, 0) * len(HALVES) / self._luck[0].size
        return Rows(self.texts.unit[text], self.texts.test[text], stratum, *means)


def degrees_of_deals(repeats: int, units: float) -> float:
    """Deals of few units are much alike, and so count as fewer."""
    return repeats / (1 + (repeats - 1) / max(1.0, units - 1))
