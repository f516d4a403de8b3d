"""The longest common subsequence of two lists of words."""

from collections.abc import Iterator, Sequence


def common_subsequence(left: Sequence[str], right: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places of a longest one. Where there is a choice, a word of `left` is passed over.

    Each row of the usual table is one integer, with a bit for each word of `right`, the last
    lowest. A bit is 0 where the row's value rises (Crochemore and others, 2001).
    """
    size = len(right)
    masks: dict[str, int] = {}
    for bit, word in enumerate(reversed(right)):
        masks[word] = masks.get(word, 0) | 1 << bit
    rows = [ones := (1 << size) - 1]
    for word in reversed(left):
        matches = rows[-1] & masks.get(word, 0)
        rows.append((rows[-1] + matches | rows[-1] - matches) & ones if matches else rows[-1])

    def longest(a: int, b: int) -> int:
        """Of `left[a:]` and `right[b:]`."""
        return size - b - (rows[len(left) - a] & ones >> b).bit_count()

    a = b = 0
    remaining = longest(0, 0)
    while remaining:
        if left[a] == right[b]:
            yield a, b
            a, b, remaining = a + 1, b + 1, remaining - 1
        elif longest(a + 1, b) == remaining:
            a += 1
        else:
            b += 1
