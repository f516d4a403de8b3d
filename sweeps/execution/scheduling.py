"""What each trial asks of the cluster, and in which order trials are offered to it."""

import math
from collections import deque
from collections.abc import Mapping, Sequence

from ...parsers.devices import CONTEXT_BYTES
from ..plan.axes import Cell
from ..plan.estimate import bytes_of, seconds_of
from ..plan.trial import Trial
from ..study.file import Resources
from .devices import cell_of

Request = dict[str, float]

_GIGABYTE = 2**30
_BYTES_OF_LIBRARIES = 500 * 2**20
_BYTES_PER_TRAINING_WORD = 1000
_COPIES_OF_A_MODEL = 8  # with gradients, Adam's moments, the best epoch and a checkpoint
_LONGEST_SECONDS_BESIDE_A_GPU = 900
_SHARES = (0.125, 0.25, 0.5, 1.0)
"""Each fills a card with its like and with smaller ones."""
_USUAL_SHARE, _USUAL_GIGABYTES = 0.25, 15
"""For a parser whose needs are unknown, and for a card that has yet to join."""
_ROUNDING = 1e-9
_COPIES_ON_A_CARD = 4  # with gradients and Adam's moments
_BYTES_OF_A_BATCH = 3 * 2**28


def request_of(trial: Trial, resources: Resources, cluster: Mapping[str, float]) -> Request:
    """A trial that may need more than the cluster's `memory` asks for all, and so runs alone."""
    wanted = resources.gpus == "always" or (resources.gpus == "auto" and cluster.get("GPU", 0) > 0)
    share = share_of(trial, resources) if wanted and trial.architecture.uses_gpu else 0
    memory = min(memory_of(trial), int(cluster.get("memory", 0)))
    return {"cpu": resources.threads, "gpu": share} | ({"memory": memory} if memory else {})


def memory_of(trial: Trial) -> int:
    """Roughly, in bytes. In whole gigabytes, as Tune reuses a worker only for an equal request."""
    needed = _BYTES_OF_LIBRARIES + _BYTES_PER_TRAINING_WORD * trial.words
    needed += int(_COPIES_OF_A_MODEL * (bytes_of(trial) or 0))
    return math.ceil(needed / _GIGABYTE) * _GIGABYTE


def share_of(trial: Trial, resources: Resources) -> float:
    """Of a card, at the first try."""
    if resources.gpu_share is not None:
        return resources.gpu_share
    if (needed := gpu_memory_of(trial)) is None:
        return _USUAL_SHARE
    card = (resources.gpu_gigabytes or _USUAL_GIGABYTES) * _GIGABYTE
    share = next((share for share in _SHARES if share * card >= needed), 1.0)
    return share if resources.gpu_gigabytes else max(share, _USUAL_SHARE)


def gpu_memory_of(trial: Trial) -> float | None:
    """In bytes, reckoned from the sizes of its tensors. None for a user's own parser."""
    if (model := bytes_of(trial)) is None:
        return None
    needed = CONTEXT_BYTES + _BYTES_OF_A_BATCH + _COPIES_ON_A_CARD * model
    if (use := trial.encoder) and not use.frozen:
        width, layers = (trial.training["encoder"][name] for name in ("width", "layer"))
        subwords = 2.5 * trial.training["settings"]["batch_words"]
        # 250,000 subword embeddings; in each layer, 12 w² weights, and 20 w states per subword.
        per_layer = _COPIES_ON_A_CARD * 12 * width + 20 * subwords
        needed += 4 * width * (250_000 + layers * per_layer)
    return needed


def _length(trial: Trial) -> float:
    """A parser whose speed we do not know goes before ours."""
    return seconds_of(trial) or 1e9 + trial.words


class Queue:
    """Longest first. Trials that wait for a GPU never keep the others from idle CPUs.

    Under `gpus = "auto"`, cores that the GPUs leave idle take short networks, a whole cell at a
    time. A cell stays on the device that `devices` gives it. `shares` has, by key, the shares of
    a card for trials that ran out of memory with less.
    """

    def __init__(
        self,
        trials: Sequence[Trial],
        resources: Resources,
        devices: Mapping[Cell, str] | None = None,
        shares: Mapping[str, float] | None = None,
    ) -> None:
        self._resources, self._shares = resources, shares or {}
        self._devices = dict(devices or {}) if resources.gpus == "auto" else {}
        self._for_gpu: deque[Trial] = deque()
        self._for_cpu: deque[Trial] = deque()
        self.extend(trials)
        self._first_shares: list[float] = []
        """Of the trials that first filled the GPUs."""
        self.waiting: dict[str, Request] = {}
        """Offered and not yet started, by key."""

    def __len__(self) -> int:
        return len(self._for_gpu) + len(self._for_cpu)

    def extend(self, trials: Sequence[Trial]) -> None:
        for trial in sorted(trials, key=_length, reverse=True):
            (self._for_cpu if self._is_for_cpu(trial) else self._for_gpu).append(trial)

    def take(self, cluster: Mapping[str, float]) -> tuple[Trial, Request]:
        if not self._for_cpu and self._has_idle_cores(cluster):
            self._move_a_cell_to_cpus()

        def rank(line: deque[Trial]) -> tuple[int, float]:
            share = self._request(line[0], cluster)["gpu"]
            return sum(other["gpu"] == share for other in self.waiting.values()), -_length(line[0])

        trial = min(filter(None, (self._for_gpu, self._for_cpu)), key=rank).popleft()
        request = self.waiting[trial.key] = self._request(trial, cluster)
        if request["gpu"]:
            self._devices[cell_of(trial)] = "cuda"
            if sum(self._first_shares) + request["gpu"] <= cluster.get("GPU", 0) + _ROUNDING:
                self._first_shares.append(request["gpu"])
        return trial, request

    def _is_for_cpu(self, trial: Trial) -> bool:
        return not trial.architecture.uses_gpu or self._devices.get(cell_of(trial)) == "cpu"

    def _request(self, trial: Trial, cluster: Mapping[str, float]) -> Request:
        request = request_of(trial, self._resources, cluster)
        if trial.key in self._shares:
            return request | {"gpu": self._shares[trial.key]}
        return request | {"gpu": 0} if self._is_for_cpu(trial) else request

    def _has_idle_cores(self, cluster: Mapping[str, float]) -> bool:
        """Whether the GPUs have their fill, and there are more cores than that takes."""
        asked = self._resources
        if asked.gpus != "auto" or not self._first_shares or not self._for_gpu or self._shares:
            return False
        wanted = sum(self._first_shares) + share_of(self._for_gpu[0], asked)
        are_full = 0 < cluster.get("GPU", 0) < wanted - _ROUNDING
        return are_full and cluster.get("CPU", 0) // asked.threads > len(self._first_shares)

    def _move_a_cell_to_cpus(self) -> None:
        free = (trial for trial in reversed(self._for_gpu) if cell_of(trial) not in self._devices)
        shortest = next(free, None)
        if shortest and _length(shortest) <= _LONGEST_SECONDS_BESIDE_A_GPU:
            self._devices[cell_of(shortest)] = "cpu"
            self._for_cpu.extend(filter(self._is_for_cpu, self._for_gpu))
            self._for_gpu = deque(trial for trial in self._for_gpu if not self._is_for_cpu(trial))
