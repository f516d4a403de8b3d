"""One trial: train unless the store has the model, then make the evaluations that it lacks."""

import functools
import gzip
import time
from collections.abc import Callable, Mapping
from typing import Any

from ..datasets.packing import unpack, unpack_vectors
from ..datasets.sentence import Sentence
from ..infra.digests import digest_json
from ..infra.provenance import provenance
from ..infra.settings import build
from ..infra.store import Store, TrialFolder
from ..parsers.protocol import Parses, Training
from .models import Model, Preprocessing, load_model
from .plan import Trial
from .scorers import SCORERS

CHECKPOINT_SECONDS = 5.0
"""An epoch or cycle is saved if this much work would otherwise be lost."""

Report = Callable[[int, Mapping[str, float]], None]


def run_trial(
    trial: Trial, store: Store, report: Report, device: str = "cpu", threads: int = 1
) -> None:
    folder = store.trial(trial.key)
    if not folder.has_model():
        _train(trial, store, report, device, threads)
    # Always the saved model, so that a score is the same whenever it is asked for.
    with folder.local_model() as path:
        _evaluate(trial, store, load_model(path, device=device, threads=threads))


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


def _train(trial: Trial, store: Store, report: Report, device: str, threads: int) -> None:
    inputs, folder = trial.training, store.trial(trial.key)
    architecture = trial.architecture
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
        checkpoint=_Checkpoint(folder),
        vectors=unpack_vectors(store.get_data(vectors)) if vectors else None,
        device=device,
        threads=threads,
    )
    implementation = architecture.implementation
    settings = build(architecture.settings, inputs["settings"])
    started, cpu_started = time.time(), time.process_time()
    trained = implementation.train(settings, training)
    record: dict[str, Any] = {
        "training": inputs,
        "curve": trained.curve,
        "tally": dict(trained.tally),
        "facts": trained.facts,
        "provenance": provenance() | {"device": device, "threads": threads},
        "started": started,
        "cpu_seconds": time.process_time() - cpu_started,
    }
    model = Model(architecture, trained.parser, preprocessing.fitted(settings, training.train))
    folder.finish_training(record, model.save)


def _sentences(store: Store, digest: str) -> list[Sentence]:
    return unpack(store.get_data(digest))


class _Checkpoint:
    def __init__(self, folder: TrialFolder) -> None:
        self._folder = folder
        self._saved = time.monotonic()

    def load(self) -> bytes | None:
        return self._folder.load_checkpoint()

    def save(self, state: Callable[[], bytes]) -> None:
        if time.monotonic() - self._saved >= CHECKPOINT_SECONDS:
            self._folder.save_checkpoint(state())
            self._saved = time.monotonic()
