"""Trials through Ray Tune. Resuming is planning again, so Tune's own state is thrown away."""

import dataclasses
import json
import logging
import shutil
import traceback
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from ..infra.cluster import environment, restore_home
from ..infra.errors import InputError
from ..infra.store import Store
from .plan import Trial
from .study import Resources

RETRIES_AFTER_A_CRASH = 2
_TUNE_SETTINGS = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_GLOBAL_CHECKPOINT_S": "1000000",
    "RAY_CHDIR_TO_TRIAL_DIR": "0",
    "RAY_AIR_NEW_OUTPUT": "0",  # the new output prints at every level of verbosity
}


class Listener(Protocol):
    """Called on Tune's scheduling loop, so it must not wait for anything."""

    def started(self, trial: Trial) -> None: ...

    def reported(self, trial: Trial, point: Mapping[str, float]) -> None: ...

    def ended(self, trial: Trial) -> None: ...


def run_trials(
    trials: Sequence[Trial], store: Store, resources: Resources, listeners: Sequence[Listener]
) -> None:
    """Needs a Ray session. A trial that fails leaves its cause in the store."""
    import ray
    from ray import tune

    available = ray.cluster_resources()
    if 0 < available.get("CPU", 0) < resources.threads:
        cause = f"a trial asks for {resources.threads} CPUs, but Ray has {available['CPU']:g}"
        raise InputError(cause, "Lower `resources.threads`.")
    by_key = {trial.key: trial for trial in trials}
    gpu_share = resources.gpu_share if available.get("GPU") else 0
    gpus = {trial.key: gpu_share if trial.kind == "dependency" else 0 for trial in trials}
    longest_first = sorted(trials, key=lambda t: (t.training["architecture"], -t.words))
    # As text, so that Tune does not search the settings for things to resolve.
    jobs = [{"key": t.key, "gpu": gpus[t.key], "trial": _as_text(t)} for t in longest_first]
    scratch = store.root / ".tune"
    with environment(_TUNE_SETTINGS | _pending_limit(available)), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in ("ray.tune", "ray.air", "ray.train"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        tuner = tune.Tuner(
            tune.with_resources(
                _trainable, lambda config: {"cpu": config["threads"], "gpu": config["job"]["gpu"]}
            ),
            param_space={
                "job": tune.grid_search(jobs),
                "store": str(store.root),
                "threads": resources.threads,
            },
            tune_config=tune.TuneConfig(
                reuse_actors=True,
                trial_name_creator=lambda trial: trial.trial_id,
                trial_dirname_creator=lambda trial: trial.trial_id,
            ),
            run_config=tune.RunConfig(
                name="sweep",
                storage_path=str(scratch),
                verbose=0,
                callbacks=[_callback(by_key, store, listeners)],
                failure_config=tune.FailureConfig(max_failures=RETRIES_AFTER_A_CRASH),
            ),
        )
        try:
            tuner.fit()
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _pending_limit(available: Mapping[str, float]) -> dict[str, str]:
    """Tune polls every pending trial on each turn of its loop, so it gets only a few ahead."""
    return {"TUNE_MAX_PENDING_TRIALS_PG": str(max(4, int(available.get("CPU", 0))))}


def _as_text(trial: Trial) -> str:
    return json.dumps(dataclasses.asdict(trial))


def _trainable(config: dict[str, Any]) -> None:
    import ray
    from ray import tune

    restore_home()
    from .trial import run_trial

    trial, store = Trial.from_json(json.loads(config["job"]["trial"])), Store(config["store"])

    def report(step: int, metrics: Mapping[str, float]) -> None:
        tune.report({"point": {"step": step, **metrics}})

    store.identity()  # raised, not recorded: a node that cannot reach the store cannot write there
    try:
        # Ray shows its GPUs to every trial; only those that it granted count.
        run_trial(trial, store, report, "cuda" if ray.get_gpu_ids() else "cpu", config["threads"])
    except Exception as error:
        # Not raised: the same key would fail again, and Tune would replace a healthy worker.
        store.trial(trial.key).fail(_cause(error), traceback.format_exc())


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _callback(trials: Mapping[str, Trial], store: Store, listeners: Sequence[Listener]) -> Any:
    from ray import tune
    from ray.tune.progress_reporter import TrialProgressCallback

    def ours(trial: Any) -> Trial:
        return trials[trial.config["job"]["key"]]

    class Relay(TrialProgressCallback):
        """Of this class so that Tune does not add its own, which prints."""

        def on_trial_start(self, trial: Any, **info: Any) -> None:
            for listener in listeners:
                listener.started(ours(trial))

        def on_trial_result(self, trial: Any, result: dict[str, Any], **info: Any) -> None:
            for listener in listeners if "point" in result else ():
                listener.reported(ours(trial), result["point"])

        def on_trial_complete(self, trial: Any, **info: Any) -> None:
            for listener in listeners:
                listener.ended(ours(trial))

        def on_trial_error(self, trial: Any, **info: Any) -> None:
            details = str(trial.get_error())
            last = details.strip().rpartition("\n")[2]
            cause = f"its worker ended {RETRIES_AFTER_A_CRASH + 1} times without a result: {last}"
            store.trial(ours(trial).key).fail(cause, details)
            self.on_trial_complete(trial)

        def __reduce__(self) -> tuple[Any, ...]:
            """Tune pickles its callbacks to restore from, which never happens here."""
            return tune.Callback, ()

    return Relay()
