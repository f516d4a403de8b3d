"""A place in a pattern's text, and errors that point at it."""

import re
import unicodedata
from typing import NoReturn

from ....infra.errors import InputError

_BLANKS = re.compile(r"(?:[\s\ufeff\u200b-\u200f\u2060]|%[^\r\n]*)*")
_SHOWN = 36
"""Characters on each side of the caret, so that a terminal does not wrap the line."""


class Scanner:
    """Always stands at the start of a token: blanks and comments are passed over."""

    def __init__(self, text: str) -> None:
        self.text = re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text))
        self._pass(0)

    def _pass(self, end: int) -> None:
        blanks = _BLANKS.match(self.text, end)
        assert blanks
        self.at = blanks.end()
        self.on_new_line = "\n" in blanks[0]

    @property
    def ended(self) -> bool:
        return self.at == len(self.text)

    def sees(self, token: str) -> re.Match[str] | None:
        """`token` is a regular expression, here and below."""
        return re.compile(token).match(self.text, self.at)

    def take(self, token: str) -> re.Match[str] | None:
        if found := self.sees(token):
            self._pass(found.end())
        return found

    def need(self, token: str, what: str, remedy: str) -> re.Match[str]:
        return self.take(token) or self.expected(what, remedy)

    def expected(self, what: str, remedy: str) -> NoReturn:
        found = self.sees(r"\w{1,20}|.")
        self.fail(
            f"expected {what}, but " + (f"found {found[0]!r}" if found else "it ends"), remedy
        )

    def fail(self, cause: str, remedy: str, at: int | None = None) -> NoReturn:
        at = min(self.at if at is None else at, len(self.text.rstrip()))
        *above, before = self.text[:at].split("\n")
        after = self.text[at:].partition("\n")[0]
        place = f"line {len(above) + 1}, " if "\n" in self.text.strip() else ""
        place += f"column {len(before) + 1}"
        before = "..." + before[-_SHOWN + 3 :] if len(before) > _SHOWN else before
        after = after[: _SHOWN - 3] + "..." if len(after) > _SHOWN else after
        line = "".join(c if c.isprintable() else " " for c in before + after)
        caret = " " * sum(map(_cells, before)) + "^"
        raise InputError(f"{cause}:\n    {line}\n    {caret}\nat {place} of the pattern", remedy)


def _cells(character: str) -> int:
    """Its width in a terminal."""
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
