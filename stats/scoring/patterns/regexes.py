"""Users' regular expressions. Arrow runs them with RE2, which never backtracks, so none hangs."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_OCAML_PIECE = re.compile(r"\[\^?\]?[^\]]*\]|\\.|.", re.S)


def from_ocaml(source: str) -> str:
    r"""Grew's `re"..."` in RE2's syntax. OCaml's Str writes a group as `\(a\|b\)`.

    Raises ValueError for what Str would read otherwise than most people mean it.
    """
    pieces = []
    for piece in _OCAML_PIECE.findall(source):
        if piece in ("(", ")", "|", "{"):
            raise ValueError(f're"..." takes {piece} as a plain character, as in Grew')
        if piece in (r"\(", r"\)", r"\|"):
            piece = piece[1]
        elif piece[0] == "\\" and piece[1:].isalnum() and piece != r"\b":
            raise ValueError(f're"..." does not support {piece}')
        elif piece[0] == "[" and len(piece) > 1:
            piece = "[" + re.sub(r"[\\\[]", r"\\\g<0>", piece[1:])
        pieces.append(piece)
    return "".join(pieces)


def check_regex(regex: str) -> None:
    """Raises ValueError with RE2's reason."""
    import pyarrow.compute

    pyarrow.compute.match_substring_regex([""], regex)  # `a)(b` is valid once it is in brackets
    whole_matches(regex, [""])


def whole_matches(regex: str, texts: Sequence[str]) -> NDArray[np.bool_]:
    import pyarrow.compute

    column = pyarrow.array(texts, pyarrow.large_string())
    found = pyarrow.compute.match_substring_regex(column, f"^(?:{regex})$")
    return found.to_numpy(zero_copy_only=False)
