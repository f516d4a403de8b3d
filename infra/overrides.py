"""`--set key=value`."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .errors import InputError

Overrides = Sequence[str] | Mapping[str, Any]
"""Texts as `--set` takes them, or nested tables of values."""


def apply_overrides(values: dict[str, Any], overrides: Overrides) -> tuple[str, ...]:
    """Sets each dotted `key=value` in `values` and returns the keys. Values are TOML, or text."""
    pairs = _leaves(overrides) if isinstance(overrides, Mapping) else map(_parsed, overrides)
    keys = []
    for key, value in pairs:
        *parents, last = key.split(".")
        table = values
        for parent in parents:
            table = table.setdefault(parent, {})
            if not isinstance(table, dict):
                raise InputError(f"--set {key}: '{parent}' is not a table", "Set it as a whole.")
        table[last] = value
        keys.append(key)
    return tuple(keys)


def _parsed(override: str) -> tuple[str, Any]:
    key, equals, text = override.partition("=")
    key, text = key.strip(), text.strip() or text  # a space alone is a value
    if not key or not equals:
        raise InputError(f"--set {override}: not key=value", "Write it as epochs=10.")
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        listed = re.fullmatch(r"\[([^\[\]{}\"']*)\]", text)  # the shell took the quotes
        return key, [item.strip() for item in listed[1].split(",")] if listed else text


def _leaves(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", list(value) if isinstance(value, tuple) else value
