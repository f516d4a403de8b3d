"""The tables that a paper would print: findings, treebanks by systems, groups, tuned values."""

import dataclasses
import statistics
from collections import Counter
from collections.abc import Sequence

from ....datasets.corpus.spec import ALL, GENERIC
from ....stats.scoring.titles import metric_title
from ...analysis.findings import Finding
from ...analysis.score_tables import GroupScore, Score, SystemScores
from ...plan.axes import Cell, title_of
from ..formats.table import (
    MISSING,
    Entry,
    Table,
    columns,
    entries,
    p_value,
    signed,
    slug,
    two_places,
)
from ..words.claims import limit_of
from ..words.grouping import PrimaryFindings
from ..words.interval import INTERVAL
from ..words.names import listed, side_names, system_name, treebank_name, value_name

_MOST_SYSTEM_COLUMNS = 6
_MOST_TRAINING_SETS = 3
MEAN_ROW = "Macro-average"


def primary_table(answers: PrimaryFindings) -> Table:
    rows = [
        [Entry(asked.question.words.title), *_finding(finding, answers)]
        for asked in answers.asked
        for finding in asked.findings
    ]
    header = columns("Question", "Compared", "Data", "Metric", "Difference", INTERVAL)
    header += columns("Holm p", "Reading")
    notes = [
        "The first side minus the second. Intervals are not corrected; p is corrected over all "
        "primary findings."
    ]
    if limits := [limit_of(f) for asked in answers.asked for f in asked.findings if not f.general]:
        notes.append(f"† Holds for {' or '.join(dict.fromkeys(limits))}.")
    for asked in answers.asked:
        for finding in asked.leading:
            if (across := finding.across) and not finding.overall and finding.question.signed:
                (a, b), places = side_names(finding), treebank_name(finding)
                notes += [
                    f"For {asked.question.words.title}, {higher} is above {lower} in "
                    f"{metric_title(finding.metric)} on at least {least} of {places}."
                    for higher, lower, least in ((a, b, across.higher), (b, a, across.lower))
                    if least
                ]
    if answers.several_metrics or not rows:
        return Table("primary-findings", "Primary findings", header, rows, 4, notes[:7])
    title = f"Primary findings, in {rows[0][3].text}"
    rows = [row[:3] + row[4:] for row in rows]
    return Table("primary-findings", title, header[:3] + header[4:], rows, 3, notes[:7])


def _finding(finding: Finding, answers: PrimaryFindings) -> list[Entry]:
    sides = " − ".join(map(value_name, finding.sides))
    if not finding.question.signed:
        sides = "own − other"
    elif finding.overall:
        sides = listed(finding.hypothesis.values, 0, "groups")
    place = answers.place(finding) or finding.treebank
    ends = finding.interval
    text = f"[{', '.join(map(two_places, ends or ()))}]".replace("-", "−")
    interval = Entry(text, interval=ends) if ends else MISSING
    return [
        *entries(sides, f"mean of {place}" if finding.across else place),
        *(Entry(metric_title(finding.metric)), signed(finding.difference), interval),
        p_value(finding.p_holm, bold=True),
        Entry(finding.reading + "†" * (not finding.general)),
    ]


def _entry(score: Score | None, *, best: float | None = None, spread: bool = True) -> Entry:
    if score is None:
        return MISSING
    deviation = score.deviation if spread else None
    return Entry(
        f"{score.mean:.2f}",
        "" if deviation is None else f"±{deviation:.2f}",
        bold=score.mean == best,
        value=score.mean,
        deviation=deviation,
    )


def systems_table(scores: SystemScores) -> Table:
    """Treebanks by systems. With many systems they are the rows, the best first."""
    tested = [
        (r.treebank + f" → {r.test_treebank}" * bool(r.test_treebank), r.scores)
        for r in scores.rows
    ]
    if scores.macro:
        home = sum(row.test_treebank is None for row in scores.rows)
        tested.sort(key=lambda row: row[0] not in {r.treebank for r in scores.rows})
        tested.insert(home, (MEAN_ROW, {s: Score(mean, 1) for s, mean in scores.macro.items()}))
    # The axis with the most values goes last, so that neighbours share the rest of their heading.
    sizes = Counter(axis for axis, _ in {item for system in scores.systems for item in system})
    headings = {system: _heading(system, scores, sizes) for system in scores.systems}
    uppers = [upper for upper, _ in headings.values()]
    systems = sorted(scores.systems, key=lambda system: uppers.index(headings[system][0]))
    grid = {}
    for name, found in tested:
        best = max(score.mean for score in found.values()) if len(found) > 1 else None
        grid[name] = {system: _entry(found.get(system), best=best) for system in systems}
    metric = metric_title(scores.metric)
    if len(scores.systems) <= max(_MOST_SYSTEM_COLUMNS, len(tested)):
        header = [("", "Treebank"), *(headings[system] for system in systems)]
        rows = [[Entry(name), *found.values()] for name, found in grid.items()]
    else:

        def mean(system: Cell) -> float:
            return statistics.fmean([f[system].mean for _, f in tested if system in f] or [0.0])

        header = columns("System", *grid)
        rows = [
            [
                Entry(system_name(s) + " (baseline)" * (s == scores.baseline)),
                *(f[s] for f in grid.values()),
            ]
            for s in sorted(scores.systems, key=mean, reverse=True)
        ]
    spread = any(entry.spread for row in rows for entry in row)
    notes = ["Mean ± standard deviation over all models."] * spread
    notes += ["The highest score on each test set is bold."] * (len(scores.systems) > 1)
    title = f"{metric} of each system" if scores.systems[1:] else f"{metric} on each test set"
    return Table(slug(f"systems {scores.metric}"), title, header, rows, 1, notes)


def _heading(system: Cell, scores: SystemScores, sizes: Counter[str]) -> tuple[str, str]:
    """The last axis's value, under the rest of the system's name."""
    mark = " (baseline)" * (system == scores.baseline and len(scores.systems) > 1)
    if len(system) < 2 and all(axis == "architecture" for axis, _ in system):
        return "", (system_name(system) or metric_title(scores.metric)) + mark
    *rest, (axis, value) = sorted(
        system, key=lambda item: (item[0] != "architecture", sizes[item[0]])
    )
    return ", ".join(filter(None, [system_name(tuple(rest)), title_of(axis)])), value_name(
        value
    ) + mark


def training_sets(scores: Sequence[GroupScore]) -> list[str | None]:
    """A few are shown one by one, and more as their mean."""
    named = list(dict.fromkeys(score.train_on for score in scores if score.train_on))
    groups = {score.test_on for score in scores}
    return [*named] if 1 < len(named) <= _MOST_TRAINING_SETS and len(groups) <= 3 else [None]


def groups_table(scores: Sequence[GroupScore]) -> Table:
    scores = [score for score in scores if score.test_on not in (ALL, GENERIC)]
    found = {(s.treebank, s.metric, s.train_on, s.test_on): s.score for s in scores}
    places = list(dict.fromkeys((score.treebank, score.metric) for score in scores))
    groups = list(dict.fromkeys(score.test_on for score in scores))
    metrics = list(dict.fromkeys(metric_title(metric) for _, metric in places))
    names = [name + f", {metric_title(metric)}" * (len(metrics) > 1) for name, metric in places]
    if len(groups) > max(_MOST_SYSTEM_COLUMNS, len(places)):
        header = columns("Group", *names)
        rows = [
            [Entry(group), *(_entry(found.get((*p, None, group)), spread=False) for p in places)]
            for group in groups
        ]
        rows.sort(key=lambda row: -(row[1].value or 0.0))
    else:
        sets = [(train, test) for train in training_sets(scores) for test in groups]
        header = [("", "Treebank")]
        header += [(f"trained on {a}", f"on {b}") if a else ("tested on", b) for a, b in sets]
        rows = [
            [Entry(name), *(_entry(found.get((*place, *key)), spread=False) for key in sets)]
            for name, place in zip(names, places, strict=True)
        ]
    notes = ["Means over runs and systems, on the text as it stands, not at equal length."]
    return Table("by-group", f"{listed(metrics)} on each group's text", header, rows, 1, notes)


def abridged(table: Table, most_rows: int, most_columns: int) -> Table:
    """Its first and last rows, the macro-average, and its first columns."""
    rows, notes = table.rows, list(table.notes)
    if len(rows) > most_rows:
        means = [row for row in rows if row[0].text == MEAN_ROW]
        others = [row for row in rows if row[0].text != MEAN_ROW]
        kept = max(0, most_rows - 1 - len(means))
        first, last = (kept, 0) if means else (kept - kept // 2, kept // 2)
        gap = [Entry(f"… {len(others) - kept} more"), *[Entry("")] * (len(table.header) - 1)]
        # The mean stays above the tests out of domain, which are not in it.
        early = any(row[0].text == MEAN_ROW for row in rows[: kept + 1])
        ends = [*others[:first], gap, *others[len(others) - last :], *means]
        rows = [*rows[: kept + 1], gap] if early else ends
    if (hidden := len(table.header) - most_columns) > 0:
        notes.append(f"The full table has {hidden} more column(s).")
    rows = [row[:most_columns] for row in rows]
    return dataclasses.replace(table, header=table.header[:most_columns], rows=rows, notes=notes)
