"""Metrics, systems, lists and amounts as a sentence names them."""

import math
from collections.abc import Collection, Iterable

from ....stats.inference.judge import Verdict
from ...analysis.findings import Finding
from ...analysis.hypotheses import EVERY, OTHERS
from ...plan.axes import AXES, Cell, shown, title_of


def listed(names: Iterable[object], most: int = 5, plural: str = "") -> str:
    """`a, b and c`. Too many are counted as so many `plural`, or else cut short."""
    texts = list(dict.fromkeys(map(shown, names)))
    if len(texts) > most:
        if plural:
            return f"{len(texts):,} {plural}"
        texts[most - 1 :] = [f"{len(texts) - most + 1:,} more"]
    return f"{', '.join(texts[:-1])} and {texts[-1]}" if texts[1:] else "".join(texts)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def span(counts: Collection[int]) -> str:
    """`400`, or `380 to 1,200`."""
    return " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))


def sentence(clause: str) -> str:
    """A clause that starts with one of our own words. A user's name keeps its case."""
    return f"{clause[:1].upper()}{clause[1:]}."


def setting_name(axis: str, value: object) -> str:
    """`graph`, `rare-word threshold 5`, `function labels on`."""
    if axis in AXES and AXES[axis].names_trial:
        return shown(value)
    return f"{title_of(axis)} {value_name(value)}"


def value_name(value: object) -> str:
    text = shown(value)
    return {"true": "on", "false": "off", "None": "none", "": "none"}.get(text, text)


def system_name(system: Cell) -> str:
    return ", ".join(setting_name(*item) for item in system)


def side_names(finding: Finding) -> tuple[str, str]:
    """Groups by their names, and the values of a setting with the setting's."""
    a, b = finding.sides
    if finding.question.about_groups:
        return a, b
    return setting_name(finding.question.axis, a), setting_name(finding.question.axis, b)


def treebank_name(finding: Finding) -> str:
    """With where it is tested, if that is elsewhere."""
    tested = finding.hypothesis.test_treebank
    if finding.across:
        count = len(finding.across.members)
        return f"{count} {'tests out of domain' if tested == OTHERS else 'treebanks'}"
    name = "all treebanks" if finding.treebank == EVERY else finding.treebank
    return f"{name} tested on {'others' if tested == OTHERS else tested}" if tested else name


def ends_of(verdict: Verdict) -> tuple[float | None, float | None]:
    return verdict.interval or (None, None)


def upper_bound(value: float) -> str:
    """Rounded up, so that "under" stays true."""
    digits = 1 if value >= 0.1 else 2
    return f"{math.ceil(value * 10**digits + 1e-9) / 10**digits:.{digits}f}"
