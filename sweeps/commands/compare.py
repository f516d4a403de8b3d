"""`compare`: the report for any parser's output files. Imports neither Ray, MLflow nor torch."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...datasets.corpus.compared_files import each_file_once, gold_files, prediction_files
from ...datasets.corpus.spec import ALL, TreebankSpec
from ...datasets.corpus.tables import table_files
from ...datasets.corpus.treebank import Treebank, load_treebank
from ...datasets.readers.conll import BadTree
from ...datasets.sampling.records import TreebankProfile
from ...datasets.sentence import Tally
from ...datasets.text import NoSuchFile, file_checksums
from ...infra.errors import InputError
from ...infra.settings import build, key_values, setting_error, suggestion
from ...infra.store.contents import Store
from ...stats.inference.units import units_of
from ...stats.scoring.slices.frequency import Vocabulary, vocabulary_of
from ...stats.scoring.titles import metric_suggestion
from ..analysis.study_results import StudyResults
from ..plan.completion import Status
from ..plan.plan import Plan
from ..plan.results import Result
from ..plan.scores import Scores
from ..plan.terms import Comparison, Terms
from ..report.build import LISTING, Report, write_report
from ..study.profiling import profile_treebank
from ..tasks.kinds import TASKS
from ..tasks.outputs.scored import Scored
from .compared_items import ComparedItems

_OF_THE_GOLD_FILES = (
    *("groups", "document", "derive", "table", "tables"),
    *("trees", "language", "format", "columns"),
)
_Files = Mapping[str, Mapping[str, Sequence[Path]]]
"""By system and treebank, one file per seed."""


def compare(
    gold: str | Path | Sequence[str | Path],
    systems: Mapping[str, str | Path],
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    group: str | None = None,
    author: str | None = None,
    encoding: str | None = None,
    margin: float | None = None,
    metric: str | Sequence[str] | None = None,
    baseline: str | None = None,
    constructions: Mapping[str, str] | None = None,
    train: str | Path | None = None,
    examples: bool | None = None,
    slices: bool = True,
    all_figures: bool = False,
) -> Report:
    """Each gold file is a treebank. `systems` gives each name a pattern for its prediction files.

    A system has one file per seed and treebank. With several treebanks, a file's path must hold
    the name of its own, or the pattern `{treebank}`. `baseline` is by default the first system.

    `constructions` are patterns by name. `train` is a pattern, like a system's, for the trees that
    the systems were trained on; with it, words are also sliced by their frequency there.

    `settings` are the scorer's, where a list tries each value, and a treebank's `groups`,
    `document`, `derive`, `table`, `tables`, `trees`, `language`, `format` and `columns`.
    """
    folder, values = _report_folder(out), dict(settings or {})
    stated: dict[str, object] = {
        "margin": margin,
        "metric": metric,
        "baseline": baseline,
        "examples": examples,
    }
    stated |= {"constructions": dict(constructions) if constructions else None}
    values |= {name: value for name, value in stated.items() if value is not None}
    first = values.pop("baseline", None)
    terms = build(Terms, {name: values.pop(name) for name in stated if name in values})
    own = {key: values.pop(key) for key in _OF_THE_GOLD_FILES if key in values}
    own |= {"files": "*", "group": group, "author": author, "encoding": encoding}
    spec, scorings = build(TreebankSpec, own), _scorings(values)
    if not systems or not scorings:
        raise InputError("there is nothing to compare", "Name a system, and leave no list empty.")
    if first is not None:
        if first not in list(systems):
            raise setting_error("baseline", f"'{first}' is no system", suggestion(first, systems))
        terms = dataclasses.replace(terms, comparison=Comparison({"architecture": first}))

    passed_over = Tally()
    golds = gold_files([gold] if isinstance(gold, str | Path) else gold, spec.reading, passed_over)
    matched = {n: prediction_files(p, golds, spec.reading, passed_over) for n, p in systems.items()}
    files = each_file_once(matched, passed_over)
    left_out = _missing(files, golds)
    trained_on = prediction_files(train, golds, spec.reading, passed_over) if train else {}
    items = ComparedItems(terms) if slices else None
    results: list[Result] = []
    profiles: dict[str, TreebankProfile] = {}
    for name, path in golds.items():  # one treebank in memory at a time
        treebank = _gold_treebank(name, path, spec)
        seen = _vocabulary(name, trained_on[name], spec) if name in trained_on else None
        again = functools.partial(_scored_again, name, path, spec)
        results += _results(treebank, files, scorings, items, seen, again)
        _check_metric(terms.metric, results[-1])
        tally = Tally() if profiles else +passed_over
        profiles[name] = profile_treebank(treebank, tally) | {"split_by": None}
    runs = sum(len(paths) for own in files.values() for paths in own.values())
    place = f"{len(golds)} treebanks" if len(golds) > 1 else next(iter(golds))
    plan = Plan(f"{', '.join(systems)} on {place}", [], profiles, left_out, **vars(terms))
    checksums = {n: file_checksums(itertools.chain(*own.values())) for n, own in files.items()}
    done = Status(runs, runs, 0, [])
    found = StudyResults(plan, Scores.of(results), done, systems=checksums, items=items)
    return write_report(found, folder, all_figures)


def _report_folder(out: str | Path) -> Path:
    place = Store(out)
    if place.is_remote:
        raise InputError("compare writes to a folder, not to a URI", "Name a folder.")
    folder = place.report_folder
    if place.exists() or (any(folder.glob("*")) and not (folder / LISTING).exists()):
        raise InputError("holds a study, or a report of other origin", "Choose another --out.", out)
    return folder


def _scorings(values: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Every combination of the scorer's settings."""
    choices = [value if isinstance(value, list) else [value] for value in values.values()]
    for name, listed in zip(values, choices, strict=True):
        if any(value in listed[:place] for place, value in enumerate(listed)):
            raise InputError(f"{name} lists a value twice", "Give each once.")
    return [dict(zip(values, one, strict=True)) for one in itertools.product(*choices)]


def _missing(files: _Files, golds: Mapping[str, Path]) -> list[str]:
    """A system may lack a treebank, but some system must have it."""
    for name, path in golds.items():
        if not any(name in own for own in files.values()):
            remedy = f"Leave it out, or put '{name}' into the paths of its predictions."
            raise InputError("no system has predictions for this gold file", remedy, path)
    return [
        f"{system} on {name}: no file of predictions"
        for system, own in files.items()
        for name in golds
        if name not in own
    ]


def _gold_treebank(name: str, path: Path, spec: TreebankSpec) -> Treebank:
    """A sentence without a group stays, as the predictions hold it too; it is only in `all`."""
    for setting, table in spec.joined.items():
        try:
            table_files(table.file)
        except NoSuchFile:
            raise InputError("no such file", f"Check `{setting}.file`.", table.file) from None
    try:
        return load_treebank(name, dataclasses.replace(spec, files=(str(path),)), whole=True)
    except BadTree as error:
        raise InputError(error.cause, "Mend the gold tree.", error.file, error.line) from None
    except InputError as error:
        if error.file is not None:
            raise
        raise InputError(error.cause, error.remedy, path) from None


def _vocabulary(name: str, paths: Sequence[Path], spec: TreebankSpec) -> Vocabulary:
    reading = TreebankSpec(files=tuple(map(str, paths)), trees=spec.trees, **spec.reading)
    return vocabulary_of(load_treebank(name, reading, whole=True).sentences)


def _scored_again(name: str, gold: Path, spec: TreebankSpec, path: Path, scoring: Any) -> Scored:
    """For example trees, as no treebank stays in memory."""
    treebank = _gold_treebank(name, gold, spec)
    return TASKS[treebank.kinds[0]].against(treebank)(path, scoring, Tally())


def _check_metric(metrics: Sequence[str], result: Result) -> None:
    task = TASKS[result.kind]
    for name in metrics:
        if name not in task.testable:
            cause = f"'{name}' is no metric of {result.kind} trees"
            raise setting_error("metric", cause, metric_suggestion(name, task.testable))
        if name not in task.fractions(result.counts):
            needed = "malformed=wrong" if name == "well_formed" else "align=true"
            raise setting_error("metric", f"'{name}' was not counted", f"Add --set {needed}.")


def _results(
    treebank: Treebank,
    files: _Files,
    scorings: Sequence[Mapping[str, Any]],
    items: ComparedItems | None,
    seen: Vocabulary | None,
    again: Callable[[Path, Any], Scored],
) -> Iterator[Result]:
    kind, sentences = treebank.kinds[0], treebank.sentences
    task = TASKS[kind]
    score_file = task.against(treebank)
    places = {
        name: [place for place, sentence in enumerate(sentences) if name in (ALL, sentence.group)]
        for name in (*treebank.groups, ALL)
    }
    sets = units_of([sentences[place] for place in kept] for kept in places.values())
    units = dict(zip(places, sets, strict=True))
    if items:
        items.add_gold(treebank, places)
    runs = (
        (system, seed, path)
        for system, own in files.items()
        for seed, path in enumerate(own.get(treebank.name, ()), 1)
    )
    for (system, seed, path), chosen in itertools.product(runs, scorings):
        scoring, tally = build(task.settings, dict(chosen)), Tally()
        scored = score_file(path, scoring, tally)
        evaluated = {}
        if items:
            evaluated = items.add_output(
                treebank, scored.record(seen), functools.partial(again, path, scoring)
            )
        axes = {"treebank": treebank.name, "language": treebank.language, "balance": "none"}
        run = axes | {"train_on": ALL, "architecture": system, "seed": seed, "data_seed": 1}
        run |= {n: v for n, v in vars(scoring).items() if n in chosen or n in task.always_shown}
        for test_on, kept in places.items():
            yield Result(
                axes=run | {"test_on": test_on},
                kind=kind,
                trial=f"{system}/{seed}/{path.name}",
                scoring=key_values(scoring),
                counts={name: column[kept] for name, column in scored.counts.items()},
                tally=+tally if test_on == ALL else Tally(),
                breakdown=scored.breakdown(kept),
                units=units[test_on],
                evaluated=(evaluated[test_on],) if items else (),
            )
