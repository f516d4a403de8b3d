"""The report as one page of HTML, and its first screen for a notebook."""

import base64
import dataclasses
import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .contents import Section
from .first_screen import FirstScreen
from .formats.table import Table
from .formats.table_writer import to_html
from .formats.trees import tree_svg

_WARNINGS_SHOWN = 3
_MOST_ROWS = 500


def page_html(
    screen: FirstScreen, sections: Sequence[Section], files: Mapping[str, bytes], signature: str
) -> str:
    """`files` holds the figures' pictures."""

    def picture(name: str) -> str:
        return base64.b64encode(files[f"{name}.png"]).decode()

    shown = [(section, [item for item in section.items if item.shown]) for section in sections]
    kept = [(section, items) for section, items in shown if items]
    return _render("page.html", screen=screen, sections=kept, picture=picture, signature=signature)


def notebook_html(screen: FirstScreen, page: Path) -> str:
    return _render("notebook.html", screen=screen, page=page)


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
