"""The runs of repeated halves as one table, with each model's luck told from each text's ease."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from ..contrasts import Floats, length_strata, ratio
from .lengths import Rows
from .runs import Run
from .table import texts_of

_HALVES = (1, 2)


def complete_runs(runs: Sequence[Run], groups: Sequence[str], trained: Sequence[str]) -> list[Run]:
    """Those of each variant and repeat that has every model's result on every group."""
    needed = set(itertools.product(trained, groups, _HALVES))
    found: defaultdict[Hashable, list[Run]] = defaultdict(list)
    for run in runs:
        if (run.train_on, run.test_on, run.half) in needed:
            found[run.variant, run.repeat].append(run)
    return [
        run
        for members in found.values()
        if {(run.train_on, run.test_on, run.half) for run in members} == needed
        for run in members
    ]


class Models:
    """Complete runs, averaged over variants. A model is a training set, a repeat and a half."""

    def __init__(self, runs: Sequence[Run], groups: Sequence[str], trained: Sequence[str]) -> None:
        repeats = list(dict.fromkeys(run.repeat for run in runs))
        self.runs, self._tests = runs, [groups.index(run.test_on) for run in runs]
        self._models = [
            (trained.index(r.train_on), repeats.index(r.repeat), r.half - 1) for r in runs
        ]
        units = [
            np.unique(np.concatenate([run.units for run in runs if run.test_on == group]))
            for group in groups
        ]
        self.texts = texts_of(units)
        starts = [texts.start for texts in self.texts.slices]
        self._places = [
            starts[test] + np.searchsorted(units[test], run.units)
            for run, test in zip(runs, self._tests, strict=True)
        ]
        shape = len(trained), len(repeats), len(_HALVES), len(self.texts.unit)
        part, whole, parses = np.zeros((3, *shape))
        for run, model, places in zip(runs, self._models, self._places, strict=True):
            part[model] += np.bincount(places, run.part, shape[-1])
            whole[model] += np.bincount(places, run.whole, shape[-1])
            parses[model][places] += 1
        # In each repeat a text counts once, whether one half's model parsed it or both did.
        self._weights = 1 / np.maximum(1, parses.sum(axis=2))
        part, whole = part * self._weights[:, :, None], whole * self._weights[:, :, None]
        self.luck = np.array(list(map(_luck, part, whole)))
        """(training sets, repeats, halves): a model's score less the mean of its set's models."""
        self._by_half = part - self.luck[..., None] * whole / 100, whole
        self.part = self._by_half[0].sum(axis=2)
        """(training sets, repeats, texts), without the models' luck."""
        self.whole = whole.sum(axis=2)

    @functools.cached_property
    def means(self) -> tuple[Floats, Floats]:
        """`part` and `whole` as (training sets, texts)."""
        return self.part.mean(axis=1), self.whole.mean(axis=1)

    @functools.cached_property
    def scores(self) -> Floats:
        """(training sets, test groups)"""
        return self.texts.scores(*self.means)

    @functools.cached_property
    def shares(self) -> Floats:
        return self.texts.shares(self.means[1].sum(axis=0))

    def likeness(self) -> Floats:
        """Per training set: the variance of a text's score that comes from who trained the model.

        On one text the two halves' models differ by their authors and by noise. Their mean differs
        from repeat to repeat by noise alone. It takes two repeats, and texts that both halves test.
        """
        part, whole = self._by_half
        shared = (whole > 0).all(axis=(1, 2))
        residuals = 100 * part - ratio(*self.means)[:, None, None] * whole
        between_halves = ((residuals[:, :, 0] - residuals[:, :, 1]) ** 2).mean(axis=1)
        excess = ((between_halves - residuals.sum(axis=2).var(axis=1, ddof=1)) * shared).sum(axis=1)
        return np.asarray(excess / np.maximum(1, (self.means[1] ** 2 * shared).sum(axis=1)))

    def by_length(self) -> Rows:
        """Each text's counts by stratum of length, as the mean over training sets and repeats."""
        strata = [length_strata(run.lengths) for run in self.runs]
        size = max(int(stratum.max(initial=0)) for stratum in strata) + 1
        part, whole = np.zeros((2, len(self.texts.unit) * size))
        for run, model, places, stratum in zip(
            self.runs, self._models, self._places, strata, strict=True
        ):
            weights, cells = self._weights[model[:2]][places], places * size + stratum
            np.add.at(part, cells, weights * (run.part - self.luck[model] * run.whole / 100))
            np.add.at(whole, cells, weights * run.whole)
        cells = np.flatnonzero(whole)
        text, stratum = np.divmod(cells, size)
        group = np.searchsorted(self.texts.ends, text, side="right")
        models = self.luck.size / len(_HALVES)
        return Rows(
            self.texts.unit[text], group, stratum, part[cells] / models, whole[cells] / models
        )


def _luck(part: Floats, whole: Floats) -> Floats:
    """Weighted least squares of score = model + text, for counts of (repeats, halves, texts).

    Halves that have no text in common cannot be compared in that way, and keep their raw scores.
    """
    part, whole = part.reshape(-1, part.shape[-1]), whole.reshape(-1, part.shape[-1])
    shares = whole / np.maximum(1e-9, whole.sum(axis=0))
    matrix = np.diag(whole.sum(axis=1)) - shares @ whole.T
    excess = 100 * (part - shares * part.sum(axis=0)).sum(axis=1)
    raw = ratio(part.sum(axis=1), whole.sum(axis=1))
    floor = 1e-9 * whole.sum()
    sizes, directions = np.linalg.eigh(matrix)
    fitted = directions.T @ excess / np.maximum(sizes, floor or 1)
    luck = directions @ np.where(sizes > floor, fitted, directions.T @ raw)
    return np.asarray(luck - luck.mean()).reshape(-1, len(_HALVES))
