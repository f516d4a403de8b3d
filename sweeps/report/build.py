"""Puts the report together and writes its folder."""

import dataclasses
import functools
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pandas as pd

from ...infra.files import parse_json
from ...infra.store.contents import Store
from ...infra.store.places import Folder, Place, below, place_at
from ..analysis.analyse import Analysis
from ..analysis.notes import NoteKind
from ..analysis.seed_warnings import seed_warnings
from ..analysis.study_results import StudyResults, read_study_results
from ..plan.completion import Status
from ..plan.item_records import ItemRecords
from ..plan.plan import Plan
from . import frames
from .contents import CHOICES, Section, sections_of
from .files import FOLDERS, report_files
from .first_screen import FirstScreen, exhibits_of
from .formats.figure import Figure
from .formats.figure_writer import draw
from .formats.table import Table
from .page import notebook_html, page_html
from .sections.data import as_trained
from .sections.missing import missing_results

LISTING = ".files.json"
_CSV_FILES = ("results", "tests", "findings", "breakdown", "where", "usage", "dev")


@dataclass(frozen=True, repr=False)
class Report:
    page: Path
    status: Status
    warnings: list[str]
    """What is missing, and what the design cannot show."""
    sections: list[Section]
    results: pd.DataFrame
    tests: pd.DataFrame
    findings: pd.DataFrame
    breakdown: pd.DataFrame
    where: pd.DataFrame
    usage: pd.DataFrame
    screen: FirstScreen
    """What the page and the terminal open with."""
    analysis: Analysis
    dev: pd.DataFrame | None = None
    """Where the study has a search."""

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        return notebook_html(self.screen, self.page)

    def __repr__(self) -> str:
        return f"{self.screen}\nThe rest is in {self.page}"

    @property
    def tables(self) -> list[Table]:
        return [item for part in self.sections for item in part.items if isinstance(item, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [item for part in self.sections for item in part.items if isinstance(item, Figure)]

    @property
    def ranking(self) -> list[str]:
        return [text for part in self.sections if part.title == CHOICES for text in part.remarks]

    @functools.cached_property
    def frames(self) -> dict[str, pd.DataFrame]:
        """Every table by the stem of its files, with unrounded numbers."""
        return {table.name: frames.table_frame(table) for table in self.tables}


def write_report(given: StudyResults, folder: Path, all_figures: bool = False) -> Report:
    """Of the figures in the folded sections only the first are drawn, unless `all_figures`."""
    analysis = Analysis(given)
    study = analysis.study
    exhibits = exhibits_of(analysis, as_trained(study.plan.treebanks, study.plan.trials))
    screen, sections = exhibits.screen, _named_apart(sections_of(analysis, exhibits, all_figures))
    cautions = [str(note) for note in screen.warnings if note.kind != NoteKind.UNFINISHED]
    report = Report(
        page=folder / "index.html",
        status=study.status,
        warnings=[*missing_results(study), *cautions, *seed_warnings(study.real, study.design)],
        sections=sections,
        results=frames.results_frame(study.results),
        tests=frames.tests_frame(analysis.families),
        findings=frames.findings_frame(analysis.findings),
        breakdown=frames.breakdown_frame(study.real.finished()),
        where=frames.where_frame(analysis.where),
        usage=frames.usage_frame(analysis.usage),
        screen=screen,
        analysis=analysis,
        dev=frames.dev_frame(analysis) if analysis.tuned else None,
    )
    loose = {name: frame for name in _CSV_FILES if (frame := getattr(report, name)) is not None}
    drawn = {figure.name: draw(figure) for figure in report.figures}
    files = report_files(study, screen, sections, loose, drawn)
    files[report.page.name] = page_html(screen, sections, files, drawn, study.signature).encode()
    _replace_files(Folder(folder), files)
    return report


def write_store_report(
    plan: Plan, store: Store, items: ItemRecords | None, all_figures: bool = False
) -> Report:
    """A URI gets the files too; `page` is then the copy in the user's cache."""
    report = write_report(read_study_results(plan, store, items), store.report_folder, all_figures)
    if store.is_remote:
        _copy(Folder(store.report_folder), place_at(below(store.location, "report")))
    return report


def fetch_report(store: Store) -> None:
    """From a URI into the user's cache."""
    _copy(place_at(below(store.location, "report")), Folder(store.report_folder))


def _copy(source: Place, target: Place) -> None:
    _replace_files(target, {name: source.read(name) or b"" for name in _listed_files(source)})


def _listed_files(place: Place) -> list[str]:
    """Whatever the listing says, no name leads out of the report's folder."""
    paths = map(PurePosixPath, parse_json(place.read(LISTING)) or ())
    return [str(path) if str(path.parent) in FOLDERS else path.name for path in paths]


def _named_apart(sections: Sequence[Section]) -> list[Section]:
    """Users' names may differ only in case, or in characters that a file's name leaves out."""
    seen: Counter[tuple[type, str]] = Counter()

    def renamed(item: Table | Figure) -> Table | Figure:
        seen[key := (type(item), item.name.casefold())] += 1
        return dataclasses.replace(item, name=f"{item.name}+{seen[key]}") if seen[key] > 1 else item

    return [dataclasses.replace(part, items=list(map(renamed, part.items))) for part in sections]


def _replace_files(place: Place, files: dict[str, bytes]) -> None:
    """The last report's files go, so that none is stale; files that the user added stay."""
    for name in set(_listed_files(place)) - set(files):
        place.remove(name)
    place.write(LISTING, json.dumps(list(files)).encode())
    for name, content in files.items():
        place.write(name, content)
