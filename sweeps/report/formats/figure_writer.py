"""Figures as PNG and PDF. Matplotlib is loaded only when one is drawn."""

from .figure import Figure, ForestPlot


def draw(figure: Figure) -> tuple[bytes, bytes]:
    """PNG and PDF, at the size at which a paper prints them."""
    from .forest import forest_sheet
    from .panels import panel_sheet

    sheet = forest_sheet(figure) if isinstance(figure, ForestPlot) else panel_sheet(figure)
    return sheet.files(with_font=figure.for_paper)
