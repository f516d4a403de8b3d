"""What each trial asks of the cluster, and in which order trials are offered to it."""

from collections import deque
from collections.abc import Mapping, Sequence

from ..plan.estimate import seconds_of
from ..plan.trial import Trial
from ..study.file import Resources

Request = dict[str, float]


def request_of(trial: Trial, resources: Resources, cluster: Mapping[str, float]) -> Request:
    wanted = resources.gpus == "always" or (resources.gpus == "auto" and cluster.get("GPU", 0) > 0)
    share = resources.gpu_share if wanted and trial.architecture.uses_gpu else 0
    return {"cpu": resources.threads, "gpu": share}


def _length(trial: Trial) -> float:
    """A parser whose speed we do not know goes before ours."""
    return seconds_of(trial) or 1e9 + trial.words


class Queue:
    """Longest first. Trials that wait for a GPU never keep the others from idle CPUs."""

    def __init__(self, trials: Sequence[Trial], resources: Resources) -> None:
        self._resources = resources
        ordered = sorted(trials, key=_length, reverse=True)
        self._lines = [
            deque(trial for trial in ordered if trial.architecture.uses_gpu == uses_gpu)
            for uses_gpu in (True, False)
        ]
        self.waiting: dict[str, Request] = {}
        """Offered and not yet started, by key."""

    def take(self, cluster: Mapping[str, float]) -> tuple[Trial, Request]:
        def rank(line: deque[Trial]) -> tuple[int, float]:
            request = request_of(line[0], self._resources, cluster)
            return list(self.waiting.values()).count(request), -_length(line[0])

        trial = min(filter(None, self._lines), key=rank).popleft()
        self.waiting[trial.key] = request_of(trial, self._resources, cluster)
        return trial, self.waiting[trial.key]
