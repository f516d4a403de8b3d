"""What a treebank and its splits hold, as the plan stores it for the audit and the report."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from ..sentence import TreeKind
from ..translations import SampledIds


class SetSizes(TypedDict):
    sentences: int
    tokens: int
    authors: int
    two_largest_authors_share: float


class SplitProfile(TypedDict):
    balance: str
    data_seed: int
    fold: NotRequired[int]
    data_repeat: NotRequired[int]
    data_half: NotRequired[int]
    train_sentences: NotRequired[int]
    """Where it is an axis of the grid."""
    train: dict[str, SetSizes]
    dev: dict[str, SetSizes]
    test: dict[str, SetSizes]
    tally: dict[str, int]
    raw_length: dict[str, float]
    """Each group's mean sentence length before balancing."""
    shared: dict[str, int]
    """The authors, documents and sentences that are in both train and test."""
    unknown_words: dict[str, dict[str, float]]
    """By training set, then test set: the share of test words that training lacks."""
    nonprojective: dict[str, float | None]


class TreebankProfile(TypedDict):
    language: str
    kinds: Sequence[TreeKind]
    generated: dict[str, Any] | None
    credit: str | None
    sha256: dict[str, str]
    groups: Sequence[str]
    labels: dict[str, Any]
    """The attribute and the values that make the groups."""
    split_by: str | None
    """None where nothing was split, as in `compare`."""
    train_sentences: int | None
    min_test_sentences: int
    tally: dict[str, int]
    raw: dict[str, SetSizes]
    shapes: dict[str, dict[str, dict[str, dict[str, int]]]]
    """Histograms by balance method (or `raw`), group and measure."""
    splits: list[SplitProfile]
    train_on: NotRequired[Sequence[str]]
    """The sets that models were trained on. The first release did not record them."""
    unit_words: NotRequired[dict[str, list[int]]]
    """By group (or `all`): the words of each unit that is tested, for forecasts of power."""
    unit: NotRequired[str]
    """The kind of those units."""
    named: NotRequired[bool]
    """Whether nearly all of each group's test text has an author or a document."""
    ids: NotRequired[SampledIds]
    expected: NotRequired[dict[str, dict[str, int]]]
    vectors: NotRequired[dict[str, str]]
    tags: NotRequired[int]
    functions: NotRequired[int]
    trees: NotRequired[dict[str, Any]]
