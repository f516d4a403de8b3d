"""Settings of the graph-based parser."""

from dataclasses import dataclass
from typing import Any, Self

from ..epochs import EpochRule
from ..feedforward.settings import BY_SCHEDULE, PLAIN_ADAM, NeuralSettings, feedforward_capabilities

EPOCHS = EpochRule(fewest=4, most=24, enough_batches=100, power=1.0)
SCHEDULES: dict[str, dict[str, Any]] = {
    "fast": {
        "learning_rate": 2e-3,
        "batch_words": 160,
        "rate_decay": "linear",
        "embedding_rate": 3.0,
        "weight_decay": 0.25,
    },
    "paper": {"epochs": 10, "learning_rate": 1e-3, "batch_words": 1, **PLAIN_ADAM},
}


@dataclass(frozen=True)
class Settings(NeuralSettings):
    word_scale: float = 0.05
    distance_dim: int = 32
    max_distance: int = 20
    """Longer arcs share the embedding of this distance."""
    signed_distance: bool = True
    batch_words: int = BY_SCHEDULE
    """An update takes whole sentences until it has this many words; 1 is one sentence."""

    def __post_init__(self) -> None:
        self._resolve(SCHEDULES)
        self._require_positive("distance_dim", "max_distance", "batch_words")

    def sized(self, words: int) -> Self:
        return EPOCHS.applied(self, words / self.batch_words)


CAPABILITIES = feedforward_capabilities(
    epoch_seconds=1.6e-4,
    input_words=10,
    summary="a first-order graph-based dependency parser with a feed-forward network "
    "(Pei et al., 2015)",
)
