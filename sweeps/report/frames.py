"""The report's CSV files and tables, as pandas frames."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from ...stats.inference.judge import Verdict
from ...stats.scoring.breakdown import summed
from ..analysis.analyse import Analysis
from ..analysis.findings import Finding
from ..analysis.hypotheses import REST
from ..analysis.single_tests import Family
from ..analysis.usage import Usage
from ..analysis.where import Where
from ..plan.results import Result
from ..plan.scores import Scores
from .formats.figure import Figure, ForestPlot, Series
from .formats.table import MISSING, Entry, Table
from .sections.search import candidate_rows
from .words.names import ends_of
from .words.where import share_of

_CELL = ("treebank", "language", "balance", "architecture", "rare_threshold")
_RESULT_START = ("trial", *_CELL[:3], "train_on", "architecture", "seed", "rare_threshold")
_FLOATS = {"value", "difference", "low", "high", "p", "p_holm", "detectable", "raw_gap", "raw_p"}
_FLOATS |= {
    "bound",
    "others_low",
    "others_high",
    "excess",
    "excess_low",
    "excess_high",
    "contribution",
    "share",
    "rate_a",
    "rate_b",
}
_INFERENCE = ("metric", "a", "b", "method", "difference", "low", "high", "p", "p_holm")
_ANSWER = ("verdict", "basis", "general", "placebos", "detectable", "raw_gap", "raw_p", "reason")
_READING = ("primary", "reading", "bound", "speaks_for")
_ACROSS = ("treebanks", "higher_on", "lower_on", "others_low", "others_high")
_SLICE: tuple[str, ...] = (
    "metric",
    "by",
    "slice",
    "words",
    "difference",
    "low",
    "high",
    "excess",
    "excess_low",
)
_SLICE += ("excess_high", "contribution", "share", "detectable", "reading", "named", "treebanks")
_USE = (
    "treebank",
    "by",
    "slice",
    "a",
    "b",
    "rate_a",
    "rate_b",
    "low",
    "high",
    "reading",
    "uses",
    "named",
)
_BIN_COUNTS = ("gold_found", "gold", "predicted_right", "predicted")


def results_frame(results: Iterable[Result]) -> pd.DataFrame:
    results = list(results)
    real = {"placebo": 0} if any("placebo" in result.axes for result in results) else {}
    rows = [
        real | result.axes | {"trial": result.trial, "metric": metric, "value": value}
        for result in results
        for metric, value in result.metrics.items()
    ]
    return _frame(rows, _RESULT_START, ("test_on", "metric", "value"))


def tests_frame(families: Sequence[Family]) -> pd.DataFrame:
    rows = [
        dict(family.cell)
        | vars(one.outcome)
        | {"method": family.method}
        | {"factor": family.factor, "metric": family.metric, "test_on": one.test_on}
        | {"a": one.a, "b": one.b, "p_holm": one.p_holm}
        for family in families
        for one in family.tests
    ]
    return _frame(rows, (*_CELL, "train_on"), ("factor", "test_on", *_INFERENCE, "reason"))


def dev_frame(analysis: Analysis) -> pd.DataFrame:
    """A row for each candidate of a search."""
    end = "metric", "value", "chosen", "failure", "trial"
    return _frame(candidate_rows(analysis.study), ("treebank", "architecture"), end)


def findings_frame(findings: Sequence[Finding]) -> pd.DataFrame:
    """An overall test is followed by a row for each group against the rest, which is no claim."""
    rows = []
    for finding in findings:
        asked = dict(finding.hypothesis.cell) | {"question": finding.question.name}
        asked |= {"metric": finding.metric, "basis": finding.basis}
        asked |= {"placebos": len(finding.evidence.placebos), "general": finding.general}
        asked |= {"speaks_for": finding.speaks_for}
        rows.append(asked | _verdict(finding) | _beyond_the_verdict(finding))
        rows += [
            asked | _verdict(part) | {"a": group, "b": REST, "primary": False}
            for group, part in finding.parts.items()
        ]
    return _frame(rows, _CELL, ("question", *_INFERENCE, *_ANSWER, *_READING, *_ACROSS))


def _verdict(verdict: Verdict) -> dict[str, Any]:
    own = ("difference", "p", "p_holm", "detectable", "reading", "bound")
    row = {name: getattr(verdict, name) for name in own}
    row["low"], row["high"] = ends_of(verdict)
    row["method"] = "placebo" if verdict.evidence.placebos else "jackknife"
    row["verdict"] = verdict.reading if verdict.reading in ("difference", "declined") else "none"
    return row | {"reason": verdict.declined.reason if verdict.declined else ""}


def _beyond_the_verdict(finding: Finding) -> dict[str, Any]:
    row: dict[str, Any] = {
        "primary": finding.primary,
        **dict(zip("ab", finding.sides, strict=True)),
    }
    if finding.raw:
        row |= {"raw_gap": finding.raw.difference, "raw_p": finding.raw.p}
    if across := finding.across:
        counts = len(across.members), across.higher, across.lower
        row |= zip(_ACROSS, (*counts, *(across.others or ())), strict=False)
    return row


def where_frame(where: Where) -> pd.DataFrame:
    rows = []
    for one in where.slices:
        estimate, verdict, excess = one.estimate, one.verdict, one.excess
        row = dict(one.finding.hypothesis.cell) | dict(zip("ab", one.sides, strict=True))
        row |= {"question": one.finding.question.name, "metric": one.finding.metric}
        row |= {"by": one.slice.by, "slice": one.slice.name, "words": estimate.items}
        row |= {"difference": one.difference, "excess": estimate.excess_value}
        row |= {"contribution": estimate.contribution, "share": share_of(one)}
        row |= {"reading": one.reading, "named": one.named, "treebanks": estimate.treebanks}
        if verdict and excess:
            row |= zip(("low", "high"), ends_of(verdict), strict=True)
            row |= zip(("excess_low", "excess_high"), ends_of(excess), strict=True)
            row |= {"excess": excess.difference, "detectable": verdict.detectable}
        rows.append(row)
    return _frame(rows, ("question", "a", "b", "treebank"), _SLICE)


def usage_frame(usage: Usage) -> pd.DataFrame:
    rows = []
    for one in usage.rows:
        values = (one.treebank, *one.slice, *one.rates.groups, *one.per_thousand)
        rest = (*(one.interval or (None, None)), one.reading, one.rates.uses, one.named)
        rows.append(dict(zip(_USE, values + rest, strict=True)))
    return _frame(rows, (), _USE)


def breakdown_frame(results: Scores[Result]) -> pd.DataFrame:
    """The counts for precision and recall in bins, summed over seeds."""
    rows = [
        dict(cell)
        | {"seeds": len(seeds), "by": dimension, "bin": name}
        | dict(zip(_BIN_COUNTS, counts, strict=True))
        for cell, seeds in results.over("seed").items()
        for dimension, bins in summed(result.breakdown for result in seeds).items()
        for name, counts in bins.items()
    ]
    return _frame(rows, _CELL, ("test_on", "seeds", "by", "bin", *_BIN_COUNTS))


def table_frame(table: Table) -> pd.DataFrame:
    """Deviations, superscripts and the ends of intervals get columns of their own.

    The title, the notes and the signature are in `attrs`.
    """
    columns: dict[str, list[Any]] = {}
    for place, names in enumerate(table.header):
        name, found = " ".join(names).strip(), [row[place] for row in table.rows]
        columns[name] = list(map(_value, found))
        if any(entry.deviation is not None for entry in found):
            columns[f"{name} sd"] = [entry.deviation for entry in found]
        if any(entry.marks for entry in found):
            columns[f"{name} marks"] = [",".join(entry.marks) for entry in found]
        if any(entry.interval for entry in found):
            for end, word in enumerate(("low", "high")):
                columns[f"{name} {word}"] = [e.interval and e.interval[end] for e in found]
    frame = pd.DataFrame(columns)
    frame.attrs |= {"title": table.title, "notes": table.notes, "signature": table.signature}
    return frame


def figure_frame(figure: Figure) -> pd.DataFrame:
    """The numbers that it draws: a row for each line of a forest plot, or else for each point."""
    if isinstance(figure, ForestPlot):
        return pd.DataFrame(
            {"question": block.question, "measure": block.measure, "line": line.label}
            | {"difference": line.value, "low": line.low, "high": line.high}
            | {"reading": line.reading}
            for block in figure.blocks
            for line in block.lines
        )
    rows = [
        {"panel": panel.title, "series": series.label}
        | {"x_axis": panel.x_label, "y_axis": panel.y_label}
        | point
        for panel in figure.panels
        for series in panel.series
        for point in _points(series, dict(enumerate(panel.names)))
    ]
    return pd.DataFrame(rows)


def _points(series: Series, names: Mapping[float, str]) -> Iterator[dict[str, Any]]:
    """`names` are the groups or bins for which the places on the x axis stand."""
    if series.shape == "histogram":
        for (start, end), count in zip(itertools.pairwise(series.x), series.y, strict=True):
            yield {"x": start, "x_end": end, "y": count}
        return
    for place, x in enumerate(series.x):
        known = {"y": series.y, "low": series.low, "high": series.high}
        yield {"x": names.get(x, x)} | {name: own[place] for name, own in known.items() if len(own)}


def _value(entry: Entry) -> Any:
    return None if entry == MISSING else entry.text if entry.value is None else entry.value


def to_csv(frame: pd.DataFrame) -> str:
    """A name that a spreadsheet would run as a formula gets an apostrophe before it."""

    def inert(value: Any) -> Any:
        formula = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@"))
        return f"'{value}" if formula else value

    texts = frame.select_dtypes(["object", "string"]).columns
    safe = frame.copy(deep=False)
    for name in texts:
        safe[name] = frame[name].map(inert, na_action="ignore")
    header = list(map(inert, frame.columns))
    return str(safe.to_csv(index=False, header=header, lineterminator="\n"))


def _frame(
    rows: Sequence[dict[str, Any]], start: Sequence[str], end: Sequence[str]
) -> pd.DataFrame:
    """An axis that some architectures lack is empty there, and keeps its type elsewhere."""
    middle = (name for keys in dict.fromkeys(map(tuple, rows)) for name in keys if name not in end)
    columns = {
        name: [row.get(name) for row in rows] for name in dict.fromkeys((*start, *middle, *end))
    }
    floats = _FLOATS.intersection(end)
    return pd.DataFrame(
        {
            name: pd.array(values, dtype="float64" if name in floats else None if rows else object)
            for name, values in columns.items()
        }
    )
