"""Whether a dependency tree can be drawn without crossing arcs."""

from collections.abc import Sequence


def is_projective(heads: Sequence[int]) -> bool:
    """No two arcs cross, those from the root at position 0 included."""
    spans = sorted((min(head, word), -max(head, word)) for word, head in enumerate(heads, 1))
    open_ends: list[int] = []
    for start, negated_end in spans:
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and -negated_end > open_ends[-1]:
            return False
        open_ends.append(-negated_end)
    return True
