"""How often a model saw each test word in training."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ....datasets.readers.words import Integers, Labels
from ....datasets.sentence import Sentence
from ....datasets.spelling import composed
from .items import binned

FREQUENCY = "training frequency"
_STARTS = (0, 1, 5, 50)
Vocabulary = Counter[str]


def vocabulary_of(training: Iterable[Sentence]) -> Vocabulary:
    vocabulary = Vocabulary()
    for word, count in Counter(word for s in training for word in s.words).items():
        vocabulary[composed(word)] += count
    return vocabulary


def times_seen(forms: Sequence[str], vocabulary: Vocabulary) -> Integers:
    codes, names = Labels.of(forms)
    return np.array([vocabulary[composed(name)] for name in names], np.int64)[codes]


def frequency_classes(times: Integers) -> Labels:
    return binned(times, _STARTS, zero="unseen")
