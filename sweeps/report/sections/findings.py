"""The figures behind the findings: a table of all, the placebo draws, and rates over splits."""

from collections.abc import Sequence

import numpy as np

from ....stats.inference.estimates import ALPHA
from ....stats.scoring.titles import metric_title
from ...analysis.findings import Finding
from ...analysis.split_rates import SplitRates
from ..formats.figure import Figure, Panel, Series
from ..formats.table import Table, columns, described, entries, number, p_value, signed, slug
from ..words.interval import INTERVAL
from ..words.names import ends_of
from ..words.statements import places, unnamed


def findings_table(findings: Sequence[Finding]) -> Table:
    names, rows = places([finding.hypothesis for finding in findings]), []
    for finding in findings:
        raw, sides = finding.raw.difference if finding.raw else None, ", ".join(finding.sides)
        rows.append(
            entries(names[finding.hypothesis.cell], finding.question.name, sides, finding.basis)
            + [signed(value) for value in (raw, finding.difference, *ends_of(finding))]
            + [p_value(finding.p), p_value(finding.p_holm, bold=True), number(finding.detectable)]
            + entries(metric_title(finding.metric), finding.reading, finding.primary)
        )
    header = columns("cell", "question", "a, b", "basis", "raw gap", "a minus b")
    header += [(INTERVAL, "low"), (INTERVAL, "high")]
    header += columns("p", "Holm", "detectable", "metric", "reading", "primary")
    notes = [
        "Only the primary findings are claims; the others show single cells. Intervals are "
        "uncorrected. test-gap: the test groups at equal sentence "
        "length. own-group-advantage: each group's own model minus the other's, as the mean of "
        "both. Detectable: the true difference that is found four times in five after correction.",
    ]
    if settings := described(unnamed([finding.hypothesis for finding in findings])):
        notes.append(f"Settings, where a cell has them: {settings}.")
    return Table("findings", "All questions", header, rows, 4, notes)


def parts_table(findings: Sequence[Finding]) -> Table:
    overall = [finding for finding in findings if finding.primary and finding.parts]
    names = places([finding.hypothesis for finding in overall])
    rows = [
        entries(names[f.hypothesis.cell], f.question.name, metric_title(f.metric), group)
        + [signed(value) for value in (part.difference, *ends_of(part))]
        + [p_value(part.p_holm, bold=True), *entries(part.reading)]
        for f in overall
        for group, part in f.parts.items()
    ]
    header = columns("cell", "question", "metric", "group", "difference")
    header += [(INTERVAL, "low"), (INTERVAL, "high")]
    header += columns("Holm", "reading")
    notes = ["Intervals are uncorrected. A group can differ only where the overall test does."]
    return Table("against-the-rest", "Each group against the rest", header, rows, 4, notes)


def placebo_figures(findings: Sequence[Finding]) -> list[Figure]:
    names = places([finding.hypothesis for finding in findings])
    panels: dict[str, list[Panel]] = {}
    for finding in findings:
        real = finding.difference
        if finding.evidence.placebos and real is not None:
            counts, edges = np.histogram(finding.evidence.placebos, "sqrt")
            series = [
                Series("placebo runs", list(edges), list(counts), shape="histogram"),
                Series("real labels", [real], (), shape="mark"),
            ]
            title = f"{finding.question.name}: {', '.join(finding.sides)}"
            metric = metric_title(finding.metric)
            panel = Panel(title, f"difference in {metric}", "placebo runs", series)
            panels.setdefault(names[finding.hypothesis.cell], []).append(panel)
    caption = (
        "The real difference among those of placebo runs, in which the group labels were shuffled "
        "before the same balancing, splitting and training."
    )
    return [
        Figure(slug(f"placebos {place}"), f"Placebo runs: {place}", caption, own)
        for place, own in panels.items()
    ]


def rates_table(rates: Sequence[SplitRates]) -> Table:
    names = places([rate.hypothesis for rate in rates])
    rows = [
        [
            *entries(names[rate.hypothesis.cell], ", ".join(rate.hypothesis.sides)),
            *entries(rate.splits, rate.flagged),
            *(signed(rate.raw.mean), *entries(rate.raw.significant)),
            *(signed(rate.at_equal_length.mean), *entries(rate.at_equal_length.significant)),
        ]
        for rate in rates
    ]
    header = columns("cell", "a, b", "data seeds", "length flagged")
    header += [(gap, part) for gap in ("raw gap", "at equal length") for part in ("mean", "found")]
    notes = [
        "The score on test group a minus that on b, for each data seed by itself. Found: the data "
        f"seeds in which the jackknife test gives p = {ALPHA} or less, uncorrected. Length "
        "flagged: those in which the audit finds that balancing made a difference in length."
    ]
    notes += [
        f"{names[rate.hypothesis.cell]} ({', '.join(rate.hypothesis.sides)}): the test declined in "
        f"{declined} of {rate.splits} data seeds, where it could find nothing."
        for rate in rates
        if (declined := max(rate.raw.declined, rate.at_equal_length.declined))
    ]
    return Table("splits", "The gap over data seeds", header, rows, 2, notes, True)
