"""A treebank's gold trees in slices, found once for all its test sets and for its groups' usage."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...datasets.readers.words import Integers
from ...datasets.sampling.packing import pack, unpack
from ...datasets.sentence import Sentence, TreeKind
from ...datasets.tree_settings import TreeSettings
from ...infra.settings import build
from ...stats.inference.units import units_of
from ...stats.scoring.slices.arcs import Morphology, Slicing
from ...stats.scoring.slices.items import CONSTRUCTION, SENTENCE, Items, Slice
from ..tasks.kinds import TASKS
from .plan import Plan

_MORPHOLOGY = "morphology"


@dataclass(frozen=True)
class GroupUses:
    """A group's text, unit by unit."""

    units: list[int]
    """A unit that has text in two groups has the same number in both."""
    words: list[int]
    uses: list[list[int]]
    """By slice, then unit."""


@dataclass(frozen=True)
class Uses:
    slices: list[Slice]
    groups: dict[str, GroupUses]
    unit: str
    named: bool
    """Whether nearly all text has an author or a document."""
    whole: bool = True
    """False if they are counted in the test sets alone."""


class Corpus:
    """It keeps no sentence."""

    def __init__(
        self,
        kind: TreeKind,
        sentences: Sequence[Sentence],
        slicing: Slicing,
        trees: TreeSettings,
        morphology: Morphology | None = None,
        groups: Sequence[str] = (),
    ) -> None:
        slicer = TASKS[kind].slicer
        self.items = slicer.gold(sentences, slicing, trees, morphology)
        self._places = {_identity(s): place for place, s in reversed(list(enumerate(sentences)))}
        self._ends = np.searchsorted(self.items.counts[SENTENCE], np.arange(len(sentences) + 1))
        self.uses = self._uses(sentences, groups, slicer.usage) if groups[1:] else None

    def items_of(self, sentences: Sequence[Sentence]) -> Items | None:
        """None if it lacks one of them."""
        places = [self._places.get(_identity(sentence), -1) for sentence in sentences]
        return None if -1 in places else self.items_at(places)

    def items_at(self, places: Sequence[int]) -> Items:
        return of_sentences(self.items, self._ends, places)

    def _uses(
        self, sentences: Sequence[Sentence], groups: Sequence[str], partitions: Sequence[str]
    ) -> Uses | None:
        slices = sorted(
            (one for one in self.items.slices if one.by in (*partitions, CONSTRUCTION)),
            key=lambda one: (one.by != partitions[0], one.name if one.by == partitions[0] else ""),
        )
        places = {g: [n for n, s in enumerate(sentences) if s.group == g] for g in groups}
        places = {group: own for group, own in places.items() if own}
        units = units_of([sentences[n] for n in own] for own in places.values())
        members = self.items.members({one: place for place, one in enumerate(slices)})
        lengths, sentence_of = np.array(list(map(len, sentences))), self.items.counts[SENTENCE]
        numbers: dict[int, int] = {}
        found = {}
        for (group, own), of_group in zip(places.items(), units, strict=True):
            renamed = [numbers.setdefault(n, len(numbers)) for n in of_group.numbers.tolist()]
            distinct, unit = np.unique(renamed, return_inverse=True)
            unit_of = np.full(len(sentences), -1)
            unit_of[own] = unit
            owners = unit_of[sentence_of, None]
            cells = (members.astype(int) * len(distinct) + owners)[(members >= 0) & (owners >= 0)]
            uses = np.bincount(cells, minlength=len(slices) * len(distinct))
            words = np.bincount(unit, lengths[own]).astype(int)
            by_slice = uses.reshape(len(slices), -1).tolist()
            found[group] = GroupUses(distinct.tolist(), words.tolist(), by_slice)
        if len(found) < 2:
            return None
        return Uses(slices, found, units[0].kind, all(own.named for own in units))


def of_sentences(items: Items, ends: Integers, places: Sequence[int]) -> Items:
    """Those of the sentences in these places, which are numbered anew.

    A sentence's items lie from `ends[place]` to `ends[place + 1]`.
    """
    starts, sizes = ends[places], np.diff(ends)[places]
    rows = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    return items.at(rows) | Items({SENTENCE: np.repeat(np.arange(len(places)), sizes)})


def keep_corpus(
    sentences: Sequence[Sentence], kinds: Sequence[TreeKind], keep: Callable[[bytes], str]
) -> dict[str, str]:
    """The digests, as a plan's `corpora` hold them."""
    digests: dict[str, str] = {kind: keep(pack(sentences, kind, origins=True)) for kind in kinds}
    for kind in kinds:
        if morphology := TASKS[kind].slicer.morphology(sentences):
            digests[_MORPHOLOGY] = keep(json.dumps(morphology, ensure_ascii=False).encode())
    return digests


def kept_corpus(
    plan: Plan, treebank: str, kind: TreeKind, slicing: Slicing, get: Callable[[str], bytes]
) -> Corpus | None:
    """`get` gives prepared data by its digest. None for a plan of an earlier release."""
    digests: Mapping[str, str] = plan.corpora.get(treebank, {})
    if kind not in digests:
        return None
    morphology = None
    if slicing.needs_morphology and _MORPHOLOGY in digests:
        morphology = tuple(json.loads(get(digests[_MORPHOLOGY])))
    sentences, groups = unpack(get(digests[kind])), plan.treebanks[treebank]["groups"]
    return Corpus(kind, sentences, slicing, trees_of(plan, treebank), morphology, groups)


def trees_of(plan: Plan, treebank: str) -> TreeSettings:
    return build(TreeSettings, plan.treebanks[treebank].get("trees", {}))


def distinct(sentences: Sequence[Sentence]) -> list[Sentence]:
    return list({_identity(sentence): sentence for sentence in sentences}.values())


def _identity(s: Sentence) -> int:
    return hash((s.words, s.tags, s.xpos, s.heads, s.relations, s.brackets, s.author, s.document))
