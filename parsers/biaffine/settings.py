"""What can be chosen when training."""

from dataclasses import dataclass

from ...infra.settings import added_later
from ..encoders.settings import StackSettings, stack_capabilities


@dataclass(frozen=True)
class Settings(StackSettings):
    side_tasks: bool = added_later(False)
    """Whether training also asks for each word's XPOS and supertag."""


CAPABILITIES = stack_capabilities(
    epoch_seconds=1.5e-4,
    summary="a BiLSTM dependency parser with biaffine arc scores and a spanning-tree decoder "
    "(Dozat and Manning, 2017)",
)
