"""Settings whose names and defaults come from a user, as the dataclasses that a grid expects."""

import dataclasses
import keyword
import math
import re
from collections.abc import Mapping
from typing import Any

from ...infra.settings import require, setting_error

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_PLAIN = (bool, int, float, str)
_TAKEN = frozenset(
    {"treebank", "language", "architecture", "train_on", "test_on", "balance", "data_seed", "fold"}
    | {"placebo", "function_labels", "punctuation", "preset", "functions", "cutoff", "version"}
    | {"spmrl_delete_labels", "trial", "metric", "value", "factor", "method", "question", "a", "b"}
    | {"difference", "low", "high", "p", "p_holm", "reason", "verdict", "basis", "seeds", "by"}
    | {"bin", "gold", "predicted", "encoding", "bad_trees", "trees", "vectors"}
)
"""Axes of a study, columns of its results, and settings of `parsesweep train`."""


def defaults_of(cls: Any) -> dict[str, Any]:
    return dataclasses.asdict(cls()) if cls else {}


def check_fields(values: Mapping[str, Any], where: str) -> None:
    """Each must serve as a column of the results, a part of a key and a name in MLflow."""
    for name, value in values.items():
        key = f"{where}.{name}"
        if not _NAME.fullmatch(name) or keyword.iskeyword(name):
            remedy = "Use letters, digits and _, and no keyword of Python."
            raise setting_error(key, f"'{name}' cannot name a setting", remedy)
        if name in _TAKEN:
            raise setting_error(key, f"parsesweep uses the name '{name}' itself", "Choose another.")
        items = value if isinstance(value, list | tuple) else [value]
        if value is not None and not all(map(is_plain, items)):
            remedy = "Give text, a finite number, true or false, or a list of these."
            raise setting_error(key, f"{value!r} cannot be a setting", remedy)
        if name == "tag_column" and value not in ("upos", "xpos"):
            raise setting_error(key, f"{value!r} is no column of tags", "Choose upos or xpos.")


def is_plain(value: Any) -> bool:
    return isinstance(value, _PLAIN) and not (isinstance(value, float) and not math.isfinite(value))


def dataclass_of(name: str, defaults: Mapping[str, Any]) -> Any:
    """Each field has the type of its default; None if there is no field."""

    def check(self: Any) -> None:
        require(getattr(self, "seed", 0) >= 0, "seed", "must be at least 0")

    fields = []
    for key, value in defaults.items():
        default = tuple(value) if isinstance(value, list) else value
        hint = tuple[Any, ...] if isinstance(default, tuple) else type(default)
        fields.append((key, hint, dataclasses.field(default=default)))
    if not fields:
        return None
    return dataclasses.make_dataclass(name, fields, frozen=True, namespace={"__post_init__": check})
