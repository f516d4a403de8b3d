"""A table with a row for each item of a test set, and its few bits a row in a store.

An item is a gold word, or a bracket of gold or of a model. A slice is a set of items.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....datasets.readers.words import Integers, Labels

RELATION, LABEL, CONSTRUCTION = "relation", "label", "construction"
SENTENCE = "sentence"
"""The column with the place of each item's sentence."""
NOT_IN_GOLD = "(not in gold)"
Columns = Mapping[str, NDArray[Any]]


class Slice(NamedTuple):
    by: str
    """A partition such as `relation`, or `construction`."""
    name: str


@dataclass(frozen=True, eq=False)
class Items:
    """What gold says of the items, or a model's record of them, or both: `gold | record`."""

    counts: Columns = field(default_factory=dict)
    """The scorer's counts, which add up to those of each sentence; and `SENTENCE`."""
    classes: Mapping[str, Labels] = field(default_factory=dict)
    """By partition. Each item is in exactly one class of each."""
    constructions: Columns = field(default_factory=dict)
    """Masks, which may overlap and need not cover the items."""
    unmatched: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each construction without a match, with the values in its pattern that no word has."""

    def __or__(self, other: "Items") -> "Items":
        return Items(
            {**self.counts, **other.counts},
            {**self.classes, **other.classes},
            {**self.constructions, **other.constructions},
        )

    @property
    def slices(self) -> list[Slice]:
        classes = [Slice(by, name) for by, own in self.classes.items() for name in own.names]
        return classes + [Slice(CONSTRUCTION, name) for name in self.constructions]

    def within(self, wanted: Slice) -> NDArray[np.bool_]:
        if wanted.by == CONSTRUCTION:
            return np.asarray(self.constructions[wanted.name], bool)
        return self.classes[wanted.by].where(wanted.name.__eq__)

    def members(self, places: Mapping[Slice, int]) -> NDArray[np.int16]:
        """(items, partitions and constructions): the place of each slice that an item is in, or -1.

        A label that has no place is one that only a model used.
        """
        columns = []
        for by, (codes, names) in self.classes.items():
            other = places.get(Slice(by, NOT_IN_GOLD), -1)
            own = [places.get(Slice(by, name), other) for name in names]
            columns.append(np.array(own, np.int16)[codes])
        for name, mask in self.constructions.items():
            place = places.get(Slice(CONSTRUCTION, name), -1)
            columns.append(np.where(mask, np.int16(place), np.int16(-1)))
        return np.stack(columns, axis=1)

    def at(self, places: Integers) -> "Items":
        return Items(
            {name: column[places] for name, column in self.counts.items()},
            {by: Labels(codes[places], names) for by, (codes, names) in self.classes.items()},
            {name: mask[places] for name, mask in self.constructions.items()},
        )


def binned(values: NDArray[Any], starts: Sequence[int], zero: str = "0") -> Labels:
    """Bins that begin at `starts`, with names such as `2`, `3-6` and `7+`."""
    ends = [start - 1 for start in starts[1:]]
    names = [f"{a}-{b}" if b > a else str(a or zero) for a, b in zip(starts, ends, strict=False)]
    return Labels(np.searchsorted(starts[1:], values, "right"), [*names, f"{starts[-1]}+"])


def pack_items(items: Items) -> bytes:
    """A line of JSON, then each column as planes of bits: a mask takes one bit an item."""
    classes = {by: labels.codes for by, labels in items.classes.items()}
    tables = {"counts": items.counts, "classes": classes, "constructions": items.constructions}
    header: dict[str, Any] = {"names": {by: own.names for by, own in items.classes.items()}}
    planes: list[bytes] = []
    for kind, columns in tables.items():
        header[kind] = {}
        for name, column in columns.items():
            values = np.asarray(column, np.int64)
            bits = max(1, int(values.max(initial=0)).bit_length())
            header["items"], header[kind][name] = len(values), [len(planes), bits]
            planes += [np.packbits(values >> bit & 1).tobytes() for bit in range(bits)]
    return json.dumps(header | {"planes": len(planes)}).encode() + b"\n" + b"".join(planes)


def unpack_items(content: bytes) -> Items:
    """Raises `ValueError` if it is cut short."""
    start = content.index(b"\n") + 1
    header = json.loads(content[:start])
    size = header.get("items", 0)
    planes = np.frombuffer(content, np.uint8, offset=start).reshape(header["planes"], -(-size // 8))
    counts, classes, constructions = (
        _Packed(planes, size, header[kind]) for kind in ("counts", "classes", "constructions")
    )
    names = header["names"]
    return Items(counts, {by: Labels(classes[by], names[by]) for by in classes}, constructions)


class _Packed(Mapping[str, NDArray[Any]]):
    """A report reads thousands of records, and unpacks two or three columns of each."""

    def __init__(self, planes: NDArray[np.uint8], size: int, places: dict[str, list[int]]) -> None:
        self._planes, self._size, self._places = planes, size, places

    def __getitem__(self, name: str) -> NDArray[Any]:
        first, count = self._places[name]
        bits = np.unpackbits(self._planes[first : first + count], axis=1, count=self._size)
        values = bits[0] if count < 7 else bits[0].astype(np.int32)
        for bit in range(1, count):
            values |= bits[bit].astype(values.dtype) << bit
        return values

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
