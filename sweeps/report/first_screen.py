"""The first screen: what was compared, what came out, and how sure that is."""

import dataclasses
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..analysis.analyse import Analysis
from ..analysis.notes import Note
from ..analysis.selection import SIZE, at_full_size
from ..analysis.study_results import StudyResults
from ..plan.axes import title_of
from ..plan.results import Point
from ..plan.scores import Scores
from .cautions import cautions_of, grave_flags
from .formats.figure import Figure, ForestPlot
from .formats.table import Table
from .sections.data import Profiles
from .sections.forests import full_forests, short_forest
from .sections.score_figures import curve_figures, group_figures
from .sections.score_tables import (
    abridged,
    groups_table,
    primary_table,
    systems_table,
)
from .sections.search import race_figures, tuning_table
from .words.gold_tags import gold_tags_sentence
from .words.grouping import PrimaryFindings, by_question
from .words.headlines import Headline, headlines
from .words.malformed import malformed_sentences
from .words.names import counted, listed, span
from .words.search import race_sentences, tuning_sentence
from .words.where import where_sentence

_SCORE_ROWS, _SCORE_COLUMNS = 6, 8


@dataclass(frozen=True)
class FirstScreen:
    title: str
    about: str
    """What was compared."""
    sentences: Sequence[Headline]
    forest: ForestPlot | None
    scores: Table | None
    warnings: Sequence[Note]
    chosen: str = ""
    """The tuned values that won."""
    where: Headline | None = None
    """Where the differences lie."""

    @property
    def answers(self) -> list[Headline]:
        return [*self.sentences, *([self.where] if self.where else [])]

    def __str__(self) -> str:
        """Without the plot and the scores."""
        warnings = (f"Warning: {one}" for one in self.warnings)
        lines = [self.about, *self.answers, self.chosen, *warnings]
        return "\n\n".join(filter(None, map(str, lines))) + "\n"


@dataclass(frozen=True)
class Exhibits:
    """The first screen, and in full what it abridges."""

    screen: FirstScreen
    findings: Sequence[Table | Figure]
    scores: Sequence[Table | Figure]


def exhibits_of(analysis: Analysis, treebanks: Profiles) -> Exhibits:
    study, answers = analysis.study, by_question(analysis)
    used = [finding.hypothesis.scores for finding in analysis.primary]
    points = used[0].among(used) if used else study.real
    gold, tuned = gold_tags_sentence(points), tuning_sentence(study.plan, analysis.tuned)
    size = _size_sentence(analysis)
    given = f"{size} {gold}".strip()
    systems = [_noted(systems_table(one), given) for one in analysis.system_scores if one.rows]
    groups = [_noted(groups_table(analysis.group_scores), given)] if analysis.group_scores else []
    about_groups = bool(answers.asked) and answers.asked[0].question.about_groups
    tables = [t for t in ([*groups, *systems] if about_groups else [*systems, *groups]) if t.rows]
    unbalanced = {one.treebank for one in grave_flags(treebanks) if one.flag.rule == "length"}
    forest, races = short_forest(answers), race_sentences(analysis.races)
    sentences = headlines(answers, unbalanced) or [Headline("This study tests no question.")]
    screen = FirstScreen(
        title=study.plan.study,
        about=f"{_about(study, answers, points)} {size}".strip(),
        sentences=[*sentences, *malformed_sentences(analysis)],
        forest=forest,
        scores=abridged(tables[0], _SCORE_ROWS, _SCORE_COLUMNS) if tables else None,
        warnings=cautions_of(analysis, treebanks),
        chosen=" ".join([tuned, *races * (len(races) == 1)]),
        where=where_sentence(analysis, answers),
    )
    findings: list[Table | Figure] = [forest] if forest else []
    findings += [*full_forests(answers, forest), _noted(primary_table(answers), given)]
    scores: list[Table | Figure] = [*tables, *group_figures(analysis.group_scores)]
    scores += [*curve_figures(analysis.curves), tuning_table(analysis)]
    scores += race_figures(analysis.races)
    return Exhibits(screen, findings, scores)


def _noted(table: Table, note: str) -> Table:
    return dataclasses.replace(table, notes=[*table.notes, note]) if note else table


def _size_sentence(analysis: Analysis) -> str:
    """Unless a learning curve's sizes are compared, findings and tables rest on one of them."""
    aims = analysis.study.aims
    treebanks = aims.real.by("treebank").values()
    sizes = aims.real.among(map(at_full_size, treebanks)).values(SIZE)
    if not sizes or SIZE in aims.compared_axes:
        return ""
    return f"Results are for {span(sizes)} training sentences{', by treebank' * (len(sizes) > 1)}."


def _about(study: StudyResults, answers: PrimaryFindings, points: Scores[Point]) -> str:
    questions = [asked.question for asked in answers.asked]
    questions = list(dict.fromkeys([*questions, *(f.question for f in answers.declined)]))
    compared = []
    if any(question.about_groups for question in questions):
        groups = {group: None for one in study.plan.treebanks.values() for group in one["groups"]}
        by = {p["labels"]["attribute"]: None for p in study.plan.treebanks.values() if p["groups"]}
        attribute = f" (by {listed(by)})" if len(by) == 1 else ""
        compared.append(f"{_against(groups, 'groups')}{' text' * (len(groups) == 2)}{attribute}")
    parsers = listed(points.values("architecture"), 4, "systems")
    axes = [question.axis for question in questions if not question.about_groups]
    if "architecture" in axes:
        findings = [*(f for asked in answers.asked for f in asked.leading), *answers.declined]
        sides = {side for f in findings if f.question.axis == "architecture" for side in f.sides}
        names = [name for name in points.values("architecture") if name in sides]
        compared.append(_against(names, "systems"))
    if settings := [title_of(axis) for axis in axes if axis != "architecture"]:
        compared.append(f"values of {listed(settings, 3, 'settings')}")
    places = listed(points.values("treebank"), 4, "treebanks")
    if len(compared) > 1:
        compared[-1] = f"and {compared[-1]}"
    text = f"Compares {', '.join(compared)}" if compared else f"Scores {parsers}"
    text += f"{',' * (len(compared) > 1)} on {places}"
    if compared and "architecture" not in axes:
        text += f", with the parser{'s' * (len(points.values('architecture')) > 1)} {parsers}"
    if study.systems:
        runs = counted(study.status.planned, "output file")
    else:
        each = study.design.each_model(len(points.values("seed")))
        searched = len({trial.key for trial in study.plan.candidates})
        runs = counted(study.status.planned - searched, "model") + each
    return f"{text}: {runs}.{_generated(study)}"


def _against(names: Collection[str], plural: str) -> str:
    if len(names) == 2:
        return " with ".join(names)
    return f"the {plural} {listed(names)}" if len(names) <= 5 else f"{len(names)} {plural}"


def _generated(study: StudyResults) -> str:
    generated = {name: p["generated"] for name, p in study.plan.treebanks.items() if p["generated"]}
    if not generated:
        return ""
    some = f" of {listed(generated, 3, 'treebanks')}" * (len(generated) < len(study.plan.treebanks))
    text = f" The data{some} is generated, and says nothing about real languages or people."
    planted = [name for name, settings in generated.items() if settings.get("effect")]
    if not planted:
        return text
    text += f" An effect was planted in {listed(planted, 3, 'treebanks')}, whose female authors"
    text += " attach some phrases differently"
    plain = [name for name in generated if name not in planted]
    return text + (f", and none in {listed(plain, 3, 'treebanks')}." if plain else ".")
