"""Tables 2 to 4 of Dakota and Kübler (2017), wherever a study's results allow them."""

import statistics
from collections.abc import Sequence

from ...datasets.treebank_spec import ALL, GENERIC
from ...stats.brackets import bracket_metrics
from ...stats.samples import SAMPLE_SIZE, SAMPLES, draw_samples, draws_with_replacement
from ..results import Cell, Result, grouped, select, values_of
from .table import Entry, Table, columns, described, entries, over_seeds

_MODES = {"noGF": (False, False), "mixed": (True, False), "allGF": (True, True)}
_METRICS = {"f1": "F1", "recall": "recall", "precision": "precision", "tagging_accuracy": "tags"}
_TAGS = {"gold": "gold tags", "own": "own tags"}
_FUNCTIONS = {False: "functions in parsing only", True: "functions scored"}


def replicability_tables(results: Sequence[Result]) -> list[Table]:
    """Where there are groups, these show the generic test set."""
    chosen = [
        r for r in results if r.kind == "constituency" and r.axes["test_on"] in (ALL, GENERIC)
    ]
    tables = [_function_labels(chosen), _test_samples(chosen), _scorer_settings(chosen)]
    return [table for table in tables if table.rows]


def _names(cells: Sequence[Cell]) -> tuple[dict[Cell, str], str]:
    """What tells each cell from the others, and a sentence with what they share."""
    shared = [item for item in (cells or [()])[0] if all(item in cell for cell in cells)]
    shared = [item for item in shared if item[0] != "treebank"]
    names = {cell: described(item for item in cell if item not in shared) for cell in cells}
    return names, f"Settings: {described(shared)}."


def _seeds(results: Sequence[Sequence[Result]]) -> str:
    counts = sorted({len(found) for found in results}) or [0]
    return f"{counts[0]} to {counts[-1]} seeds" if counts[1:] else f"{counts[0]} seed(s)"


def _strictest(results: Sequence[Result]) -> list[Result]:
    """Under `pen`, as in the paper, or else the study's first preset."""
    presets = values_of(results, "preset")
    return select(results, preset="pen" if "pen" in presets or not presets else presets[0])


def _as_in_section_5(results: Sequence[Result]) -> list[Result]:
    """Own tags and models with function labels, as far as the study has them."""
    own = select(results, tags="own") or list(results)
    return select(own, function_labels=True) or own


def _function_labels(results: Sequence[Result]) -> Table:
    cells = grouped(_strictest(results), "seed", "tags", "function_labels", "functions")
    cells = {cell: found for cell, found in cells.items() if select(found, function_labels=True)}
    names, shared = _names(list(cells))
    modes = [tags for tags in _TAGS if tags in values_of(results, "tags")]
    rows, used = [], []
    for cell, members in cells.items():
        for mode, (trained, scored) in _MODES.items():
            row = entries(names[cell], mode)
            for tags in modes:
                found = select(members, tags=tags, function_labels=trained, functions=scored)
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


def _test_samples(results: Sequence[Result]) -> Table:
    chosen = _as_in_section_5(_strictest(results))
    cells = grouped(select(chosen, functions=True) or chosen, "seed")
    cells = {cell: found for cell, found in cells.items() if _size(found) > SAMPLE_SIZE}
    names, shared = _names(list(cells))
    rows = []
    for cell, found in cells.items():
        scores = [
            statistics.fmean(
                bracket_metrics({name: column[sample] for name, column in r.counts.items()})["f1"]
                for r in found
            )
            for sample in draw_samples(_size(found), dict(cell)["data_seed"])
        ]
        figures = [Entry(f"{score:.2f}") for score in (*scores, max(scores) - min(scores))]
        drawn = "with" if draws_with_replacement(_size(found)) else "without"
        rows.append([Entry(names[cell]), *figures, *entries(_size(found), drawn)])
    samples = (f"sample {number}" for number in range(1, SAMPLES + 1))
    header = columns("treebank", *samples, "largest difference", "test trees", "replacement")
    notes = [
        f"F1 on {SAMPLES} random samples of {SAMPLE_SIZE} test sentences, each the mean over "
        f"{_seeds(list(cells.values()))}. Test sets under {2 * SAMPLE_SIZE:,} sentences are "
        f"sampled with replacement, since overlapping samples look falsely stable. {shared}"
    ]
    return Table("test-samples", "Test samples", header, rows, 1, notes, True)


def _size(results: Sequence[Result]) -> int:
    return len(results[0].counts["length"])


def _scorer_settings(results: Sequence[Result]) -> Table:
    chosen = _as_in_section_5(results)
    settings = [(f, p) for f in values_of(chosen, "functions") for p in values_of(chosen, "preset")]
    cells = grouped(chosen, "seed", "preset", "functions") if len(settings) > 1 else {}
    names, shared = _names(list(cells))
    rows, used = [], []
    for cell, members in cells.items():
        found = [select(members, functions=f, preset=preset) for f, preset in settings]
        used += found
        scores = [over_seeds([r.metrics["f1"] for r in seeds], spread=False) for seeds in found]
        unparsed = statistics.fmean(result.metrics["unparsed"] for result in members)
        rows.append([Entry(names[cell]), *scores, Entry(f"{unparsed:.1f}")])
    header = [(_FUNCTIONS[functions], preset) for functions, preset in settings]
    header = [*columns("treebank"), *header, *columns("unparsed")]
    notes = [
        f"Mean F1 over {_seeds(used)}, on the same parses. standard scores the root and skips "
        f"unparsed sentences; del drops the root; pen also counts unparsed sentences. {shared}"
    ]
    return Table("scorer-settings", "Scorer settings", header, rows, 1, notes, True)
