"""What an architecture declares of itself, so that no other part need know it by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..infra.digests import digest_json
from ..infra.settings import added_later, key_values, require

_MOST_WEIGHTS = 4_000_000_000
"""With their gradients and Adam's moments they take 64 GB."""
_ENCODING_VERSION = 1
"""Raise it when the same encoder would give other vectors."""


@dataclass(frozen=True)
class Cost:
    """Of one training run on one core of the machine in docs/reference/measurements.md."""

    seconds: float
    model_bytes: float


@dataclass(frozen=True)
class EncoderUse:
    """The pretrained encoder that a parser's settings ask for, in their field `encoder`."""

    name: str
    layer: int
    frozen: bool


@dataclass(frozen=True)
class EncoderIdentity:
    """All that fixes a sentence's vectors, wherever the encoder's files lie."""

    digest: str
    """Of its weights, configuration and tokeniser."""
    layer: int
    width: int
    spaced: bool = added_later(False)
    """Whether each word is given as text after a space. Handed a list of words, as the others are,
    its tokeniser would not give the pieces of running text."""

    @property
    def key(self) -> str:
        return digest_json([self.digest, self.layer, _ENCODING_VERSION, *["spaced"] * self.spaced])

    def as_json(self) -> dict[str, Any]:
        return key_values(self)


@dataclass(frozen=True)
class Capabilities:
    """`CAPABILITIES` in an architecture's `settings` module. Each function takes its settings."""

    gold_tags: Callable[[Any], str | None] = lambda settings: None
    """The column of gold tags that it reads, `upos` or `xpos`; None if it needs none."""
    vector_width: Callable[[Any], int | None] | None = None
    """For one that starts from pretrained word vectors: the width that they must have."""
    cost: Callable[[Any, int, bool], Cost] | None = None
    """Also takes the number of training words, and whether the trees have function labels."""
    encoder: Callable[[Any], EncoderUse | None] = lambda settings: None
    summary: str = ""
    """For a report's methods: a noun phrase that follows its name and the verb is."""
    whole_conllu: bool = False
    """Whether it reads each sentence's CoNLL-U lines, which the store must then keep."""
    idle: Callable[[Any], Mapping[str, str]] = lambda settings: {}
    """The settings that do nothing beside the others, each with the reason."""
    conflict: Callable[[Mapping[str, Any]], str | None] = lambda values: None
    """Takes the values that a study gives, and says why they cannot go together, if so."""
    sized: Callable[[Any, int], Any] = lambda settings, words: settings
    """Also takes the number of training words, and fills in the settings that follow from it."""


def by_field_names(settings_class: Any) -> Capabilities:
    """For a parser that declares itself as a user's does: by `tag_column` and `word_dim`."""
    return Capabilities(
        gold_tags=lambda settings: getattr(settings, "tag_column", None),
        vector_width=(lambda s: s.word_dim) if hasattr(settings_class, "word_dim") else None,
    )


def require_room(weights: int) -> None:
    """For the `__post_init__` of a network's settings."""
    rule = f"and the other sizes make {weights:,} weights, and the limit is {_MOST_WEIGHTS:,}"
    require(weights <= _MOST_WEIGHTS, "hidden_dim", rule)


def vocabulary_size(words: int) -> float:
    """By Heaps' law."""
    return 25 * words**0.5
