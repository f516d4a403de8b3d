"""Puts the report together and writes its folder."""

import base64
import dataclasses
import functools
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...infra.files import parse_json
from ...infra.store.contents import Store
from ...infra.store.places import Folder, Place, below, place_at
from ..analysis.families import compare_all
from ..analysis.findings import find, topics_of
from ..analysis.power import power_warnings
from ..analysis.resampling import resample_all
from ..analysis.study_results import StudyResults, read_study_results
from ..plan.completion import Status
from ..plan.plan import Plan
from ..plan.results import real
from .render.charts import Figure, draw
from .render.table import Table, latex_text, markdown_text, to_latex, to_markdown
from .sections.audit import audit_flags
from .sections.methods import methods_of, methods_paragraphs
from .sections.missing import missing_results
from .sections.order import CHOICES, Section, sections_of
from .sections.wording import Statement, statements, summary

if TYPE_CHECKING:
    import pandas as pd

LISTING = ".files.json"


@dataclass(frozen=True)
class Report:
    page: Path
    status: Status
    summary: str
    statements: list[Statement]
    warnings: list[str]
    """What is missing, and what the design cannot show."""
    sections: list[Section]
    methods: list[str]
    results: "pd.DataFrame"
    tests: "pd.DataFrame"
    findings: "pd.DataFrame"
    breakdown: "pd.DataFrame"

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
    def frames(self) -> dict[str, "pd.DataFrame"]:
        """Every table by the stem of its files, with unrounded numbers."""
        from .render.frames import table_frame

        return {table.name: table_frame(table) for table in self.tables}


def write_report(material: StudyResults, folder: Path) -> Report:
    from .render import frames

    findings = find(topics_of(material.planned, material.questions), material.results)
    families = compare_all(real(material.planned), material.real)
    methods = methods_of(material)
    report = Report(
        page=folder / "index.html",
        status=material.status,
        summary=summary(findings),
        statements=statements(findings),
        warnings=missing_results(material) + power_warnings(material.planned, material.questions),
        sections=_named_apart(
            sections_of(material, findings, families, resample_all(material.real))
        ),
        methods=methods_paragraphs(methods, findings),
        results=frames.results_frame(material.results),
        tests=frames.tests_frame(families),
        findings=frames.findings_frame(findings),
        breakdown=frames.breakdown_frame(material.real),
    )
    texts = {
        f"{name}.csv": frames.to_csv(getattr(report, name))
        for name in ("results", "tests", "findings", "breakdown")
    }
    texts["methods.json"] = json.dumps(methods, indent=2, ensure_ascii=False) + "\n"
    for suffix, escaped in (("md", markdown_text), ("tex", latex_text)):
        texts[f"methods.{suffix}"] = "\n\n".join(map(escaped, report.methods)) + "\n"
    for table in report.tables:
        texts |= {f"{table.name}.md": to_markdown(table), f"{table.name}.tex": to_latex(table)}
    files = {name: text.encode() for name, text in texts.items()}
    for figure in report.figures:
        files[f"{figure.name}.png"], files[f"{figure.name}.pdf"] = draw(figure)
    files[report.page.name] = _page(material, report, files).encode()
    _replace_files(Folder(folder), files)
    return report


def write_store_report(plan: Plan, store: Store) -> Report:
    """A URI gets the files too; `page` is then the copy in the user's cache."""
    report = write_report(read_study_results(plan, store), store.report_folder)
    if store.is_remote:
        _copy(Folder(store.report_folder), place_at(below(store.location, "report")))
    return report


def fetch_report(store: Store) -> None:
    """From a URI into the user's cache."""
    _copy(place_at(below(store.location, "report")), Folder(store.report_folder))


def _copy(source: Place, target: Place) -> None:
    names = [Path(name).name for name in parse_json(source.read(LISTING)) or ()]
    _replace_files(target, {name: source.read(name) or b"" for name in names})


def _named_apart(sections: Sequence[Section]) -> list[Section]:
    """Users' names may differ only in case, or in characters that a file's name leaves out."""
    seen: Counter[tuple[type, str]] = Counter()

    def renamed(item: Table | Figure) -> Table | Figure:
        seen[key := (type(item), item.name.casefold())] += 1
        return dataclasses.replace(item, name=f"{item.name}+{seen[key]}") if seen[key] > 1 else item

    return [dataclasses.replace(part, items=list(map(renamed, part.items))) for part in sections]


def _replace_files(place: Place, files: dict[str, bytes]) -> None:
    """The last report's files go, so that none is stale; files that the user added stay."""
    for name in set(parse_json(place.read(LISTING)) or ()) - set(files):
        place.remove(Path(name).name)
    place.write(LISTING, json.dumps(list(files)).encode())
    for name, content in files.items():
        place.write(name, content)


def _page(material: StudyResults, report: Report, files: dict[str, bytes]) -> str:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["png"] = lambda figure: base64.b64encode(files[f"{figure.name}.png"]).decode()
    templates.tests["table"] = lambda item: isinstance(item, Table)
    flags = len(audit_flags(material.treebanks))
    return templates.get_template("page.html").render(material=material, report=report, flags=flags)
