"""The one way to train a model, for a trial of a sweep and for `parsesweep train`."""

import functools
from collections.abc import Sequence
from typing import Any

from ...datasets.readers.vectors import WordVectors
from ...datasets.sentence import Sentence
from ...datasets.spelling import with_composed_words
from ...parsers.protocol import Checkpoint, CurveReporter, Encodings, Trained, Training
from ...parsers.registry import Architecture
from .kinds import TASKS
from .models import Model
from .preprocessing import Preprocessing


def fit(
    architecture: Architecture,
    settings: Any,
    steps: Preprocessing,
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    *,
    report: CurveReporter = lambda step, metrics: None,
    checkpoint: Checkpoint | None = None,
    vectors: WordVectors | None = None,
    device: str = "cpu",
    threads: int = 1,
    encodings: Encodings | None = None,
) -> tuple[Model, Trained]:
    """`train` and `dev` are as the task's `training_trees` gives them."""
    train, dev = (list(map(with_composed_words, part)) for part in (train, dev))
    score = functools.partial(TASKS[architecture.kind].scores, trees=steps.trees)
    training = Training(train, dev, score, report, checkpoint, vectors, device, threads, encodings)
    trained = architecture.implementation.train(settings, training)
    steps = steps.reading_tags(architecture.capabilities.gold_tags(settings), train)
    return Model(architecture, trained.parser, steps), trained
