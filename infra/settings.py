"""Settings are frozen dataclasses; this builds them from what users write.

pydantic checks types here, at the edge, so that `parsers/` does not depend on it. A class checks
its own ranges in `__post_init__`, with `require`.
"""

import dataclasses
import difflib
import functools
import json
import typing
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from .errors import InputError

T = TypeVar("T")

_ADDED_LATER = "added later"


class SettingError(InputError):
    """A wrong setting; `key` is its dotted path, by which its line can be found."""

    key = ""


def setting_error(key: str, cause: str, remedy: str = "") -> SettingError:
    error = SettingError(f"{key}: {cause}" if key else cause, remedy)
    error.key = key
    return error


def require(holds: bool, key: str, rule: str) -> None:
    """For `__post_init__`: `require(self.epochs >= 1, "epochs", "must be at least 1")`."""
    if not holds:
        raise ValueError(f"{key} {rule}")


def added_later(default: T) -> T:
    """A field that a release did not have, with the value that behaves as that release did.

    At that value it stays out of `key_values`, so that no store is trained again.
    """
    return dataclasses.field(default=default, metadata={_ADDED_LATER: True})


def key_values(settings: Any) -> dict[str, Any]:
    """A dataclass as it enters the key of a trial or an evaluation; `build` gives it back."""
    values = dataclasses.asdict(settings)
    for field in dataclasses.fields(settings):
        if field.metadata.get(_ADDED_LATER) and values[field.name] == field.default:
            del values[field.name]
    return values


def suggestion(word: object, known: Iterable[object]) -> str:
    names = [str(name) for name in known]
    close = difflib.get_close_matches(str(word), names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(names)}."


def build(cls: type[T], values: Mapping[str, Any], where: str = "") -> T:
    """An instance of the dataclass `cls`; a single value may stand for a tuple of one.

    `where` is the dotted path of `values` in the user's file, for error messages.
    """
    from pydantic import ValidationError

    document = json.dumps(_shaped(cls, values, where), default=str)
    try:
        return typing.cast(T, _adapter(typing.cast(Any, cls)).validate_json(document, strict=True))
    except ValidationError as invalid:
        first = invalid.errors()[0]
        key = _join(where, *(part for part in first["loc"] if isinstance(part, str)))
        if first["type"] == "value_error":
            cause = str(first["ctx"]["error"])
            error = setting_error(key, cause)
            error.key = _join(key, cause.split()[0])
            raise error from None
        if first["type"] == "missing":
            raise setting_error(key, "this setting is required") from None
        remedy = first["msg"] + "."
        if first["type"] == "literal_error":
            choices = first["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            remedy = suggestion(first["input"], choices)
        raise setting_error(key, f"{first['input']!r} is not allowed", remedy) from None


@functools.cache
def _adapter(cls: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(cls)


@functools.cache
def _fields(cls: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(cls)
    return {field.name: hints[field.name] for field in dataclasses.fields(cls) if field.init}


def _shaped(hint: Any, value: Any, where: str) -> Any:
    """`value` with single values wrapped where `hint` wants a tuple; unknown keys are refused.

    pydantic could refuse them, but would not say which keys the table has, and the remedy names
    the nearest. It wraps single values only in classes that import it, which `parsers/` may not.
    """
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if type(None) in arguments and len(arguments) == 2 and origin is not dict:
        inner = next(argument for argument in arguments if argument is not type(None))
        return None if value is None else _shaped(inner, value, where)
    if origin is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        return [_shaped(arguments[0], item, where) for item in items]
    if not isinstance(value, Mapping):
        return value
    if origin is dict:
        return {key: _shaped(arguments[1], v, _join(where, key)) for key, v in value.items()}
    if dataclasses.is_dataclass(hint):
        fields = _fields(typing.cast(Any, hint))
        for key in value:
            if key not in fields:
                raise setting_error(_join(where, key), "no such setting", suggestion(key, fields))
        return {key: _shaped(fields[key], v, _join(where, key)) for key, v in value.items()}
    return value


def _join(*parts: str) -> str:
    return ".".join(part for part in parts if part)
