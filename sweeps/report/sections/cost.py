"""What a study cost, and the answers to section C of ARR's Responsible NLP checklist."""

from collections.abc import Iterator

from ...analysis.study_results import StudyResults
from ...plan.completion import Status
from ..formats.table import MISSING, Entry, Table, columns, entries
from ..words.names import counted, listed, span
from ..words.search import search_sentences

_PURPOSES = {
    "search": "candidates of the search",
    "runs": "tested runs",
    "placebos": "placebo runs",
    "encoding": "encoding the text",
}


def duration(seconds: float) -> str:
    if seconds > 5400:
        return f"{seconds / 3600:.1f} h"
    return f"{round(seconds / 60)} min" if seconds >= 90 else f"{seconds:.0f} s"


def cost_table(status: Status) -> Table:
    rows = [
        [
            *entries(cost.name, _PURPOSES[cost.purpose]),
            Entry(f"{cost.trials:,}", value=cost.trials) if cost.trials else MISSING,
            Entry(span(cost.parameters)) if cost.parameters else MISSING,
            *(Entry(duration(time), value=time) for time in (cost.cpu_seconds, cost.gpu_seconds)),
        ]
        for cost in status.costs
    ]
    header = columns("Parser", "For", "Trials", "Parameters", "CPU time", "GPU time")
    return Table("cost", "Model sizes and computing time", header, rows, 2)


def checklist(study: StudyResults) -> list[str]:
    """A paragraph for each question. The settings table has the versions that C4 asks for."""
    if not study.status.costs:
        return []
    searched = " ".join(search_sentences(study)) or "No setting was searched or tuned."
    return [
        f"Model size and budget (C1). {' '.join(_budget(study))}",
        f"Experimental setup and hyperparameters (C2). {searched} The table of settings has "
        "every value that was used.",
        f"Descriptive statistics (C3). {' '.join(_statistics(study))}",
        "Packages (C4). The table of settings has the versions of all code, and the scorer's "
        "settings.",
    ]


def _budget(study: StudyResults) -> Iterator[str]:
    status = study.status
    for cost in (cost for cost in status.costs if cost.purpose == "runs"):
        if cost.parameters:
            yield f"The models of {cost.name} have {span(cost.parameters)} parameters."
        else:
            yield f"The number of parameters of {cost.name} was not recorded."
    if any((use := trial.encoder) and use.frozen for trial in study.plan.trials):
        yield "Those of a frozen encoder come on top."
    trials = counted(sum(cost.trials for cost in status.costs), "trial")
    gpu = f"{duration(status.gpu_seconds)} of GPU time" if status.gpu_seconds else "no GPU time"
    made = [record["provenance"] for record in study.records.values()]
    if not status.gpu_seconds and any(one.get("device", "cpu") != "cpu" for one in made):
        gpu = "GPU time that was not recorded"
    yield f"In all, {trials} took {duration(status.cpu_seconds)} of CPU time and {gpu}."
    if search := sum(cost.cpu_seconds for cost in status.costs if cost.purpose == "search"):
        yield f"The search had {search / status.cpu_seconds:.0%} of that CPU time."
    if status.failed:
        yield f"It includes {counted(status.failed, 'trial')} that failed."
    if cards := [one["card"] for one in made if "card" in one]:
        yield f"The GPUs were {listed(cards)}; a trial counts with its share of the card."


def _statistics(study: StudyResults) -> Iterator[str]:
    design, scores = study.design, study.aims.real
    runs = counted(len(scores.by(*design.paired_by)), design.run_noun)
    yield f"A test score is the mean over {runs}, and never the best of them."
    yield "Tables give the standard deviation over runs, and findings an interval."
    if study.tuning.choices:
        yield "The table of chosen settings has each dev score beside its test score."
