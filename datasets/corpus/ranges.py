"""Groups by ranges of a number: `{ younger = ["..34"], older = ["35.."] }`."""

import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from ...infra.errors import InputError
from .spec import label_form

_NUMBER = r"[-+]?[0-9]{1,30}(?:\.[0-9]{1,30})?"
_RANGE = re.compile(rf"(?=.*[0-9])({_NUMBER})? ?\.\. ?({_NUMBER})?")


class Range(NamedTuple):
    """Both ends belong to it."""

    low: Decimal
    high: Decimal
    group: str
    text: str


def number(label: str) -> Decimal | None:
    return Decimal(label.strip()) if re.fullmatch(_NUMBER, label.strip()) else None


def ranges_of(groups: Mapping[str, Sequence[str]], labels: Collection[str]) -> list[Range]:
    """The ranges among the groups' values; beside one, a single number is a range too.

    There are none if the corpus itself writes one of them as a label: `labels` are in `label_form`.
    """
    ranges, singles = [], []
    for group, values in groups.items():
        for value in values:
            if found := _RANGE.fullmatch(label_form(value)):
                low, high = Decimal(found[1] or "-inf"), Decimal(found[2] or "inf")
                ranges.append(Range(low, high, group, value))
            elif (single := number(value)) is not None:
                singles.append(Range(single, single, group, value))
    if not ranges or any(label_form(one.text) in labels for one in ranges):
        return []
    for one in ranges:
        if one.low > one.high:
            cause = f"the range '{one.text}' of group '{one.group}' is reversed"
            raise InputError(cause, f'Write the lower end first: "{one.high}..{one.low}".')
    for a, b in itertools.combinations(ranges + singles, 2):
        if a.group != b.group and a.low <= b.high and b.low <= a.high:
            cause = f"'{a.text}' of group '{a.group}' overlaps '{b.text}' of group '{b.group}'"
            raise InputError(cause, 'A range includes both its ends: write "..39" and "40..".')
    return ranges + singles


def group_in_range(label: str, ranges: Sequence[Range]) -> str | None:
    if (value := number(label)) is None:
        return None
    return next((one.group for one in ranges if one.low <= value <= one.high), None)
