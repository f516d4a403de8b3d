"""Command lines with `{placeholders}`. A value is never split or read by a shell."""

import json
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ....infra.settings import setting_error, suggestion

_PLACEHOLDER = re.compile(r"\{(\{\w+\})\}|\{([A-Za-z_]\w*)\}")
_OF_A_SHELL = re.compile(r"\||\|\||&&?|<|[12&]?>>?|2>&1")


def checked_line(written: Sequence[str], known: Collection[str], where: str) -> tuple[str, ...]:
    """The arguments of a line that was written as a list, or as one text with quotes."""
    try:
        line = tuple(shlex.split(written[0]) if len(written) == 1 else written)
    except ValueError as error:
        raise setting_error(where, str(error).lower(), "Check the quotes.") from None
    if not line or not line[0]:
        raise setting_error(where, "this command line is required", "Give a program first.")
    for argument in line:
        if _OF_A_SHELL.fullmatch(argument):
            remedy = (
                "Without {train} or {input}, sentences come on standard input; without {output}, "
                "trees are read from standard output. Put anything else in a script under `files`."
            )
            raise setting_error(where, f"'{argument}' needs a shell, and none is used", remedy)
        if "\0" in argument:
            raise setting_error(where, "holds a NUL character", "Remove it.")
    for name in placeholders(line):
        if name not in known:
            remedy = f"{suggestion(name, known)} Write {{{{{name}}}}} for the braces themselves."
            raise setting_error(where, f"{{{name}}} stands for nothing here", remedy)
    return line


def placeholders(line: Sequence[str]) -> list[str]:
    return [found[2] for argument in line for found in _PLACEHOLDER.finditer(argument) if found[2]]


def filled(line: Sequence[str], values: Mapping[str, Any]) -> list[str]:
    """A list gives an argument per item where it stands alone, and is joined by commas if not."""
    arguments: list[str] = []
    for argument in line:
        alone = _PLACEHOLDER.fullmatch(argument)
        if alone and alone[2] and isinstance(values[alone[2]], tuple):
            arguments += map(_text, values[alone[2]])
        else:
            arguments.append(_PLACEHOLDER.sub(lambda m: m[1] or _text(values[m[2]]), argument))
    return arguments


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_text, value))
    return json.dumps(value) if isinstance(value, bool) else str(value)
