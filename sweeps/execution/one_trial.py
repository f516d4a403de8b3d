"""One trial: train unless the store has the model, then make the evaluations that it lacks."""

import dataclasses
import functools
import gzip
import importlib.metadata
import time
from collections.abc import Callable
from pathlib import Path

from ...datasets.corpus.treebank import tree_kinds
from ...datasets.sampling.packing import unpack, unpack_vectors
from ...datasets.sentence import Sentence
from ...infra.digests import digest_json
from ...infra.errors import InputError
from ...infra.provenance import provenance
from ...infra.settings import build
from ...infra.store.contents import Store, TrialFolder
from ...infra.store.records import EvaluationRecord, TrialRecord, total
from ...parsers.devices import card
from ...parsers.own.lookup import launched
from ...parsers.protocol import CurveReporter, MayBeMalformed, Parses, ReadsEncodings
from ...parsers.registry import Architecture
from ...stats.scoring.slices.frequency import vocabulary_of
from ...stats.scoring.slices.items import pack_items
from ..plan.trial import OwnTrial, Trial
from ..tasks.fitting import fit
from ..tasks.kinds import TASKS
from ..tasks.models import Model, open_model
from ..tasks.preprocessing import Preprocessing
from .encodings import encodings_of
from .meter import Meter, parameters_in

_EARLIER_LOG_BYTES = 1_000_000
_ENCODER_LIBRARIES = ("transformers", "tokenizers")


def run_trial(
    trial: Trial,
    store: Store,
    report: CurveReporter,
    device: str = "cpu",
    threads: int = 1,
    checkpoint_seconds: float = 5.0,
    gpu_share: float = 1.0,
) -> None:
    folder = store.trial(trial.key)
    before, meter = folder.spent(), Meter(gpu_share * device.startswith("cuda"))

    def note_time() -> None:
        """Also with each checkpoint, so that an attempt that is killed counts up to there."""
        folder.put_spent(total([before, meter.read()]))

    try:
        if not folder.has_model():
            checkpoint = _Checkpoint(folder, checkpoint_seconds, note_time)
            _train(trial, _runnable(trial, folder), store, report, device, threads, checkpoint)
            note_time()
        # Always the saved model, so that a score is the same whenever it is asked for.
        with folder.local_model() as path:
            model = open_model(path, _runnable(trial, folder), device, threads)
            if isinstance(model.parser, ReadsEncodings) and (stored := encodings_of(trial, store)):
                model.parser.use(stored)
            # Whichever version trained it: a trial's key stands for composed training words.
            _evaluate(trial, store, dataclasses.replace(model, composes=True))
    finally:
        note_time()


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
    scorer = TASKS[trial.kind]
    parsed: dict[str, Parses] = {}
    vocabulary = functools.cache(lambda: vocabulary_of(_sentences(store, trial.training["train"])))
    tolerant = all(e.scoring.get("malformed", "error") != "error" for e in missing)
    if isinstance(model.parser, MayBeMalformed):
        model.parser.tolerant = tolerant
    for evaluation in missing:
        if folder.evaluation(evaluation.key) is not None:  # two names for the same test set
            continue
        gold = _sentences(store, evaluation.test)
        name = digest_json([evaluation.test, evaluation.decoding]) + scorer.suffix + ".gz"
        if name not in parsed:
            parsed[name] = model.parse(gold, evaluation.decoding)
            if isinstance(trial, OwnTrial) and not tolerant:
                _require_a_tree(parsed[name], model.architecture)
            text = "".join(map(scorer.format, parsed[name].sentences))
            folder.put_predictions(name, gzip.compress(text.encode(), 1))
        scoring = build(scorer.settings, evaluation.scoring)
        compared = gold, parsed[name].sentences, scoring, model.preprocessing.trees
        record: EvaluationRecord = {
            "test": evaluation.test,
            "decoding": evaluation.decoding,
            "scoring": evaluation.scoring,
            "predictions": name,
            "tally": dict(parsed[name].tally),
            "breakdown": scorer.breakdown(*compared),
        }
        counts = scorer.count_parses(gold, parsed[name], scoring, model.preprocessing.trees)
        if evaluation.part == "test":
            items = scorer.slicer.record(*compared, tags="upos" in counts, vocabulary=vocabulary())
            folder.put_items(evaluation.key, pack_items(items))
        folder.finish_evaluation(evaluation.key, record, counts)


def _require_a_tree(parses: Parses, architecture: Architecture) -> None:
    """A parser that fails on every sentence is broken, not inaccurate."""
    if not any(architecture.kind in tree_kinds(sentence) for sentence in parses.sentences):
        cause = f"{architecture.name} left all {len(parses.sentences):,} sentences unparsed"
        raise InputError(cause, "See logs/ in the trial's folder.")


def _train(
    trial: Trial,
    architecture: Architecture,
    store: Store,
    report: CurveReporter,
    device: str,
    threads: int,
    checkpoint: "_Checkpoint",
) -> None:
    inputs, folder = trial.training, store.trial(trial.key)
    preprocessing = build(
        Preprocessing,
        {name: value for name, value in inputs.items() if name in ("trees", "function_labels")},
    )
    vectors = inputs.get("vectors")
    sets = _sentences(store, inputs["train"]), _sentences(store, inputs["dev"])
    started, meter = time.time(), Meter()
    model, trained = fit(
        architecture,
        build(architecture.settings, inputs["settings"]),
        preprocessing,
        *sets,
        report=report,
        checkpoint=checkpoint,
        vectors=unpack_vectors(store.get_data(vectors)) if vectors else None,
        device=device,
        threads=threads,
        encodings=encodings_of(trial, store),
    )
    made = provenance()
    if "encoder" in inputs:
        versions = {name: importlib.metadata.version(name) for name in _ENCODER_LIBRARIES}
        made = made | {"libraries": made["libraries"] | versions}
    record: TrialRecord = {
        "training": inputs,
        "curve": trained.curve,
        "tally": dict(trained.tally),
        "facts": trained.facts,
        "provenance": {**made, "device": device, "threads": threads},
        "started": started,
        "resumed": checkpoint.resumed,
        "cpu_seconds": meter.read()["cpu_seconds"],
    }
    if device.startswith("cuda"):
        record["provenance"]["card"] = card().name

    def save(path: Path) -> None:
        model.save(path)
        if not isinstance(trial, OwnTrial):  # which may give this fact itself
            record["facts"]["parameters"] = parameters_in(path)

    folder.finish_training(record, save)


def _sentences(store: Store, digest: str) -> list[Sentence]:
    return unpack(store.get_data(digest))


class _Checkpoint:
    def __init__(self, folder: TrialFolder, seconds: float, after: Callable[[], None]) -> None:
        self._folder, self._seconds, self._after = folder, seconds, after
        self.resumed = False
        self._saved = time.monotonic()

    def load(self) -> bytes | None:
        state = self._folder.load_checkpoint()
        self.resumed = state is not None
        return state

    def save(self, state: Callable[[], bytes]) -> None:
        if time.monotonic() - self._saved >= self._seconds:
            self._folder.save_checkpoint(state())
            self._after()
            self._saved = time.monotonic()
