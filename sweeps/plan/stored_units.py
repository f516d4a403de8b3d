"""The units of a store's test sets, under numbers that say nothing of names or words.

Units are found as hashes, which anyone could match against guessed names or sentences, and so
could their order. Here each hash gives way to its turn of first appearance. A store and its export
are thus analysed with the very same numbers, and give the same findings to the last digit.
"""

import dataclasses
import functools
import io
import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np

from ...infra.errors import InputError
from ...infra.store.contents import Store
from ...stats.inference.units import Units

_FIRST = 2**32
"""Smaller numbers are no hashes, but counts or marks, and stay as they are."""


def numbered_units(store: Store, find: Callable[[str], Units]) -> Callable[[str], Units]:
    """From a test set's digest to its units. `find` reads them off the text, which exports lack."""
    numbers: dict[int, int] = {}

    def number(value: int) -> int:
        return value if abs(value) < _FIRST else numbers.setdefault(value, _FIRST + len(numbers))

    def renumbered(value: Any) -> Any:
        if not (isinstance(value, np.ndarray) and value.dtype.kind in "iu"):
            return value
        return np.array(list(map(number, value.ravel().tolist())), np.int64).reshape(value.shape)

    @functools.cache
    def units(test: str) -> Units:
        try:
            found = find(test)
        except InputError:
            if (content := store.place.read(_name(test))) is None:
                raise
            found = _unpacked(content, test, store)
        return Units(**{name: renumbered(value) for name, value in _fields(found).items()})

    return units


def put_units(store: Store, test: str, units: Units) -> None:
    """Every field. One that could hold names, such as an array of texts, is refused."""
    arrays = {}
    for name, value in _fields(units).items():
        if value is not None:
            arrays[name] = array = np.asarray(value)
            if array.dtype.kind not in "biuf" and not isinstance(value, str):
                raise TypeError(f"Units.{name} holds more than numbers, so it cannot be exported")
    np.savez_compressed(content := io.BytesIO(), allow_pickle=False, **arrays)
    store.place.write(_name(test), content.getvalue())


def _unpacked(content: bytes, test: str, store: Store) -> Units:
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            values = {name: array if array.ndim else array.item() for name, array in arrays.items()}
        return Units(**values)
    except (ValueError, TypeError, EOFError, zipfile.BadZipFile):
        cause = f"{_name(test)} is damaged, or of a later version"
        raise InputError(cause, "Copy the export again, or upgrade.", store.location) from None


def _fields(units: Units) -> dict[str, Any]:
    return {field.name: getattr(units, field.name) for field in dataclasses.fields(units)}


def _name(test: str) -> str:
    return f"units/{test}.npz"
