"""The settings that `biaffine` and `span` share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ...infra.settings import added_later, require
from ..capabilities import Capabilities, Cost, EncoderUse, require_room, vocabulary_size
from ..epochs import BY_DATA, EpochRule, require_length

EPOCHS = EpochRule(fewest=7, most=150, enough_batches=120, power=1.0)
NO_ENCODER = "none"
_DEFAULT_WIDTH, _DEFAULT_LAYERS = 128, 2
_MOST_NETWORKS = 32
_FIXED_SHARE = 0.3
"""Of an epoch's time: what does not shrink with the network."""
_FINETUNING = Cost(seconds=1 / 75, model_bytes=2.3e8)
"""Of a base-sized encoder; the seconds are per word and epoch."""


@dataclass(frozen=True)
class StackSettings:
    seed: int = 1
    rare_threshold: int = 0
    """A word seen at most this often in training is known only by its spelling."""
    gold_tags: bool = False
    """Whether it reads the treebank's tags. If not, it tags by itself."""
    encoder: str = NO_ENCODER
    """A pretrained encoder: its name on the Hugging Face hub, or a folder."""
    encoder_layer: int = 0
    """The layer whose output is used; 0 stands for two thirds of the encoder's depth."""
    finetune: bool = False
    encoder_rate: float = 3e-5
    """The encoder's own learning rate, if it is fine-tuned."""
    hidden_dim: int = _DEFAULT_WIDTH
    """Of each embedding, and of each direction of an LSTM layer."""
    hidden_layers: int = _DEFAULT_LAYERS
    networks: int = added_later(1)
    """How many networks are trained, each from a start of its own. Parsing takes their mean."""
    dropout: float = 0.2
    word_dropout: float = 1.0
    """α: in training, a word seen c times is unknown with probability α / (α + c)."""
    spelling_dropout: float = added_later(0.0)
    """The same for each of a word's beginnings and endings, and for its shape."""
    early_tags: bool = added_later(False)
    """Whether it also tags after the first layer, and hands those tags to the rest."""
    label_smoothing: float = added_later(0.0)
    """The share of each relation's or bracket label's target that is spread over all labels."""
    epochs: int = BY_DATA
    dev_every: int = added_later(0)
    """The epochs from one dev score to the next. 0 stands for 1, unless `sized` adds epochs."""
    batch_words: int = 400
    learning_rate: float = 6e-3
    weight_decay: float = 0.25
    """For a run of 1,500 steps. It is halved in one that has four times as many."""
    dev_sample: int = 300
    """How many dev sentences are scored, for the learning curve alone."""

    def __post_init__(self) -> None:
        for key in ("hidden_dim", "hidden_layers", "networks", "batch_words"):
            require(getattr(self, key) >= 1, key, "must be at least 1")
        require_length(self)
        amounts = "word_dropout", "spelling_dropout", "weight_decay"
        rates = "learning_rate", "encoder_rate"
        for key in ("seed", "rare_threshold", "encoder_layer", "dev_sample", *amounts):
            require(0 <= getattr(self, key) < math.inf, key, "must be at least 0")
        for key in rates:
            require(0 < getattr(self, key) < math.inf, key, "must be above 0")
        require(self.seed < 2**64, "seed", "must be below 2^64")
        require(self.networks <= _MOST_NETWORKS, "networks", f"must be at most {_MOST_NETWORKS}")
        require_room(self.networks * _network_weights(self.hidden_dim, self.hidden_layers))
        shares = "dropout", "label_smoothing"
        for key in shares:
            require(0 <= getattr(self, key) < 1, key, "must be at least 0 and below 1")
        # What trains the same model must give the same trial key.
        object.__setattr__(self, "encoder", self.encoder or NO_ENCODER)
        for key in (*shares, *amounts, *rates):
            object.__setattr__(self, key, float(getattr(self, key)))
        require(self.encoder != NO_ENCODER or not self.finetune, "finetune", "needs an `encoder`")

    def sized(self, words: int) -> Self:
        """With the length of training that this many training words need."""
        return EPOCHS.applied(self, words / self.batch_words)


def _network_weights(width: int, layers: int) -> int:
    """Without the embeddings."""
    return (24 * layers + 12) * width**2


def encoder_use(settings: StackSettings) -> EncoderUse | None:
    if settings.encoder == NO_ENCODER:
        return None
    return EncoderUse(settings.encoder, settings.encoder_layer, not settings.finetune)


def _idle(settings: StackSettings) -> dict[str, str]:
    idle = {"early_tags": "with `gold_tags`"} if settings.gold_tags else {}
    if settings.encoder == NO_ENCODER:
        return idle | dict.fromkeys(("encoder_layer", "encoder_rate"), "without an encoder")
    return idle if settings.finetune else idle | {"encoder_rate": "without `finetune`"}


def _conflict(values: Mapping[str, Any]) -> str | None:
    if values.get("finetune") is True and (values.get("encoder") or NO_ENCODER) == NO_ENCODER:
        return "finetune = true and encoder = none: there is no encoder to fine-tune"
    return None


def stack_capabilities(epoch_seconds: float, summary: str) -> Capabilities:
    """`epoch_seconds` is per word, with default settings."""

    def cost(settings: StackSettings, words: int, function_labels: bool) -> Cost:
        width, layers = settings.hidden_dim, settings.hidden_layers
        size = (width / _DEFAULT_WIDTH) ** 2 * layers / _DEFAULT_LAYERS
        seconds = epoch_seconds * (_FIXED_SHARE + (1 - _FIXED_SHARE) * size)
        numbers = 2 * vocabulary_size(words) * width + _network_weights(width, layers)
        extra = _FINETUNING if settings.finetune else Cost(0, 0)
        total = (seconds + extra.seconds) * settings.sized(words).epochs * words
        return Cost(settings.networks * total, 4 * settings.networks * numbers + extra.model_bytes)

    return Capabilities(
        lambda s: "upos" if s.gold_tags else None,
        cost=cost,
        encoder=encoder_use,
        summary=summary,
        idle=_idle,
        conflict=_conflict,
        sized=StackSettings.sized,
    )
