"""The settings that both neural parsers have."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from ...infra.settings import added_later, require
from ..capabilities import Capabilities, Cost, require_room, vocabulary_size
from ..epochs import require_length

BY_SCHEDULE: Any = None
"""The default of a field that takes its value from the named schedule."""
PLAIN_ADAM = {"rate_decay": "none", "embedding_rate": 1.0, "weight_decay": 0.0}
_DEFAULT_WEIGHTS = 256 * (300 + 32 + 256)
_FIXED_SHARE = 0.08
"""Of an epoch's time: what does not shrink with the network."""


@dataclass(frozen=True)
class NeuralSettings:
    """Sizes and dropout default to tables 3 and 4 of Go and Falenska (2024)."""

    seed: int = 1
    rare_threshold: int = 0
    """A word seen at most this often in training is read as the unknown word."""
    tag_column: Literal["upos", "xpos"] = "upos"
    nonprojective: Literal["lift", "skip"] = "lift"
    single_root: bool = True
    word_dim: int = 300
    tag_dim: int = 32
    hidden_dim: int = 256
    hidden_layers: int = 2
    dropout: float = 0.5
    word_dropout: float = 0.25
    """α: in training, a word seen c times is unknown with probability α / (α + c)."""
    word_scale: float = 0.02
    """The standard deviation of word vectors that begin at random."""
    schedule: Literal["fast", "paper"] = "fast"
    epochs: int = BY_SCHEDULE
    """The schedule `fast` leaves it to the size of the training set."""
    dev_every: int = added_later(0)
    """The epochs from one dev score to the next. 0 stands for 1, unless `sized` adds epochs."""
    learning_rate: float = BY_SCHEDULE
    rate_decay: Literal["linear", "none"] = BY_SCHEDULE
    embedding_rate: float = BY_SCHEDULE
    """The embeddings learn at this multiple of the learning rate."""
    weight_decay: float = BY_SCHEDULE
    """Each update shrinks the layers, not the embeddings, by this times the learning rate."""

    def sized(self, words: int) -> Self:
        """With the length of training that this many training words need."""
        raise NotImplementedError

    def _resolve(self, schedules: Mapping[str, Mapping[str, Any]]) -> None:
        """Fills in what was left to the schedule, and checks the shared fields."""
        self._require_choice("schedule", *schedules)
        for key, value in schedules[self.schedule].items():
            if getattr(self, key) is BY_SCHEDULE:
                object.__setattr__(self, key, value)
        self._require_choice("tag_column", "upos", "xpos")
        self._require_choice("nonprojective", "lift", "skip")
        self._require_choice("rate_decay", "linear", "none")
        self._require_positive("word_dim", "tag_dim", "hidden_dim", "hidden_layers")
        require_length(self)
        amounts = "word_dropout", "word_scale", "embedding_rate", "weight_decay"
        for key in ("seed", "rare_threshold", *amounts):
            require(0 <= getattr(self, key) < math.inf, key, "must be at least 0")
        inputs = self.word_dim + self.tag_dim
        require_room(self.hidden_dim * (inputs + self.hidden_dim * (self.hidden_layers - 1)))
        require(0 <= self.dropout < 1, "dropout", "must be at least 0 and below 1")
        require(0 < self.learning_rate < math.inf, "learning_rate", "must be above 0")
        shrinking = self.weight_decay * self.learning_rate
        require(shrinking < 1, "weight_decay", "times learning_rate must be below 1")
        # 0 and 0.0 train the same model, so they must give the same trial key.
        for key in ("dropout", "learning_rate", *amounts):
            object.__setattr__(self, key, float(getattr(self, key)))

    def _require_choice(self, key: str, *choices: str) -> None:
        require(getattr(self, key) in choices, key, f"must be one of {', '.join(choices)}")

    def _require_positive(self, *keys: str) -> None:
        for key in keys:
            require(getattr(self, key) >= 1, key, "must be at least 1")


def feedforward_capabilities(epoch_seconds: float, input_words: int, summary: str) -> Capabilities:
    """`epoch_seconds` is per word, with default settings; the network reads `input_words` words."""

    def cost(settings: NeuralSettings, words: int, function_labels: bool) -> Cost:
        size = _FIXED_SHARE + (1 - _FIXED_SHARE) * _weights(settings, 1) / _DEFAULT_WEIGHTS
        numbers = vocabulary_size(words) * settings.word_dim + _weights(settings, input_words)
        return Cost(epoch_seconds * size * settings.sized(words).epochs * words, 4 * numbers)

    return Capabilities(
        lambda s: s.tag_column,
        lambda s: s.word_dim,
        cost,
        summary=summary,
        sized=lambda s, words: s.sized(words),
    )


def _weights(settings: NeuralSettings, words: int) -> int:
    hidden, inputs = settings.hidden_dim, words * (settings.word_dim + settings.tag_dim)
    return hidden * (inputs + hidden * (settings.hidden_layers - 1))
