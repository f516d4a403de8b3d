"""What can be chosen when training, and when parsing with a trained model."""

from dataclasses import dataclass

from ...infra.settings import require
from ..encoders.settings import StackSettings, stack_capabilities

LONGEST_SENTENCE = 500
"""Time grows with the cube of the length; a sentence of this many words takes about a second."""


@dataclass(frozen=True)
class Settings(StackSettings):
    pass


@dataclass(frozen=True)
class Decoding:
    max_length: int = LONGEST_SENTENCE
    """Longer sentences are left unparsed."""

    def __post_init__(self) -> None:
        require(self.max_length >= 1, "max_length", "must be at least 1")


CAPABILITIES = stack_capabilities(
    epoch_seconds=1.5e-4,
    summary="a BiLSTM constituency parser with a conditional random field over spans, "
    "decoded by CKY",
)
