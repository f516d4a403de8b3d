"""What a study will be able to see, from the sizes of its test units, before any model exists."""

from collections.abc import Mapping, Sequence

import numpy as np

from .contrast import Compares
from .covariance import Covariance, independent, leads, mean
from .estimates import FEWEST_UNITS, Declined, Test
from .estimator import Basis
from .halves import degrees_of_deals
from .jackknife import effective_units
from .runs import Floats

# Standard deviations in points. docs/reference/statistics.md says how they were set.
_AUTHOR = 3.0
_WORD = 60.0
"""Of one word's score; over n words it shrinks by the root of n."""
_LIKENESS = 3.5
"""Of one author's score from models, each trained on authors just like one other author."""
_WORD_BY_MODEL = 16.0
_WORD_BY_SEED = 25.0
_TRAINING_AUTHOR = 3.0
"""Of the score of models, each trained on authors just like one author."""
_SEED = 0.35
_TRAINING_WORD = 70.0
"""Seeds differ by this more, over the root of the training words."""
_AUTHOR_BY_SYSTEM = 0.3
_WORD_BY_SYSTEM = 15.0


def foresee_groups(
    compares: Compares,
    unit_words: Mapping[str, Sequence[int]],
    basis: Basis,
    samples: int,
    seeds: int,
) -> Test:
    """A question about groups, as a study without any effect is expected to answer it.

    Ask the answer for its `detectable` size. `unit_words` gives the words of each tested unit by
    group, and `samples` the repeats or splits. `seeds` counts all that a training set's score is
    averaged over in one of them: seeds, architectures and thresholds.
    """
    words = [np.array([n for n in own if n], dtype=float) for own in unit_words.values()]
    fewest, group = min(zip(map(len, words), unit_words, strict=True))
    if fewest < FEWEST_UNITS:
        return Declined("few units", group=group, units=fewest)
    count, halves, zeros = len(words), basis == "halves", np.zeros(len(words))
    if compares == Compares.TEST_GROUPS:
        return leads(zeros, _over_units(words, _AUTHOR, _WORD))[0]
    units = np.array(list(map(effective_units, words)))
    # A split trains on eight times its test set, and several splits test more of the treebank.
    trainers = units if halves else 8 * units / min(samples, 10)
    runs = seeds * (samples if halves else 1)
    likeness = _LIKENESS * np.mean(1 / trainers) ** 0.5
    by_model = _over_units(words, likeness, np.hypot(_WORD_BY_MODEL, _WORD_BY_SEED / runs**0.5))
    if compares == Compares.OWN_AND_OTHER:
        return mean(zeros, by_model.times(count / (count - 1) * (1.5 if halves else 1)))[0]
    error = independent(np.full(count, by_model.parts.sum() / count**2), by_model.degrees)
    if halves:
        degrees = np.array([degrees_of_deals(samples, n) for n in units])
        seed = _SEED**2 + _TRAINING_WORD**2 / (min(map(np.sum, words)) / 2)
        error += independent(_TRAINING_AUTHOR**2 / units + seed / seeds / 4, degrees)
    elif basis == "splits":
        # Splits of one corpus show a fifth of the training sample's variance.
        sample = _TRAINING_AUTHOR**2 / trainers / 5 + _SEED**2 / seeds
        error += independent(sample * (4 + 1 / samples), np.full(count, (samples - 1) / 2))
    elif seeds > 1:
        error += independent(np.full(count, _SEED**2 / seeds), np.full(count, seeds - 1.0))
    return leads(zeros, error)[0]


def foresee_systems(unit_words: Sequence[int], samples: int, models: int) -> Test:
    """Likewise for one system against another, on test units of so many words.

    `samples` counts the seeds, splits or repeats, and `models` all that each side averages over.
    """
    words = np.array([n for n in unit_words if n], dtype=float)
    if len(words) < FEWEST_UNITS:
        return Declined("few units", units=len(words))
    word = np.hypot(_WORD_BY_SYSTEM, _WORD_BY_SEED / models**0.5)
    error = _over_units([words], _AUTHOR_BY_SYSTEM, word)
    if samples > 1:
        seed = 2 * _SEED**2 + _WORD_BY_SEED**2 / words.sum()
        error += independent(np.array([seed / models]), np.array([2 * (samples - 1.0)]))
    return mean(np.zeros(1), error)[0]


def _over_units(words: Sequence[Floats], unit: float, word: float) -> Covariance:
    """The expected jackknife variance of each group's mean, from these standard deviations."""
    variances = []
    for sizes in words:
        shares, own = sizes / sizes.sum(), unit**2 + word**2 / sizes
        residuals = own * (1 - 2 * shares) + shares**2 @ own
        variances.append((1 - 1 / len(sizes)) * (shares / (1 - shares)) ** 2 @ residuals)
    degrees = [max(1.0, effective_units(sizes) - 1) for sizes in words]
    return independent(np.array(variances), np.array(degrees))
