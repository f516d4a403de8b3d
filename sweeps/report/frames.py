"""The report's CSV files and tables, as pandas frames."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ...stats.scoring.breakdown import summed
from ..analysis.analyse import Analysis
from ..analysis.families import Family
from ..analysis.records.findings import REST, Finding, Part
from ..plan.results import Result, pooled_over
from .formats.table import MISSING, Entry, Table

_CELL = ("treebank", "language", "balance", "architecture", "rare_threshold")
_RESULT_START = ("trial", *_CELL[:3], "train_on", "architecture", "seed", "rare_threshold")
_FLOATS = {"value", "difference", "low", "high", "p", "p_holm", "detectable", "raw_gap", "raw_p"}
_FLOATS |= {"bound", "others_low", "others_high"}
_INFERENCE = ("metric", "a", "b", "method", "difference", "low", "high", "p", "p_holm")
_ANSWER = ("verdict", "basis", "general", "placebos", "detectable", "raw_gap", "raw_p", "reason")
_READING = ("primary", "reading", "bound", "speaks_for")
_ACROSS = ("treebanks", "higher_on", "lower_on", "others_low", "others_high")
_BIN_COUNTS = ("gold_found", "gold", "predicted_right", "predicted")


def results_frame(results: Sequence[Result]) -> pd.DataFrame:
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
        | vars(one.inference)
        | {"factor": family.factor, "metric": family.metric, "test_on": one.test_on}
        | {"a": one.a, "b": one.b, "p_holm": one.p_holm}
        for family in families
        for one in family.comparisons
    ]
    return _frame(rows, (*_CELL, "train_on"), ("factor", "test_on", *_INFERENCE, "reason"))


def dev_frame(analysis: Analysis) -> pd.DataFrame:
    """Dev scores as in `results_frame`, and whether each has the values that won."""
    dev = analysis.study.dev
    chosen = [analysis.study.tuning.is_chosen(result) for result in dev for _ in result.metrics]
    return results_frame(dev).assign(chosen=chosen)


def findings_frame(findings: Sequence[Finding]) -> pd.DataFrame:
    """An overall test is followed by a row for each group against the rest, which is no claim."""
    rows = []
    for finding in findings:
        asked = dict(finding.topic.cell) | {"question": finding.question.name}
        asked |= {"metric": finding.metric, "basis": finding.answer.basis}
        asked |= {"placebos": len(finding.placebos), "general": finding.general}
        asked |= {"speaks_for": finding.speaks_for}
        rows.append(asked | _answer(finding))
        rows += [asked | _part(part) for part in finding.parts]
    return _frame(rows, _CELL, ("question", *_INFERENCE, *_ANSWER, *_READING, *_ACROSS))


def _part(part: Part) -> dict[str, Any]:
    verdict = part.reading if part.reading in ("difference", "declined") else "none"
    row = vars(part.inference) | {"a": part.group, "b": REST, "primary": False, "verdict": verdict}
    return row | {name: getattr(part, name) for name in ("p_holm", "reading", "bound")}


def _answer(finding: Finding) -> dict[str, Any]:
    row = vars(finding.answer.inference) | dict(zip("ab", finding.sides, strict=True))
    row |= {"verdict": finding.answer.verdict}
    own = ("p_holm", "detectable", "primary", "reading", "bound")
    row |= {name: getattr(finding, name) for name in own}
    if finding.raw:
        row |= {"raw_gap": finding.raw.difference, "raw_p": finding.raw.p}
    if across := finding.across:
        counts = len(across.members), across.higher, across.lower
        row |= zip(_ACROSS, (*counts, *(across.others or ())), strict=False)
    return row


def breakdown_frame(results: Sequence[Result]) -> pd.DataFrame:
    """The counts behind the error analysis, summed over seeds."""
    rows = [
        dict(cell)
        | {"seeds": len(seeds), "by": dimension, "bin": name}
        | dict(zip(_BIN_COUNTS, counts, strict=True))
        for cell, seeds in pooled_over(results, "seed").items()
        for dimension, bins in summed(result.breakdown for result in seeds).items()
        for name, counts in bins.items()
    ]
    return _frame(rows, _CELL, ("test_on", "seeds", "by", "bin", *_BIN_COUNTS))


def table_frame(table: Table) -> pd.DataFrame:
    """A standard deviation gets a column of its own; the signature is in `attrs`."""
    columns: dict[str, list[Any]] = {}
    for place, names in enumerate(table.header):
        name, found = " ".join(names).strip(), [row[place] for row in table.rows]
        columns[name] = list(map(_value, found))
        if any(entry.deviation is not None for entry in found):
            columns[f"{name} sd"] = [entry.deviation for entry in found]
    frame = pd.DataFrame(columns)
    frame.attrs |= {"title": table.title, "notes": table.notes, "signature": table.signature}
    return frame


def _value(entry: Entry) -> Any:
    return None if entry == MISSING else entry.text if entry.value is None else entry.value


def to_csv(frame: pd.DataFrame) -> str:
    """A name that a spreadsheet would run as a formula gets an apostrophe before it."""

    def inert(value: Any) -> Any:
        formula = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@"))
        return f"'{value}" if formula else value

    texts = frame.select_dtypes(["object", "string"]).columns
    safe = frame.assign(**{name: frame[name].map(inert, na_action="ignore") for name in texts})
    return str(safe.to_csv(index=False, lineterminator="\n"))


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
