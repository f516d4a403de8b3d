"""`clean`: removes what a store's latest plan does not need.

A file goes only if its name, or a record, shows that parsesweep wrote it. Files go in an order in
which the store works after every step, and in which a later `clean` still knows the rest.
"""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from ....infra.errors import InputError
from ....infra.files import is_partial
from ....infra.store.contents import PLAN, Store
from ....infra.store.places import Folder, Place
from ....infra.tracking.database import records_folder
from ....infra.tracking.holdings import WRAPPER, Holdings, holdings_of
from ....infra.tracking.packaging import MODEL_DATA
from ...analysis.stages import plan_so_far
from ...plan.completion import missing_trials
from ...plan.cost import encoders_of
from ...plan.plan import Plan

_DIGEST = r"[0-9a-f]{20}"
_DATA = re.compile(rf"({_DIGEST})\.gz")
_EVALUATION = re.compile(rf"({_DIGEST})\.(items|json|npy)")
_PREDICTIONS = re.compile(rf"{_DIGEST}\.(conllu|mrg)\.gz")
_SHARD = re.compile(rf"{_DIGEST}\.safetensors")
_ENCODING_TIME = re.compile(rf"({_DIGEST})\.json")
_LOG = re.compile(r"(train|parse)\.log|rejected-output\.txt")
_HALF_WRITTEN = "half-written files"


@dataclass(frozen=True)
class Cleaned:
    """What was removed, or in a dry run would be."""

    bytes: int
    """The room that this frees. A file that has another hard link elsewhere frees none."""
    files: int
    trials: int
    kinds: dict[str, int]
    """The bytes of each kind of file."""
    registered: int
    """Trials outside the plan that stay, as MLflow has registered their model."""


@dataclass(frozen=True)
class _File:
    place: Place
    name: str
    size: int
    kind: str


def clean(out: str | Path, *, dry_run: bool = False) -> Cleaned:
    """Refuses while another parsesweep writes to the store."""
    store = Store.open(out)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(store.driving())
        except InputError as error:
            remedy = error.remedy.replace(", or choose another --out", "")
            raise InputError(error.cause, remedy, error.file) from None
        search = _Search(store, _needed(store), holdings_of(store))
        files = list(dict.fromkeys(search.needless()))
        kinds = _freed(files)
        for file in () if dry_run else files:
            file.place.remove(file.name)
            _remove_empty_folders(file)
    return Cleaned(kinds.total(), len(files), len(search.gone), dict(kinds), len(search.spared))


def _needed(store: Store) -> Plan:
    """Until its last stage is done, a study may come to need any trial of its saved plan."""
    reached = plan_so_far(saved := Plan.load(store), store)
    return saved if missing_trials(reached, store) else reached


class _Search:
    def __init__(self, store: Store, plan: Plan, holdings: Holdings) -> None:
        self._store, self._plan, self._holdings = store, plan, holdings
        self._mlflow = Folder(records_folder(store))
        self.gone: set[str] = set()
        self.spared: set[str] = set()

    def needless(self) -> Iterator[_File]:
        """In the order in which they must go."""
        evaluations: dict[str, set[str]] = {}
        for trial in self._plan.trials:
            evaluations.setdefault(trial.key, set()).update(e.key for e in trial.evaluations)
        for key in self._folders("trials"):
            if key in evaluations:
                yield from self._of_planned(key, evaluations[key])
            elif not re.fullmatch(_DIGEST, key):
                continue
            elif self._holdings.is_registered(key):
                self.spared.add(key)
            elif files := list(self._of_unplanned(key)):
                self.gone.add(key)
                yield from files
        # Whatever the plan has a digest for, it needs.
        named = set(re.findall(_DIGEST, (self._store.place.read(PLAN) or b"").decode()))
        yield from self._files("data", "prepared data", _unless_among(_DATA, named))
        used = encoders_of(self._plan)
        yield from self._files("encodings", "encodings", _unless_among(_ENCODING_TIME, used))
        for name in self._folders("encodings"):
            is_stale = _none if name in used else _SHARD.fullmatch
            yield from self._files(f"encodings/{name}", "encodings", is_stale)

    def _of_planned(self, key: str, wanted: Collection[str]) -> Iterator[_File]:
        folder, kind = f"trials/{key}", "evaluations of earlier plans"
        trial = self._store.trial(key)
        yield from self._files(f"{folder}/evaluations", kind, _unless_among(_EVALUATION, wanted))
        kept = {record["predictions"] for record in trial.evaluations(wanted) if record}
        yield from self._files(
            f"{folder}/predictions", kind, lambda n: n not in kept and _PREDICTIONS.fullmatch(n)
        )
        for rest in (folder, f"{folder}/model", f"{folder}/logs"):
            yield from self._files(rest, kind, _none)

    def _of_unplanned(self, key: str) -> Iterator[_File]:
        """Its record goes last, as that names the model's files. Without one of them, the trial
        counts as untrained."""
        folder, kind = f"trials/{key}", "trials of earlier plans"
        record = self._store.get_json(f"{folder}/trial.json")
        model = set(record.get("model_files") or ()) if isinstance(record, dict) else set()
        for run in self._holdings.models(key):
            for below, is_ours in (
                (f"/{MODEL_DATA}", model.__contains__),
                ("/wheels", WRAPPER.fullmatch),
                ("", WRAPPER.fullmatch),
            ):
                yield from self._files(run + below, kind, is_ours, self._mlflow)
        yield from self._files(f"{folder}/evaluations", kind, _EVALUATION.fullmatch)
        yield from self._files(f"{folder}/predictions", kind, _PREDICTIONS.fullmatch)
        yield from self._files(f"{folder}/logs", kind, _LOG.fullmatch)
        yield from self._files(f"{folder}/model", kind, model.__contains__)
        own = ("checkpoint", "failure.json", "time.json", "trial.json")
        yield from self._files(folder, kind, own.__contains__)

    def _folders(self, parent: str) -> list[str]:
        listing = self._store.place.listing(parent)
        return sorted(name for name, listed in listing.items() if listed.size is None)

    def _files(
        self, folder: str, kind: str, is_stale: Callable[[str], object], place: Place | None = None
    ) -> Iterator[_File]:
        """With those that a killed run left half written. Sorted, a record precedes its counts."""
        place = place or self._store.place
        for name, listed in sorted(place.listing(folder).items()):
            if listed.size is not None and (is_partial(name) or is_stale(name)):
                what = _HALF_WRITTEN if is_partial(name) else kind
                file = _File(place, f"{folder}/{name}", listed.size, what)
                # A link was made by the user, and what it leads to may serve another store.
                if (path := _path(file)) is None or path.resolve() == path:
                    yield file


def _none(name: str) -> bool:
    return False


def _unless_among(pattern: re.Pattern[str], wanted: Collection[str]) -> Callable[[str], bool]:
    return lambda name: (found := pattern.fullmatch(name)) is not None and found[1] not in wanted


def _path(file: _File) -> Path | None:
    return file.place.path / file.name if isinstance(file.place, Folder) else None


def _freed(files: Collection[_File]) -> Counter[str]:
    """By kind. MLflow's artifacts are hard links, and room is freed with the last of them."""
    kinds: Counter[str] = Counter()
    links: Counter[tuple[int, int]] = Counter()
    for file in files:
        is_last = True
        if path := _path(file):
            facts = path.stat()
            links[inode := (facts.st_dev, facts.st_ino)] += 1
            is_last = links[inode] == facts.st_nlink
        kinds[file.kind] += file.size * is_last
    return kinds


def _remove_empty_folders(file: _File) -> None:
    """Up to the store's own, such as `trials`."""
    if path := _path(file):
        with contextlib.suppress(OSError):
            for parent in path.parents[: file.name.count("/") - 1]:
                os.rmdir(parent)
