"""Which treebanks' findings depend on each other, through their test text or their models."""

import functools
import itertools
from collections.abc import Mapping, Sequence

from ...datasets.sampling.records import TreebankProfile
from ...datasets.translations import run_parallel, share_ids
from ..plan.results import Result
from ..plan.scores import Scores
from .hypotheses import Hypothesis

SHARED_WORDS = 0.05
"""Test sets count as one from this share of the smaller's words; less is stock phrases."""


class SharedText:
    def __init__(self, results: Scores[Result], treebanks: Mapping[str, TreebankProfile]) -> None:
        self._results, self._treebanks = results, treebanks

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
        ids = {
            name: profile["ids"] for name, profile in self._treebanks.items() if "ids" in profile
        }
        by_id = {
            frozenset((a, b))
            for a, b in itertools.combinations(ids, 2)
            if share_ids(ids[a], ids[b])
        }
        return by_id | self._parallel() | self._with_the_same_sentences()

    def _parallel(self) -> set[frozenset[str]]:
        """Translations without shared ids, told by the first test set of each treebank."""
        firsts = {
            tested or trained: own[0].counts["length"].tolist()
            for (trained, tested), own in self._results.by("treebank", "test_treebank").items()
        }
        pairs = itertools.combinations(firsts, 2)
        return {frozenset((a, b)) for a, b in pairs if run_parallel(firsts[a], firsts[b])}

    def _with_the_same_sentences(self) -> set[frozenset[str]]:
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
