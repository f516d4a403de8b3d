"""Which treebanks' findings depend on each other, through their test text or their models."""

import functools
import itertools
from collections.abc import Sequence

from ..plan.results import Result
from ..plan.scores import Scores
from .hypotheses import Hypothesis

SHARED_WORDS = 0.05
"""Test sets count as one from this share of the smaller's words; less is stock phrases."""


class SharedText:
    def __init__(self, results: Scores[Result]) -> None:
        self._results = results

    def clusters(self, hypotheses: Sequence[Hypothesis]) -> list[list[int]]:
        """The positions of those that are linked."""
        clusters: list[list[int]] = []
        for position, one in enumerate(hypotheses):
            linked = [c for c in clusters if any(self._linked(one, hypotheses[n]) for n in c)]
            clusters = [cluster for cluster in clusters if cluster not in linked]
            clusters.append([*itertools.chain(*linked), position])
        return clusters

    def _linked(self, a: Hypothesis, b: Hypothesis) -> bool:
        tested = frozenset(one.test_treebank or one.treebank for one in (a, b))
        return a.treebank == b.treebank or len(tested) == 1 or tested in self._pairs

    @functools.cached_property
    def _pairs(self) -> set[frozenset[str]]:
        lengths: dict[str, dict[int, int]] = {}
        for (trained, tested), own in self._results.by("treebank", "test_treebank").items():
            for result in {id(result.units): result for result in own}.values():
                if (texts := result.units.texts) is not None:
                    sizes = zip(texts.tolist(), result.counts["length"].tolist(), strict=True)
                    lengths.setdefault(tested or trained, {}).update(sizes)
        words = {name: sum(own.values()) for name, own in lengths.items()}
        return {
            frozenset((a, b))
            for a, b in itertools.combinations(lengths, 2)
            if sum(lengths[a][text] for text in lengths[a].keys() & lengths[b].keys())
            >= SHARED_WORDS * min(words[a], words[b])
        }
