"""Discbracket: brackets that may cross, as each leaf gives its place: `(ADV 0=Daran)`."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...labels import split_label
from ...sentence import Sentence
from ...tree_settings import TreeSettings
from .builder import UNCLOSED, TreeBuilder, TreeError
from .graphs import Graph, graph_sentence
from .penn import tree_texts

_LEAF = re.compile(r"\([^\s()]+\s+([^\s()]+)\s*\)", re.ASCII)
_INDEXED = re.compile(r"([0-9]{1,9})=(.+)")
_ITEM = re.compile(r"\(\s*([^\s()]*)(?:\s+([^\s()]+)\s*\))?|\)|[^\s()]+", re.ASCII)
_AS_LEAVES = "Write each word as (TAG index=word), with each index from 0 once."


def has_indices(lines: Sequence[str]) -> bool:
    """Whether every word in these first lines has its place before it, starting from 0 or 1."""
    leaves = _LEAF.finditer("\n".join(line.partition(")\t")[0] + ")" for line in lines))
    first_word = False
    for leaf in leaves:
        if not _INDEXED.fullmatch(leaf[1]):
            return False
        first_word = first_word or leaf[1].startswith(("0=", "1="))
    return first_word


def read_discbracket(
    lines: Iterable[str], builder: TreeBuilder, expected: int | None = None
) -> Iterator[Sentence]:
    """One tree a line, or over several. What follows it after a tab is a comment."""
    trees = (re.sub(r"\)\t+[^\s()].*", ")", line) for line in lines)
    for line, text in tree_texts(trees, builder, expected):
        if not text.strip("() \t\n"):
            if builder.predictions:
                yield builder.unparsed(line)
            elif text:
                builder.tally["trees left out: no words"] += 1
            continue
        try:
            graph = _graph(text, line, builder.settings)
        except TreeError as error:
            raise error.at(builder.file, line) from None
        if (sentence := graph_sentence(graph, builder)) is not None:
            yield sentence


def _graph(text: str, line: int, settings: TreeSettings) -> Graph:
    graph = Graph(line, {})
    tokens: dict[int, tuple[str, str, str]] = {}
    open_phrases: list[str | None] = []
    for number, item in enumerate(_ITEM.finditer(text)):
        label, leaf, name = item[1], item[2], str(number)
        if (number and not open_phrases) or (label is None and (item[0] != ")" or not number)):
            raise TreeError(f"'{item[0][:60]}' stands outside any leaf or tree", _AS_LEAVES)
        if label is None:
            open_phrases.pop()
            continue
        if not number and not label and leaf is None:
            open_phrases.append(None)
            continue
        category, function = label, ""
        if open_phrases and open_phrases[-1] is not None:
            if leaf is None or settings.tags_carry_functions:
                category, function = _parts(label, settings.function_separator)
            graph.edges.append((open_phrases[-1], name, function))
        if leaf is None:
            graph.add(name, category)
            open_phrases.append(name)
        elif (indexed := _INDEXED.fullmatch(leaf)) and int(indexed[1]) not in tokens:
            tokens[int(indexed[1])] = name, category, indexed[2]
        else:
            raise TreeError(f"'{leaf[:60]}' has no index of its own", _AS_LEAVES)
    if open_phrases:
        raise TreeError(*UNCLOSED)
    if tokens and max(tokens) - min(min(tokens), 1) >= len(tokens):
        raise TreeError(f"{len(tokens)} words have indices up to {max(tokens)}", _AS_LEAVES)
    for index in sorted(tokens):
        graph.add(*tokens[index])
    return graph


def _parts(label: str, separator: str) -> tuple[str, str]:
    """A graph has a label's functions on the edge above it, where they mark heads."""
    category, functions = split_label(label, separator)
    return (category, separator.join(functions)) if functions else (label, "")
