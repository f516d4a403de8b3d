"""The counts of many runs, lined up by text. A text is what one unit has in one test set."""

from collections.abc import Iterator, Sequence

import numpy as np

from .contrast import Contrast
from .runs import Counted, Floats, Ints, Run, ratio


class Texts:
    """All texts on which some runs were tested, in the order of the contrast's test sets."""

    def __init__(self, contrast: Contrast, runs: Sequence[Run]) -> None:
        self._sets = contrast.texts
        distinct = [
            {id(u := run.tested[name].units): u.distinct[0] for run in runs for name in names}
            for names in self._sets
        ]
        units = [np.unique(np.concatenate(list(own.values()))) for own in distinct]
        ends = np.cumsum(list(map(len, units)))
        self.slices = list(map(slice, [0, *ends[:-1]], ends))
        """Each test set's texts."""
        self._starts = [own.start for own in self.slices]
        self.test = np.repeat(np.arange(len(units)), list(map(len, units)))
        every, self.unit = np.unique(np.concatenate(units), return_inverse=True)
        self.units = len(every)
        self._places = {
            (test, key): self.slices[test].start + np.searchsorted(units[test], own)
            for test, by_key in enumerate(distinct)
            for key, own in by_key.items()
        }
        # A run is usually tested on all of a set, and a slice is many times faster.
        self._indices = {
            (test, key): self.slices[test] if len(places) == len(units[test]) else places
            for (test, key), places in self._places.items()
        }

    def __len__(self) -> int:
        return len(self.unit)

    def of(self, run: Run) -> Iterator[tuple[Counted, Ints]]:
        """The run's counts on each test set, with the text of each of their units."""
        for test, names in enumerate(self._sets):
            for name in names:
                yield run.tested[name], self._places[test, id(run.tested[name].units)]

    def counts(self, runs: Sequence[Run]) -> Floats:
        """(2, runs, columns, texts): part and whole, which are zero where a run was not tested."""
        columns = runs[0].tested[self._sets[0][0]].columns
        counts = np.zeros((2, len(runs), columns, len(self)))
        for own, run in zip(counts.swapaxes(0, 1), runs, strict=True):
            for test, names in enumerate(self._sets):
                for scored in map(run.tested.__getitem__, names):
                    own[..., self._indices[test, id(scored.units)]] += scored.by_unit
        return counts

    def run_totals(self, runs: Sequence[Run]) -> Floats:
        """(2, runs, columns, test sets): part and whole."""
        sums = [[sum(run.tested[n].totals for n in names) for names in self._sets] for run in runs]
        return np.array(sums).transpose(2, 0, 3, 1)

    def totals(self, counts: Floats) -> Floats:
        """From (..., texts) to (..., test sets)."""
        return np.asarray(np.add.reduceat(counts, self._starts, axis=-1))

    def scores(self, part: Floats, whole: Floats) -> Floats:
        return ratio(self.totals(part), self.totals(whole))

    def falls(self, part: Floats, whole: Floats) -> Floats:
        """(..., texts): how far its test set's score falls without each text."""
        falls = np.empty(part.shape)
        for own in self.slices:
            parts, wholes = part[..., own], whole[..., own]
            all_part, all_whole = (one.sum(axis=-1, keepdims=True) for one in (parts, wholes))
            falls[..., own] = ratio(all_part, all_whole) - ratio(
                all_part - parts, all_whole - wholes
            )
        return falls

    def shifts(self, falls: Floats, weights: Floats) -> Floats:
        """From `falls` of (rows, texts) to (units, values). A unit leaves all test sets at once."""
        shifts = np.zeros((self.units, len(weights)))
        for test, own in enumerate(self.slices):
            shifts[self.unit[own]] += falls[:, own].T @ weights[:, :, test].T
        return shifts

    def shares(self, whole: Floats) -> Floats:
        """(units, test sets): each unit's share of each set, from the size of each text."""
        shares = np.zeros((self.units, len(self.slices)))
        shares[self.unit, self.test] = ratio(whole, self.totals(whole)[self.test]) / 100
        return shares
