"""A study's `[search]` tables: their ranges, checked, and the candidates drawn from them.

A candidate's value of a setting depends on its number and the setting's name alone. So it is the
same on every machine, a larger budget keeps the earlier candidates, and a further setting leaves
the others' values as they were.
"""

import dataclasses
import hashlib
import math
import typing
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from typing import Any

from ...infra.settings import build, require, setting_error, suggestion
from ...parsers.registry import Architecture
from ..plan.axes import CANDIDATE
from ..plan.plan import Search
from .file import Study

_FORMS = "Write { low = 0.1, high = 0.5 }, perhaps with log = true, or a list such as [64, 128]."
_NOT_SEARCHED = {
    "seed": "The best seed is only the luckiest. Give `seed` under [grid].",
    "gold_tags": "It changes the task, not the parser. Fix it, or compare it under [grid].",
}


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        require(-math.inf < self.low < self.high < math.inf, "low", "must lie below a finite high")
        require(not self.log or self.low > 0, "low", "must be above 0 with log = true")

    def at(self, share: Decimal, whole: bool) -> float:
        """A whole number, or one of about three digits. Decimals round alike on every machine."""
        with localcontext(Context()):
            low, high = Decimal(repr(self.low)), Decimal(repr(self.high)) + whole
            value = low * (high / low) ** share if self.log else low + share * (high - low)
            if whole:
                return math.floor(value)
            digit = min(high - low, value if self.log else high - low).adjusted()
            return float(min(high, max(low, round(value, 2 - digit))))


def search_of(study: Study, architecture: Architecture) -> Search | None:
    """None without a budget, and for a parser that has no table and declares no range."""
    name, budget = architecture.name, study.comparison.budget
    where, taken = f"search.{name}", _set_elsewhere(study, name)
    if budget is None:
        return None
    ranges = study.search.get(name) or _declared(architecture, taken)
    if not ranges:
        if name in study.search:
            cause = f"{name} declares no range for a setting that the study leaves open"
            raise setting_error(where, cause, f"Give each setting its range. {_FORMS}")
        return None
    known = [field.name for field in dataclasses.fields(architecture.settings)]
    if CANDIDATE in known:
        cause = f"a search numbers its candidates as '{CANDIDATE}', which is a setting of {name}"
        raise setting_error(where, cause, "Rename the setting.")
    hints, columns = typing.get_type_hints(architecture.settings), {}
    for setting, given in ranges.items():
        key = f"{where}.{setting}"
        if setting not in known:
            raise setting_error(key, f"{name} has no such setting", suggestion(setting, known))
        if setting in _NOT_SEARCHED:
            raise setting_error(key, "cannot be searched", _NOT_SEARCHED[setting])
        if setting in taken:
            raise setting_error(
                key, "is also set under [grid] or [parsers]", "Keep one of the two."
            )
        shares = (_share(number, setting) for number in range(1, budget + 1))
        columns[setting] = _drawn(given, shares, hints[setting], key)
    candidates = [
        dict(zip(ranges, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ]
    return {"ranges": dict(ranges), "candidates": candidates}


def extremes(search: Search) -> Iterator[dict[str, Any]]:
    """The first candidate with each listed value and each end of a range in turn.

    A parser must take them all, or a larger budget could come upon one that it refuses.
    """
    first = search["candidates"][0]
    for setting, given in search["ranges"].items():
        kind = type(first[setting])
        values = [kind(given["low"]), kind(given["high"])] if isinstance(given, Mapping) else given
        yield from (first | {setting: value} for value in values)


def check_budget(study: Study, searches: Collection[str]) -> None:
    """`searches` are the architectures that the study runs and searches."""
    if study.search and study.comparison.budget is None:
        remedy = "Add `budget = 16` under [comparison], to say how many settings each system tries."
        raise setting_error(f"search.{next(iter(study.search))}", "has no budget", remedy)
    if study.comparison.budget is not None and not searches:
        remedy = "Give ranges under [search.ARCHITECTURE], or remove the budget."
        raise setting_error("comparison.budget", "no parser has a setting left to search", remedy)


def _set_elsewhere(study: Study, name: str) -> set[str]:
    grid = (key for key, v in study.grid.items() if not isinstance(v, dict) or name in v)
    return {*grid, *study.parsers.get(name, {})}


def _declared(architecture: Architecture, taken: Collection[str]) -> dict[str, Any]:
    if not isinstance(ranges := architecture.ranges, Mapping):
        cause = f"`ranges` of {architecture.name} is no dictionary"
        remedy = 'Write ranges = {"dropout": {"low": 0.1, "high": 0.5}}.'
        raise setting_error(f"architectures.{architecture.name}", cause, remedy)
    return {setting: given for setting, given in ranges.items() if setting not in taken}


def _share(number: int, setting: str) -> Decimal:
    """Uniform from 0 to 1, and independent between candidates, as the tuning curves need."""
    drawn = int.from_bytes(hashlib.sha256(f"{number} {setting}".encode()).digest()) % 10**15
    return Decimal(f"{drawn}e-15")


def _drawn(given: Any, shares: Iterator[Decimal], hint: Any, key: str) -> list[Any]:
    if isinstance(given, list | tuple):
        if not given or any(given.count(value) > 1 for value in given):
            raise setting_error(key, "must list some values, each once", _FORMS)
        return [given[int(share * len(given))] for share in shares]
    if not isinstance(given, Mapping):
        raise setting_error(
            key, f"{given!r} is no range", f"{_FORMS} One fixed value belongs under [parsers]."
        )
    types, span = {hint, *typing.get_args(hint)}, build(Range, given, key)
    if not types & {int, float}:
        raise setting_error(key, "is no number, so it has no low and high", "List its values.")
    if (whole := float not in types) and not (span.low.is_integer() and span.high.is_integer()):
        raise setting_error(key, "takes whole numbers", "Give whole numbers as low and high.")
    return [span.at(share, whole) for share in shares]
