"""Users' names within the few characters and the length that MLflow allows."""

import re
import unicodedata

from ..digests import digest

_REFUSED = re.compile(r"[^\w.\- ]")
_MARK_DIGITS = 8


def mlflow_name(name: str) -> str:
    """Short, but `<30` and `>30` come out the same."""
    return _REFUSED.sub("_", name)


def spelled_out(name: str) -> str:
    """For names that `mlflow_name` confuses: `<30` gives `less-than-sign-30`."""

    def spelled(found: re.Match[str]) -> str:
        words = unicodedata.name(found[0], f"u{ord(found[0]):x}").lower().replace(" ", "-")
        return f"{'-' if found.start() else ''}{words}{'-' if found.end() < len(name) else ''}"

    return _REFUSED.sub(spelled, name)


def mark_of(text: str) -> str:
    """A short ending that tells one text from another."""
    return f"-{digest(text.encode())[:_MARK_DIGITS]}"


def shortened(name: str, limit: int) -> str:
    """Names that differ still do."""
    return name if len(name) <= limit else name[: limit - _MARK_DIGITS - 1] + mark_of(name)
