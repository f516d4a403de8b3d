"""The slips that people make in TOML, each with its remedy."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from ...infra.errors import InputError
from ...infra.settings import setting_error

_BACKSLASHES = "Write paths with /, or put text that holds \\ in single quotes."
_ESCAPES = {"\t": ("t", "tab"), "\n": ("n", "line break"), "\r": ("r", "line break")}
_ESCAPES |= {"\b": ("b", "backspace"), "\f": ("f", "form feed")}
_NAMING_FILES = {"folder", "files", "train", "dev", "test", "file", "vectors"}
_NAMING_FILES |= {"encoder", "python_class"}
_VALUE = re.compile(r"[^\s,\]}#]+")


def parsed_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"line (\d+), column (\d+)", str(error))
        number = int(place[1]) if place else text.rstrip().count("\n") + 1
        line = text.split("\n")[number - 1]
        column = int(place[2]) - 1 if place else len(line)
        remedy = _remedy(str(error), line[:column], line[column:])
        raise InputError(f"not TOML: {error}", remedy, path, number) from None


def check_escapes(value: Any, keys: tuple[str, ...] = ()) -> None:
    """A Windows path in double quotes is valid TOML if its backslashes stand before t, n or r."""
    if isinstance(value, dict):
        for key, inner in value.items():
            check_escapes(inner, (*keys, key))
    elif isinstance(value, list):
        for inner in value:
            check_escapes(inner, keys)
    elif isinstance(value, str) and _is_path(keys):
        for character in filter(value.__contains__, _ESCAPES):
            letter, name = _ESCAPES[character]
            raise setting_error(".".join(keys), f"\\{letter} became a {name}", _BACKSLASHES)


def _is_path(keys: tuple[str, ...]) -> bool:
    if keys[0] == "architectures":  # whose `train` is a command line, and may have several lines
        return keys[2:3] in (("files",), ("python_class",))
    if keys[0] in ("grid", "parsers"):
        return "encoder" in keys
    return keys[-1] in _NAMING_FILES


def _remedy(error: str, before: str, rest: str) -> str:
    """`before` and `rest` are the line up to the place of the error, and from there on."""
    if not rest[:1].isascii():
        name = unicodedata.name(rest[0], "character").lower()
        if not (rest[0].isalpha() and error.startswith("Invalid value")):
            return f"The {name} there must be a plain space or quote, or stand in quotes."
    if "\\" in before + rest:
        return _BACKSLASHES
    if (before + rest).startswith("```"):
        return "Remove the code fence."
    if "overwrite" in error or "twice" in error:
        return "It is set further up as well: keep one of the two."
    if rest.startswith(":"):
        return "Write `=` for the colon."
    if rest.startswith(("//", ";")):
        return "Begin a comment with #."
    begun = re.search(r"[-+.\w]*$", before)
    value = _VALUE.match((begun[0] if begun else "") + rest)
    if value and (mended := _mended(value[0], error.startswith("Invalid value"))):
        return mended
    if re.search(r"=\s*-?\d+$", before) and re.match(r",\d", rest):
        return "Write a decimal point for the comma, or put a list in brackets: [1, 2]."
    if rest.startswith(",") or error.startswith("Unclosed array"):
        return "Write a list in brackets, with commas between its values: [1, 2]."
    return "Check the quotes and brackets there."


def _mended(value: str, is_whole_value: bool) -> str | None:
    if value.lower() in ("true", "yes", "false", "no") and not value.startswith(("true", "false")):
        return f"Write `{'true' if value.lower() in ('true', 'yes') else 'false'}`."
    if value.lower() in ("none", "null"):
        return 'Leave the line out, or write "none" in quotes where that is a choice.'
    if number := re.fullmatch(r"([-+]?)(\d*)\.(\d*)([eE][-+]?\d+)?", value):
        sign, whole, decimals, power = number.groups("")
        if bool(whole) != bool(decimals):
            return f"Write `{sign}{whole or 0}.{decimals or 0}{power}`."
    if is_whole_value and value.startswith("("):
        return "Write a list in square brackets: [1, 2]."
    if is_whole_value and value[0] not in "\"'[{=":
        return f'Put text in quotes: "{value}".'
    return None
