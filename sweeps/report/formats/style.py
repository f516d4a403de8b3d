"""The look that all figures share, and the room that their text takes. Lengths are in points."""

import functools
import re

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

LINE = 11.0
"""The height of a line of text."""
_TYPE_SIZE = 9.0
_FONTS = ["STIXGeneral", "DejaVu Sans"]
"""The first matches the Times of a paper's text; the second has more scripts."""
_CONTROLS = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's. Markers and dashes repeat what they say."""
GRID = "#e6e6e6"
STYLE = {
    "text.parse_math": False,  # a name may have dollar signs
    "text.hinting": "no_hinting",  # so that text is as wide in the PNG as in the PDF
    "figure.dpi": 170,
    "font.family": _FONTS,
    "font.size": _TYPE_SIZE,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",  # the browser sets the text, in any script
    "axes.titlesize": _TYPE_SIZE,
    "axes.titleweight": "bold",
    "axes.titlepad": 4,
    "axes.titley": 1.0,
    "axes.labelpad": 2,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-9, 9),
    "axes.axisbelow": True,
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "xtick.major.pad": 2,
    "ytick.major.size": 0,
    "ytick.major.pad": 3,
    "lines.linewidth": 1.0,
    "lines.markeredgewidth": 0.7,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0.2,
    "legend.labelspacing": 0.2,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.4,
}


def canvas_of(width: float, height: float) -> Canvas:
    return FigureCanvasAgg(Canvas((width / 72, height / 72))).figure


@functools.lru_cache(4096)
def width_of(text: str, bold: bool = False) -> float:
    font = FontProperties(family=_FONTS, weight="bold" if bold else "normal", size=_TYPE_SIZE)
    return float(text_to_path.get_text_width_height_descent(_one_line(text), font, False)[0])


def shortened(text: str, room: float, bold: bool = False) -> str:
    """Cut in the middle, since long names tend to differ at their ends."""
    short = text = _one_line(text)
    kept = len(text)
    while kept > 4 and (width := width_of(short, bold)) > room:
        kept = max(4, min(kept - 1, int(kept * room / width)))
        short = f"{text[: kept // 2]}…{text[-(kept // 2) :]}"
    return short


def _one_line(text: str) -> str:
    """Without the control characters, which an SVG file cannot hold."""
    return " ".join(_CONTROLS.sub(" ", text).split())
