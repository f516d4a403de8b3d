"""The files beside the page: what each holds, and where it lies."""

import json
from collections.abc import Mapping, Sequence

import pandas as pd

from ..analysis.study_results import StudyResults
from . import paper
from .contents import COST, FINDINGS, SCORES, WHERE, Section
from .first_screen import FirstScreen
from .formats.figure import Figure
from .formats.figure_writer import Drawn
from .formats.table import Table
from .formats.table_writer import latex_text, markdown_text, to_latex, to_markdown
from .frames import figure_frame, table_frame, to_csv
from .sections.settings import methods_of

TABLES, FIGURES = "tables", "figures"
FOLDERS = (paper.FOLDER, TABLES, FIGURES)


def report_files(
    study: StudyResults,
    screen: FirstScreen,
    sections: Sequence[Section],
    results: Mapping[str, pd.DataFrame],
    drawn: Mapping[str, Drawn],
) -> dict[str, bytes]:
    """All but the page, by their paths in the report's folder. `results` are the loose tables."""
    texts = {f"{name}.csv": to_csv(frame) for name, frame in results.items()}
    texts |= {"summary.txt": str(screen), **_methods(study, sections[-1].remarks)}
    files = {name: text.encode() for name, text in texts.items()}
    for item in (item for section in sections for item in section.items):
        files |= _table_files(item) if isinstance(item, Table) else _figure_files(item, drawn)
    return files | _paper_files(screen, sections, drawn)


def path_of(item: Table | Figure, suffix: str) -> str:
    return f"{TABLES if isinstance(item, Table) else FIGURES}/{item.name}.{suffix}"


def _table_files(table: Table) -> dict[str, bytes]:
    texts = {"md": to_markdown(table), "tex": to_latex(table), "csv": to_csv(table_frame(table))}
    return {path_of(table, suffix): text.encode() for suffix, text in texts.items()}


def _figure_files(figure: Figure, drawn: Mapping[str, Drawn]) -> dict[str, bytes]:
    own, numbers = drawn[figure.name], to_csv(figure_frame(figure)).encode()
    kinds = {"pdf": own.pdf, "png": own.png, "csv": numbers}
    return {path_of(figure, suffix): content for suffix, content in kinds.items()}


def _methods(study: StudyResults, prose: Sequence[str]) -> dict[str, str]:
    texts = {"methods.json": json.dumps(methods_of(study), indent=2, ensure_ascii=False) + "\n"}
    for suffix, escaped in (("md", markdown_text), ("tex", latex_text)):
        last = f"Every setting is in methods.json. Signature: {study.signature}."
        texts[f"methods.{suffix}"] = "\n\n".join(map(escaped, [*prose, last])) + "\n"
    return texts


def _paper_files(
    screen: FirstScreen, sections: Sequence[Section], drawn: Mapping[str, Drawn]
) -> dict[str, bytes]:
    main = [item for s in sections if s.title in (FINDINGS, SCORES) for item in s.items]
    main += [f for s in sections if s.title == WHERE for f in s.items if isinstance(f, Figure)]
    trees = [figure for section in sections for figure in section.trees]
    cost = next((section for section in sections if section.title == COST), None)
    prose, (settings,) = sections[-1].remarks, sections[-1].items
    assert isinstance(settings, Table)
    return paper.paper_files(screen, main, prose, settings, drawn, trees, cost)
