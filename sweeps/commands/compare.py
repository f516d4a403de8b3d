"""`compare`: the report for any parser's output files. Imports neither Ray, MLflow nor torch."""

import dataclasses
import itertools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...datasets.corpus.groups import label_sentences
from ...datasets.corpus.spec import ALL, TreebankSpec
from ...datasets.corpus.tables import read_table
from ...datasets.corpus.treebank import Treebank
from ...datasets.readers.formats import read_sentences
from ...datasets.sentence import Tally
from ...datasets.text import file_checksums, find_files, user_path
from ...infra.errors import InputError
from ...infra.settings import build
from ...infra.store.contents import Store
from ...stats.inference.units import units_of
from ..analysis.study_results import StudyResults
from ..plan.completion import Status
from ..plan.results import Point, Result
from ..report.build import LISTING, Report, write_report
from ..study.profiling import profile_treebank
from ..tasks.kinds import TASKS
from ..tasks.outputs.scored import FileScorer

_OF_THE_GOLD_FILE = ("groups", "document", "table", "trees", "language")


def compare(
    gold: str | Path,
    systems: Mapping[str, str | Path],
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    group: str | None = None,
    author: str | None = None,
    encoding: str | None = None,
) -> Report:
    """`systems` gives each name a pattern that matches one prediction file per seed.

    `settings` are the scorer's, where a list tries each value, and a treebank's `groups`,
    `document`, `table`, `trees` and `language`.
    """
    folder, values = _report_folder(out), dict(settings or {})
    own = {key: values.pop(key) for key in _OF_THE_GOLD_FILE if key in values}
    own |= {"files": [str(gold)], "group": group, "author": author, "encoding": encoding}
    treebank = _read_gold(user_path(gold), build(TreebankSpec, own))
    choices = [value if isinstance(value, list) else [value] for value in values.values()]
    for name, listed in zip(values, choices, strict=True):
        if any(value in listed[:place] for place, value in enumerate(listed)):
            raise InputError(f"{name} lists a value twice", "Give each once.")
    scorings = [dict(zip(values, one, strict=True)) for one in itertools.product(*choices)]
    if not systems or not scorings:
        raise InputError("there is nothing to compare", "Name a system, and leave no list empty.")
    files = {name: _seed_files(pattern, user_path(gold)) for name, pattern in systems.items()}
    checksums = {name: file_checksums(paths) for name, paths in files.items()}
    tally = Tally()
    for name, sums in checksums.items():
        tally[f"files of {name} that are copies of another"] = len(sums) - len({*sums.values()})
    score_file = TASKS[treebank.kinds[0]].against(treebank)
    results = [
        result
        for name, paths in files.items()
        for seed, path in enumerate(paths, 1)
        for scoring in scorings
        for result in _results(treebank, score_file, name, seed, path, scoring)
    ]
    runs = sum(map(len, files.values()))
    material = StudyResults(
        study=f"{', '.join(systems)} on {treebank.name}",
        planned=[Point(result.axes, result.kind) for result in results],
        results=results,
        treebanks={treebank.name: profile_treebank(treebank, tally) | {"split_by": None}},
        status=Status(runs, runs, 0, []),
        systems=checksums,
    )
    return write_report(material, folder)


def _report_folder(out: str | Path) -> Path:
    place = Store(out)
    if place.is_remote:
        raise InputError("compare writes to a folder, not to a URI", "Name a folder.")
    folder = place.report_folder
    if place.exists() or (any(folder.glob("*")) and not (folder / LISTING).exists()):
        raise InputError("holds a study, or a report of other origin", "Choose another --out.", out)
    return folder


def _read_gold(path: Path, spec: TreebankSpec) -> Treebank:
    """A sentence without a group stays, as the predictions hold it too; it is only in `all`."""
    if not path.is_file():
        raise InputError("is not a file", "Give the gold trees as one file.", path)
    tally, notes = Tally(), Tally()
    read = list(read_sentences(path, spec.trees, tally, encoding=spec.encoding))
    if not read:
        raise InputError("holds no sentence", "Check the file.", path)
    table_files = [user_path(spec.table.file)] if spec.table else []
    table = read_table(table_files[0], spec.table, tally) if spec.table else None
    labelled, groups = label_sentences(read, spec, table, notes)
    ungrouped, _ = label_sentences(
        read, dataclasses.replace(spec, group=None, groups={}), table, Tally()
    )
    tally.update({note.replace("left out", "in no group"): n for note, n in notes.items()})
    sentences = [a or b or c for a, b, c in zip(labelled, ungrouped, read, strict=True)]
    checksums = file_checksums([path, *table_files])
    return Treebank(path.stem, spec, sentences, groups, "sentence", None, +tally, checksums)


def _seed_files(pattern: str | Path, gold: Path) -> list[Path]:
    """In natural order, so that seed10 follows seed9."""

    def natural(path: Path) -> list[Any]:
        parts = re.split(r"([0-9]+)", str(path))
        return [int(part) if place % 2 else part for place, part in enumerate(parts)]

    paths = sorted(find_files([pattern]), key=natural)
    for path in paths:
        if not path.is_file():
            raise InputError("is not a file", "Save the predictions first.", path)
        if path.samefile(gold):
            raise InputError("the gold file is among the predictions", "Narrow the pattern.", path)
    return paths


def _results(
    treebank: Treebank,
    score_file: FileScorer,
    system: str,
    seed: int,
    path: Path,
    chosen: Mapping[str, Any],
) -> Iterator[Result]:
    (kind, *_), tally = treebank.kinds, Tally()
    scorer = TASKS[kind]
    scoring = build(scorer.settings, dict(chosen))
    scored = score_file(path, scoring, tally)

    axes = {"treebank": treebank.name, "language": treebank.language, "balance": "none"}
    run = axes | {"train_on": ALL, "architecture": system, "seed": seed, "data_seed": 1}
    run |= {n: v for n, v in vars(scoring).items() if n in chosen or n in scorer.always_shown}
    for test_on in (*treebank.groups, ALL):
        kept = [
            n for n, sentence in enumerate(treebank.sentences) if test_on in (ALL, sentence.group)
        ]
        yield Result(
            axes=run | {"test_on": test_on},
            kind=kind,
            trial=f"{system}/{seed}/{path.name}",
            scoring=vars(scoring),
            counts={name: column[kept] for name, column in scored.counts.items()},
            tally=+tally if test_on == ALL else Tally(),
            breakdown=scored.breakdown(kept),
            units=units_of([treebank.sentences[place] for place in kept]),
        )
