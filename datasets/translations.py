"""Whether two treebanks translate one text, told from their sentences' ids and lengths."""

import heapq
import itertools
import re
import zlib
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from .sentence import Sentence

_SAMPLED = 400
_FEWEST_COMPARED = 20
_LEAST_CORRELATION = 0.5
"""Of lengths. Translations reach about 0.9, and unrelated sentences 0."""


class SampledIds(TypedDict):
    lengths: dict[str, int]
    """By the checksum of a sentence's id, for the lowest checksums, as in any translation."""
    counted: bool
    """Whether the ids only count the sentences, as those of unrelated corpora do too."""


def sampled_ids(sentences: Sequence[Sentence]) -> SampledIds:
    ids = {name: len(s) for s in sentences if (name := s.attributes.get("sent_id"))}
    lowest = heapq.nsmallest(_SAMPLED, ((zlib.crc32(n.encode()), size) for n, size in ids.items()))
    numbers = [int((re.findall("[0-9]{1,18}", name) or [0])[-1]) for name in ids]
    steps = sum(after in (before + 1, 0, 1) for before, after in itertools.pairwise(numbers))
    return {"lengths": {str(key): size for key, size in lowest}, "counted": 2 * steps > len(ids)}


def share_ids(a: SampledIds, b: SampledIds) -> bool:
    shared = list(a["lengths"].keys() & b["lengths"].keys())
    if not (a["counted"] or b["counted"]):
        return len(shared) >= _FEWEST_COMPARED
    return run_parallel([a["lengths"][n] for n in shared], [b["lengths"][n] for n in shared])


def run_parallel(first: Sequence[int], second: Sequence[int]) -> bool:
    """Whether sentences of these lengths are long and short together, beyond chance."""
    if len(first) != len(second) or len(first) < _FEWEST_COMPARED:
        return False
    if not (np.ptp(first) and np.ptp(second)):
        return False
    return bool(np.corrcoef(first, second)[0, 1] > max(_LEAST_CORRELATION, 3 / len(first) ** 0.5))
