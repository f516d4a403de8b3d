"""Example trees, as SVG for the page and as LaTeX for the paper."""

import dataclasses
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ....datasets.sentence import Bracket, Sentence, TreeKind
from .tree_latex import LATEX_PREAMBLE, arcs_latex, phrases_latex
from .tree_layout import Cell, arcs_of, cells_of, phrases_of
from .tree_svg import arcs_svg, phrases_svg

__all__ = ["LATEX_PREAMBLE", "DrawnTree", "tree_latex", "tree_svg"]


@dataclass(frozen=True)
class DrawnTree:
    """All drawings of the same words are equally wide, and have the words in the same places."""

    title: str
    """Read out by screen readers, but not drawn."""
    sentence: Sentence
    kind: TreeKind
    marked: frozenset[int] = frozenset()
    """The places of the words to highlight, from 0; in a dependency tree, their arcs too."""
    wrong: frozenset[int] = frozenset()
    """What differs from gold, and is dashed: the places of arcs' dependents, or of brackets."""


def tree_svg(tree: DrawnTree) -> str:
    """An `<svg>` element, which shrinks to the width of what holds it."""
    description = " ".join([f"{tree.title}: the tree of", *tree.sentence.words])
    printable = "".join(c if c.isprintable() else " " for c in description)
    return _DRAWINGS[tree.kind].svg(*_laid_out(tree), printable)


def tree_latex(tree: DrawnTree) -> str:
    """A `dependency` or `forest` environment at its natural size. It needs `LATEX_PREAMBLE`."""
    return _DRAWINGS[tree.kind].latex(*_laid_out(tree))


def _laid_out(tree: DrawnTree) -> tuple[list[Cell], list[Any]]:
    drawing = _DRAWINGS[tree.kind]
    sentence, marked, wrong = tree.sentence, tree.marked, tree.wrong
    directions = Counter(map(unicodedata.bidirectional, "".join(sentence.words)))
    if directions["R"] + directions["AL"] > directions["L"]:
        sentence, wrong = drawing.mirrored(sentence, wrong)
        tags = sentence.tags and sentence.tags[::-1]
        sentence = dataclasses.replace(sentence, words=sentence.words[::-1], tags=tags)
        marked = frozenset(len(sentence) - 1 - place for place in marked)
    cells = cells_of(sentence.words, marked)
    return cells, drawing.layout(sentence, cells, wrong)


def _mirrored_arcs(sentence: Sentence, wrong: frozenset[int]) -> tuple[Sentence, frozenset[int]]:
    size = len(sentence)
    heads = sentence.heads and tuple(size + 1 - h if 0 < h <= size else h for h in sentence.heads)
    relations = sentence.relations and sentence.relations[::-1]
    mirrored = dataclasses.replace(sentence, heads=heads and heads[::-1], relations=relations)
    return mirrored, frozenset(size - 1 - place for place in wrong)


def _mirrored_phrases(sentence: Sentence, wrong: frozenset[int]) -> tuple[Sentence, frozenset[int]]:
    size = len(sentence)
    flipped = [Bracket(b.label, size - b.end, size - b.start) for b in sentence.brackets or ()]
    order = sorted(range(len(flipped)), key=lambda n: (flipped[n].start, -flipped[n].end))
    brackets = sentence.brackets and tuple(flipped[old] for old in order)
    moved = frozenset(new for new, old in enumerate(order) if old in wrong)
    return dataclasses.replace(sentence, brackets=brackets), moved


class _Drawing(NamedTuple):
    layout: Callable[[Sentence, list[Cell], frozenset[int]], list[Any]]
    mirrored: Callable[[Sentence, frozenset[int]], tuple[Sentence, frozenset[int]]]
    """The tree and its wrong parts, for a script that runs from right to left."""
    svg: Callable[[list[Cell], list[Any], str], str]
    latex: Callable[[list[Cell], list[Any]], str]


_DRAWINGS: dict[TreeKind, _Drawing] = {
    "dependency": _Drawing(arcs_of, _mirrored_arcs, arcs_svg, arcs_latex),
    "constituency": _Drawing(phrases_of, _mirrored_phrases, phrases_svg, phrases_latex),
}
