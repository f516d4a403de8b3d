"""A tree as SVG, to stand inside a page. It takes the colour of the page's text."""

import html
from collections.abc import Iterator, Sequence

from .tree_layout import (
    ARC_SIZE,
    LABEL_LINE,
    PHRASE_SIZE,
    ROW,
    WORD_SIZE,
    Arc,
    Cell,
    Phrase,
    Text,
    all_phrases,
)

_MARKED, _WRONG = "#2a7fd4", "#d55e00"
"""Both can be read on white and on black."""
_DASHES = "4 2.5"
_WORD_ROW = 23.0
_CORNER = 5.0
_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"

# Below, y is 0 at the top of the words, and negative above them.


def arcs_svg(cells: Sequence[Cell], arcs: Sequence[Arc], description: str) -> str:
    height = max((arc.height + LABEL_LINE * len(arc.lines) + 3 for arc in arcs), default=0)
    return _svg(cells, [part for arc in arcs for part in _arc(arc)], height, description)


def phrases_svg(cells: Sequence[Cell], tops: Sequence[Phrase], description: str) -> str:
    phrases = all_phrases(tops)
    height = max((ROW * (phrase.depth + 1) - 4 for phrase in phrases), default=0)
    parts = [part for phrase in phrases for part in _phrase(phrase, ROW * phrase.depth - height)]
    return _svg(cells, parts, height, description)


def _svg(cells: Sequence[Cell], parts: list[str], height: float, description: str) -> str:
    width = sum(cell.width for cell in cells)
    if not parts:
        note = {"font_size": PHRASE_SIZE, "font_style": "italic", "text_anchor": "start"}
        parts, height = [_element("text", "no tree", x=2, y=-4, **note)], 16
    for cell in cells:
        if cell.marked:
            size = {"width": cell.word.width + 9, "height": _WORD_ROW - 4, "rx": 4}
            left = cell.word.x - size["width"] / 2
            parts.append(_element("rect", x=left, y=2, **size, fill=_MARKED, fill_opacity=0.25))
        parts.append(_element("text", html.escape(cell.word.text), x=cell.word.x, y=16))
    return _element(
        "svg",
        "".join(parts),
        xmlns="http://www.w3.org/2000/svg",
        role="img",
        aria_label=description,
        viewBox=f"0 {-height:.1f} {width:.1f} {height + _WORD_ROW:.1f}",
        width=width,
        height=height + _WORD_ROW,
        style="max-width:100%;height:auto",
        fill="currentColor",
        font_family=_FONTS,
        font_size=WORD_SIZE,
        text_anchor="middle",
    )


def _arc(arc: Arc) -> Iterator[str]:
    colour = _WRONG if arc.wrong else _MARKED if arc.marked else "currentColor"
    start, end, top = arc.start, arc.end, -arc.height
    path = f"M{end:.1f} -4V{top:.1f}"
    if arc.head is not None:
        turn, below = _CORNER if start > end else -_CORNER, top + _CORNER
        path = f"M{end:.1f} -4V{below:.1f}Q{end:.1f} {top:.1f} {end + turn:.1f} {top:.1f}"
        path += f"H{start - turn:.1f}Q{start:.1f} {top:.1f} {start:.1f} {below:.1f}V0"
    faint = None if arc.marked or arc.wrong else 0.6
    yield _line(path, colour, arc.wrong, stroke_width=1.9 if arc.marked else 1, opacity=faint)
    yield _element("path", d=f"M{end:.1f} 1l-2.7 -6h5.4z", fill=colour)
    for number, line in enumerate(reversed(arc.lines)):
        yield _label(line, top - 3.5 - LABEL_LINE * number, ARC_SIZE, fill=colour)


def _phrase(phrase: Phrase, top: float) -> Iterator[str]:
    label, bottom = phrase.label, top + (15 if phrase.label.text else 0)
    if phrase.word is not None:
        yield _label(label, top + 11.5, ARC_SIZE, opacity=0.75)
        yield _line(f"M{label.x:.1f} {bottom:.1f}V1", "currentColor", False, opacity=0.25)
        return
    colour = _WRONG if phrase.wrong else "currentColor"
    yield _label(label, top + 11.5, PHRASE_SIZE, fill=colour)
    if phrase.wrong:
        left, width = label.x - label.width / 2 - 3, label.width + 6
        yield _line(f"M{left:.1f} {top + 0.5:.1f}h{width:.1f}v14h{-width:.1f}z", colour, True)
    edges = (
        f"M{label.x:.1f} {bottom:.1f}L{c.label.x:.1f} {top + ROW:.1f}" for c in phrase.children
    )
    yield _line("".join(edges), colour, phrase.wrong, opacity=None if phrase.wrong else 0.6)


def _line(path: str, colour: str, dashed: bool, **more: object) -> str:
    dashes = _DASHES if dashed else None
    return _element("path", d=path, fill="none", stroke=colour, stroke_dasharray=dashes, **more)


def _label(label: Text, y: float, size: float, **more: object) -> str:
    """Held to its width in any font. A letter or two would be bent out of shape, and have room."""
    if len(label.text) > 2:
        more |= {"textLength": label.width, "lengthAdjust": "spacingAndGlyphs"}
    return _element("text", html.escape(label.text), x=label.x, y=y, font_size=size, **more)


def _element(name: str, markup: str = "", /, **attributes: object) -> str:
    """`stroke_width` stands for `stroke-width`; an attribute that is None is left out."""
    written = (
        (key.replace("_", "-"), f"{round(value, 2):g}" if isinstance(value, float) else str(value))
        for key, value in attributes.items()
        if value is not None
    )
    opening = "".join(f' {key}="{html.escape(value)}"' for key, value in written)
    return f"<{name}{opening}>{markup}</{name}>"
