"""EVALB's parameter files."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...datasets.sentence import Tally
from ...datasets.text import read_lines
from ...infra.errors import InputError

_NUMBERS = {"MAX_ERROR": "max_errors", "CUTOFF_LEN": "cutoff", "LABELED": "labeled"}
_LABELS = {
    "DELETE_LABEL": "delete_labels",
    "DELETE_LABEL_FOR_LENGTH": "delete_labels_for_length",
    "QUOTE_LABEL": "quote_labels",
}
_PAIRS = {"EQ_LABEL": "equal_labels", "EQ_WORD": "equal_words"}


@dataclass(frozen=True)
class EvalbParams:
    """The defaults are EVALB's without a file."""

    max_errors: int = 10
    cutoff: int = 40
    labeled: bool = True
    delete_labels: tuple[str, ...] = ()
    delete_labels_for_length: tuple[str, ...] = ()
    quote_labels: tuple[str, ...] = ()
    equal_labels: tuple[tuple[str, str], ...] = ()
    equal_words: tuple[tuple[str, str], ...] = ()


def read_params(
    path: str | Path, tally: Tally | None = None, encoding: str | None = None
) -> EvalbParams:
    """As in EVALB, a value is the rest of its line, and an unknown key is only noted."""
    values: dict[str, Any] = {}
    ignored = False
    for number, line in enumerate(read_lines(path, encoding), 1):
        line = line.rstrip(" \t")
        if line.startswith("#") or len(line) < 3:
            continue
        key, *rest = re.split(r"[ \t]+", line, maxsplit=1)
        value = "".join(rest)
        if key in _NUMBERS:
            digits = re.match(r"[-+]?[0-9]{1,9}(?![0-9])", value)
            if digits is None:
                raise InputError(f"{key} needs a whole number", f"Write '{key} 1'.", path, number)
            values[_NUMBERS[key]] = int(digits[0]) != 0 if key == "LABELED" else int(digits[0])
        elif key in _LABELS and value:
            values[_LABELS[key]] = (*values.get(_LABELS[key], ()), value)
        elif key in _PAIRS and len(pair := tuple(re.split(r"[ \t]+", value))) == 2:
            values[_PAIRS[key]] = (*values.get(_PAIRS[key], ()), pair)
        elif key != "DEBUG":
            ignored = True
            if tally is not None:
                tally[f"parameter lines ignored, as EVALB does: '{line[:40]}'"] += 1
    if ignored and not values:
        remedy = "Give a file with lines such as 'DELETE_LABEL ROOT'."
        raise InputError("no line is an EVALB parameter", remedy, path, 1)
    return EvalbParams(**values)
