"""Runs each frozen encoder over the sentences that the store has no vectors for, before any trial.

A shard is whole or absent, so a killed run goes on where it stopped.
"""

import functools
import socket
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from filelock import FileLock

from ...datasets.sampling.packing import unpack
from ...datasets.sentence import Tally, TreeKind
from ...datasets.spelling import with_composed_words
from ...infra.cluster.session import restore_home
from ...infra.errors import InputError, Stopped, is_disk_full
from ...infra.files import write_atomically
from ...infra.store.contents import Store
from ...infra.store.records import Spent, total
from ...parsers.capabilities import EncoderIdentity, EncoderUse
from ...parsers.encoders.pretrained.shards import SUFFIX, Shards, Words, is_intact, portions
from ...parsers.protocol import Encodings
from ..plan.trial import Trial
from ..study.file import Resources
from ..tasks.kinds import TASKS
from ..tasks.preprocessing import Preprocessing
from .devices import device_of_this_worker, fallback_notice
from .meter import Meter

_FOLDER = "encodings"
_ENCODER_BYTES = 5 * 2**29
_LOSSES = 3
"""For each worker: how many may be lost in a row, with no shard finished between."""
_LOG_SECONDS = 15


def encodings_of(trial: Trial, store: Store) -> Encodings | None:
    """A store under a URI is first copied to this machine's cache, once for all its trials."""
    if (use := trial.encoder) is None:
        return None
    identity = EncoderIdentity(**trial.training["encoder"])
    if not use.frozen:
        return Encodings(use.name, identity, None)
    name = f"{_FOLDER}/{identity.key}"
    folder = store.root / name
    if store.is_remote:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            names = store.place.listing(name)
            for path in folder.iterdir():
                if path.name not in names or not is_intact(path):
                    path.unlink()
            for file in names:
                if file.endswith(SUFFIX) and not (folder / file).exists():
                    write_atomically(folder / file, store.place.read(f"{name}/{file}") or b"")
    return Encodings(use.name, identity, folder)


def encode_corpora(
    trials: Sequence[Trial], store: Store, resources: Resources, say: Callable[[str], None]
) -> None:
    """Needs a Ray session."""
    by_encoder = defaultdict(list)
    for trial in trials:
        if (use := trial.encoder) and use.frozen:
            by_encoder[EncoderIdentity(**trial.training["encoder"])].append(trial)
    for identity, users in by_encoder.items():
        use, stored = users[0].encoder, encodings_of(users[0], store)
        assert use and stored and stored.folder
        shards = Shards(stored.folder)
        for path in shards.damaged:
            store.place.remove(f"{_FOLDER}/{identity.key}/{path.name}")
        if shards.damaged:
            say(f"{len(shards.damaged)} damaged file(s) of {use.name}'s vectors were removed.")
        if lacking := shards.lacking(_sentences(users, store)):
            words = sum(map(len, lacking))
            size = f"{max(1, 2 * identity.width * words / 1e6):,.0f} MB"
            say(f"Encoding {words:,} words with {use.name}, once for all trials ({size}).")
            work = deque(portions(lacking))
            _run((use, identity, store.location), work, resources, _Progress(words, say))


def _sentences(trials: Sequence[Trial], store: Store) -> set[Words]:
    """All that these trials have yet to train on or parse."""
    sets: set[tuple[str, TreeKind | None]] = set()
    for trial in trials:
        sets |= {(evaluation.test, trial.kind) for evaluation in trial.evaluations}
        if not store.trial(trial.key).has_model():
            sets |= {(trial.training["train"], None), (trial.training["dev"], None)}
    steps, tally = Preprocessing(function_labels=True), Tally()
    return {
        (TASKS[kind].parser_input(sentence, steps, tally) if kind else sentence).words
        for name, kind in sets
        for sentence in map(with_composed_words, unpack(store.get_data(name)))
    }


class _Worker:
    """A Ray actor, so that its encoder is loaded once, and its memory is free for the trials."""

    def __init__(
        self, use: EncoderUse, identity: EncoderIdentity, store: str, threads: int
    ) -> None:
        restore_home()
        self._use, self._identity, self._threads = use, identity, threads
        self._store = Store(store)
        self._device, self._fault = device_of_this_worker()

    @functools.cached_property
    def _encoder(self) -> Any:
        from ...parsers.encoders.pretrained.encoder import Encoder
        from ...parsers.hardware import Hardware

        return Encoder(self._use, self._identity, Hardware.named(self._device, self._threads))

    def encode(self, sentences: list[Words]) -> tuple[str | None, Spent]:
        """Returns a notice for the user, if it has one, and the time that this took."""
        meter = Meter(float(self._device == "cuda"))
        if sentences:
            name, content = self._encoder.shard(sentences)
            self._store.place.write(f"{_FOLDER}/{self._identity.key}/{name}", content)
        return self._fault and fallback_notice(socket.gethostname(), self._fault), meter.read()


def _run(
    task: tuple[EncoderUse, EncoderIdentity, str],
    work: deque[list[Words]],
    resources: Resources,
    progress: "_Progress",
) -> None:
    """A worker gets sentences only once it has answered, so none wait for a node that is full.

    The sentences of one that is lost go to the next that answers: an idle one, or its successor.
    """
    import ray

    request, count = _request(resources, ray.cluster_resources(), ray.nodes())
    actor, count = ray.remote(**request)(_Worker), min(count, len(work))
    pending: dict[Any, tuple[Any, list[Words]]] = {}
    workers: list[Any] = []
    idle: list[Any] = []
    losses, key, store = 0, task[1].key, Store(task[2])

    def ask(worker: Any, sentences: list[Words]) -> None:
        pending[worker.encode.remote(sentences)] = worker, sentences

    def add_worker() -> None:
        workers.append(actor.remote(*task, resources.threads))
        ask(workers[-1], [])

    try:
        for _ in range(count):
            add_worker()
        while progress.words_left:
            is_busy = any(sentences for _, sentences in pending.values())
            patience = None if is_busy else 60 * resources.wait_minutes
            ready, _ = ray.wait(list(pending), timeout=patience)
            if not ready:
                raise Stopped(
                    f"No node has had room for the encoder for {resources.wait_minutes:g} "
                    "minute(s). Add one, or change `threads`, `gpus` or `wait_minutes` under "
                    "[resources]."
                )
            worker, sentences = pending.pop(ready[0])
            try:
                notice, spent = ray.get(ready[0])
            except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError):
                if (losses := losses + 1) >= _LOSSES * count:
                    raise
                ray.kill(worker)
                work.extendleft([sentences] if sentences else [])
                add_worker()
                while idle:
                    ask(idle.pop(), [])
                continue
            progress.add(sum(map(len, sentences)), notice)
            store.put_spent_on_encoder(key, total([store.spent_on_encoder(key), spent]))
            losses = 0 if sentences else losses
            if work:
                ask(worker, work.popleft())
            else:
                idle.append(worker)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None) or error
        if isinstance(cause, InputError):
            raise InputError(cause.cause, cause.remedy, cause.file) from None
        if is_disk_full(cause):
            raise Stopped.by_full_disk() from None
        reason = str(cause).strip().partition("\n")[0]
        raise Stopped(f"Encoding failed ({reason}). Run again; what is finished is kept.") from None
    finally:
        for worker in workers:
            ray.kill(worker)


def _request(
    resources: Resources, cluster: Mapping[str, float], nodes: Sequence[Mapping[str, Any]]
) -> tuple[dict[str, float], int]:
    """What one worker asks for, and how many the cluster has room for."""
    gpus = int(cluster.get("GPU", 0))
    on_gpus = resources.gpus == "always" or (resources.gpus == "auto" and gpus > 0)
    usable = [node["Resources"] for node in nodes if node["Resources"].get("CPU")]
    memory = min([_ENCODER_BYTES, *(int(node.get("memory", 0)) for node in usable)])
    request = {"num_cpus": resources.threads, "num_gpus": int(on_gpus), "memory": memory or None}
    room = gpus if on_gpus else int(cluster.get("CPU", 0)) // resources.threads
    return {name: amount for name, amount in request.items() if amount}, max(1, room)


class _Progress:
    def __init__(self, words: int, say: Callable[[str], None]) -> None:
        self._words = self.words_left = words
        self._say, self._notices = say, set[str]()
        self._started = self._said = time.monotonic()

    def add(self, words: int, notice: str | None) -> None:
        if notice and notice not in self._notices:
            self._notices.add(notice)
            self._say(notice)
        self.words_left -= words
        now, done = time.monotonic(), self._words - self.words_left
        if words and (now - self._said >= _LOG_SECONDS or not self.words_left):
            left = timedelta(seconds=round((now - self._started) / done * self.words_left))
            self._say(f"{done:,}/{self._words:,} words encoded, {left} left")
            self._said = now
