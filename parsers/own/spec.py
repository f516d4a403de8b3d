"""A study's `[architectures.NAME]` table."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ...datasets.sentence import TreeKind
from ...infra.settings import require

InputFormat = Literal["conllu", "text", "tagged"]


@dataclass(frozen=True)
class ArchitectureSpec:
    python_class: str | None = None
    """`file.py:Class`, relative to the study, or `package.module:Class`."""
    files: dict[str, str] = field(default_factory=dict)
    """Their content is part of every trial key; their paths are not."""
    version: str | int | float = ""

    kind: TreeKind | None = None
    train: tuple[str, ...] = ()
    parse: tuple[str, ...] = ()
    input: InputFormat | None = None
    model_files: tuple[str, ...] = ("*",)
    """Patterns for what is kept of all that training leaves in `{model}`."""
    settings: dict[str, Any] = field(default_factory=dict)
    decoding: dict[str, Any] = field(default_factory=dict)
    shuffle: bool = False
    """The seed orders the training sentences, for a parser that takes none."""
    uses_gpu: bool = False
    train_seconds: float = 86_400
    parse_seconds: float = 3_600
    whole_conllu: bool = False
    """Whether it also gets lemmas, features, multiword tokens and `# text`."""

    def __post_init__(self) -> None:
        for key in ("train_seconds", "parse_seconds"):
            require(getattr(self, key) > 0, key, "must be above 0")


ALSO_FOR_A_CLASS = ("python_class", "files", "version", "whole_conllu")
WHOLE_CONLLU = "whole_conllu"
"""Stands in a parser's definition only if it asks for that, so that other keys are as they were."""
