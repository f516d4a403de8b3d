"""A sheet of paper with lines, marks and text on it, as PDF and PNG.

It hands them straight to Matplotlib's renderers. Its axes would take four times as long, and a
report draws dozens of figures.
"""

import functools
import io
import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import FontProperties
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

TYPE_SIZE = 9.0
INK = "#1b1b1b"
_DOTS_PER_INCH = 170
_FONTS = ["STIXGeneral", "DejaVu Sans"]
"""The first matches the Times of a paper's text; the second has more scripts."""
_SETTINGS = {"pdf.fonttype": 42, "savefig.bbox": "standard", "savefig.facecolor": "white"}
_ALIGNMENTS = {"left": 0.0, "centre": 0.5, "right": 1.0}

Points = Iterable[tuple[float, float]]


class _Shape(NamedTuple):
    path: Path
    stroke: str | None
    fill: Any
    width: float = 0.0
    dashes: tuple[float, ...] = ()
    marker: Path | None = None


class _Text(NamedTuple):
    x: float
    y: float
    text: str
    bold: bool
    colour: str
    angle: float


@dataclass
class Sheet:
    """Lengths are in points, from the top left corner."""

    width: float
    height: float = 0.0
    _shapes: list[_Shape] = field(default_factory=list)
    _texts: list[_Text] = field(default_factory=list)

    def line(
        self, points: Points, colour: str = INK, width: float = 0.6, dashes: tuple[float, ...] = ()
    ) -> None:
        if corners := list(points):
            self._shapes.append(_Shape(Path(corners), colour, None, width, dashes))

    def area(self, points: Points, colour: str, opacity: float = 1.0) -> None:
        if corners := list(points):
            path = Path([*corners, corners[0]], closed=True)
            self._shapes.append(_Shape(path, None, to_rgba(colour, opacity)))

    def marks(
        self, points: Points, marker: str, colour: str, size: float = 3.0, *, hollow: bool = False
    ) -> None:
        if places := list(points):
            style = MarkerStyle(marker)
            outline = style.get_path().transformed(style.get_transform() + Affine2D().scale(size))
            fill = to_rgba("white" if hollow else colour)
            self._shapes.append(_Shape(Path(places), colour, fill, 0.7, marker=outline))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: Literal["left", "centre", "right"] = "left",
        *,
        bold: bool = False,
        colour: str = INK,
        angle: float = 0.0,
    ) -> None:
        """The point lies halfway up the letters. `angle` is in degrees, against the clock."""
        if text := " ".join(text.split()):
            back, down = _ALIGNMENTS[align] * width_of(text, bold), 0.32 * TYPE_SIZE
            cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
            start = x - back * cos + down * sin, y + back * sin + down * cos
            self._texts.append(_Text(*start, text, bold, colour, angle))

    def files(self, *, with_font: bool) -> tuple[bytes, bytes]:
        """PNG and PDF. Without a font, which takes half of the time, letters are outlines."""
        png, pdf = io.BytesIO(), io.BytesIO()
        with matplotlib.rc_context(_SETTINGS), _any_script():
            canvas = Canvas((self.width / 72, self.height / 72))
            canvas.set_layout_engine("none")
            canvas.add_artist(painter := _Painter(self.height, self._shapes, self._texts))
            canvas.savefig(png, format="png", dpi=_DOTS_PER_INCH, pil_kwargs={"compress_level": 2})
            painter.outlines = not with_font
            canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        return png.getvalue(), pdf.getvalue()


@functools.lru_cache(4096)
def width_of(text: str, bold: bool = False) -> float:
    with _any_script():
        line = " ".join(text.split())
        return float(text_to_path.get_text_width_height_descent(line, _font(bold), False)[0])


def shortened(text: str, room: float, bold: bool = False) -> str:
    """Cut in the middle, since long names tend to differ at their ends."""
    kept, short = len(text), text
    while kept > 4 and (width := width_of(short, bold)) > room:
        kept = max(4, min(kept - 1, int(kept * room / width)))
        short = f"{text[: kept // 2]}…{text[-(kept // 2) :]}"
    return short


class _Painter(Artist):
    def __init__(self, height: float, shapes: list[_Shape], texts: list[_Text]) -> None:
        super().__init__()
        self._height, self._shapes, self._texts = height, shapes, texts
        self.outlines = True
        """Whether letters are drawn as shapes, which can be kept from figure to figure."""

    def draw(self, renderer: Any) -> None:
        scale = Affine2D().scale(renderer.points_to_pixels(1.0))
        page = Affine2D().scale(1, -1).translate(0, self._height) + scale
        for shape in self._shapes:
            pen = renderer.new_gc()
            pen.set_foreground(shape.stroke or "none")
            pen.set_linewidth(shape.width)
            pen.set_dashes(0, shape.dashes or None)
            if shape.marker is None:
                renderer.draw_path(pen, shape.path, page, shape.fill)
            else:
                pen.set_snap(False)
                renderer.draw_markers(pen, shape.marker, scale, shape.path, page, shape.fill)
            pen.restore()
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        for x, y, text, bold, colour, angle in self._texts:
            pen.set_foreground(colour)
            if self.outlines:
                place = Affine2D().rotate_deg(angle).translate(x, self._height - y) + scale
                renderer.draw_path(pen, _outline(text, bold), place, to_rgba(colour))
            else:
                renderer.draw_text(pen, x, self._height - y, text, _font(bold), angle)
        pen.restore()


@functools.cache
def _font(bold: bool) -> Any:
    return FontProperties(family=_FONTS, weight="bold" if bold else "normal", size=TYPE_SIZE)


@functools.lru_cache(4096)
def _outline(text: str, bold: bool) -> Path:
    corners, codes = text_to_path.get_text_path(_font(bold), text, ismath=False)
    return Path(np.reshape(corners, (-1, 2)) * TYPE_SIZE / text_to_path.FONT_SCALE, codes)


@contextmanager
def _any_script() -> Iterator[None]:
    """A letter that no font has is drawn as a box, without a warning for each."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield
