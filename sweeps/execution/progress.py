"""A bar with the time left on a terminal; a line now and then in a log."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import timedelta
from types import TracebackType

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from ...infra.store.contents import Store
from ..plan.trial import Trial

_LOG_SECONDS = 15


class SweepProgress:
    def __init__(self, trials: Sequence[Trial], store: Store, console: Console) -> None:
        self._store, self._console = store, console
        self._left = {trial.key: trial for trial in trials}
        self._known = set(self._left)
        self._started: dict[str, float] = {}
        self._seconds: defaultdict[str, float] = defaultdict(float)
        self._words: Counter[str] = Counter()
        self._at_once = 1
        self._logged = 0.0
        columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
        self._bar = Progress(
            TextColumn("trials"),
            *columns,
            TextColumn("{task.description}"),
            console=console,
            refresh_per_second=2,
            disable=not console.is_terminal,
        )
        self._task = self._bar.add_task("starting", total=len(trials))

    def __enter__(self) -> "SweepProgress":
        self._bar.start()
        return self

    def __exit__(self, *error: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._bar.stop()

    def expect(self, trials: Sequence[Trial]) -> None:
        """Those of a further stage; some may be known already."""
        new = {trial.key: trial for trial in trials if trial.key not in self._known}
        self._known.update(new)
        self._left |= new
        self._bar.update(self._task, total=len(self._known))

    def started(self, trial: Trial) -> None:
        self._started[trial.key] = time.monotonic()
        self._at_once = max(self._at_once, len(self._started))

    def reported(self, trial: Trial, point: Mapping[str, float]) -> None:
        if self._words:
            self._bar.update(self._task, description=self._time_left())

    def ended(self, trial: Trial) -> None:
        now = time.monotonic()
        self._left.pop(trial.key, None)
        self._seconds[trial.axes["architecture"]] += now - self._started.pop(trial.key, now)
        self._words[trial.axes["architecture"]] += trial.words
        if failure := self._store.trial(trial.key).failure():
            self._console.print(f"Failed: {trial.name}: {failure['cause']}", style="red")
        ended = len(self._known) - len(self._left)
        self._bar.update(self._task, completed=ended, description=self._time_left())
        if self._bar.disable and (now - self._logged >= _LOG_SECONDS or not self._left):
            self._console.print(f"{ended}/{len(self._known)} trials, {self._time_left()}")
            self._logged = now

    def _time_left(self) -> str:
        """By each architecture's time per training word so far, or that of all if it has none."""
        now = time.monotonic()
        overall = sum(self._seconds.values()) / self._words.total()
        seconds = 0.0
        for key, trial in self._left.items():
            name = trial.axes["architecture"]
            rate = self._seconds[name] / self._words[name] if self._words[name] else overall
            seconds += max(0.0, rate * trial.words - (now - self._started.get(key, now)))
        return f"{timedelta(seconds=round(seconds / self._at_once))} left"
