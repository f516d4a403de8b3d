"""From the results behind a finding to its estimates in every slice."""

import functools
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...stats.inference.contrast import Compares
from ...stats.inference.decomposition import decomposed
from ...stats.inference.estimator import Evidence
from ...stats.inference.sliced import Cells, Layout, Record, Sliced, Source
from ...stats.inference.slices import SliceEstimate, SliceTable
from ...stats.scoring.slices.items import CONSTRUCTION, NOT_IN_GOLD, SENTENCE, Slice
from ..plan.item_records import Evaluated, ItemRecords
from ..plan.results import Result
from ..plan.scores import Scores
from ..tasks.kinds import TASKS
from .findings import Finding
from .hypotheses import REST
from .measure import placebo_draws, runs_of, usable_results

_ALL = Slice("", "")
_LAYOUT_ITEMS = 1_000_000
"""Layouts are kept for so many items in all, at about 100 bytes each."""
Sides = tuple[str, str]


@dataclass(frozen=True)
class Located:
    """One finding in each slice, before any correction."""

    estimates: dict[tuple[Sides, Slice], SliceEstimate]
    totals: dict[Sides, float]
    """The overall difference, to which each partition's contributions add up."""
    items: int
    replicated: bool
    """Whether the errors hold the luck of training."""
    parts: Sequence[Evidence] = ()
    """Of a gap between groups: its mix and its rate."""


class SlicedResults:
    """The results of one place and metric, which several findings share."""

    def __init__(self, records: ItemRecords, results: Sequence[Result], metric: str) -> None:
        self._records, self._metric = records, metric
        self._slicer = TASKS[results[0].kind].slicer
        self.slices = [_ALL, *self._slices_in(results)]
        self._places = {one: place for place, one in enumerate(self.slices)}
        self._cells: dict[tuple[str, ...], Cells] = {}
        self._layouts: dict[Hashable, Layout] = {}
        self._held = 0
        self._partners = Counter(map(self._likeness, {id(r): r for r in results}.values()))
        self._parts: dict[int, np.ndarray] = {}
        self._wholes: dict[Hashable, Sequence[np.ndarray]] = {}
        self._sliced: dict[int, Sliced] = {}

    def located(self, findings: Sequence[Finding]) -> list[Located | None]:
        """None for one that has no estimate. Raises `Unsliced`."""
        try:
            return list(map(self._located, findings))
        finally:
            self._sliced.clear()  # they refer back to this, and would wait for the collector

    def _located(self, finding: Finding) -> Located | None:
        asked, evidence = finding.hypothesis, finding.evidence
        contrast = asked.question.contrast(asked.values, asked.scores)

        def table_of(results: Scores[Result]) -> SliceTable | None:
            runs = runs_of(asked, results, self._counted)
            return SliceTable.of(contrast, runs, asked.design.sampling, len(self.slices))

        results = usable_results(asked)
        if (table := table_of(results.real())) is None:
            return None
        needs_draws = contrast.compares.about_training and evidence.draws
        needs_draws = needs_draws and not evidence.has_own_error
        drawn = map(table_of, placebo_draws(asked, results) if needs_draws else ())
        draws = [one.values() for one in drawn if one]
        replicated = len(draws) > 1 if needs_draws else evidence.replicated
        by_side = table.estimates(draws if replicated else ())
        if not by_side[0]:
            return None
        sides = [(group, REST) for group in contrast.names] if by_side[1:] else [asked.sides]
        classes = [n for n, one in enumerate(self.slices) if one.by == self._slicer.partition]
        return Located(
            {
                (side, one): estimate
                for side, own in zip(sides, by_side, strict=True)
                for one, estimate in zip(self.slices[1:], own[1:], strict=True)
            },
            {side: own[0].contribution for side, own in zip(sides, by_side, strict=True)},
            by_side[0][0].items,
            replicated,
            decomposed(table, classes) if contrast.compares == Compares.TEST_GROUPS else (),
        )

    def _slices_in(self, results: Sequence[Result]) -> list[Slice]:
        """Those of gold, with relations or labels first, and constructions last."""
        found: dict[Slice, None] = {}
        partition = self._slicer.partition
        for one in {one.test: one for result in results for one in result.evaluated}.values():
            items = self._records.items(one)
            codes, names = items.classes[partition]
            gold = codes if self._slicer.has_gold_items else codes[self._fraction(one)[2] > 0]
            found |= {Slice(partition, names[code]): None for code in np.unique(gold)}
            found |= {own: None for own in items.slices if own.by != partition}
        first = sorted({Slice(partition, NOT_IN_GOLD), *(s for s in found if s.by == partition)})
        others = [one for one in found if one.by not in (partition, CONSTRUCTION)]
        last = [one for one in found if one.by == CONSTRUCTION]
        return first + others + last

    def _fraction(self, one: Evaluated) -> tuple[np.ndarray, ...]:
        return self._slicer.fraction(self._records.counts(one).counts, self._metric)

    def _counted(self, result: Result) -> Sliced:
        if id(result) not in self._sliced:
            tests = tuple(one.test for one in result.evaluated)
            if tests not in self._cells:
                self._cells[tests] = Cells(result.units, result.counts["length"])
            alike = self._likeness(result)
            alike = alike if self._partners[alike] > 1 else None
            read = functools.partial(self._record, result, self._cells[tests], alike)
            source = Source(self._cells[tests], read, alike)
            self._sliced[id(result)] = Sliced(source, len(self.slices), lambda counts: counts)
        return self._sliced[id(result)]

    def _record(self, result: Result, cells: Cells, alike: Hashable) -> Record:
        """Of runs that are alike, only one bit a word is kept: whether it is right."""
        if id(result) not in self._parts:
            columns = zip(*map(self._fraction, result.evaluated), strict=True)
            part, *others = map(np.concatenate, columns)
            if alike is None:
                return Record(self._layout(result, cells), part, *others)
            self._parts[id(result)] = np.packbits(part)
            self._wholes.setdefault(alike, others)
        whole, gold = self._wholes[alike]
        if alike not in self._layouts:
            self._held += len(whole)
            while self._held > _LAYOUT_ITEMS and self._layouts:
                del self._layouts[oldest := next(iter(self._layouts))]
                self._held -= len(self._wholes[oldest][0])
            self._layouts[alike] = self._layout(result, cells)
        part = np.unpackbits(self._parts[id(result)], count=len(whole))
        return Record(self._layouts[alike], part, whole, gold)

    def _likeness(self, result: Result) -> Hashable:
        if self._metric in self._slicer.over_gold and not result.scoring.get("align"):
            return _texts(result), tuple(result.scoring.items())
        return None

    def _layout(self, result: Result, cells: Cells) -> Layout:
        sentences, members, before = [], [], 0
        for one in result.evaluated:
            items = self._records.items(one)
            sentences.append(items.counts[SENTENCE].astype(int) + before)
            members.append(items.members(self._places))
            before += one.sentences
        return Layout(cells, np.concatenate(sentences), np.vstack(members), len(self.slices))


def _texts(result: Result) -> Hashable:
    return tuple((one.test, one.train) for one in result.evaluated)


def without_tests(located: Located) -> Located:
    """For a finding that was declined: its slices have sizes, but no errors."""
    bare = {k: replace(one, difference=None, excess=None) for k, one in located.estimates.items()}
    return replace(located, estimates=bare, parts=())
