"""One trial: train unless the store has the model, then make the evaluations that it lacks."""

import dataclasses
import functools
import gzip
import os
import time
from collections.abc import Callable, Mapping
from typing import Any

from ..datasets.packing import unpack, unpack_vectors
from ..datasets.sentence import Sentence
from ..infra.digests import digest_json
from ..infra.errors import InputError
from ..infra.provenance import provenance
from ..infra.settings import build
from ..infra.store import Store, TrialFolder
from ..parsers.own.lookup import launched
from ..parsers.protocol import Parses, Training
from ..parsers.registry import Architecture
from .models import Model, Preprocessing, open_model
from .plan import OwnTrial, Trial
from .scorers import SCORERS

_EARLIER_LOG_BYTES = 1_000_000

Report = Callable[[int, Mapping[str, float]], None]


def run_trial(
    trial: Trial,
    store: Store,
    report: Report,
    device: str = "cpu",
    threads: int = 1,
    checkpoint_seconds: float = 5.0,
) -> None:
    folder = store.trial(trial.key)
    if not folder.has_model():
        checkpoint = _Checkpoint(folder, checkpoint_seconds)
        _train(trial, _runnable(trial, folder), store, report, device, threads, checkpoint)
    # Always the saved model, so that a score is the same whenever it is asked for.
    with folder.local_model() as path:
        _evaluate(trial, store, open_model(path, _runnable(trial, folder), device, threads))


def _runnable(trial: Trial, folder: TrialFolder) -> Architecture:
    """For one parser, whose logs follow those that the trial has so far."""
    if not isinstance(trial, OwnTrial) or trial.launch is None:
        return trial.architecture

    @functools.cache
    def earlier(name: str) -> bytes:
        content = folder.get_file(f"logs/{name}") if name.endswith(".log") else None
        return (content or b"")[-_EARLIER_LOG_BYTES:]

    def keep(name: str, content: bytes) -> None:
        if content:
            folder.put_file(f"logs/{name}", earlier(name) + content)

    found = launched(trial.training["architecture"], trial.launch, trial.training)
    return dataclasses.replace(found, keep=keep)


def _evaluate(trial: Trial, store: Store, model: Model) -> None:
    folder = store.trial(trial.key)
    missing = [e for e in trial.evaluations if folder.evaluation(e.key) is None]
    scorer = SCORERS[trial.kind]
    parsed: dict[str, Parses] = {}
    for evaluation in missing:
        if folder.evaluation(evaluation.key) is not None:  # two names for the same test set
            continue
        gold = _sentences(store, evaluation.test)
        name = digest_json([evaluation.test, evaluation.decoding]) + scorer.suffix + ".gz"
        if name not in parsed:
            parsed[name] = model.parse(gold, evaluation.decoding)
            if isinstance(trial, OwnTrial) and trial.kind == "constituency":
                _require_a_tree(parsed[name], model.architecture)
            text = "".join(map(scorer.format, parsed[name].sentences))
            folder.put_predictions(name, gzip.compress(text.encode(), 1))
        scoring = build(scorer.settings, evaluation.scoring)
        compared = gold, parsed[name].sentences, scoring, model.preprocessing.trees
        record = {
            "test": evaluation.test,
            "decoding": evaluation.decoding,
            "scoring": evaluation.scoring,
            "predictions": name,
            "tally": dict(parsed[name].tally),
            "breakdown": scorer.breakdown(*compared),
        }
        folder.finish_evaluation(evaluation.key, record, scorer.count(*compared))


def _require_a_tree(parses: Parses, architecture: Architecture) -> None:
    """A parser that fails on every sentence is broken, not inaccurate."""
    if all(sentence.brackets is None for sentence in parses.sentences):
        cause = f"{architecture.name} left all {len(parses.sentences):,} sentences unparsed"
        raise InputError(cause, "See logs/ in the trial's folder.")


def _cpu_seconds() -> float:
    """With those of the commands that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _train(
    trial: Trial,
    architecture: Architecture,
    store: Store,
    report: Report,
    device: str,
    threads: int,
    checkpoint: "_Checkpoint",
) -> None:
    inputs, folder = trial.training, store.trial(trial.key)
    preprocessing = build(
        Preprocessing,
        {name: inputs[name] for name in ("trees", "function_labels") if name in inputs},
    )
    vectors = inputs.get("vectors")
    training = Training(
        train=_sentences(store, inputs["train"]),
        dev=_sentences(store, inputs["dev"]),
        score=functools.partial(SCORERS[trial.kind].scores, trees=preprocessing.trees),
        report=report,
        checkpoint=checkpoint,
        vectors=unpack_vectors(store.get_data(vectors)) if vectors else None,
        device=device,
        threads=threads,
    )
    implementation = architecture.implementation
    settings = build(architecture.settings, inputs["settings"])
    started, cpu_started = time.time(), _cpu_seconds()
    trained = implementation.train(settings, training)
    record: dict[str, Any] = {
        "training": inputs,
        "curve": trained.curve,
        "tally": dict(trained.tally),
        "facts": trained.facts,
        "provenance": provenance() | {"device": device, "threads": threads},
        "started": started,
        "resumed": checkpoint.resumed,
        "cpu_seconds": _cpu_seconds() - cpu_started,
    }
    model = Model(architecture, trained.parser, preprocessing.fitted(settings, training.train))
    folder.finish_training(record, model.save)


def _sentences(store: Store, digest: str) -> list[Sentence]:
    return unpack(store.get_data(digest))


class _Checkpoint:
    def __init__(self, folder: TrialFolder, seconds: float) -> None:
        self._folder, self._seconds = folder, seconds
        self.resumed = False
        self._saved = time.monotonic()

    def load(self) -> bytes | None:
        state = self._folder.load_checkpoint()
        self.resumed = state is not None
        return state

    def save(self, state: Callable[[], bytes]) -> None:
        if time.monotonic() - self._saved >= self._seconds:
            self._folder.save_checkpoint(state())
            self._saved = time.monotonic()
