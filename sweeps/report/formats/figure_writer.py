"""Figures as PNG and PDF. Matplotlib is loaded only when one is drawn."""

import io
import warnings

from .figure import Figure, ForestPlot


def draw(figure: Figure) -> tuple[bytes, bytes]:
    """PNG and PDF, at the size at which a paper prints them, whatever the user's matplotlibrc."""
    import matplotlib.style

    from .forest import forest_canvas
    from .panels import panel_canvas
    from .style import STYLE

    png, pdf = io.BytesIO(), io.BytesIO()
    with matplotlib.style.context(STYLE, after_reset=True), warnings.catch_warnings():
        # A letter that no font has is drawn as a box.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas = forest_canvas(figure) if isinstance(figure, ForestPlot) else panel_canvas(figure)
        canvas.savefig(png, format="png", pil_kwargs={"compress_level": 2})
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return png.getvalue(), pdf.getvalue()
