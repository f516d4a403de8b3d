"""`--set key=value`."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

from .errors import InputError


def apply_overrides(values: dict[str, Any], overrides: Sequence[str]) -> tuple[str, ...]:
    """Sets each dotted `key=value` in `values` and returns the keys. Values are TOML, or text."""
    keys = []
    for override in overrides:
        key, equals, text = (part.strip() for part in override.partition("="))
        if not key or not equals:
            raise InputError(f"--set {override}: not key=value", "Write it as epochs=10.")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            listed = re.fullmatch(r"\[([^\[\]{}\"']*)\]", text)  # the shell took the quotes
            value = [item.strip() for item in listed[1].split(",")] if listed else text
        *parents, last = key.split(".")
        table = values
        for parent in parents:
            table = table.setdefault(parent, {})
            if not isinstance(table, dict):
                raise InputError(f"--set {key}: '{parent}' is not a table", "Set it as a whole.")
        table[last] = value
        keys.append(key)
    return tuple(keys)
