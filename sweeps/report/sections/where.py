"""The slices of the primary findings as one figure, and as tables of those that say most."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ....stats.inference.slices import FEWEST_EFFECTIVE_UNITS, FEWEST_ITEMS
from ....stats.scoring.slices.items import CONSTRUCTION
from ....stats.scoring.titles import metric_title
from ...analysis.usage import PER, Usage
from ...analysis.where import SliceFinding, Where
from ..formats.figure import ForestBlock, ForestLine, ForestPlot
from ..formats.table import Table, columns, entries, number, signed
from ..words.grouping import PrimaryFindings, weight_of
from ..words.names import ends_of, treebank_name
from ..words.where import sides_of, slice_name

CONSTRUCTIONS = "constructions"
_MOST_BLOCKS, _MOST_LINES, _MOST_ROWS = 3, 30, 40
_INTERVAL = [("simultaneous interval", "low"), ("simultaneous interval", "high")]
_SIMULTANEOUS = (
    "Unlike a finding's interval, these are simultaneous: in 95% of studies, all the intervals of "
    "a family hold at once."
)
_TOO_RARE = (
    f"Too rare: a test set has under {FEWEST_ITEMS} such words, or they come from under "
    f"{FEWEST_EFFECTIVE_UNITS} authors or documents, where unequal ones count as fewer."
)


def where_figure(where: Where, answers: PrimaryFindings) -> list[ForestPlot]:
    """The findings in which a slice stands out, or else those that say most."""
    blocks: dict[object, list[SliceFinding]] = {}
    for one in where.slices:
        if one.verdict:
            blocks.setdefault((id(one.finding), one.sides), []).append(one)
    if not blocks:
        return []
    first = {id(one): place for place, one in enumerate(where.apart)}

    def rank(own: Sequence[SliceFinding]) -> tuple[object, ...]:
        apart = min(first.get(id(one), len(first)) for one in own)
        return apart, not own[0].finding.across, weight_of(own[0].finding)

    drawn = sorted(blocks.values(), key=rank)[:_MOST_BLOCKS]
    metrics = " or ".join(dict.fromkeys(metric_title(own[0].finding.metric) for own in drawn))
    caption = (
        f"The slices with the most evidence of a difference of their own. {_SIMULTANEOUS} A "
        "slice stands out if it differs from zero, and goes beyond the overall difference too. "
        "where.csv has every slice of every finding."
    )
    parts = [_block(own, _MOST_LINES // len(drawn), answers) for own in drawn]
    title, axis = "The slices that differ most", f"difference in {metrics}"
    return [ForestPlot("where", title, caption, blocks=parts, axis=axis)]


def _block(tested: Sequence[SliceFinding], most: int, answers: PrimaryFindings) -> ForestBlock:
    first = tested[0]
    finding, (a, b) = first.finding, sides_of(first)
    distinct = {(one.estimate.items, one.difference): one for one in reversed(_by_interest(tested))}
    shown = sorted(
        _by_interest(list(distinct.values()))[:most], key=lambda one: one.difference or 0
    )
    overall = finding.parts.get(first.sides[0]) if finding.difference is None else finding
    reading = overall.reading if overall else ""
    lines = [ForestLine("overall", first.total, reading=reading, remark=reading, summary=True)]
    for one in reversed(shown):
        assert one.verdict
        ends = ends_of(one.verdict)
        lines.append(
            ForestLine(slice_name(one.slice), one.difference, *ends, one.reading, one.reading)
        )
    measure = finding.question.words.measure.format(a=a, b=b)
    return ForestBlock(_place(first, answers), measure, lines)


def _by_interest(slices: Sequence[SliceFinding]) -> list[SliceFinding]:
    return sorted(
        slices, key=lambda one: (-one.is_apart * one.explains, not one.named, -one.strength)
    )


def _place(one: SliceFinding, answers: PrimaryFindings) -> str:
    title = one.finding.question.words.title
    metric = metric_title(one.finding.metric) * answers.several_metrics
    return ", ".join(
        filter(None, [title[0].upper() + title[1:], answers.place(one.finding), metric])
    )


def where_table(where: Where, answers: PrimaryFindings) -> Table:
    rows = [
        entries(_place(one, answers), " − ".join(sides_of(one)), slice_name(one.slice), one.reading)
        + entries(one.estimate.items)
        + [
            signed(value)
            for value in (one.difference, *ends_of(one.verdict), one.estimate.excess_value)
        ]
        + [signed(one.estimate.contribution), number(one.verdict.detectable, ".1f")]
        for one in _by_interest(where.slices)[:_MOST_ROWS]
        if one.verdict
    ]
    header = columns("finding", "a − b", "slice", "reading", "items", "difference") + _INTERVAL
    header += columns("excess", "contribution", "detectable")
    notes = [
        f"{_SIMULTANEOUS} Excess: the slice's difference minus the overall one. Contribution: the "
        "points of the overall difference that lie in its errors; those of one partition, such as "
        "the relations, add up to the total. Detectable: the true difference that would be found "
        "four times in five. where.csv has every slice."
    ]
    return Table("slices", "The slices that say most", header, rows, 4, notes)


def constructions_table(where: Where, own: Collection[str], answers: PrimaryFindings) -> Table:
    """`own` are the constructions that the user gave, whose rows are shown whatever they say."""
    rows = [
        entries(one.slice.name, _place(one, answers), " − ".join(sides_of(one)), one.reading)
        + entries(one.estimate.items)
        + [signed(value) for value in (one.difference, *ends)]
        for name in own
        for one in where.slices
        if one.slice == (CONSTRUCTION, name)
        for ends in [ends_of(one.verdict) if one.verdict else (None, None)]
    ]
    header = columns("construction", "finding", "a − b", "reading", "words", "difference")
    notes = [_SIMULTANEOUS, *[_TOO_RARE] * any(row[3].text == "too rare" for row in rows)]
    return Table(CONSTRUCTIONS, "Your constructions", header + _INTERVAL, rows, 4, notes)


def gaps_table(where: Where, answers: PrimaryFindings) -> Table:
    rows = []
    for gap in where.gaps:
        place = answers.place(gap.finding) or treebank_name(gap.finding)
        row = entries(place, metric_title(gap.finding.metric), " − ".join(sides_of(gap)))
        row.append(signed((gap.mix.difference or 0.0) + (gap.rate.difference or 0.0)))
        for part in (gap.mix, gap.rate):
            row.append(replace(signed(part.difference), bold=part.reading == "difference"))
            row += map(signed, ends_of(part))
        rows.append(row)
    header = columns("treebank", "metric", "a − b", "gap")
    header += [(part, name) for part in ("mix", "rate") for name in ("points", "low", "high")]
    notes = [
        "The gap, with sentence length ignored, is the sum of two parts. Mix: one group uses more "
        "of the relations (for brackets, labels) that are hard to parse. Rate: the same relations "
        "are parsed worse in its text, which includes any mix that relations do not show. "
        f"{_SIMULTANEOUS} A part is bold if its interval excludes zero."
    ]
    title = "Harder constructions, or the same ones parsed worse?"
    return Table("gap-parts", title, header, rows, 3, notes)


def usage_table(usage: Usage, most: int = _MOST_ROWS) -> Table:
    shown = usage.tested
    rows = [
        entries(one.treebank, " − ".join(one.rates.groups), slice_name(one.slice), one.reading)
        + [number(rate, ".1f") for rate in one.per_thousand]
        + [number(end, "+.1f") for end in one.interval or ()]
        for one in shown[:most]
    ]
    header = columns("treebank", "a − b", "slice", "reading")
    header += [(f"per {PER:,} words", side) for side in "ab"] + _INTERVAL
    notes = [
        f"The {len(rows)} of {len(shown):,} comparisons that say most. They rest on the gold trees "
        f"alone. {_SIMULTANEOUS}"
    ]
    return Table("usage", "What the groups use", header, rows, 4, notes)
