"""What in a split could make a difference between groups by itself. Needs no model."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...datasets.corpus.spec import PARTS

LENGTH_SHARE = 0.03
"""A gap in mean sentence length counts from this share of the mean length."""
WORDS_RATIO = 1.25
"""Training sets count as unequal beyond this ratio of their words."""
RATE_GAP = 0.03
DOMINANT_SHARE = 0.5

Described = Mapping[str, Any]
"""One of the `splits` in a treebank's profile."""


@dataclass(frozen=True)
class Flag:
    rule: str
    size: float
    """Larger is worse, within a rule."""
    text: str


def audit(
    split: Described, groups: Sequence[str], trained: Sequence[str] | None = None
) -> list[Flag]:
    """`trained` names the sets that models are trained on; by default, every group."""
    own = [group for group in groups if trained is None or group in trained]
    sizes = [*_lengths(split, own if _is_half(split) else groups), *_training_words(split, own)]
    return [*sizes, *_shared(split), *_dominance(split, trained), *_rates(split, own)]


def mean_length(split: Described, group: str) -> float:
    """Over the parts that are balanced."""
    parts = ("train",) if _is_half(split) else PARTS
    tokens, sentences = (sum(split[p][group][n] for p in parts) for n in ("tokens", "sentences"))
    return float(tokens / sentences)


def _is_half(split: Described) -> bool:
    return "data_half" in split


def _lengths(split: Described, groups: Sequence[str]) -> Iterator[Flag]:
    for longer, shorter in itertools.permutations(groups, 2):
        high, low = mean_length(split, longer), mean_length(split, shorter)
        raw = split["raw_length"][longer] - split["raw_length"][shorter]
        if (added := high - low - max(raw, 0)) >= LENGTH_SHARE * (high + low) / 2:
            text = (
                f"balancing makes {longer} sentences {high - low:.2f} words longer than {shorter} "
                f"ones; in the raw data the difference is {raw:+.2f}"
            )
            yield Flag("length", added, text)


def _training_words(split: Described, groups: Sequence[str]) -> Iterator[Flag]:
    words = sorted((split["train"][group]["tokens"], group) for group in groups)
    if words and words[-1][0] > WORDS_RATIO * words[0][0] > 0:
        (fewest, smallest), (most, largest) = words[0], words[-1]
        text = (
            f"the {largest} training set has {most:,} words and the {smallest} one {fewest:,}, "
            "so its model may win by size alone"
        )
        yield Flag("words", most / fewest, text)


def _shared(split: Described) -> Iterator[Flag]:
    texts = {
        "authors": "author(s) are in both train and test",
        "documents": "document(s) are in both train and test",
        "sentences": "test sentence(s) have the same words as a training sentence",
    }
    for name, text in texts.items():
        if count := split["shared"][name]:
            yield Flag(f"shared {name}", count, f"{count:,} {text}")


def _dominance(split: Described, trained: Sequence[str] | None) -> Iterator[Flag]:
    for part, group in itertools.product(("train", "test"), split["raw_length"]):
        if part == "train" and trained is not None and group not in trained:
            continue
        sizes = split[part][group]
        if (share := sizes["two_largest_authors_share"]) > DOMINANT_SHARE:
            few = f"{min(2, sizes['authors'])} of {sizes['authors']} author(s)"
            text = f"{few} have {share:.0%} of the words in the {group} {part} set"
            yield Flag(f"dominance {group} {part}", share, text)


def _rates(split: Described, groups: Sequence[str]) -> Iterator[Flag]:
    rates = {
        "test words that the group's own training set lacks": {
            group: split["unknown_words"][group][group] for group in groups
        },
        "non-projective training trees": {group: split["nonprojective"][group] for group in groups},
    }
    for what, shares in rates.items():
        known = [share for share in shares.values() if share is not None]
        if known and (gap := max(known) - min(known)) >= RATE_GAP:
            listed = ", ".join(f"{group} {share:.1%}" for group, share in shares.items())
            yield Flag(what, gap, f"the groups differ in {what}: {listed}")
