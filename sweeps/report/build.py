"""Puts the report together and writes `report/`."""

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...infra.files import read_json, write_atomically, write_json
from ...infra.store import Store
from ..plan import Plan, Status, status_of
from ..results import compare_groups, read_results
from . import overview
from .figures import Figure, threshold_figures
from .groups import group_tables
from .replicability import replicability_tables
from .table import Table, to_latex, to_markdown

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Report:
    page: Path
    status: Status
    sections: dict[str, list[Table]]
    figures: list[Figure]
    results: "pd.DataFrame"
    tests: "pd.DataFrame"

    @property
    def tables(self) -> list[Table]:
        return [table for tables in self.sections.values() for table in tables]


def write_report(plan: Plan, store: Store) -> Report:
    from .frames import results_frame, tests_frame, to_csv

    results = read_results(plan, store)
    families = compare_groups(plan, results)
    groups, choices = group_tables(results, families), replicability_tables(results)
    shown = {dict(cell)["treebank"] for cell in families}
    shown |= {r.axes["treebank"] for r in results if choices and r.kind == "constituency"}
    scores = [
        *overview.score_tables(
            [r for r in results if r.axes["treebank"] not in shown], headline=True
        ),
        *overview.score_tables([r for r in results if r.axes["treebank"] in shown], headline=False),
    ]
    sections = {
        "Training groups": groups,
        "Choices in parsing and scoring": [overview.treebank_table(plan), *choices],
        "Data": [
            overview.data_table(plan),
            overview.preprocessing_table(plan),
            overview.data_tally_table(plan),
            overview.trial_tally_table(plan, store, results),
        ],
        "All scores": scores,
    }
    sections = {title: [t for t in tables if t.rows] for title, tables in sections.items()}
    report = Report(
        page=store.report_folder / "index.html",
        status=status_of(plan, store),
        sections={title: tables for title, tables in sections.items() if tables},
        figures=threshold_figures(results),
        results=results_frame(results),
        tests=tests_frame(families),
    )
    texts = {"results.csv": to_csv(report.results), "tests.csv": to_csv(report.tests)}
    for table in report.tables:
        texts |= {f"{table.name}.md": to_markdown(table), f"{table.name}.tex": to_latex(table)}
    texts[report.page.name] = _page(plan, report)
    files = {name: text.encode() for name, text in texts.items()}
    for figure in report.figures:
        files |= {f"{figure.name}.png": figure.png, f"{figure.name}.pdf": figure.pdf}
    _replace_files(store.report_folder, files)
    return report


def _replace_files(folder: Path, files: dict[str, bytes]) -> None:
    """The last report's files go, so that none is stale; files that the user added stay."""
    listing = folder / ".files.json"
    for name in set(read_json(listing) or ()) - set(files):
        (folder / Path(name).name).unlink(missing_ok=True)
    write_json(listing, list(files))
    for name, content in files.items():
        write_atomically(folder / name, content)


def _page(plan: Plan, report: Report) -> str:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return templates.get_template("page.html").render(plan=plan, report=report)
