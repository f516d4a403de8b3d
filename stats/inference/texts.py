"""The counts of many runs, lined up by text. A text is what one unit has in one test set."""

from collections.abc import Iterator, Sequence

import numpy as np

from .contrast import Contrast
from .runs import Floats, Ints, Run, Scored, ratio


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
        self.test = np.repeat(np.arange(len(units)), list(map(len, units)))
        every, self.unit = np.unique(np.concatenate(units), return_inverse=True)
        self.units = len(every)
        self._places = {
            (test, key): self.slices[test].start + np.searchsorted(units[test], own)
            for test, by_key in enumerate(distinct)
            for key, own in by_key.items()
        }

    def __len__(self) -> int:
        return len(self.unit)

    def of(self, run: Run) -> Iterator[tuple[Scored, Ints]]:
        """The run's counts on each test set, with the text of each of their units."""
        for test, names in enumerate(self._sets):
            for name in names:
                yield run.tested[name], self._places[test, id(run.tested[name].units)]

    def counts(self, run: Run) -> Floats:
        """(2, columns, texts): the run's part and whole, which are zero where it was not tested."""
        pieces = list(self.of(run))
        counts = np.zeros((2, len(pieces[0][0].part), len(self)))
        for scored, places in pieces:
            counts[..., places] += scored.by_unit
        return counts

    def totals(self, counts: Floats) -> Floats:
        """From (..., texts) to (..., test sets)."""
        return np.stack([counts[..., own].sum(axis=-1) for own in self.slices], axis=-1)

    def scores(self, part: Floats, whole: Floats) -> Floats:
        return ratio(self.totals(part), self.totals(whole))

    def falls(self, part: Floats, whole: Floats) -> Floats:
        """(..., texts): how far its test set's score falls without each text."""
        all_part, all_whole = (self.totals(counts)[..., self.test] for counts in (part, whole))
        return ratio(all_part, all_whole) - ratio(all_part - part, all_whole - whole)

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
