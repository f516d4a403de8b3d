"""A plan in the terminal: what will be trained, what it can show, and what it will cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console

from ....infra.cluster.machine import usable_cpus
from ....infra.store.contents import Store
from ...analysis.bounds import bounds
from ...analysis.forecast import forecast
from ...analysis.notes import condensed
from ...analysis.seed_warnings import seed_warnings
from ...analysis.stages import Results, has_stages
from ...analysis.usage import Usage
from ...designs.table import DESIGNS
from ...plan.axes import AXES, shown, title_of
from ...plan.best import cells_of
from ...plan.completion import missing_trials
from ...plan.estimate import bytes_of, seconds_of
from ...plan.plan import Plan
from ...plan.results import planned_points
from ...plan.scores import Scores
from ...plan.trial import Trial
from ...report.cautions import data_cautions
from ...report.formats.table import Table, columns, entries
from ...report.sections.audit import audit_flags, audit_table
from ...report.sections.cost import duration
from ...report.sections.data import as_trained, by_balance, data_table, data_tally_table
from ...report.sections.where import usage_table
from ...report.words.names import counted, listed
from ...report.words.where import usage_sentences
from ...study.file import Resources
from .tables import show_tables

_MOST_VALUES = 8
_MOST_LINES = 6
_MOST_USES = 15


def show_data(plan: Plan, console: Console, usage: Usage | None = None) -> None:
    """The audit's flags always; with `usage`, as in `data check`, its table too."""
    treebanks = as_trained(plan.treebanks, plan.trials)
    makers = [data_table, data_tally_table, *([audit_table] if usage else [])]
    used = [usage_table(usage, _MOST_USES)] if usage and any(u.verdict for u in usage.rows) else []
    show_tables([*(make(treebanks) for make in makers), *used], console)
    console.print()
    for sentence in usage_sentences(usage) if usage else ():
        console.print(sentence)
    for flag in audit_flags(treebanks):
        console.print(f"Audit: {flag}", style="yellow")


def show_plan(
    plan: Plan, store: Store, console: Console, resources: Resources, verbose: bool = False
) -> None:
    """In a few lines, however large it is. With `verbose`, with the tables of its data."""
    warnings: list[object] = []
    if verbose:
        show_data(plan, console)
        show_tables([_systems_table(plan)], console)
    else:
        console.print(f"Plan of {plan.study}", style="bold")
        left_out = [f"Left out: {reason}." for reason in plan.left_out]
        for line in (
            *_axes(plan.tested),
            *_stages(plan),
            *_first_few(list(_losses(plan))),
            *_first_few(left_out),
        ):
            console.print(f"  {line}")
        warnings += data_cautions(as_trained(plan.treebanks, plan.trials))
    expected = forecast(plan)
    if expected.sentences:
        console.print(
            "\nWhat it can see (four times in five, if authors vary as real ones do)", style="bold"
        )
    for sentence in expected.sentences:
        console.print(f"  {sentence}")
    notes = expected.notes if verbose else condensed(expected.notes, len(plan.treebanks))
    for warning in (*notes, *warnings):
        console.print(f"! {warning}", style="yellow")
    for remark in seed_warnings(Scores.of(planned_points(plan)), DESIGNS[plan.design]):
        console.print(f"{remark} The findings do not rest on that test.", style="dim")
    _show_work(plan, store, console, resources)


def _systems_table(plan: Plan) -> Table:
    systems: defaultdict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in plan.tested:
        systems[trial.axes["treebank"], trial.axes["architecture"]].append(trial)
    header = columns("treebank", "architecture", "axes", "trials")
    rows = [
        entries(*names, "; ".join(_axes(trials, "treebank", "architecture")), len(trials))
        for names, trials in systems.items()
    ]
    notes = [*_stages(plan), *(f"Left out: {reason}." for reason in plan.left_out)]
    return Table("plan", f"Plan of {plan.study}", header, rows, 3, notes)


def _axes(trials: Iterable[Trial], *known: str) -> list[str]:
    values: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for trial in trials:
        for name, value in trial.axes.items():
            if name not in known and not (name in AXES and AXES[name].follows):
                values[name][shown(value)] = None
    return [
        f"{name} {listed(found, _MOST_VALUES) if len(found) > _MOST_VALUES else ', '.join(found)}"
        for name, found in values.items()
    ]


def _losses(plan: Plan) -> Iterator[str]:
    """What was left out of the data or changed in it, over all treebanks, the most first."""
    counts: Counter[str] = Counter()
    for profile in plan.treebanks.values():
        most = Counter(profile["tally"])
        for split in (split for splits in by_balance(profile).values() for split in splits):
            most |= Counter(split["tally"])
        counts += most
    return (f"{count:,} {what}" for what, count in counts.most_common())


def _first_few(lines: Sequence[str]) -> list[str]:
    if len(lines) <= _MOST_LINES:
        return list(lines)
    rest = len(lines) - _MOST_LINES + 1
    return [*lines[: _MOST_LINES - 1], f"and {counted(rest, 'more line')}: see --dry-run --verbose"]


def _show_work(plan: Plan, store: Store, console: Console, resources: Resources) -> None:
    least, most = bounds(plan, Results(store)) if has_stages(plan) else (plan, plan)
    console.print()
    if shared := len(most.trials) - len({trial.key for trial in most.trials}):
        console.print(
            f"{shared} trials have the data and settings of another, and share its model."
        )
    first, last = (
        _work(least, store, resources),
        _work(most, store, resources) if most is not least else None,
    )
    if last is None or first == last:
        console.print("\n".join(first))
    else:
        console.print(f"At least {' '.join(first)}\nAt most {' '.join(last)}")


def _work(plan: Plan, store: Store, resources: Resources) -> list[str]:
    trials, missing = plan.distinct_trials(), missing_trials(plan, store)
    untrained = [trial for trial in missing if not store.trial(trial.key).has_model()]
    counts = (
        f"{len(trials)} trials in {store.location}: {len(trials) - len(missing)} done, "
        f"{len(untrained)} to train, {len(missing) - len(untrained)} only to evaluate."
    )
    return [counts, _estimate(plan, untrained, resources)] if untrained else [counts]


def _stages(plan: Plan) -> Iterator[str]:
    for name, search in plan.searches.items():
        yield f"{name}: {plan.comparison.budget} candidates over {listed(search['ranges'], 12)}"
    if plan.tuned_axes:
        yield "candidates are scored on dev data, and only each system's winner gets the seeds"
    if plan.staged:
        *early, last = map(str, plan.looks)
        yield f"{title_of(plan.staged)}s are added until decided: {', '.join(early)}, then {last}"


def _estimate(plan: Plan, trials: Sequence[Trial], resources: Resources) -> str:
    seconds = [found for trial in trials if (found := seconds_of(trial))]
    if not seconds:
        return "Time and disk are unknown for a parser of your own."
    at_once = max(1, min(len(seconds), (resources.cpus or usable_cpus()) // resources.threads))
    kept = {cell[0].key for cell in cells_of(plan).values()} if plan.keep == "best" else None
    size = sum(bytes_of(trial) or 0 for trial in trials if kept is None or trial.key in kept)
    unknown = len(trials) - len(seconds)
    encodes = any(use.frozen for trial in trials if (use := trial.encoder))
    return (
        f"Roughly {duration(sum(seconds))} of CPU time ({duration(sum(seconds) / at_once)} with "
        f"{at_once} at once) and {max(1, size / 1e6):,.0f} MB of models"
        + (f"; {unknown} trials of your own parsers come on top." if unknown else ".")
        + (" Encoding comes on top, for text that the store has no vectors of." if encodes else "")
    )
