"""Trials through Ray Tune. Resuming is planning again, so Tune's own state is thrown away."""

import dataclasses
import json
import logging
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from ...infra.errors import InputError, Stopped, is_disk_full
from ...infra.processes import environment
from ...infra.provenance import provenance
from ...infra.store.contents import Store
from ..plan.axes import Cell
from ..plan.trial import Trial
from ..study.file import Resources
from .scheduling import Queue, Request
from .worker import trainable

RETRIES_AFTER_A_CRASH = 2
_TUNE_SETTINGS = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_GLOBAL_CHECKPOINT_S": "1000000",
    "RAY_CHDIR_TO_TRIAL_DIR": "0",
    "RAY_AIR_NEW_OUTPUT": "0",  # the new output prints at every level of verbosity
}
_FEWEST_PENDING = 4
_PATIENT_SECONDS = 30


class Listener(Protocol):
    """Called on Tune's scheduling loop, so it must not wait for anything."""

    def started(self, trial: Trial) -> None: ...

    def reported(self, trial: Trial, point: Mapping[str, float]) -> None: ...

    def ended(self, trial: Trial) -> None: ...


def run_trials(
    trials: Sequence[Trial],
    store: Store,
    resources: Resources,
    listeners: Sequence[Listener],
    say: Callable[[str], None] = lambda message: None,
    devices: Mapping[Cell, str] | None = None,
    more: Callable[[], Sequence[Trial]] | None = None,
) -> None:
    """Needs a Ray session. A trial that fails leaves its cause in the store.

    `devices` has those on which other seeds of these trials were trained. A trial that runs out
    of memory on a GPU is tried again after the others, with twice its share of the card. `more`
    gives the trials that the results so far call for, which then join the same run of Tune.
    """
    shares: dict[str, float] = {}
    known = {trial.key: trial for trial in trials}
    while trials:
        queue = Queue(trials, resources, devices, shares)
        watch = _Watch(known, queue, store, resources, listeners, say)
        _run_once(_fed(queue, known, watch, more), queue, watch, store, resources)
        shares = watch.larger_shares
        trials = [known[key] for key in shares]


def _fed(
    queue: Queue,
    known: dict[str, Trial],
    watch: "_Watch",
    more: Callable[[], Sequence[Trial]] | None,
) -> Iterator[bool]:
    """Whether the queue has a trial, each time that Tune has room for one; it ends with the last.

    Running trials wait while `more` reads results, so it gets at most a tenth of their time.
    """
    ended, not_before = 0, 0.0
    while True:
        is_due = watch.has_all_results or time.monotonic() >= not_before
        if more and not queue and len(watch.stored) > ended and is_due and not watch.fatal:
            ended, started = len(watch.stored), time.monotonic()
            new = [trial for trial in more() if trial.key not in known]
            known.update((trial.key, trial) for trial in new)
            queue.extend(new)
            not_before = started + 10 * (time.monotonic() - started)
        if not queue and (not more or watch.is_idle):
            return
        yield bool(queue)


def _run_once(
    turns: Iterator[bool], queue: Queue, watch: "_Watch", store: Store, resources: Resources
) -> None:
    import ray
    from ray import tune

    identity = store.identity()

    def offered() -> dict[str, float]:
        """With the memory of the largest node that trains, as a trial has only one node's."""
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        totals = {name: sum(node.get(name, 0) for node in nodes) for name in ("CPU", "GPU")}
        memory = max((node.get("memory", 0) for node in nodes if node.get("CPU")), default=0)
        return totals | {"memory": memory}

    def jobs() -> Iterator[dict[str, Any] | None]:
        for has_trial in turns:
            if not has_trial:
                yield None
                continue
            trial, request = queue.take(offered())
            yield {
                "key": trial.key,
                # As text, so that Tune does not search the settings for things to resolve.
                "trial": json.dumps(dataclasses.asdict(trial)),
                "store": store.location,
                "request": request,
                "needs_gpu": resources.gpus == "always",
                "identity": identity,
                "code": provenance()["code"],
                "checkpoint_seconds": resources.checkpoint_seconds,
            }

    # Tune polls every pending trial on each turn of its loop, so it gets only a few ahead. They
    # are also what an autoscaler sees of the demand.
    pending = resources.pending or max(_FEWEST_PENDING, int(ray.cluster_resources().get("CPU", 0)))
    with (
        environment(_TUNE_SETTINGS | {"TUNE_MAX_PENDING_TRIALS_PG": str(pending)}),
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")
        for name in ("ray.tune", "ray.air", "ray.train"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        searcher, callback, stopper = _tune_parts(jobs(), watch)
        tune.Tuner(
            tune.with_resources(trainable, lambda config: config["request"]),
            tune_config=tune.TuneConfig(
                search_alg=searcher,
                num_samples=-1,
                reuse_actors=True,
                trial_name_creator=lambda trial: trial.trial_id,
                trial_dirname_creator=lambda trial: trial.trial_id,
            ),
            run_config=tune.RunConfig(
                name="sweep",
                storage_path=scratch,
                verbose=0,
                callbacks=[callback],
                stop=stopper,
                failure_config=tune.FailureConfig(max_failures=RETRIES_AFTER_A_CRASH),
            ),
        ).fit()
    if watch.fatal:
        raise watch.fatal


class _Watch:
    """Passes Tune's events on, and knows when going on is pointless."""

    def __init__(
        self,
        trials: Mapping[str, Trial],
        queue: Queue,
        store: Store,
        resources: Resources,
        listeners: Sequence[Listener],
        say: Callable[[str], None],
    ) -> None:
        self._trials, self._store, self._resources = trials, store, resources
        self._listeners, self._say = listeners, say
        self._waiting = queue.waiting
        self._running: dict[str, Request] = {}
        self._last_active, self._said = time.monotonic(), False
        self._notices: set[str] = set()
        self.fatal: Exception | None = None
        self.larger_shares: dict[str, float] = {}
        self.stored: set[str] = set()
        """The trials whose result or failure is in the store; a worker says so before it ends."""

    @property
    def has_all_results(self) -> bool:
        return not self._waiting and self._running.keys() <= self.stored

    @property
    def is_idle(self) -> bool:
        return not self._running and not self._waiting

    def started(self, key: str) -> None:
        self._running[key] = self._waiting.pop(key, {})
        self._said = False
        for listener in self._listeners:
            listener.started(self._trials[key])

    def reported(self, key: str, result: Mapping[str, Any]) -> None:
        if "stored" in result:
            self.stored.add(key)
        if "fatal" in result:
            self.fatal = Stopped(result["fatal"])
        if "notice" in result and result["notice"] not in self._notices:
            self._notices.add(result["notice"])
            self._say(result["notice"])
        if "needs_share" in result and key not in self.larger_shares:
            share = self.larger_shares[key] = result["needs_share"]
            name = self._trials[key].name
            self._say(f"Out of GPU memory: {name}. It will be tried with {share:g} of a card.")
        for listener in self._listeners if "point" in result else ():
            listener.reported(self._trials[key], result["point"])

    def lost(self, key: str) -> None:
        if key in self._running:
            self._waiting[key] = self._running.pop(key)

    def ended(self, key: str) -> None:
        self._running.pop(key, None)
        self._waiting.pop(key, None)
        self.stored.add(key)
        for listener in () if self.fatal or key in self.larger_shares else self._listeners:
            listener.ended(self._trials[key])

    def crashed(self, key: str, details: str) -> None:
        last = details.strip().rpartition("\n")[2]
        cause = f"its worker ended {RETRIES_AFTER_A_CRASH + 1} times without a result: {last}"
        try:
            self._store.trial(key).fail(cause, details)
        except (OSError, InputError) as error:
            self.fatal = Stopped.by_full_disk() if is_disk_full(error) else error
        self.ended(key)

    def must_stop(self) -> bool:
        now, asked = time.monotonic(), self._resources
        self._last_active = now if self._running else self._last_active
        idle = now - self._last_active
        share = min(filter(None, (one.get("gpu") for one in self._waiting.values())), default=0)
        need = f"{asked.threads} CPU(s)"
        need += f" and {share:g} of a GPU" if share else ""
        if idle > 60 * asked.wait_minutes and not self.fatal:
            self.fatal = Stopped(
                f"No node has offered {need} for {asked.wait_minutes:g} minute(s). Add such a "
                "node, or change `threads`, `gpus` or `wait_minutes` under [resources]."
            )
        elif idle > _PATIENT_SECONDS and not self._said:
            self._say(f"Waiting up to {asked.wait_minutes:g} minute(s) for a node with {need}.")
            self._said = True
        return self.fatal is not None


def _tune_parts(jobs: Iterator[dict[str, Any] | None], watch: _Watch) -> tuple[Any, Any, Any]:
    """Tune pickles these to restore from, which never happens here; so they pickle as blanks."""
    from ray import tune
    from ray.tune.progress_reporter import TrialProgressCallback
    from ray.tune.search import Searcher
    from ray.tune.stopper import NoopStopper

    class InOrder(Searcher):
        """A grid search would copy the whole list of jobs for each of them."""

        def suggest(self, trial_id: str) -> Any:
            return next(jobs, Searcher.FINISHED)

        def on_trial_complete(self, *arguments: Any, **named: Any) -> None:
            pass

        def save(self, path: str) -> None:
            open(path, "wb").close()

        def __reduce__(self) -> tuple[Any, ...]:
            return Searcher, ()

    class Relay(TrialProgressCallback):
        """Of this class so that Tune does not add its own, which prints."""

        def on_trial_start(self, trial: Any, **info: Any) -> None:
            watch.started(trial.config["key"])

        def on_trial_result(self, trial: Any, result: dict[str, Any], **info: Any) -> None:
            watch.reported(trial.config["key"], result)

        def on_trial_recover(self, trial: Any, **info: Any) -> None:
            watch.lost(trial.config["key"])

        def on_trial_complete(self, trial: Any, **info: Any) -> None:
            watch.ended(trial.config["key"])

        def on_trial_error(self, trial: Any, **info: Any) -> None:
            watch.crashed(trial.config["key"], str(trial.get_error()))

        def __reduce__(self) -> tuple[Any, ...]:
            return tune.Callback, ()

    class Stop(NoopStopper):
        def stop_all(self) -> bool:
            return watch.must_stop()

        def __reduce__(self) -> tuple[Any, ...]:
            return NoopStopper, ()

    return InOrder(), Relay(), Stop()
