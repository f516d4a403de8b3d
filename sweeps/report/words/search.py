"""A study's searches in words: how they were made, what won, and who is ahead at which budget."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...analysis.study_results import StudyResults
from ...analysis.tuning import Choice
from ...analysis.tuning_curves import Lead, Race
from ...plan.axes import Cell, title_of
from ...plan.plan import Plan
from .names import counted, listed, span, system_name, value_name


def search_sentences(study: StudyResults) -> Iterator[str]:
    """How the settings were chosen, for the methods."""
    plan = study.plan
    for name, search in plan.searches.items():
        ranges = (f"{title_of(n)} ({_range(given)})" for n, given in search["ranges"].items())
        yield f"For {name} we search at random over {listed(ranges, 20)}."
    if tune := plan.comparison.tune:
        yield f"We try every value of {listed(map(title_of, tune))}."
    if candidates := plan.candidates:
        tried = span([len(choice.candidates) for choice in study.tuning.choices])
        yield (
            f"Each system has {tried} candidate settings on each treebank, which are trained with "
            f"the seed {candidates[0].axes['seed']}. The best on development data is then trained "
            "with the study's other seeds, and only those models are tested."
        )
    elif tune:
        yield "The mean score on development data chooses one for each treebank and system."


def _range(given: Any) -> str:
    if not isinstance(given, Mapping):
        return ", ".join(map(setting_text, given))
    return f"{given['low']:g} to {given['high']:g}{', on a log scale' * bool(given.get('log'))}"


def setting_text(value: Any) -> str:
    return "x".join(map(str, value)) if isinstance(value, list | tuple) else value_name(value)


def tuning_sentence(plan: Plan, choices: Sequence[Choice]) -> str:
    """The values that won, for the first screen. One that only stands in has not won."""
    choices = [choice for choice in choices if choice.score is not None]
    if plan.searches and choices:
        tried = span([len(choice.candidates) for choice in choices])
        return f"Settings were chosen on dev data, among {tried} candidates a system."
    parts = []
    for axis in dict.fromkeys(axis for choice in choices for axis in choice.chosen):
        won = [setting_text(choice.chosen[axis]) for choice in choices if axis in choice.chosen]
        first, *rest = sorted(dict.fromkeys(won), key=won.count, reverse=True)
        values = [f"{first} in {won.count(first)} of {len(won)} cases"]
        values += [f"{value} in {won.count(value)}" for value in rest]
        parts.append(f"{title_of(axis)} {listed(values, 4) if rest else first}")
    return f"Chosen on dev data: {'; '.join(parts)}." if parts else ""


def system_names(systems: Sequence[Cell]) -> dict[Cell, str]:
    """Each by what tells it from the others; a lone one by its architecture."""
    values: dict[tuple[str, str], set[object]] = {}
    for system in map(dict, systems):
        for name, value in system.items():
            values.setdefault((system["architecture"], name), set()).add(value)

    def telling(system: Cell) -> Cell:
        own = dict(system)["architecture"]
        settings = tuple((name, value) for name, value in system if len(values[own, name]) > 1)
        is_alone = all(architecture == own for architecture, _ in values)
        return settings if settings and is_alone else (("architecture", own), *settings)

    return {system: system_name(telling(system)) for system in systems}


def race_sentences(races: Sequence[Race]) -> list[str]:
    """Which system is ahead at which budget, and whether the order changes."""
    sentences = []
    for race in (race for race in races if race.leads):
        names = system_names([curve.system for curve in race.curves])
        told = listed((_lead(lead, names) for lead in race.leads), 6)
        changes = len({lead.systems for lead in race.leads if not lead.systems[1:]}) > 1
        order = "The leader" if race.curves[2:] else "The order"
        order += " changes with the budget" if changes else " does not change"
        clear = [budget for lead in race.leads for budget in lead.clear]
        bands = "at every budget, so any lead may be chance"
        bands = f"except at {listed(clear, 6)}" if clear else bands
        sentences.append(f"On {place_name(race)}, {told}. {order}. The bands overlap {bands}.")
    return sentences


def _lead(lead: Lead, names: Mapping[Cell, str]) -> str:
    who, last = listed(names[system] for system in lead.systems), lead.budgets[-1]
    budgets = f"{span(lead.budgets)} candidates" if last > 1 else counted(last, "candidate")
    return f"{who} {'are level' if lead.systems[1:] else 'is ahead'} on dev data with {budgets}"


def place_name(race: Race) -> str:
    return race.treebank + (f" with {race.size:,} sentences" if race.size else "")
