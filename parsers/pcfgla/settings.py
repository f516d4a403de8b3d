"""What can be chosen when training, and when parsing with a trained model."""

from dataclasses import dataclass
from typing import Literal, get_args

from ...infra.settings import require
from ..capabilities import Capabilities, Cost, vocabulary_size

Tags = Literal["own", "gold"]
Decoder = Literal["max-rule-product", "viterbi"]
Fallback = Literal["fewest-tags", "own-tags", "unparsed"]


@dataclass(frozen=True)
class Settings:
    seed: int = 1
    rare_threshold: int = 20
    """Words seen at most this often share each tag's substates and teach the word classes."""
    cycles: int = 5
    """Rounds of split, merge and smooth; 0 gives the plain treebank PCFG."""
    split_iterations: int = 25
    merge_iterations: int = 10
    smooth_iterations: int = 5
    split_noise: float = 0.1
    """After a split, each probability moves by at most this share of itself."""
    merge_share: float = 0.5
    """The share of a cycle's splits that is undone."""
    rule_smoothing: float = 0.1
    lexicon_smoothing: float = 0.1
    word_prior: float = 0.1
    """How many tokens a known word's class counts for, beside the word's own."""
    class_prior: float = 4.0
    """How many words the next wider class counts for, beside a class's own."""
    suffix_length: int = 4
    """The longest word ending that can make a class."""
    dev_sample: int = 100
    """Dev sentences parsed after each cycle, for the learning curve alone."""

    def __post_init__(self) -> None:
        for key in (
            "seed",
            "rare_threshold",
            "split_iterations",
            "merge_iterations",
            "smooth_iterations",
            "suffix_length",
            "dev_sample",
        ):
            require(getattr(self, key) >= 0, key, "must be at least 0")
        require(0 <= self.cycles <= 7, "cycles", "must be from 0 to 7")
        require(0 < self.split_noise < 1, "split_noise", "must be above 0 and below 1")
        require(0 <= self.merge_share <= 1, "merge_share", "must be from 0 to 1")
        for key in ("rule_smoothing", "lexicon_smoothing"):
            require(0 <= getattr(self, key) <= 0.5, key, "must be from 0 to 0.5")
        for key in ("word_prior", "class_prior"):
            require(1e-6 <= getattr(self, key) <= 1e6, key, "must be from 1e-6 to 1e6")


@dataclass(frozen=True)
class Decoding:
    tags: Tags = "own"
    decoder: Decoder = "max-rule-product"
    coarse_pruning: float = 1e-5
    """The posterior that an anchored rule must exceed under the unsplit grammar."""
    fine_pruning: float = 1e-4
    """The same under each grammar between the unsplit and the final one."""
    fallback: Fallback = "fewest-tags"
    """What to do when the gold tags allow no parse."""
    max_length: int = 200
    """Longer sentences are left unparsed."""

    def __post_init__(self) -> None:
        for key, kind in (("tags", Tags), ("decoder", Decoder), ("fallback", Fallback)):
            choices = get_args(kind)
            require(getattr(self, key) in choices, key, f"must be one of {', '.join(choices)}")
        for key in ("coarse_pruning", "fine_pruning"):
            require(0 <= getattr(self, key) < 1, key, "must be at least 0 and below 1")
        require(self.max_length >= 1, "max_length", "must be at least 1")


def _cost(settings: Settings, words: int, function_labels: bool) -> Cost:
    per_word = 3e-5 * 1.7**settings.cycles * (3 if function_labels else 1)
    return Cost(per_word * words, vocabulary_size(words) * 60 * 2**settings.cycles)


CAPABILITIES = Capabilities(
    cost=_cost,
    summary="a constituency parser with a latent-variable grammar (Petrov et al., 2006)",
)
