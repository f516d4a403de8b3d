"""A drawn figure cut into its panels, so that the page can set them side by side or stack them.

Matplotlib writes one SVG file. Each panel's group of elements becomes an `<svg>` of its own, whose
view is that panel, and whose colours are the page's. So one drawing serves every width and scheme.
"""

import io
import re
from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import matplotlib
import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.transforms import Bbox

from .style import COLOURS, GRID

_PAGE_COLOURS = {colour: f"var(--series-{n})" for n, colour in enumerate(COLOURS[:-1], 1)}
_PAGE_COLOURS |= {"#000000": "currentColor", "#ffffff": "none", GRID: "var(--grid)"}
_PIXELS = 1.75
"""To a point, where the page has room."""
_KEY_WIDTH, _KEY_HEIGHT = 22.0, 10.0
"""In points. A sample of the legend lies in a box of this size, to the left of its text."""


def svg_parts(canvas: Canvas, name: str) -> tuple[list[str], list[str]]:
    """The panels, and the legend's samples. `name` keeps the ids apart from other figures'."""
    keys = [key for legend in canvas.legends for key in legend.legend_handles if key]
    for number, part in enumerate([*canvas.axes, *keys]):
        part.set_gid(f"part-{number}")
    boxes = [*_panel_boxes(canvas), *_key_boxes(canvas)]
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": name}):
        canvas.savefig(file, format="svg")
    whole = ElementTree.fromstring(file.getvalue())
    groups = {element.get("id"): element for element in whole.iter()}
    for element in whole.iter():
        _for_the_page(element)
    parts = [
        _svg(groups[f"part-{n}"], box, 72 * canvas.get_figheight()) for n, box in enumerate(boxes)
    ]
    parts[0].extend(defs for defs in whole.findall("defs") if defs.find("clipPath") is not None)
    texts = [ElementTree.tostring(part, encoding="unicode") for part in parts]
    return texts[: len(canvas.axes)], texts[len(canvas.axes) :]


def _panel_boxes(canvas: Canvas) -> Sequence[Bbox]:
    """In points. All leave the same room around their axes, so that they line up on the page."""
    inner = np.array([axes.bbox.extents for axes in canvas.axes])
    outer = np.array(
        [(a.get_tightbbox(bbox_extra_artists=[]) or a.bbox).extents for a in canvas.axes]
    )
    room = np.abs(outer - inner).max(axis=0) * [-1, -1, 1, 1]
    return [Bbox.from_extents(*(own + room) * 72 / canvas.dpi).padded(2) for own in inner]


def _key_boxes(canvas: Canvas) -> Sequence[Bbox]:
    texts = (text for legend in canvas.legends for text in legend.texts)
    starts = (
        np.array(t.get_transform().transform(t.get_position())) * 72 / canvas.dpi for t in texts
    )
    return [Bbox.from_bounds(x - _KEY_WIDTH - 1, y - 2, _KEY_WIDTH, _KEY_HEIGHT) for x, y in starts]


def _for_the_page(element: Element) -> None:
    """Takes the page's colours and font, and drops what HTML does not need."""
    element.tag, element.tail = element.tag.rpartition("}")[2], None
    own = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    if element.tag == "g":
        own.pop("id", None)
    if "style" in own:
        own["style"] = re.sub(r"#\w{6}", lambda m: _PAGE_COLOURS[m[0]], own["style"])
    if element.tag == "text":
        own["style"] = "; ".join(re.findall(r"(?:text-anchor|font-weight): \w+", own["style"]))
    else:
        element.text = None
    for name in own.keys() & {"d", "x", "y", "transform"}:
        own[name] = " ".join(re.sub(r"(\.\d\d)\d+", r"\1", own[name]).split())
    element.attrib = own


def _svg(group: Element, box: Bbox, height: float) -> Element:
    """SVG counts y from the top."""
    view = f"{box.x0:.1f} {height - box.y1:.1f} {box.width:.1f} {box.height:.1f}"
    svg = Element("svg", viewBox=view, width=f"{_PIXELS * box.width:.0f}")
    svg.append(group)
    return svg
