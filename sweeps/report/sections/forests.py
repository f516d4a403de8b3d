"""The primary findings as forest plots: one that fits a screen, and the rest in full."""

import dataclasses
import math
from collections.abc import Sequence

from ....stats.inference.estimates import Estimate
from ....stats.scoring.titles import metric_title
from ...analysis.findings import Finding
from ..formats.figure import ForestBlock, ForestLine, ForestPlot
from ..formats.table import slug
from ..words.claims import limit_of
from ..words.grouping import (
    PrimaryFindings,
    QuestionFindings,
    length_misleads,
    members_of,
    weight_of,
)
from ..words.interval import interval_caption
from ..words.names import counted, ends_of, value_name
from ..words.statements import p_relation

SCREEN_LINES = 16
"""With the questions."""
_PAGE_LINES = 53


def short_forest(answers: PrimaryFindings, most: int = SCREEN_LINES) -> ForestPlot | None:
    """Each question in full as far as there is room; else its parts shrink to ticks."""
    if not answers.asked:
        return None
    by_weight = sorted(answers.asked, key=lambda asked: min(map(weight_of, asked.leading)))
    kept = {asked.question for asked in by_weight[: most // 2]}
    shown = [asked for asked in answers.asked if asked.question in kept]
    each = max(len(asked.leading) for asked in shown)
    while sum(1 + min(each, len(asked.leading)) for asked in shown) > most:
        each -= 1
    blocks = [_block(asked, answers, each) for asked in shown]
    for place, asked in enumerate(shown):
        longer = [*blocks[:place], _block(asked, answers), *blocks[place + 1 :]]
        if sum(1 + len(block.lines) for block in longer) <= most:
            blocks = longer
    hidden = sum(len(asked.leading) for asked in answers.asked)
    hidden -= sum(min(each, len(asked.leading)) for asked in shown)
    more = f" The {counted(hidden, 'finding')} with the least evidence are not drawn." * bool(
        hidden
    )
    return _plot("forest", "The findings", blocks, answers, more)


def full_forests(answers: PrimaryFindings, short: ForestPlot | None) -> list[ForestPlot]:
    """The questions that the short plot abridges, a page at a time."""
    plots = []
    for asked in answers.asked:
        block = _block(asked, answers)
        if short and block not in short.blocks:
            size = math.ceil(len(block.lines) / math.ceil(len(block.lines) / _PAGE_LINES))
            for page, start in enumerate(range(0, len(block.lines), size), 1):
                lines = block.lines[start : start + size]
                number = f" {page}" if page > 1 else ""
                name = slug(f"forest {asked.question.name}{number}")
                title = f"The findings on {asked.question.words.title} in full" + ", continued" * (
                    page > 1
                )
                plots.append(_plot(name, title, [dataclasses.replace(block, lines=lines)], answers))
    return plots


def _plot(
    name: str, title: str, blocks: Sequence[ForestBlock], answers: PrimaryFindings, more: str = ""
) -> ForestPlot:
    findings = [finding for asked in answers.asked for finding in asked.findings]
    metrics = " or ".join(dict.fromkeys(metric_title(finding.metric) for finding in findings))
    margin = findings[0].margin
    lines = [line for block in blocks for line in block.lines]
    meanings = {
        "difference": "significant at 5% after Holm's correction",
        "negligible": "within the band, after correction" if margin else "the scores are the same",
        "suggestive": "significant only before correction for multiple tests",
        "inconclusive": "neither shown nor ruled out",
        "unreplicated": "luck in training could have made it, and is not in its interval",
    }
    caption = interval_caption(findings)
    if margin:
        caption += f" The band is the margin of ±{margin:g}, too small to matter."
    if any(line.parts for line in lines):
        caption += " Ticks are single treebanks or groups."
    for reading, meaning in meanings.items():
        if any(line.reading == reading for line in lines):
            caption += f" {reading.capitalize()}: {meaning}."
    axis = f"difference in {metrics}"
    return ForestPlot(name, title, caption + more, blocks=blocks, axis=axis, margin=margin)


def _block(
    asked: QuestionFindings, answers: PrimaryFindings, most: int | None = None
) -> ForestBlock:
    """With `most`, only so many of the leading findings, each in one line."""
    if most is None:
        lines = [line for lead in asked.leading for line in _in_full(lead, asked, answers)]
    else:
        kept = set(map(id, sorted(asked.leading, key=weight_of)[:most]))
        lines = [_line(lead, asked, answers) for lead in asked.leading if id(lead) in kept]
    return ForestBlock(*heading_of(asked), lines)


def heading_of(asked: QuestionFindings) -> tuple[str, str]:
    """The question in words, and what is taken from what."""
    words = asked.question.words
    firsts, seconds = zip(*(map(value_name, one.sides) for one in asked.leading), strict=True)
    if any(finding.overall for finding in asked.leading):
        a, b = "each group", "the rest"
    elif len(set(seconds)) > 1:
        a, b = "the first", "the second"
    else:
        a, b = "each" if len(set(firsts)) > 1 else firsts[0], seconds[0]
    limits = set(map(limit_of, asked.leading))
    only = f"; {limits.pop()}" if len(limits) == 1 and "" not in limits else ""
    return words.heading, words.measure.format(a=a, b=b) + only


def _line(
    finding: Finding, asked: QuestionFindings, answers: PrimaryFindings, sign: int = 1
) -> ForestLine:
    low, high = sorted(sign * end for end in finding.interval) if finding.interval else (None, None)
    members = members_of(finding)
    parts = [_sign(one, finding) * one.difference for one in members if one.difference is not None]
    parts += [d for part in finding.parts.values() if (d := part.difference) is not None]
    small = finding.reading == "difference" and finding.under_margin
    return ForestLine(
        label=answers.label(finding, asked),
        value=None if finding.difference is None else sign * finding.difference,
        low=low,
        high=high,
        reading=finding.reading,
        remark="small difference" if small else finding.reading,
        summary=bool(finding.across),
        parts=parts,
        instead="" if finding.p_holm is None else f"corrected p {p_relation(finding.p_holm)}",
    )


def _sign(member: Finding, whole: Finding) -> int:
    """A treebank may list its two groups in the other order."""
    turned = member.question.signed and not member.overall and member.sides == whole.sides[::-1]
    return -1 if turned else 1


def _in_full(
    finding: Finding, asked: QuestionFindings, answers: PrimaryFindings
) -> list[ForestLine]:
    whole = dataclasses.replace(_line(finding, asked, answers), parts=())
    if across := finding.across:
        lines = [_line(one, asked, answers, _sign(one, finding)) for one in across.members]
        beyond = (
            [ForestLine("mean of treebanks like these", None, *across.others)]
            if across.others
            else []
        )
        return [*lines, whole, *beyond]
    if finding.parts:
        lines = [
            ForestLine(group, part.difference, *ends_of(part), part.reading, part.reading)
            for group, part in finding.parts.items()
        ]
        lines.sort(key=lambda line: -(line.value or 0.0))
        return [*lines, dataclasses.replace(whole, summary=True)]
    if length_misleads(finding) and isinstance(raw := finding.raw, Estimate):
        label = "the same, length ignored"
        return [whole, ForestLine(label, raw.difference, *raw.interval(), remark="not a finding")]
    return [whole]
