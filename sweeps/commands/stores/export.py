"""`export`: a small store without text, from which `report` gives the same findings."""

import gzip
import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ....datasets.text import user_path
from ....infra.errors import InputError
from ....infra.files import replacing
from ....infra.store.contents import Store
from ....infra.store.records import EvaluationRecord
from ...analysis.stages import plan_so_far
from ...plan.axes import name_parts, shown
from ...plan.best import best_of, cells_of
from ...plan.completion import Status, status_of
from ...plan.cost import encoders_of
from ...plan.plan import Plan
from ...plan.results import units_in
from ...plan.stored_units import put_units
from ...plan.trial import Evaluation, Trial
from ...report.formats.table import slug
from ...tasks.kinds import TASKS
from . import anonymous
from .exported_items import copy_items

_README = """This is an export of the parsesweep study '{study}'. To get its report:

    parsesweep report THIS_FOLDER

plan.json holds every setting, trials/ the counts per test sentence, units/ which sentences
belong together, and slices/ the kinds of words that each has. They hold no text of the corpus, no
tree, and no author's name or id.
"""
_PREDICTIONS = """
predictions/ holds each model's trees for each test set. That is text of the corpus, under its
licence.
"""
_MODELS = """
models/ holds the best model of each cell by dev score, for `parsesweep parse`. A model holds
words of the text that it was trained on.
"""
_Records = Mapping[tuple[str, str], EvaluationRecord]
"""Of the finished evaluations, by the key of the trial and their own."""


@dataclass(frozen=True)
class Exported:
    folder: Path
    bytes: int
    status: Status
    predictions: int
    """Files."""
    models: int
    notes: list[str]


def export(
    out: str | Path, to: str | Path, *, predictions: bool = False, models: bool = False
) -> Exported:
    """Writes what is finished into the folder `to`, which appears only when it is whole.

    Only `predictions` and `models` add anything of the corpus's text.
    """
    store = Store.open(out)
    plan, folder = plan_so_far(Plan.load(store), store), user_path(to).resolve()
    if "://" in str(to) or (folder.exists() and (folder.is_file() or any(folder.iterdir()))):
        raise InputError("cannot take the export", "Give --to a new or empty folder.", to)
    records = {
        (trial.key, evaluation.key): record
        for trial in plan.trials
        for evaluation in trial.evaluations
        if (record := store.trial(trial.key).evaluation(evaluation.key))
    }
    if not records:
        raise InputError("holds no result yet", "Run the study first.", store.location)
    notes: list[str] = []
    with replacing(folder) as partial:
        copy = Store(partial)
        with copy.driving():
            _copy_results(plan, records, store, copy)
        (partial / ".lock").unlink(missing_ok=True)
        files = _copy_predictions(plan, records, store, partial, notes) if predictions else 0
        kept = _copy_models(plan, store, partial, notes) if models else 0
        text = _README.format(study=plan.study) + _PREDICTIONS * bool(files) + _MODELS * bool(kept)
        (partial / "README.txt").write_text(text, encoding="utf-8")
        status = status_of(plan, copy)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return Exported(folder, size, status, files, kept, notes)


def _copy_results(plan: Plan, records: _Records, store: Store, copy: Store) -> None:
    tests = {e.test: None for t in plan.trials for e in t.evaluations if (t.key, e.key) in records}
    anonymous.check_group_names(store, tests)
    anonymous.anonymous_plan(plan).save(copy)
    units = units_in(plan, store)
    for test in tests:
        put_units(copy, test, units(test))
    for key in dict.fromkeys(trial.key for trial in plan.trials):
        if record := store.trial(key).record():
            copy.put_json(f"trials/{key}/trial.json", anonymous.anonymous_training(record))
        if spent := store.trial(key).spent():
            copy.trial(key).put_spent(spent)
        if store.trial(key).failure():
            copy.trial(key).fail(anonymous.FAILURE, "")
    for key in encoders_of(plan):
        if spent := store.spent_on_encoder(key):
            copy.put_spent_on_encoder(key, spent)
    labels = {label for record in records.values() for label in anonymous.gold_labels(record)}
    for (key, name), evaluated in records.items():
        counts = store.trial(key).counts(name)
        copy.trial(key).finish_evaluation(
            name, anonymous.anonymous_evaluation(evaluated, labels), counts
        )
    copy_items(plan, store, copy)


def _copy_predictions(
    plan: Plan, records: _Records, store: Store, folder: Path, notes: list[str]
) -> int:
    """Those on test data, with the true group labels; once for all scorer settings."""
    names, files, lost, unnumbered = _Names(folder / "predictions"), 0, 0, 0
    for trial in (trial for cell in cells_of(plan).values() for trial in cell):
        task, own = TASKS[trial.kind], _Names(names.free(_name(trial)))
        for evaluation, name in _parsed_sets(trial, records):
            if (packed := store.trial(trial.key).get_file(f"predictions/{name}")) is None:
                lost += 1
                continue
            digest = plan.sentence_ids.get(evaluation.test)
            ids = json.loads(store.get_data(digest)) if digest else None
            text = gzip.decompress(packed).decode()
            parts = task.with_ids(text, ids) if ids else {task.suffix: text}
            start = own.free(_set_name(trial, evaluation))
            start.parent.mkdir(parents=True, exist_ok=True)
            for suffix, content in parts.items():
                Path(f"{start}{suffix}").write_bytes(content.encode())
            files, unnumbered = files + 1, unnumbered + (not ids)
    if lost:
        notes.append(f"{lost} file(s) of predictions are not in the store.")
    if unnumbered:
        notes.append(
            f"{unnumbered} file(s) of predictions have no sentence ids, which this store lacks. "
            "Run its study again, which trains nothing, and then export."
        )
    return files


def _parsed_sets(trial: Trial, records: _Records) -> list[tuple[Evaluation, str]]:
    """With the name of the predictions in the store."""
    first: dict[tuple[str, str], Evaluation] = {}
    for evaluation in trial.evaluations:
        record = records.get((trial.key, evaluation.key))
        if record and evaluation.part == "test":
            first.setdefault((record["predictions"], _set_name(trial, evaluation)), evaluation)
    return [(evaluation, name) for (name, _), evaluation in first.items()]


def _copy_models(plan: Plan, store: Store, folder: Path, notes: list[str]) -> int:
    names, cells = _Names(folder / "models"), cells_of(plan).values()
    winners = list(filter(None, (best_of(trials, store) for trials in cells)))
    for trial in winners:
        record, target = store.trial(trial.key).record(), names.free(_name(trial))
        target.mkdir(parents=True)
        with store.trial(trial.key).local_model() as model:
            for name in (record and record["model_files"]) or ():
                shutil.copyfile(model / os.path.basename(name), target / os.path.basename(name))
    if lacking := len(cells) - len(winners):
        notes.append(f"{lacking} of {len(cells)} cells have no model in the store.")
    return len(winners)


def _name(trial: Trial) -> str:
    """As `toy.none.female.graph.rare_threshold-0.seed-1.data_seed-1`."""
    plain, rest = name_parts(trial.axes)
    return ".".join([*plain.values(), *(f"{axis}-{shown(value)}" for axis, value in rest.items())])


def _set_name(trial: Trial, evaluation: Evaluation) -> str:
    """The test set and the choices of decoding. The scorer's change no prediction."""
    scoring = vars(TASKS[trial.kind].settings())
    axes = {name: value for name, value in evaluation.axes.items() if name not in scoring}
    return ".".join(f"{name}-{shown(value)}" for name, value in axes.items())


class _Names:
    """Paths in one folder that differ also where case does not count."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._uses: dict[str, int] = {}

    def free(self, wished: str) -> Path:
        name = slug(wished).lstrip(".") or "unnamed"
        uses = self._uses[name.casefold()] = self._uses.get(name.casefold(), 0) + 1
        return self._folder / (f"{name}+{uses}" if uses > 1 else name)
