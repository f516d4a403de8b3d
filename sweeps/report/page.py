"""The report as one page of HTML, and its first screen for a notebook."""

import dataclasses
import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .contents import METHODS, Section
from .downloads import Downloads
from .first_screen import FirstScreen
from .formats.figure import ForestPlot
from .formats.figure_writer import Drawn
from .formats.table import Table
from .formats.table_writer import to_html
from .formats.trees import tree_svg

_WARNINGS_SHOWN = 3
_MOST_ROWS = 500
_LETTER_EMS, _GAP_EMS = 0.62, 1.0
_WRAPPED_LABEL = 22
"""In print, a name of more letters can break into lines."""


def page_html(
    screen: FirstScreen,
    sections: Sequence[Section],
    files: Mapping[str, bytes],
    drawn: Mapping[str, Drawn],
    signature: str,
) -> str:
    """`files` are the report's other files by path, and `drawn` its figures by name."""
    below = [(s, [item for item in s.items if item is not screen.forest]) for s in sections]
    return _render(
        "page.html",
        screen=screen,
        sections=[(section, items) for section, items in below if items],
        downloads=Downloads(files),
        drawn=drawn,
        methods=METHODS,
        signature=signature,
    )


def notebook_html(screen: FirstScreen, page: Path) -> str:
    return _render("notebook.html", screen=screen, page=page)


def _ems(table: Table) -> int:
    """About its width in ems, by which print chooses a size of type at which it fits the sheet."""
    letters = 0
    for place, names in enumerate(table.header):
        cells = [row[place] for row in table.rows[:_MOST_ROWS]]
        widest = max(len(f"{c.text}{c.spread}") + len(c.marks) for c in cells)
        if place < table.labels:
            widest = min(widest, _WRAPPED_LABEL)
        letters += max([widest, *(len(word) + 1 for name in names for word in name.split())])
    return round(_LETTER_EMS * letters + _GAP_EMS * len(table.header))


def _render(template: str, **values: Any) -> str:
    return str(_templates().get_template(template).render(values))


@functools.cache
def _templates() -> Any:
    import jinja2
    from markupsafe import Markup, escape

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["table"] = lambda item: isinstance(item, Table)
    templates.tests["forest"] = lambda item: isinstance(item, ForestPlot)
    templates.filters["ems"] = _ems
    templates.filters["as_html"] = lambda table: Markup(
        to_html(dataclasses.replace(table, rows=table.rows[:_MOST_ROWS]))
    )
    templates.filters["as_svg"] = lambda tree: Markup(tree_svg(tree))
    templates.filters["percent"] = lambda share: f"{100 * share:.2f}%"
    templates.filters["with_code"] = lambda text: Markup(
        re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text)))
    )
    templates.globals |= {"warnings_shown": _WARNINGS_SHOWN, "most_rows": _MOST_ROWS}
    return templates
