"""Which constructions the groups use: each slice's rate in each pair of groups."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...stats.inference.judge import Verdict, judge_at_once
from ...stats.inference.runs import Scored
from ...stats.inference.units import Units
from ...stats.inference.usage import Rates, usage_rates
from ...stats.scoring.slices.items import CONSTRUCTION, Slice
from ..plan.corpus import Uses

PER = 1000
"""Rates are given per so many words."""


@dataclass(frozen=True)
class Use:
    treebank: str
    slice: Slice
    rates: Rates
    named: bool
    reading: Literal["difference", "inconclusive", "too rare"]
    verdict: Verdict | None = None
    """In percent of the words, with an interval that holds together with all of its family's."""

    @property
    def per_thousand(self) -> tuple[float, float]:
        return self.rates.rates[0] * PER / 100, self.rates.rates[1] * PER / 100

    @property
    def interval(self) -> tuple[float, float] | None:
        """Of the first rate minus the second, per thousand words."""
        ends = self.verdict and self.verdict.interval
        return (ends[0] * PER / 100, ends[1] * PER / 100) if ends else None

    @property
    def p(self) -> float:
        return 1.0 if self.verdict is None or self.verdict.p is None else self.verdict.p


@dataclass(frozen=True)
class Usage:
    rows: Sequence[Use] = ()
    without_ids: Sequence[str] = ()
    """Treebanks whose rates cannot be tested."""
    test_sets_only: Sequence[str] = ()

    @property
    def tested(self) -> list[Use]:
        """Those that say most come first. The roots, which are in three partitions, come once."""
        distinct: dict[object, Use] = {}
        for one in self.rows:
            if one.verdict:
                distinct.setdefault(
                    (one.treebank, one.rates.groups, one.rates.rates, one.named), one
                )
        return sorted(
            distinct.values(), key=lambda one: (one.reading != "difference", not one.named, one.p)
        )

    @property
    def differences(self) -> list[Use]:
        return [one for one in self.tested if one.reading == "difference"]


def usage_of(counts: Mapping[str, Uses], named: Collection[str], own: Collection[str]) -> Usage:
    """Over all treebanks, constructions `named` beforehand are one family, and the rest another.

    The user's `own` constructions have rows even where nobody uses them.
    """
    rows = []
    for treebank, uses in counts.items():
        for rates in usage_rates(_scored(uses)):
            one = uses.slices[rates.column]
            is_own, is_named = (one.by == CONSTRUCTION and one.name in s for s in (own, named))
            if rates.uses or is_own:
                tested = rates if uses.named else replace(rates, difference=None)
                common = rates.difference or not uses.named
                rows.append(
                    Use(treebank, one, tested, is_named, "inconclusive" if common else "too rare")
                )
    for family in (False, True):
        tests = {
            n: t
            for n, one in enumerate(rows)
            if one.named == family and (t := one.rates.difference)
        }
        for place, verdict in zip(tests, judge_at_once(list(tests.values())), strict=True):
            differs = verdict.reading == "difference"
            rows[place] = replace(
                rows[place], verdict=verdict, reading="difference" if differs else "inconclusive"
            )
    return Usage(
        rows,
        [name for name, uses in counts.items() if not uses.named],
        [name for name, uses in counts.items() if not uses.whole],
    )


def _scored(uses: Uses) -> dict[str, Scored]:
    found = {}
    for group, own in uses.groups.items():
        part, words = np.array(own.uses).reshape(len(uses.slices), -1), np.array(own.words)
        units = Units("author", np.array(own.units))
        found[group] = Scored(part, np.broadcast_to(words, part.shape), units, words)
    return found
