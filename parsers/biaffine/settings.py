"""What can be chosen when training."""

from dataclasses import dataclass

from ..encoders.settings import StackSettings, stack_capabilities


@dataclass(frozen=True)
class Settings(StackSettings):
    pass


CAPABILITIES = stack_capabilities(
    epoch_seconds=1.5e-4,
    summary="a BiLSTM dependency parser with biaffine arc scores and a spanning-tree decoder "
    "(Dozat and Manning, 2017)",
)
