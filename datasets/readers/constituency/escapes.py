"""How parentheses and spaces are spelt inside a bracketed tree."""

import re

BLANKS = " \t\n\r\f\v"
"""What separates items. A no-break or ideographic space is part of its word."""

_SPELLINGS = {"(": "-LRB-", ")": "-RRB-", " ": "-SPACE-"}
_SPELLINGS.update({blank: f"-U+{ord(blank):04X}-" for blank in BLANKS[1:]})
_CHARACTERS = {spelling: character for character, spelling in _SPELLINGS.items()}
_SPELLING = re.compile("|".join(map(re.escape, _CHARACTERS)))
_TABLE = str.maketrans(_SPELLINGS)


def escape(text: str) -> str:
    return text.translate(_TABLE)


def unescape_word(word: str) -> str:
    return _SPELLING.sub(lambda match: _CHARACTERS[match[0]], word) if "-" in word else word


def unescape_label(label: str) -> str:
    """`$-LRB-` is the tag `$(`, but `-LRB-` is a tag in its own right."""
    return label if label.startswith("-") else unescape_word(label)
