"""What a report says, and in which order."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from ...analysis.families import Family
from ...analysis.findings import Finding
from ...analysis.ranking import rank_choices
from ...analysis.resampling import Resampled
from ...analysis.splits import split_rates
from ...analysis.study_results import StudyResults
from ...plan.results import select
from ..papers.error_analysis import error_figures
from ..papers.groups import system_tables
from ..papers.published import published_tables
from ..papers.replicability import replicability_tables
from ..papers.test_samples import sample_figures, sample_table
from ..papers.thresholds import threshold_figures
from ..render.charts import Figure
from ..render.table import Table
from . import audit, data, scores
from .evidence import findings_table, placebo_figures, rates_table
from .ranking import ranking_sentences, ranking_table
from .significance import test_tables

CHOICES = "What moves the score"
_MOST_UNFOLDED = 6


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence[Table | Figure]
    unfolded: int = _MOST_UNFOLDED
    """How many items the page shows at first."""
    remarks: Sequence[str] = ()


def sections_of(
    material: StudyResults,
    findings: Sequence[Finding],
    families: Sequence[Family],
    resampled: Sequence[Resampled],
) -> list[Section]:
    results, treebanks = material.real, material.treebanks
    rankings = rank_choices(results, resampled)
    rates = split_rates([finding.topic for finding in findings], results, treebanks)
    groups = system_tables(results, families, "train_on")
    systems = system_tables(results, families, "architecture")
    choices = [table for table in replicability_tables(results) if table.rows]
    shown = {dict(family.cell)["treebank"] for family in families}
    shown |= {dict(rate.topic.cell)["treebank"] for rate in rates}
    shown |= {r.axes["treebank"] for r in results if choices and r.kind == "constituency"}
    every_score = [
        table
        for name in treebanks
        for table in scores.score_tables(select(results, treebank=name), headline=name not in shown)
    ]
    if groups:
        systems = [dataclasses.replace(table, headline=False) for table in systems]
    flags = audit.audit_flags(treebanks) or ["No rule of the audit flags anything."]
    published = [] if material.systems else published_tables(results, resampled, treebanks)
    placebos = placebo_figures(findings)
    lines = "architecture" if material.systems else "train_on"
    sections = [
        Section(
            "Behind the findings",
            [*placebos, rates_table(rates), findings_table(findings)],
            len(placebos) + bool(rates),
        ),
        Section("Audit", [audit.audit_table(treebanks), *audit.shape_figures(treebanks)], 2, flags),
        _comparisons("Training groups", groups, test_tables(families, "train_on")),
        _comparisons("Architectures", systems, test_tables(families, "architecture")),
        Section(
            CHOICES,
            [
                data.treebank_table(treebanks),
                *choices,
                *threshold_figures(results),
                ranking_table(rankings),
            ],
            remarks=ranking_sentences(rankings),
        ),
        Section("Test samples", [sample_table(resampled), *sample_figures(resampled)], 2),
        Section("Error analysis", error_figures(results, lines), 2),
        Section("Beside the papers", published),
        Section(
            "Data",
            [
                data.data_table(treebanks),
                data.data_tally_table(treebanks),
                scores.trial_tally_table(material),
                data.preprocessing_table(treebanks),
            ],
            2,
        ),
        Section("All scores", every_score, sum(table.headline for table in every_score)),
    ]
    signed = (_signed(section, material.signature) for section in sections)
    return [section for section in signed if section.items or section.remarks]


def _comparisons(title: str, tables: Sequence[Table], tests: Sequence[Table]) -> Section:
    return Section(title, [*tables, *tests], min(len(tables), _MOST_UNFOLDED) + (len(tables) == 1))


def _signed(section: Section, signature: str) -> Section:
    """Also drops the tables that are empty."""
    items = [
        dataclasses.replace(item, signature=signature) if isinstance(item, Table) else item
        for item in section.items
        if isinstance(item, Figure) or item.rows
    ]
    return dataclasses.replace(section, items=items)
