"""The files that the page carries inside it, so that a copy of it alone is enough."""

import base64
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from . import paper
from .files import path_of
from .formats.figure import Figure
from .formats.table import Table
from .sections.examples import TreeFigure

_LARGEST_UNPACKED = 100_000
"""In bytes. A large study has megabytes of CSV, which pack to a fraction."""
_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".json": "application/json",
    ".md": "text/markdown",
    ".pdf": "application/pdf",
    ".tex": "application/x-tex",
    ".zip": "application/zip",
}
_RESULTS = {
    "findings.csv": "Every finding, with its interval, p value and reading",
    "results.csv": "Every test score of every model",
    "dev.csv": "Every candidate of the search, with its settings and its dev score",
    "tests.csv": "Every single test",
    "where.csv": "Every slice of every primary finding",
    "usage.csv": "How often each group uses each relation or construction",
    "breakdown.csv": "Counts for precision and recall, by length, depth and label",
}
_PAPER = "The main tables and figures and the methods in LaTeX, with a main.tex that sets them all"


@dataclass(frozen=True)
class Download:
    name: str
    """Under which the browser saves it."""
    content: bytes
    label: str

    @property
    def address(self) -> str:
        kind = _MEDIA_TYPES[PurePosixPath(self.name).suffix]
        return f"data:{kind};base64,{base64.b64encode(self.content).decode()}"


@dataclass(frozen=True)
class Downloads:
    files: Mapping[str, bytes]
    """By their paths in the report's folder."""

    def of(self, item: Table | Figure) -> list[Download]:
        """Named as in a paper, so that a figure's .tex finds its .pdf beside it."""
        if isinstance(item, Table):
            kinds = {"tex": self.files[path_of(item, "tex")]}
        else:
            kinds = {"pdf": self.files[path_of(item, "pdf")]}
            kinds["tex"] = paper.figure_latex(item).encode()
        kinds["csv"] = self.files[path_of(item, "csv")]
        return [_download(paper.stem_of(item), *kind) for kind in kinds.items()]

    def of_trees(self, figure: TreeFigure, number: int) -> list[Download]:
        trees, preamble = paper.examples_latex(figure, number).encode(), "examples-preamble.tex"
        needed = Download(preamble, self.files[f"{paper.FOLDER}/{preamble}"], "its preamble")
        return [_download(f"examples-{number}", "tex", trees), needed]

    def of_methods(self) -> list[Download]:
        return [_download("methods", s, self.files[f"methods.{s}"]) for s in ("tex", "md", "json")]

    def of_study(self) -> list[tuple[Download, str]]:
        """The paper's folder and the tables of results that have rows, each with what it holds."""
        own = {
            path: file for path, file in self.files.items() if path.startswith(f"{paper.FOLDER}/")
        }
        found = [(Download("paper.zip", _zipped(own), "paper.zip"), _PAPER)]
        for name, about in _RESULTS.items():
            if (content := self.files.get(name, b"")).count(b"\n") > 1:
                found.append((_download(name.removesuffix(".csv"), "csv", content), about))
        return found


def _download(stem: str, suffix: str, content: bytes) -> Download:
    if suffix == "csv" and len(content) > _LARGEST_UNPACKED:
        suffix, content = "csv.zip", _zipped({f"{stem}.csv": content})
    return Download(f"{stem}.{suffix}", content, f".{suffix}")


def _zipped(files: Mapping[str, bytes]) -> bytes:
    """Without dates, so that the same results give the same page."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
