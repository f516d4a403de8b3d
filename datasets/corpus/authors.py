"""Finding the attribute that names a corpus's authors, where a study names none."""

import dataclasses
import re

from .attributes import Attributes, value_counts
from .spec import TreebankSpec

_AUTHOR = re.compile(r"(?i)(.*::)?((author|speaker|writer)([ _.-]?(id|name))?|name)")


def author_attributes(attributes: Attributes) -> list[str]:
    return [name for name in attributes.names() if _AUTHOR.fullmatch(name)]


def with_author(spec: TreebankSpec, attributes: Attributes) -> TreebankSpec:
    """Names the attribute that seems to identify authors, if most sentences have one."""
    if spec.author:
        return spec
    if spec.table and spec.table.on == "author":  # which means whatever `author` names
        return dataclasses.replace(spec, author="author")
    values = {name: attributes.values(name) for name in author_attributes(attributes)}
    counts = {name: value_counts(found) for name, found in values.items()}
    # Of two that as many sentences have, the coarser is likely to name roles, not people.
    author = max(counts, key=lambda name: (counts[name].total(), len(counts[name])), default=None)
    if author is not None and 2 * counts[author].total() > len(values[author]):
        return dataclasses.replace(spec, author=author)
    return spec
