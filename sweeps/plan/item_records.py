"""Where the analysis of slices finds what each model made of each word or bracket."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...datasets.sentence import Sentence, TreeKind
from ...datasets.tree_settings import TreeSettings
from ...stats.scoring.slices.items import Items
from .constructions import slicing_of
from .corpus import Uses
from .terms import Terms


class Evaluated(NamedTuple):
    """One model on one test set. A result has one, or one for each fold."""

    trial: str
    key: str
    test: str
    train: str
    """Models with the same value had the same training text."""
    sentences: int


class Unsliced(Exception):
    """Why a result cannot be taken apart, to follow "because"."""


class ItemRecords(ABC):
    def __init__(self, terms: Terms, added: Mapping[str, str], has_trees: bool) -> None:
        """`added` are constructions that came after the results."""
        self.slicing = slicing_of(terms, added)
        self.own = [*terms.constructions, *added]
        """The constructions that the user named, beforehand or not."""
        self.has_trees = has_trees and terms.examples
        """Whether example trees may be shown."""
        self.unmatched: dict[tuple[str, str], Sequence[str]] = {}
        """As `Items.unmatched`, by the user's construction and treebank, of those read so far."""

    def note_unmatched(self, treebank: str, gold: Items) -> None:
        lacking = gold.unmatched.items()
        self.unmatched |= {(name, treebank): values for name, values in lacking if name in self.own}

    @abstractmethod
    def items(self, one: Evaluated) -> Items:
        """The model's record with gold's classes. Raises `Unsliced`."""

    @abstractmethod
    def counts(self, one: Evaluated) -> Items:
        """The record alone, which is quicker. Raises `Unsliced`."""

    @abstractmethod
    def trees(self, one: Evaluated, place: int) -> tuple[Sentence, Sentence, TreeSettings] | None:
        """A gold sentence and its parse. None if the parse is gone, or is over other words."""

    @abstractmethod
    def uses(self, treebank: str, kind: TreeKind) -> Uses | None:
        """None without groups."""
