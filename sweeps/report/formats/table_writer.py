"""A table as Markdown, HTML and LaTeX, laid out by tabulate and pandas.

Cells are escaped here: each mixes users' text with our markup, which they cannot tell apart.
"""

import dataclasses
import html
import itertools
import math
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from tabulate import tabulate

from .figure import COLUMN_WIDTH
from .table import Entry, Table

# Not pylatexenc's table: that leaves `|` and a row's leading `[` or `*` as they are, and writes
# letters such as ð, ą and Ж as commands that plain LaTeX stops at.
_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"±": r"$\pm$", "–": "--", "−": "$-$", "→": r"$\rightarrow$", "…": r"\ldots{}"}
    | {"†": r"$^\dagger$"}
    | dict.fromkeys(map(chr, range(32)), " ")
)
_LONG_LABEL = 32
_ROWS_A_PAGE = 52
_LETTER_WIDTH, _COLUMN_GAP = 4.7, 8.0
"""In points, for small type."""


def markdown_text(value: str) -> str:
    return re.sub(r"([\\`*|<>\[\]&$~]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(value.split()))


def html_text(value: str) -> str:
    return html.escape(" ".join(value.split()))


def latex_text(value: str) -> str:
    return value.translate(_LATEX_ESCAPES)


def latex_name(name: str) -> str:
    """For LaTeX's labels and file names. Other letters stand as their numbers."""
    return re.sub(r"[^A-Za-z0-9-]", lambda m: "-" if m[0].isascii() else f"u{ord(m[0]):x}", name)


@dataclass(frozen=True)
class _Markup:
    """How a format writes the parts of an entry."""

    escaped: Callable[[str], str]
    bold: str
    marks: str
    spread: str
    minus: str = "-"

    def rows(self, table: Table) -> list[list[str]]:
        return [list(map(self._cell, row)) for row in table.rows]

    def _cell(self, entry: Entry) -> str:
        text = self.escaped(entry.text)
        if entry.value is not None and text.startswith("-"):
            text = self.minus + text[1:]
        text = self.bold % text if entry.bold else text
        text += self.marks % self.escaped(",".join(entry.marks)) if entry.marks else ""
        return text + (self.spread % self.escaped(entry.spread) if entry.spread else "")


_MARKDOWN = _Markup(markdown_text, "**%s**", "<sup>%s</sup>", " %s")
_HTML = _Markup(html_text, "<b>%s</b>", "<sup>%s</sup>", " <small>%s</small>")
_LATEX = _Markup(latex_text, r"\textbf{%s}", r"\textsuperscript{%s}", r" {\scriptsize %s}", "$-$")


def to_markdown(table: Table) -> str:
    """Markdown has no shared headings, so each column repeats its own."""
    header = [markdown_text(" ".join(names)) for names in table.header]
    body = tabulate(
        _MARKDOWN.rows(table), header, "pipe", colalign=table.sides(), disable_numparse=True
    )
    notes = map(markdown_text, filter(None, [*table.notes, table.signature]))
    return "\n\n".join([f"**{markdown_text(table.title)}**", body, *notes]) + "\n"


def to_html(table: Table) -> str:
    """Without title and notes. Names and shared headings get a class, for the style sheet."""

    def with_labels(cells: Sequence[str]) -> list[str]:
        names = (f'<div class="label{" long" * (len(c) > _LONG_LABEL)}">{c}</div>' for c in cells)
        return [*itertools.islice(names, table.labels), *cells[table.labels :]]

    shared, own = ([html_text(names[n]) for names in table.header] for n in (0, 1))
    shared = [text and f'<div class="span">{text}</div>' for text in shared]
    frame = _frame(list(map(with_labels, _HTML.rows(table))), shared, with_labels(own))
    return str(frame.to_html(index=False, escape=False, sparsify=True, border=0))


def to_latex(table: Table) -> str:
    """A float for each page that it takes. Needs the packages booktabs and graphicx."""
    return "\n".join(map(_page_as_latex, pages_of(table)))


def pages_of(table: Table) -> list[Table]:
    """A long table in parts of about equal length, each of which fits a page of a paper."""
    size = math.ceil(len(table.rows) / math.ceil(len(table.rows) / _ROWS_A_PAGE))
    return [
        dataclasses.replace(
            table,
            name=table.name + f"-{page}" * (page > 1),
            title=table.title + ", continued" * (page > 1),
            rows=table.rows[start : start + size],
            notes=table.notes if page == 1 else [],
        )
        for page, start in enumerate(range(0, len(table.rows), size), 1)
    ]


def _page_as_latex(table: Table) -> str:
    """In one column if it fits there, else across the page."""
    letters = sum(
        max(len(name), *(len(row[place].text) + 0.8 * len(row[place].spread) for row in table.rows))
        for place, (_, name) in enumerate(table.header)
    )
    letters = max(letters, sum(len(upper) for upper, _ in table.spans()))
    wide = _LETTER_WIDTH * letters + _COLUMN_GAP * len(table.header) > COLUMN_WIDTH
    body = [r"\small\setlength{\tabcolsep}{4pt}", _latex_tabular(table)]
    caption = latex_text(" ".join([f"{table.title}.", *table.notes]))
    signature = " ".join(table.signature.split())
    return f"% {signature}\n" + latex_float("table", body, caption, table.name, wide)


def latex_float(kind: str, body: Sequence[str], caption: str, name: str, wide: bool = False) -> str:
    """A table or a figure, in one column or across the page. The caption is LaTeX already."""
    environment = kind + "*" * wide
    lines = [rf"\begin{{{environment}}}[tp]", r"\centering", *body, rf"\caption{{{caption}}}"]
    lines += [rf"\label{{{kind[:3]}:{latex_name(name)}}}", rf"\end{{{environment}}}"]
    return "\n".join(lines) + "\n"


def _latex_tabular(table: Table) -> str:
    """A wide one shrinks to the line."""
    shared, own = ([latex_text(names[n]) for names in table.header] for n in (0, 1))
    sides = "".join(side[0] for side in table.sides())
    tabular = frame_as_latex(_frame(_LATEX.rows(table), shared, own), column_format=sides)
    if spans := table.spans():  # pandas draws no rule under a shared heading
        ends = itertools.accumulate(width for _, width in spans)
        ruled = [(end - n + 1, end) for (text, n), end in zip(spans, ends, strict=True) if text]
        rules = "".join(rf"\cmidrule(lr){{{start}-{end}}}" for start, end in ruled)
        tabular = tabular.replace("\\\\\n", f"\\\\\n{rules}\n", 1)
    shrunk = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
    return f"{shrunk}{{%\n{tabular.rstrip()}}}"


def frame_as_latex(frame: pd.DataFrame, **options: Any) -> str:
    """Of cells that are LaTeX already, with all rows, whatever the user's options for pandas."""
    spans = {"sparsify": True, "multicolumn": True, "multicolumn_format": "c"}
    options = {"longtable": False, **spans, **options}
    limits = {"max_elements": sys.maxsize, "max_rows": None, "max_columns": None}
    pairs = (part for name, limit in limits.items() for part in (f"styler.render.{name}", limit))
    with pd.option_context(*pairs, "styler.latex.environment", None):
        return str(frame.to_latex(index=False, escape=False, **options))


def _frame(rows: list[list[str]], shared: list[str], own: list[str]) -> pd.DataFrame:
    levels = [pd.Index(names, dtype=object) for names in (shared, own)]
    columns = pd.MultiIndex.from_arrays(levels) if any(shared) else levels[1]
    return pd.DataFrame(rows, columns=columns, dtype=object)
