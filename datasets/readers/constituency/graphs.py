"""Syntax graphs, as TIGER-XML and NEGRA export give them, made into trees without crossings."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from ...sentence import Sentence, Tally
from ...shapes import depths_of
from ...tree_settings import ROOT, TreeSettings
from .builder import Node, TreeBuilder, TreeError
from .escapes import escape

SPLIT_MARK = "*"
_NO_FUNCTION = ("", "-", "--")
_start = attrgetter("start")


@dataclass(eq=False, slots=True)
class Vertex:
    """A token, which has a word, or a phrase."""

    label: str
    word: str | None = None
    function: str = ""
    parent: "Vertex | None" = None


@dataclass
class Graph:
    """One sentence as its file has it."""

    line: int
    attributes: dict[str, str]
    vertices: dict[str, Vertex] = field(default_factory=dict)
    """By id, with the tokens in the sentence's order."""
    edges: list[tuple[str, str, str]] = field(default_factory=list)
    """Parent id, child id and function."""

    def add(self, name: str, label: str, word: str | None = None) -> None:
        if name in self.vertices:
            raise TreeError(f"two nodes have the id '{name}'", "Give each its own.")
        if word == "" or (word is not None and not label):
            raise TreeError("a token lacks its word or its tag", "Fill it in or remove the token.")
        # On its own a parenthesis is the Penn tag, which survives being written as brackets.
        self.vertices[name] = Vertex(escape(label) if label[:1] in "()" else label, word)


@dataclass(slots=True)
class _Block:
    """An unbroken stretch of a vertex."""

    vertex: Vertex
    start: int
    end: int
    children: "list[_Block]"
    split: bool = False


def graph_sentence(graph: Graph, builder: TreeBuilder) -> Sentence | None:
    settings, tally = builder.settings, builder.tally
    try:
        root = _link(graph, settings)
        tokens = [vertex for vertex in graph.vertices.values() if vertex.word is not None]
        order = _top_down(root, list(graph.vertices.values()))
        if loose := sum(token.parent is root for token in tokens):
            tally["tokens outside every phrase"] += loose
            if settings.attach_punctuation:
                _attach_loose_tokens(tokens, order, tally)
        top = _resolve_crossings(tokens, order, settings, tally)
        return builder.build(_nodes(top, builder), graph.line, graph.attributes)
    except TreeError as error:
        raise error.at(builder.file, graph.line) from None


def _link(graph: Graph, settings: TreeSettings) -> Vertex:
    """Sets every parent, and gives the one root that stands for the file's own, if any."""
    vertices = graph.vertices
    for parent, child, function in graph.edges:
        if child not in vertices or parent not in vertices:
            missing = parent if child in vertices else child
            raise TreeError(f"an edge names '{missing}', which is no node here", "Mend the edge.")
        if vertices[child].parent is not None:
            raise TreeError(f"node '{child}' has two parents", "Make one a secondary edge.")
        vertices[child].parent = vertices[parent]
        vertices[child].function = "" if function in _NO_FUNCTION else function
    root = Vertex(ROOT)
    own_roots = set()
    for name, vertex in list(vertices.items()):
        if vertex.parent is None and vertex.word is None and vertex.label in settings.root_labels:
            own_roots.add(vertices.pop(name))
    for vertex in vertices.values():
        if vertex.parent is None or vertex.parent in own_roots:
            vertex.parent = root
    return root


def _top_down(root: Vertex, vertices: list[Vertex]) -> list[Vertex]:
    """The root and the phrases, each after its parent."""
    phrases = [root, *(vertex for vertex in vertices if vertex.word is None)]
    numbers: dict[Vertex | None, int] = {phrase: number for number, phrase in enumerate(phrases)}
    # A phrase below a token reaches the root no more than one that is its own parent.
    depths = depths_of([numbers.get(phrase.parent, numbers[phrase]) for phrase in phrases[1:]])
    if 0 in depths:
        raise TreeError("the edges form a cycle", "Mend the sentence or remove it.")
    return sorted(phrases, key=dict(zip(phrases, [0, *depths], strict=True)).__getitem__)


def _attach_loose_tokens(tokens: list[Vertex], order: list[Vertex], tally: Tally) -> None:
    """Each run of loose tokens joins the lowest phrase over its two neighbours."""
    root = order[0]
    rank = {phrase: number for number, phrase in enumerate(order)}
    left: Vertex | None = None
    run: list[Vertex] = []
    for token in tokens:
        if token.parent is root:
            run.append(token)
            continue
        right = token.parent
        while run and left and right and left is not right:
            if rank[left] > rank[right]:
                left = left.parent
            else:
                right = right.parent
        if run and left and left is not root:
            tally["loose tokens attached to a phrase"] += len(run)
            for loose in run:
                loose.parent = left
        left, run = token.parent, []


def _resolve_crossings(
    tokens: list[Vertex], order: list[Vertex], settings: TreeSettings, tally: Tally
) -> _Block:
    """Bottom up, cuts each phrase at its gaps; all blocks keep its label, or only the head's."""
    below: dict[Vertex | None, list[_Block]] = {phrase: [] for phrase in order}
    for position, token in enumerate(tokens):
        below[token.parent].append(_Block(token, position, position + 1, []))
    broken = 0
    for phrase in reversed(order[1:]):
        children = sorted(below[phrase], key=_start)
        blocks: list[_Block] = []
        for child in children:
            if not blocks or blocks[-1].end < child.start:
                blocks.append(_Block(phrase, child.start, child.end, []))
            blocks[-1].children.append(child)
            blocks[-1].end = child.end
        if not blocks:
            tally["phrases removed: no words left"] += 1
        broken += len(blocks) > 1
        if len(blocks) > 1 and settings.crossing_branches == "raise":
            head = _head([child for child in children if child.vertex.parent is phrase], settings)
            for block in blocks:
                holds_head = block.start <= head.start < block.end
                below[phrase.parent].extend([block] if holds_head else block.children)
            continue
        for block in blocks:
            block.split = len(blocks) > 1
        below[phrase.parent].extend(blocks)
    if broken:
        tally["trees with crossing branches"] += 1
        tally[f"phrases with a gap, resolved by '{settings.crossing_branches}'"] += broken
    return _Block(order[0], 0, len(tokens), sorted(below[order[0]], key=_start))


def _head(children: list[_Block], settings: TreeSettings) -> _Block:
    for function in settings.head_functions:
        for child in reversed(children):
            if child.vertex.function == function:
                return child
    return children[0]


def _nodes(top: _Block, builder: TreeBuilder) -> Iterator[Node]:
    settings = builder.settings
    stack = [(top, 0)]
    while stack:
        block, closes = stack.pop()
        vertex = block.vertex
        label = vertex.label + SPLIT_MARK * block.split
        may_carry = vertex.word is None or settings.tags_carry_functions
        special = label.startswith("-") or label in (*settings.drop_labels, *settings.trace_tags)
        if vertex.function and may_carry and not special:
            label += settings.function_separator + vertex.function
        if vertex.word is not None:
            yield builder.leaf(label, vertex.word, closes)
        elif block.children:
            yield builder.phrase(label)
            stack.append((block.children[-1], closes + 1))
            stack.extend((child, 0) for child in reversed(block.children[:-1]))
        else:
            yield builder.phrase(label, closes + 1)
