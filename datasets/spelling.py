"""One spelling for comparing text: `č` is the same letter as `c` followed by a combining caron.

Compare and look up by the composed form, and write the user's own spelling back.
"""

import unicodedata
from collections.abc import Iterable


def composed(text: str) -> str:
    """Unicode's NFC. Case, ligatures and full-width letters stay as they are."""
    return unicodedata.normalize("NFC", text)


def all_composed(texts: Iterable[str]) -> bool:
    """Whether `composed` would change none of them."""
    return unicodedata.is_normalized("NFC", "\n".join(texts))
