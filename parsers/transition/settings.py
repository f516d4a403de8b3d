"""Settings of the transition-based parser."""

from dataclasses import dataclass
from typing import Any, Self

from ..epochs import EpochRule
from ..feedforward.settings import BY_SCHEDULE, PLAIN_ADAM, NeuralSettings, feedforward_capabilities

EPOCHS = EpochRule(fewest=5, most=80, enough_batches=200, power=0.8)
SCHEDULES: dict[str, dict[str, Any]] = {
    "fast": {
        "learning_rate": 2e-3,
        "batch_transitions": 640,
        "rate_decay": "linear",
        "embedding_rate": 3.0,
        "weight_decay": 0.0,
    },
    "paper": {"epochs": 10, "learning_rate": 1e-5, "batch_transitions": 1, **PLAIN_ADAM},
}


@dataclass(frozen=True)
class Settings(NeuralSettings):
    relation_dim: int = 32
    batch_transitions: int = BY_SCHEDULE
    """Transitions per update; a word takes two."""

    def __post_init__(self) -> None:
        self._resolve(SCHEDULES)
        self._require_positive("relation_dim", "batch_transitions")

    def sized(self, words: int) -> Self:
        return EPOCHS.applied(self, 2 * words / self.batch_transitions)


CAPABILITIES = feedforward_capabilities(
    epoch_seconds=8.5e-5,
    input_words=18,
    summary="a greedy transition-based dependency parser with a feed-forward network "
    "(Chen and Manning, 2014)",
)
