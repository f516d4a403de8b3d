"""Reads a pattern in a subset of Grew's request language; docs/where.md describes it."""

import re
from dataclasses import dataclass, field

from ....infra.errors import InputError
from .clauses import Agreement, Block, Clause, Constraint, Fits, HasDependent, Link, Pattern
from .scanner import Scanner
from .structures import (
    ARROW,
    DASH,
    compared_with,
    comparison,
    edge_label,
    feature_name,
    node_structure,
)

__all__ = ["Pattern", "parse_pattern"]

MAX_CHARACTERS = 10_000
MAX_NODES = 20
_NAME = r"[^\W\d]\w*"
_EXAMPLE = "Write a pattern as in: pattern { V -[obj]-> N } without { N -[det]-> D }."
_CLAUSES = "A clause is a node N [upos=NOUN], an edge H -[obj]-> N, or an order A << B."
_SUBSET = "Use pattern and without, with nodes, edges, < and <<."
_UNSUPPORTED = {
    r"with\s*\{": ("with", "Move its clauses into the pattern, or write N -[label]-> *."),
    r"global\s*[{.]": ("global", _SUBSET),
    r"!?meta\s*\.": ("meta", "Compare kinds of sentences as groups."),
    r"(commands|rule|strat|package|include|import)\b\s*(\w+\s*)?[{(\"]": ("{0}", _SUBSET),
    r"#BEGIN|\(\s*\w+\s+from\b": ("a lexicon", 'List the values: lemma="a"|"b".'),
    r"(delta|length)\s*\(": ("{0}", "Chain neighbours: A < B; B < C."),
    rf"{DASH}>>": ("->>", "Spell out the path: A -> B; B -> C."),
    r"><": ("><", "Order the four nodes with <<."),
    r"\$": ("a name with $", "Two nodes are always two words; remove the $."),
}


def parse_pattern(text: str) -> Pattern:
    """Raises an InputError whose cause shows the line with a caret, and so spans several lines."""
    if len(text) > MAX_CHARACTERS:
        cause = f"the pattern has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
        raise InputError(cause, "Shorten it.")
    scanner = Scanner(text)
    required, forbidden = _blocks(scanner)
    if not required.clauses:
        scanner.fail("there is no pattern block", _EXAMPLE, 0)
    for block in (required, *forbidden):
        block.check_names(required)
    blocks = [
        Block(tuple(n for n in block.nodes if n not in required.nodes), tuple(block.clauses))
        for block in forbidden
    ]
    if (nodes := len(required.nodes) + sum(len(block.nodes) for block in blocks)) > MAX_NODES:
        cause = f"the pattern has {nodes} nodes, and the limit is {MAX_NODES}"
        raise InputError(cause, "Write N -[label]-> * for a dependent that needs no name.")
    first = Block(tuple(required.nodes), tuple(required.clauses))
    return Pattern(text, first, tuple(blocks), tuple(required.dependents or required.nodes))


def _blocks(scanner: Scanner) -> tuple["_BlockReader", list["_BlockReader"]]:
    required, forbidden = _BlockReader(scanner), []
    if not scanner.sees(r"(?i)(pattern|without)\b|\w*\s*\{"):  # the `pattern { }` was left out
        required.read(until=r"\Z|without\b")
    while not scanner.ended:
        _refuse_unsupported(scanner)
        if scanner.sees("}"):
            scanner.fail("this } closes nothing", "Remove it.")
        block = required
        if scanner.need(r"(pattern|without)\b", "pattern or without", _EXAMPLE)[0] == "without":
            forbidden.append(block := _BlockReader(scanner))
        opened = scanner.need(r"\{", "{", _EXAMPLE).start()
        if scanner.sees(r"[;\s]*}"):
            scanner.fail("this block is empty", _CLAUSES)
        block.read(until=r"}|\Z|(pattern|without)\s*\{")
        if not scanner.take("}"):
            scanner.fail("this { is never closed", "End the block with }.", opened)
        scanner.take(";")
    return required, forbidden


def _refuse_unsupported(scanner: Scanner) -> None:
    for token, (name, remedy) in _UNSUPPORTED.items():
        if found := scanner.sees(token):
            scanner.fail(f"{name.format(*found.groups())} is not supported", remedy)


@dataclass
class _BlockReader:
    """Gathers a block's clauses, and its names in the order of their first use."""

    scanner: Scanner
    clauses: list[Clause] = field(default_factory=list)
    nodes: dict[str, None] = field(default_factory=dict)
    dependents: dict[str, None] = field(default_factory=dict)
    edges: set[str] = field(default_factory=set)
    mentions: list[re.Match[str]] = field(default_factory=list)
    """Names in clauses that, as in Grew, do not declare a node."""

    def read(self, until: str) -> None:
        scanner = self.scanner
        while not scanner.sees(until):
            if scanner.take(";"):
                continue
            self._clause()
            _refuse_unsupported(scanner)
            if not (scanner.on_new_line or scanner.sees(f";|{until}")):
                remedy = "Part clauses with ; or a new line, as in A -> B; B -> C; B [upos=NOUN]."
                scanner.expected("the end of the clause", remedy)

    def check_names(self, required: "_BlockReader") -> None:
        for mention in self.mentions:
            name, at = mention[0], mention.start()
            if name in self.edges | required.edges:
                self.scanner.fail("comparing edges is not supported", "Compare their nodes.", at)
            if name not in self.nodes | required.nodes:
                lexicon = ", and a lexicon is not supported" * name.startswith("lex")
                remedy = f"Check its spelling, or declare it: {name} []."
                self.scanner.fail(f"no node is called {name}{lexicon}", remedy, at)

    def _name(self) -> re.Match[str]:
        _refuse_unsupported(self.scanner)
        name = self.scanner.need(_NAME, "a node's name", _CLAUSES)
        _refuse_unsupported(self.scanner)
        return name

    def _mentioned(self, name: re.Match[str]) -> str:
        self.mentions.append(name)
        return name[0]

    def _clause(self) -> None:
        scanner = self.scanner
        _refuse_unsupported(scanner)
        if edge := scanner.take(rf"({_NAME})\s*:"):
            self.edges.add(edge[1])
        if scanner.take(r"\*"):
            self._edge(None)
        elif scanner.take("!"):
            node = self._mentioned(self._name())
            scanner.need(r"\.", "a dot", "Write !N.Tense, or put the clause in a without block.")
            self.clauses.append(Fits(node, ((Constraint(feature_name(scanner), "absent"),),)))
        else:
            name = self._name()
            if edge or scanner.sees(f"{DASH}|{ARROW}"):
                self._edge(name[0])
            elif scanner.sees(r"\["):
                self._node(name[0])
            elif scanner.take(r"\."):
                self._feature(self._mentioned(name))
            else:
                self._order(self._mentioned(name))

    def _node(self, node: str) -> None:
        alternatives = [node_structure(self.scanner)]
        while self.scanner.take(r"\|"):
            alternatives.append(node_structure(self.scanner))
        self.nodes[node] = None
        self.clauses.append(Fits(node, tuple(alternatives)))

    def _edge(self, head: str | None) -> None:
        """`head` is None for `*`."""
        label = edge_label(self.scanner) or self.scanner.expected("-> or -[label]->", _CLAUSES)
        if head:
            self.nodes[head] = None
            if self.scanner.take(r"\*"):
                self.clauses.append(HasDependent(head, label))
                return
        dependent = self._name()[0]
        self.nodes[dependent] = self.dependents[dependent] = None
        self.clauses.append(Fits(dependent, (label,)))
        if head:
            self.clauses.append(Link(head, "->", dependent))

    def _feature(self, node: str) -> None:
        scanner = self.scanner
        if of_edge := scanner.sees(r"(label|length|delta)\b"):
            scanner.fail(f"an edge's {of_edge[0]} is not supported", _SUBSET)
        feature, same = feature_name(scanner), comparison(scanner)
        if same is not None and scanner.sees(rf"{_NAME}\$?\."):
            other = self._mentioned(self._name())
            scanner.take(r"\.")
            self.clauses.append(Agreement(node, feature, other, feature_name(scanner), same))
        else:
            self.clauses.append(Fits(node, ((compared_with(scanner, feature, same),),)))

    def _order(self, a: str) -> None:
        if self.scanner.sees("<>"):
            remedy = "Two nodes are always two words. Compare features as in A.upos <> B.upos."
            self.scanner.fail("<> between edges or nodes is not supported", remedy)
        if self.scanner.sees(f"<{DASH}"):
            self.scanner.fail("an arrow points from the head to the right", "Write H -[obj]-> N.")
        sign = self.scanner.need("<<?|>>?", "[features], an arrow, < or <<", _CLAUSES)[0]
        b = self._mentioned(self._name())
        a, b = (b, a) if ">" in sign else (a, b)
        self.clauses.append(Link(a, "<" if len(sign) == 1 else "<<", b))
