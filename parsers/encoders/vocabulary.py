"""Words, spellings, tags and labels as integers."""

import functools
import itertools
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...datasets.sentence import Sentence
from .side_tasks import SideLabels

UNKNOWN, ROOT, RESERVED = range(3)
"""The ids of a word or cue that has none and of the root; then those of the vocabulary begin."""
_PREFIXES, _SUFFIXES = (1, 2, 3), (1, 2, 3, 4)
_LONGEST_SHAPE = 4
COLUMNS = 2 + len(_PREFIXES) + len(_SUFFIXES)

Label = tuple[str, ...]
"""A relation, or the labels of a chain of brackets over the same words."""


class Pair(NamedTuple):
    """A part of a tree: a dependent and its head, or a span's first and last word.

    Words count from 1, and 0 is the root.
    """

    first: int
    second: int
    label: Label
    on_top: bool
    """Whether it is the arc from the root, or the span of the whole sentence."""


@dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...]
    """In lower case; a word's shape tells its case."""
    cues: tuple[str, ...]
    tags: tuple[str, ...]
    top_labels: tuple[Label, ...]
    other_labels: tuple[Label, ...]
    side_labels: SideLabels = ()

    @classmethod
    def of(
        cls, sentences: Sequence[Sentence], pairs: Sequence[Sequence[Pair]], rare_threshold: int
    ) -> "Vocabulary":
        forms = Counter(itertools.chain.from_iterable(s.words for s in sentences))
        words: Counter[str] = Counter()
        for form, count in forms.items():
            words[form.lower()] += count
        # A cue that belongs to a single word would be that word's own vector by another name.
        cues = Counter(cue for cue, _ in {(c, f.lower()) for f in forms for c in _cues(f)})
        labels = {(pair.on_top, pair.label) for tree in pairs for pair in tree}
        return cls(
            tuple(sorted(word for word, count in words.items() if count > rare_threshold)),
            tuple(sorted(cue for cue, count in cues.items() if count > 1)),
            tuple(sorted({tag for sentence in sentences for tag in sentence.tags or ()})),
            tuple(sorted(label for on_top, label in labels if on_top)),
            tuple(sorted(label for on_top, label in labels if not on_top)),
        )

    @functools.cached_property
    def labels(self) -> tuple[Label, ...]:
        return tuple(sorted({*self.top_labels, *self.other_labels}))

    @functools.cached_property
    def allowed(self) -> np.ndarray:
        """[2, labels]: those that were seen lower in a tree (0), and on top (1)."""
        kinds = set(self.other_labels or self.labels), set(self.top_labels)
        return np.array([[label in kind for label in self.labels] for kind in kinds])

    @functools.cached_property
    def _ids(self) -> tuple[dict[str, int], ...]:
        lists = self.words, self.cues
        return tuple({item: n for n, item in enumerate(items, RESERVED)} for items in lists)

    def spellings(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """[tokens, COLUMNS]: the ids of each word and of its cues; a root leads each sentence."""
        words, cues = self._ids
        rows, row_of, tokens = [[ROOT] * COLUMNS], dict[str, int](), []
        for sentence in sentences:
            tokens.append(0)
            for form in sentence.words:
                if form not in row_of:
                    row_of[form] = len(rows)
                    spelt = (cues.get(cue, UNKNOWN) for cue in _cues(form))
                    rows.append([words.get(form.lower(), UNKNOWN), *spelt])
                tokens.append(row_of[form])
        return np.array(rows, np.int32)[tokens]

    def tag_numbers(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """[tokens]: the place in `tags`; -1 for a root, and for a tag that is absent or unknown."""
        numbers = {tag: number for number, tag in enumerate(self.tags)}
        rows = ((None, *(s.tags or (None,) * len(s))) for s in sentences)
        return np.array([numbers.get(tag, -1) for row in rows for tag in row], np.int64)  # type: ignore[arg-type]


def _cues(form: str) -> list[str]:
    """Its shape, beginnings and endings. The shape is made of Unicode categories, so that it
    serves every script."""
    kinds = [kind for kind, _ in itertools.groupby(map(unicodedata.category, form))]
    word = form.lower()
    return [
        "=" + "".join(kinds[:_LONGEST_SHAPE]),
        *(f"<{n}{word[:n]}" for n in _PREFIXES),
        *(f">{n}{word[-n:]}" for n in _SUFFIXES),
    ]
