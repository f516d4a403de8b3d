"""The one form in which sentences and their trees pass between all parts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

TreeKind = Literal["dependency", "constituency"]

Tally = Counter[str]
"""Whatever was dropped, repaired or is worth knowing, by a phrase that the user reads:
`tally["sentences left out: no group label"] += 1`."""


class Bracket(NamedTuple):
    """A phrase over `words[start:end]`. Tags are not brackets."""

    label: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words, with a dependency tree, a constituency tree, both or neither."""

    words: tuple[str, ...]
    tags: tuple[str, ...] | None = None
    """UPOS, or the preterminals of a constituency tree."""
    xpos: tuple[str, ...] | None = None
    heads: tuple[int, ...] | None = None
    """One per word, counting from 1; 0 is the root."""
    relations: tuple[str, ...] | None = None
    brackets: tuple[Bracket, ...] | None = None
    """In opening order, which fixes the tree without nesting. None in an unparsed sentence."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Sentence and document comments, with `sent_id`, `document` and `file` where known."""
    group: str | None = None
    author: str | None = None
    document: str | None = None
    source: str | None = field(default=None, compare=False)
    """The CoNLL lines as read, so that all but heads and relations is written back unchanged."""
    file: str | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)
    columns: tuple[str, ...] | None = field(default=None, compare=False)
    """The names of the columns of `source`; None if their number tells."""
    faults: tuple[str, ...] = field(default=(), compare=False)
    """What was wrong with the output that this tree was made from, once for each occurrence."""

    def __len__(self) -> int:
        return len(self.words)

    def without_tree(self) -> "Sentence":
        """What a parser may see: words and tags."""
        return Sentence(self.words, self.tags, self.xpos, file=self.file, line=self.line)
