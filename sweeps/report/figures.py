"""The score against the rare-word threshold: figure 1 of Dakota and Kübler (2017)."""

import io
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...datasets.treebank_spec import ALL, GENERIC
from ..results import Result, grouped, select, values_of
from ..scorers import SCORERS
from .table import described, slug

# Okabe and Ito's colours; the markers repeat what the colours say.
_STYLES = list(
    zip(["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"], "os^Dv*", strict=True)
)
_PANELS_IN_A_ROW = 3


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    png: bytes
    pdf: bytes


def threshold_figures(results: Sequence[Result]) -> list[Figure]:
    """One per architecture and other setting, with a panel per treebank."""
    chosen = [result for result in results if result.axes["test_on"] in (ALL, GENERIC)]
    if "pen" in values_of(chosen, "preset"):
        chosen = [result for result in chosen if result.axes.get("preset", "pen") == "pen"]
    free = ("treebank", "language", "seed", "rare_threshold", "train_on", "tags")
    figures = []
    for cell, members in grouped(chosen, *free).items():
        panels = [select(members, treebank=name) for name in values_of(members, "treebank")]
        panels = [panel for panel in panels if len(values_of(panel, "rare_threshold")) > 1]
        if panels:
            metric = SCORERS[members[0].kind].headline[-1]
            caption = (
                f"{metric.upper()} against the rare-word threshold: the mean over seeds, in a band "
                f"from the lowest seed to the highest. Settings: {described(cell)}."
            )
            name = slug(f"thresholds {described(cell)}")
            figures.append(Figure(name, caption, *_draw(panels, metric)))
    return figures


def _draw(panels: Sequence[Sequence[Result]], metric: str) -> tuple[bytes, bytes]:
    import matplotlib
    from matplotlib.figure import Figure as Canvas

    across = min(len(panels), _PANELS_IN_A_ROW)
    down = math.ceil(len(panels) / across)
    with matplotlib.rc_context({"text.parse_math": False, "pdf.fonttype": 42, "font.size": 9}):
        canvas = Canvas((max(4.5, 3.1 * across), 3 * down), layout="constrained")
        styles: dict[str, tuple[str, str]] = {}
        lines: dict[str, Any] = {}
        for number, panel in enumerate(panels, 1):
            axis = canvas.add_subplot(down, across, number)
            lines |= _draw_panel(axis, panel, metric, styles)
        canvas.legend(lines.values(), lines, loc="outside lower center", ncols=3, frameon=False)
        png, pdf = io.BytesIO(), io.BytesIO()
        canvas.savefig(png, format="png", dpi=150)
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return png.getvalue(), pdf.getvalue()


def _draw_panel(
    axis: Any, panel: Sequence[Result], metric: str, styles: dict[str, tuple[str, str]]
) -> dict[str, Any]:
    lines = {}
    for cell, members in grouped(panel, "seed", "rare_threshold").items():
        axes = dict(cell)
        parts = [f"trained on {axes['train_on']}"] if axes["train_on"] != ALL else []
        parts += [f"{axes['tags']} tags"] if "tags" in axes else []
        label = ", ".join(parts) or axes["architecture"]
        colour, marker = styles.setdefault(label, _STYLES[len(styles) % len(_STYLES)])
        thresholds = sorted(values_of(members, "rare_threshold"))
        scores = [
            [r.metrics[metric] for r in select(members, rare_threshold=t)] for t in thresholds
        ]
        low, mean, high = ([f(seeds) for seeds in scores] for f in (min, statistics.fmean, max))
        (lines[label],) = axis.plot(thresholds, mean, color=colour, marker=marker, markersize=4)
        axis.fill_between(thresholds, low, high, color=colour, alpha=0.15, linewidth=0)
    axis.set(title=panel[0].axes["treebank"], xlabel="rare-word threshold", ylabel=metric.upper())
    axis.set_xticks(sorted(values_of(panel, "rare_threshold")))
    axis.spines[["top", "right"]].set_visible(False)
    return lines
