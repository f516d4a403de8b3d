"""Tables 2 and 4 of Dakota and Kübler (2017), wherever a study's results allow them."""

import statistics
from collections.abc import Sequence

from ....datasets.corpus.spec import ALL, GENERIC
from ...plan.axes import Cell
from ...plan.results import Result
from ...plan.scores import Scores
from ...tasks.kinds import TASKS
from ..formats.table import Entry, Table, columns, described, entries, number, over_seeds

FUNCTION_MODES = {"noGF": (False, False), "mixed": (True, False), "allGF": (True, True)}
_METRICS = {"f1": "F1", "recall": "recall", "precision": "precision", "tagging_accuracy": "POS"}
_TAGS = {"gold": "gold tags", "own": "own tags"}
FUNCTION_SCORING = {False: "functions in parsing only", True: "functions scored"}


def replicability_tables(results: Scores[Result]) -> list[Table]:
    """Where there are groups, these show the generic test set."""
    chosen = results.keep(
        lambda r: TASKS[r.kind].has_function_labels and r.axes["test_on"] in (ALL, GENERIC)
    )
    return [_function_labels(chosen), _scorer_settings(chosen)]


def _names(cells: Sequence[Cell]) -> tuple[dict[Cell, str], str]:
    """What tells each cell from the others, and a sentence with what they share."""
    shared = [item for item in (cells or [()])[0] if all(item in cell for cell in cells)]
    shared = [item for item in shared if item[0] != "treebank"]
    names = {cell: described(item for item in cell if item not in shared) for cell in cells}
    return names, f"Settings: {described(shared)}."


def _seeds(results: Sequence[Scores[Result]]) -> str:
    counts = sorted({len(found) for found in results if found}) or [0]
    return f"{counts[0]} to {counts[-1]} seeds" if counts[1:] else f"{counts[0]} seed(s)"


def _strictest(results: Scores[Result]) -> Scores[Result]:
    """Under `pen`, as in the paper, or else the study's first preset."""
    presets = results.values("preset")
    return results.where(preset="pen" if "pen" in presets or not presets else presets[0])


def _as_in_section_5(results: Scores[Result]) -> Scores[Result]:
    """Own tags and models with function labels, as far as the study has them."""
    own = results.where(tags="own") or results
    return own.where(function_labels=True) or own


def _function_labels(results: Scores[Result]) -> Table:
    cells = _strictest(results).over("seed", "tags", "function_labels", "functions")
    cells = {cell: found for cell, found in cells.items() if found.where(function_labels=True)}
    names, shared = _names(list(cells))
    modes = [tags for tags in _TAGS if tags in results.values("tags")]
    rows, used = [], []
    for cell, members in cells.items():
        for mode, (trained, scored) in FUNCTION_MODES.items():
            row = entries(names[cell], mode)
            for tags in modes:
                found = members.where(tags=tags, function_labels=trained, functions=scored)
                used.append(found)
                row += [
                    over_seeds([r.metrics[m] for r in found], spread=m == "f1") for m in _METRICS
                ]
            rows.append(row)
    header = columns("treebank", "functions")
    header += [(_TAGS[tags], name) for tags in modes for name in _METRICS.values()]
    notes = [
        f"Means over {_seeds(used)}, with the standard deviation of F1. noGF: trained and scored "
        "without function labels; mixed: trained with them, scored without; allGF: both with "
        f"them. {shared}"
    ]
    return Table("function-labels", "Function labels and tags", header, rows, 2, notes, True)


def _scorer_settings(results: Scores[Result]) -> Table:
    chosen = _as_in_section_5(results)
    settings = [(f, p) for f in chosen.values("functions") for p in chosen.values("preset")]
    cells = chosen.over("seed", "preset", "functions") if len(settings) > 1 else {}
    names, shared = _names(list(cells))
    rows, used = [], []
    for cell, members in cells.items():
        found = [members.where(functions=f, preset=preset) for f, preset in settings]
        used += found
        scores = [over_seeds([r.metrics["f1"] for r in seeds], spread=False) for seeds in found]
        unparsed = statistics.fmean(result.metrics["unparsed"] for result in members)
        rows.append([Entry(names[cell]), *scores, number(unparsed, ".1f")])
    labelled = all(result.axes.get("function_labels") for result in chosen)
    modes = FUNCTION_SCORING | ({} if labelled else {False: "functions not scored"})
    header = [(modes[functions], preset) for functions, preset in settings]
    header = [*columns("treebank"), *header, *columns("unparsed")]
    notes = [
        f"Mean F1 over {_seeds(used)}, on the same parses. standard scores the root and skips "
        f"unparsed sentences; del drops the root; pen also counts unparsed sentences. {shared}"
    ]
    return Table("scorer-settings", "Scorer settings", header, rows, 1, notes, True)
