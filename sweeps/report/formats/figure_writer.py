"""Figures as PNG, PDF and SVG. Matplotlib is loaded only when one is drawn."""

import io
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from .figure import Figure, ForestPlot


class Drawn(NamedTuple):
    png: bytes
    pdf: bytes
    panels: Sequence[str] = ()
    """An `<svg>` element each, for the page. A forest plot has none: the page sets it as HTML."""
    keys: Sequence[str] = ()
    """Likewise, the sample of each entry of the legend."""


def draw(figure: Figure) -> Drawn:
    """At the size at which a paper prints it, whatever the user's matplotlibrc."""
    import matplotlib.style

    from .forest import forest_canvas
    from .panel_svg import svg_parts
    from .panels import panel_canvas
    from .style import STYLE

    png, pdf = io.BytesIO(), io.BytesIO()
    with matplotlib.style.context(STYLE, after_reset=True), warnings.catch_warnings():
        # A letter that no font has is drawn as a box.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas = forest_canvas(figure) if isinstance(figure, ForestPlot) else panel_canvas(figure)
        canvas.savefig(png, format="png", pil_kwargs={"compress_level": 2})
        parts = () if isinstance(figure, ForestPlot) else svg_parts(canvas, figure.name)
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Drawn(png.getvalue(), pdf.getvalue(), *parts)
