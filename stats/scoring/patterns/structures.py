"""Reads what stands in square brackets: a node's features, and an edge's label."""

import re
from collections.abc import Callable

from .clauses import COLUMNS, LABEL, LABEL_PARTS, Constraint, Structure
from .regexes import check_regex, from_ocaml
from .scanner import Scanner

DASH = "[-\u2010-\u2015\u2212]"
"""Editors turn a hyphen into any of these."""
ARROW = f"(?:{DASH}>|→)"
_QUOTED = r'(re)?(?:"((?:\\.|[^"\\\n])*)"|[“”„]([^"“”\n]*)["“”])'
_SLASHED = r"/((?:\\.|[^/\\\n])+)/(i?)"
_VALUE = r"\w+(?:[-:]\w+)*"
_LABEL = r"""[^\s\[\]{}|,;=*^!%"“”„'‘’`«»]+"""
_UD_TAGS = r"adj|adp|adv|aux|cconj|det|intj|noun|num|part|pron|propn|punct|sconj|sym|verb|x"
_OTHER_NAMES = {
    "deprel|rel|relation|dep": "Put the relation on an edge: * -[obj]-> N.",
    "head": "Name the head with an edge: H -> N.",
    "pos|postag|cpostag|upostag|xpostag|tag": "Write upos or xpos.",
    "word|textform|wordform": "Write form.",
    "feats": "Name each feature: N [Case=Acc, Number=Sing].",
    "id|__id__|position": "Order the nodes with < or <<.",
}
_NODE_FORM = 'Write features as in N [upos=NOUN|PROPN, lemma="x", Number<>Sing, Case, !Tense].'
_EDGE_FORM = 'Write an edge as in H -[obj|iobj]-> N, with an unusual label in "double quotes".'


def node_structure(scanner: Scanner) -> Structure:
    """From `[` to `]`."""
    scanner.need(r"\[", "[", _NODE_FORM)
    constraints = () if scanner.sees(r"\]") else _constraints(scanner, feature_name)
    scanner.need(r"\]", "a comma or ]", _NODE_FORM)
    return constraints


def edge_label(scanner: Scanner) -> Structure | None:
    """Takes a whole arrow; None if there is none."""
    if scanner.take(ARROW):
        return (Constraint(LABEL, "present"),)
    if not scanner.take(DASH + r"\s*\["):
        return None
    if scanner.sees(r"!|\w+\s*(=|<>)"):
        label = _constraints(scanner, _label_part)
    else:
        label = (_values(scanner, LABEL, not scanner.take(r"\^"), _LABEL),)
    scanner.need(rf"\]\s*{ARROW}", "]->", _EDGE_FORM)
    return label


def feature_name(scanner: Scanner) -> str:
    at = scanner.at
    name = scanner.need(r"\w+", "a feature's name", _NODE_FORM)[0]
    if name.lower() in COLUMNS and name not in (*COLUMNS, "Form"):  # UD's Irish has Form
        scanner.fail(f"{name} is written in small letters", f"Write {name.lower()}.", at)
    for names, remedy in _OTHER_NAMES.items():
        if re.fullmatch(names, name.lower()):
            scanner.fail(f"{name} is not supported as a feature", remedy, at)
    if layer := scanner.sees(r"\[(\w+)\]"):
        scanner.fail("a layered feature has no brackets in Grew", f"Write {name}__{layer[1]}.")
    return name


def comparison(scanner: Scanner) -> bool | None:
    """Takes `=` (True) or `<>` (False); None if neither follows."""
    if typed := scanner.sees("==|!=|≠"):
        scanner.fail(f"Grew has no {typed[0]}", "Write = or <>.")
    if sign := scanner.take("=|<>"):
        return sign[0] == "="
    if scanner.sees("[<>]"):
        scanner.fail("comparing features by size is not supported", "List the values: Person=1|2.")
    return None


def compared_with(scanner: Scanner, feature: str, same: bool | None) -> Constraint:
    """Takes what follows a `comparison`."""
    if same is None or (same and scanner.take(r"\*")):
        return Constraint(feature, "present")
    return _values(scanner, feature, same, _VALUE)


def _constraints(scanner: Scanner, name: Callable[[Scanner], str]) -> Structure:
    found: list[Constraint] = []
    while not found or scanner.take(","):
        if scanner.take("!"):
            found.append(Constraint(name(scanner), "absent"))
        else:
            found.append(compared_with(scanner, name(scanner), comparison(scanner)))
    return tuple(found)


def _label_part(scanner: Scanner) -> str:
    if part := scanner.take(r"(1|2|deep)\b"):
        return LABEL_PARTS[part[0]]
    remedy = "Write -[obj]-> for one label, -[1=obj]-> with its subtypes, -[^obj]-> for all others."
    scanner.fail("features of a label other than 1, 2 and deep are not supported", remedy)


def _values(scanner: Scanner, feature: str, same: bool, bare: str) -> Constraint:
    texts: list[str] = []
    regexes: list[str] = []
    while not (texts or regexes) or scanner.take(r"\|"):
        if found := scanner.take(_SLASHED):
            regexes.append(_regex(scanner, found, "(?i)" * bool(found[2]) + found[1], str))
        elif found := scanner.take(_QUOTED):
            text = found[2] or found[3] or ""
            if found[1]:
                regexes.append(_regex(scanner, found, text, from_ocaml))
            else:
                texts.append(re.sub(r'\\(["\\])', r"\1", text))
        else:
            texts.append(_bare_value(scanner, feature, bare))
    return Constraint(feature, "is" if same else "is not", tuple(texts), tuple(regexes))


def _bare_value(scanner: Scanner, feature: str, bare: str) -> str:
    if scanner.sees('(re)?["“”„]'):
        scanner.fail("this quote is never closed", 'End the value with ".')
    if scanner.sees("(re)?['‘’`«»]"):
        scanner.fail("a value needs double quotes", 'Write "value".')
    if feature == LABEL and scanner.sees("E:"):
        scanner.fail("enhanced dependencies are not supported", "Use the edges of the basic tree.")
    if feature == "upos" and (tag := scanner.sees(rf"(?i:{_UD_TAGS})\b")) and not tag[0].isupper():
        remedy = f'Write {tag[0].upper()}, or "{tag[0]}" if your treebank has that tag.'
        scanner.fail("UD's tags are written in capitals", remedy)
    if feature == LABEL:
        return scanner.need(bare, "a label", _EDGE_FORM)[0]
    return scanner.need(bare, "a value", 'Put a value with signs in "double quotes".')[0]


def _regex(scanner: Scanner, found: re.Match[str], text: str, read: Callable[[str], str]) -> str:
    try:
        check_regex(regex := read(text))
    except ValueError as error:
        remedy = "Write the usual syntax between slashes, as in /(un|re).*/, without look-around"
        scanner.fail(str(error), f"{remedy} or back-references.", found.start())
    return regex
