"""The rows of the table."""

from dataclasses import dataclass

ENCODER = "FacebookAI/xlm-roberta-base"


@dataclass(frozen=True)
class System:
    title: str
    architecture: str
    gold_tags: bool = False
    encoder: bool = False


SYSTEMS = {
    "biaffine-gold": System("`biaffine`, gold tags", "biaffine", gold_tags=True),
    "biaffine": System("`biaffine`", "biaffine"),
    "biaffine-encoder": System("`biaffine`, encoder", "biaffine", encoder=True),
    "span": System("`span`", "span"),
    "span-encoder": System("`span`, encoder", "span", encoder=True),
}
