"""A study's searches: the winners, every candidate, and the tuning curves."""

import statistics
from collections.abc import Sequence
from typing import Any

from ....stats.scoring.titles import metric_title
from ...analysis.analyse import Analysis
from ...analysis.score_tables import score_of
from ...analysis.selection import in_domain, on_whole_text, under_one_scorer
from ...analysis.study_results import StudyResults
from ...analysis.tuning import Choice
from ...analysis.tuning_curves import CONFIDENCE, Race
from ...plan.axes import CANDIDATE, Cell, title_of
from ...plan.results import point_of
from ..formats.figure import Figure, Panel, Series
from ..formats.table import MISSING, Entry, Table, columns, entries, number
from ..words.search import place_name, setting_text, system_names
from .score_figures import paged


def tuning_table(analysis: Analysis) -> Table:
    choices = analysis.tuned
    axes = list(dict.fromkeys(axis for choice in choices for axis in choice.chosen))
    names, rows = system_names([choice.system for choice in choices]), []
    for choice in choices:
        others = [c.score for c in choice.candidates if c.settings != choice.chosen and c.score]
        rows.append(
            entries(choice.treebank, names[choice.system], metric_title(choice.metric))
            + [
                Entry(setting_text(choice.chosen[a])) if a in choice.chosen else MISSING
                for a in axes
            ]
            + [number(choice.score), number(max(others, default=None)), _tested(choice, analysis)]
        )
    header = [*columns("Treebank", "System", "Metric"), *(("chosen", title_of(a)) for a in axes)]
    header += [("dev score", "chosen"), ("dev score", "next best"), ("", "test score")]
    notes = [
        "The best dev score is too high, as it was chosen for that. The test score is the mean "
        "and standard deviation of the chosen setting's runs."
    ]
    return Table("tuning", "Settings chosen on development data", header, rows, 3, notes)


def _tested(choice: Choice, analysis: Analysis) -> Entry:
    own = in_domain(analysis.reported.where(treebank=choice.treebank, **dict(choice.system)))
    if not (own := own.keep(lambda result: choice.metric in result.scored)):
        return MISSING
    own = on_whole_text(under_one_scorer(own, analysis.study.aims.baseline))
    if (score := score_of(own, choice.metric, analysis.study.design)) is None:
        return MISSING
    spread = "" if score.deviation is None else f"±{score.deviation:.2f}"
    return Entry(f"{score.mean:.2f}", spread, value=score.mean, deviation=score.deviation)


def candidate_rows(study: StudyResults) -> list[dict[str, Any]]:
    """For dev.csv: each candidate's system, settings and dev score, and whether it won."""
    tuning, causes = study.tuning, {one.trial: one.cause for one in study.status.failures}
    keys: dict[tuple[Cell, Cell], dict[str, None]] = {}
    for trial in study.plan.trials:
        for point in (point_of(trial, one) for one in trial.evaluations if one.part == "dev"):
            keys.setdefault((tuning.system_of(point), tuning.values_of(point)), {})[trial.key] = (
                None
            )
    rows = []
    for choice in tuning.choices:
        system = (("treebank", choice.treebank), *choice.system)
        for place, candidate in enumerate(choice.candidates, 1):
            trials = keys.get((system, candidate.axes), {})
            row = dict(system) | {CANDIDATE: place} | dict(candidate.axes) | candidate.settings
            row |= {name: setting_text(v) for name, v in row.items() if isinstance(v, list | tuple)}
            row |= {"metric": choice.metric, "value": candidate.score, "trial": "+".join(trials)}
            row["chosen"] = candidate is choice.winner and candidate.score is not None
            rows.append(row | {"failure": next(filter(None, map(causes.get, trials)), "")})
    return rows


def search_table(study: StudyResults) -> Table:
    names, rows = system_names([choice.system for choice in study.tuning.choices]), []
    for choice in study.tuning.choices:
        scores = [one.score for one in choice.candidates if one.score is not None]
        summary = [f(scores) if scores else None for f in (min, statistics.median, max)]
        counts = entries(len(choice.candidates), len(choice.candidates) - len(scores))
        rows.append(
            [*entries(choice.treebank, names[choice.system]), *counts, *map(number, summary)]
        )
    header = columns("Treebank", "System")
    header += [("candidates", "all"), ("candidates", "failed or to come")]
    header += [("dev score", name) for name in ("lowest", "median", "highest")]
    notes = ["dev.csv has the settings and the score of each candidate."]
    return Table("search", "The candidates of each search", header, rows, 2, notes)


def race_figures(races: Sequence[Race]) -> list[Figure]:
    caption = (
        "The best dev score that a random search finds with so many candidates, as the median "
        f"over searches. Each {CONFIDENCE:.0%} band holds for all budgets at once (Lourie et al., "
        "2024); one that reaches the edge of its panel has no bound there. The bands cover the "
        "draw of the candidates, and neither the seed nor the dev text."
    )
    panels = list(map(_panel, races))
    return paged(Figure("tuning-curves", "Tuning curves", caption, panels, 2))


def _panel(race: Race) -> Panel:
    names = system_names([curve.system for curve in race.curves])
    seen = [y for c in race.curves for y in (*c.low, *c.median, *c.high) if 0 < y < 100] or [0, 100]
    room = 0.15 * (max(seen) - min(seen)) or 1.0
    budgets = range(1, len(race.curves[0].median) + 1)
    series = [Series(names[c.system], budgets, c.median, c.low, c.high) for c in race.curves]
    ticks = [(2**n, str(2**n)) for n in range(len(budgets).bit_length())]
    label, limits = (
        f"dev {metric_title(race.metric)}",
        (max(0, min(seen) - room), min(100, max(seen) + room)),
    )
    return Panel(place_name(race), "candidates", label, series, ticks, True, limits)
