"""A table apart from its look, and how it is written in Markdown and LaTeX."""

import itertools
import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Entry:
    text: str
    spread: str = ""
    bold: bool = False
    marks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    name: str
    """The stem of its files."""
    title: str
    header: list[tuple[str, str]]
    """Per column: the heading that it shares with its neighbours, if any, and its own."""
    rows: list[list[Entry]]
    labels: int = 1
    """The leading columns that hold names, not numbers."""
    notes: list[str] = field(default_factory=list)
    headline: bool = False
    """Whether the terminal shows it too."""

    def spans(self) -> list[tuple[str, int]]:
        """The shared headings with their widths; empty if there are none."""
        runs = itertools.groupby(upper for upper, _ in self.header)
        spans = [(upper, len(list(run))) for upper, run in runs]
        return spans if any(upper for upper, _ in spans) else []


MISSING = Entry("–")


def over_seeds(values: Sequence[float], *, spread: bool = True) -> Entry:
    """Mean and sample standard deviation."""
    if not values:
        return MISSING
    deviation = f"±{statistics.stdev(values):.2f}" if spread and len(values) > 1 else ""
    return Entry(f"{statistics.fmean(values):.2f}", deviation)


def entries(*values: object) -> list[Entry]:
    return [Entry(f"{v:,}" if type(v) is int else shown(v)) for v in values]


def shown(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def columns(*names: str) -> list[tuple[str, str]]:
    return [("", name) for name in names]


def described(axes: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> str:
    """Axes in a few words: `sl_rog, graph, length-matched, rare_threshold 0`."""
    named = dict(axes)
    plain = [str(named.pop(name)) for name in ("treebank", "architecture") if name in named]
    rest = [f"{name} {shown(value)}" for name, value in named.items() if name != "language"]
    return ", ".join(plain + rest)


def slug(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text).strip("-")[:180]


def to_markdown(table: Table) -> str:
    def text(value: str) -> str:
        return re.sub(r"([\\`*|<>\[\]&]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(value.split()))

    def cell(entry: Entry) -> str:
        value = f"**{text(entry.text)}**" if entry.bold else text(entry.text)
        marks = f"<sup>{text(','.join(entry.marks))}</sup>" if entry.marks else ""
        return f"{value}{marks} {entry.spread}".strip()

    rows = [
        [text(" ".join(names)) for names in table.header],
        ["---" if place < table.labels else "---:" for place in range(len(table.header))],
        *([cell(entry) for entry in row] for row in table.rows),
    ]
    body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join([f"**{text(table.title)}**", body, *map(text, table.notes)]) + "\n"


_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"±": r"$\pm$", "–": "--", "\n": " "}
)


def to_latex(table: Table) -> str:
    """Needs the package booktabs."""

    def cell(entry: Entry) -> str:
        value, marks, spread = (
            part.translate(_LATEX) for part in (entry.text, ",".join(entry.marks), entry.spread)
        )
        value = rf"\textbf{{{value}}}" if entry.bold else value
        value += rf"\textsuperscript{{{marks}}}" if marks else ""
        return value + (rf" {{\scriptsize {spread}}}" if spread else "")

    def row(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    alignment = "l" * table.labels + "r" * (len(table.header) - table.labels)
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
    ]
    if spans := table.spans():
        lines.append(row(rf"\multicolumn{{{n}}}{{c}}{{{t.translate(_LATEX)}}}" for t, n in spans))
        ends = itertools.accumulate(width for _, width in spans)
        ruled = [(end - n + 1, end) for (t, n), end in zip(spans, ends, strict=True) if t]
        lines.append("".join(rf"\cmidrule(lr){{{start}-{end}}}" for start, end in ruled))
    lines += [row(name.translate(_LATEX) for _, name in table.header), r"\midrule"]
    lines += [row(map(cell, entries)) for entries in table.rows]
    caption = " ".join([f"{table.title}.", *table.notes]).translate(_LATEX)
    lines += [r"\bottomrule", r"\end{tabular}", rf"\caption{{{caption}}}", r"\end{table}"]
    return "\n".join(lines) + "\n"
