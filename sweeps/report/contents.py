"""The sections of a report: what each holds, and in which order."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from ..analysis.analyse import Analysis
from ..analysis.resampling import Resampled
from ..analysis.selection import in_domain
from ..analysis.study_results import StudyResults
from ..plan.axes import title_of
from ..plan.results import Result
from ..plan.scores import Scores
from ..tasks.kinds import TASKS
from .first_screen import Exhibits
from .formats.figure import Figure
from .formats.table import Table
from .sections import all_scores, audit, data
from .sections.bracket_settings import replicability_tables
from .sections.cost import checklist, cost_table
from .sections.examples import TreeFigure, tree_figures
from .sections.findings import findings_table, parts_table, placebo_figures, rates_table
from .sections.missing import missing_results, missing_table
from .sections.published import published_tables
from .sections.ranking import ranking_sentences, ranking_table
from .sections.runs import as_seeds
from .sections.samples import sample_figures, sample_table
from .sections.search import search_table
from .sections.settings import methods_of, settings_table
from .sections.single_tests import test_tables
from .sections.thresholds import threshold_figures
from .sections.where import constructions_table, gaps_table, usage_table, where_figure, where_table
from .sections.wilcoxon import system_tables
from .words.grouping import by_question
from .words.methods import methods_prose
from .words.names import counted
from .words.search import race_sentences
from .words.statements import statements
from .words.where import gap_sentences, unmatched_sentences, usage_sentences

FINDINGS, SCORES, METHODS = "Findings in full", "Scores", "Methods"
CHOICES, WHERE, COST = "What moves the score", "Where the differences lie", "Search and cost"
_MOST_STATEMENTS = 12
_MOST_UNFOLDED = 6
_MOST_TREEBANKS_DRAWN = 10
_FIRST_TREEBANKS = 3
"""A figure takes most of a second, and a large study has hundreds that nobody asked for."""
_TITLES = {"train_on": "Training groups", "architecture": "Architectures"}


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence[Table | Figure]
    unfolded: int = _MOST_UNFOLDED
    """How many items the page shows once the section is opened."""
    remarks: Sequence[str] = ()
    hint: str = ""
    """What it holds, in a few words beside its title."""
    trees: Sequence[TreeFigure] = ()
    """They follow its first item."""


def sections_of(analysis: Analysis, exhibits: Exhibits, all_figures: bool) -> list[Section]:
    """The page below its first screen."""
    study, findings, families = analysis.study, analysis.findings, analysis.families
    treebanks = data.as_trained(study.plan.treebanks, study.plan.trials)
    drawn = list(treebanks)
    if len(drawn) > _MOST_TREEBANKS_DRAWN and not all_figures:
        del drawn[_FIRST_TREEBANKS:]
    results = in_domain(as_seeds(analysis.reported, study.design)).without("test_treebank")
    resampled, said = analysis.resampled, statements(analysis.primary)
    pictured = results.keep(lambda result: result.axes["treebank"] in drawn)
    choices = [table for table in replicability_tables(results) if table.rows]
    covered = {dict(family.cell)["treebank"] for family in families}
    covered |= {rate.hypothesis.treebank for rate in analysis.rates}
    covered |= {
        r.axes["treebank"] for r in results if choices and TASKS[r.kind].has_function_labels
    }
    every_score = [
        table
        for (name,), own in as_seeds(study.real.finished(), study.design).by("treebank").items()
        for table in all_scores.score_tables(own, headline=name not in covered)
    ]
    flags, placebos = audit.audit_flags(treebanks), placebo_figures(findings)
    every_shape, first = audit.shape_figures(treebanks), None if all_figures else 1
    shapes, samples = every_shape[:first], sample_figures(resampled[:first])
    unplotted = _undrawn(len(drawn), len(treebanks), "treebanks")
    thresholds = [
        dataclasses.replace(figure, caption=" ".join([figure.caption, *unplotted]))
        for figure in threshold_figures(pictured)
    ]
    unflagged = ["No rule of the audit flags anything."] * any(
        profile["splits"] for profile in treebanks.values()
    )
    evidence = list(map(str, said)) if len(said) <= _MOST_STATEMENTS else []
    sections = [
        Section(FINDINGS, exhibits.findings, remarks=evidence, hint="with p values"),
        _where(analysis),
        Section(
            SCORES,
            exhibits.scores,
            remarks=race_sentences(analysis.races),
            hint="by system and by group",
        ),
        Section(
            "Behind the findings",
            [
                *placebos,
                rates_table(analysis.rates),
                parts_table(findings),
                findings_table(findings),
            ],
            hint="each question in every cell of the grid",
        ),
        *_comparisons(analysis),
        Section(
            CHOICES,
            [
                data.treebank_table(treebanks),
                *choices,
                *thresholds,
                ranking_table(analysis.rankings),
            ],
            remarks=ranking_sentences(analysis.rankings),
            hint="seeds, settings and the scorer, ranked",
        ),
        Section(
            "Test samples",
            [sample_table(resampled), *samples],
            2,
            _undrawn(len(samples), len(resampled)),
            "how far a smaller test set would move the score",
        ),
        Section(
            "Beside the papers",
            _beside_the_papers(study, results, resampled),
            hint="the published figures for the same experiments",
        ),
        Section(
            "Audit",
            [audit.audit_table(treebanks), *shapes],
            2,
            [*(flags or unflagged), *_undrawn(len(shapes), len(every_shape))],
            f"{counted(len(flags), 'flag')} on the data",
        ),
        Section(
            "Data",
            [
                data.data_table(treebanks),
                data.data_tally_table(treebanks),
                all_scores.trial_tally_table(study),
                data.preprocessing_table(treebanks, study.plan.trials),
            ],
            2,
            hint="the sets, and what was left out or changed",
        ),
        Section("All scores", every_score, 1, hint="every metric in every cell"),
        Section(
            COST,
            [cost_table(study.status), search_table(study)],
            remarks=checklist(study),
            hint="computing time, and the answers to ARR's checklist",
        ),
        Section(
            "Missing",
            [missing_table(study)],
            remarks=missing_results(study),
            hint="what is not finished",
        ),
        Section(
            METHODS,
            [settings_table(methods_of(study))],
            0,
            methods_prose(analysis),
            "as prose, with every setting",
        ),
    ]
    return _signed(sections, study.signature)


def _where(analysis: Analysis) -> Section:
    where, usage, answers = analysis.where, analysis.usage, by_question(analysis)
    own = analysis.study.items.own if analysis.study.items else ()
    tables = [constructions_table(where, own, answers), where_table(where, answers)]
    tables += [gaps_table(where, answers), usage_table(usage)]
    gaps = list(gap_sentences(where.gaps, answers))[:_MOST_STATEMENTS]
    return Section(
        WHERE,
        [*where_figure(where, answers), *tables],
        1 + bool(own),
        [*gaps, *unmatched_sentences(analysis).values(), *usage_sentences(usage)],
        "slices, constructions and example trees",
        tree_figures(analysis.examples),
    )


def _undrawn(drawn: int, total: int, what: str = "figures") -> list[str]:
    text = (
        f"Of {total:,} {what}, {drawn} {'is' if drawn == 1 else 'are'} drawn here. "
        "With --all-figures, the commands report and compare draw them all."
    )
    return [text] if drawn < total else []


def _comparisons(analysis: Analysis) -> list[Section]:
    """A section for each compared axis. Only the first one's tables go to the terminal."""
    families, design = analysis.families, analysis.study.design
    sections: list[Section] = []
    for factor in dict.fromkeys([*_TITLES, *(family.factor for family in families)]):
        tables = system_tables(analysis.reported, families, factor, design)
        if any(section.items for section in sections):
            tables = [dataclasses.replace(table, headline=False) for table in tables]
        sections.append(
            Section(
                _TITLES.get(factor, f"Values of {title_of(factor)}"),
                [*tables, *test_tables(families, factor, design)],
                min(len(tables), _MOST_UNFOLDED) + (len(tables) == 1),
                hint="Wilcoxon tables, and every single test",
            )
        )
    return sections


def _beside_the_papers(
    study: StudyResults, results: Scores[Result], resampled: Sequence[Resampled]
) -> list[Table]:
    """Beside generated data alone they would say nothing."""
    if study.systems or all(profile["generated"] for profile in study.plan.treebanks.values()):
        return []
    return published_tables(results, resampled, study.plan.treebanks)


def _signed(sections: Sequence[Section], signature: str) -> list[Section]:
    """Also drops the tables that are empty, and then the sections."""
    kept = []
    for section in sections:
        items = [
            dataclasses.replace(item, signature=signature) if isinstance(item, Table) else item
            for item in section.items
            if isinstance(item, Figure) or item.rows
        ]
        if items:
            kept.append(dataclasses.replace(section, items=items))
    return kept
