"""Constituency trees out of text that holds brackets, however damaged, among other lines."""

import dataclasses
import re
from collections.abc import Iterable, Iterator

from ....infra.errors import InputError
from ...sentence import Bracket, Sentence, Tally
from ...tree_settings import ROOT, TreeSettings
from ..constituency.builder import ROOT_ADDED, TreeBuilder
from ..constituency.penn import COMMENT_MARKS, read_penn
from .attempts import TALK
from .words import Places

NO_TAG = "?"

_OPENING = re.compile(r"\(\s*+([^\s()]*+)\s*+(?:\(|$)")
_LONE_LEAF = re.compile(r"\s*\([^\s()a-z]+ [^\s()]+\)\s*")
_TOKEN = re.compile(r"[()]|[^\s()]+", re.ASCII)
_PARENTHESIS = re.compile(r"[()]")
_BARE_PARENTHESIS = re.compile(r"\(([^\s()]+|[()]) ([()])\)")
_ESCAPES = {"(": "-LRB-", ")": "-RRB-"}


def bracket_attempts(
    lines: Iterable[str], file: str, trees: TreeSettings, tally: Tally
) -> list[Sentence]:
    """Each tree over its own words. It has no faults if the strict reader takes it.

    One whose root the reader added has `ROOT_ADDED` among its attributes.
    """
    builder = TreeBuilder(trees, Tally(), file, predictions=True)

    def read(text: str) -> list[Sentence]:
        builder.tally = Tally()
        try:
            return list(read_penn([text], builder))
        except InputError:
            return []

    attempts = []
    for line, text in _tree_texts(lines, {"", ROOT, *trees.root_labels}, tally):
        faults: list[str] = []
        found = read(text)
        if len(found) != 1:
            found = read(_mended(text, faults))
            faults = faults or ["trees with a bracket that cannot be read"]
        if not found:
            tally["trees passed over: they cannot be read"] += 1
        elif found[0].words:
            added = {ROOT_ADDED: ""} if builder.tally.pop(ROOT_ADDED, 0) else {}
            tally.update(builder.tally)
            attempts.append(
                dataclasses.replace(found[0], attributes=added, line=line, faults=tuple(faults))
            )
    return attempts


def _tree_texts(lines: Iterable[str], roots: set[str], tally: Tally) -> Iterator[tuple[int, str]]:
    """With its first line. Parentheses may not balance, so the layout says where a tree ends."""
    pending: list[str] = []
    first = margin = depth = 0
    for number, line in enumerate([*lines, ""], 1):
        text = line.lstrip()
        indent, opening = len(line) - len(text), _OPENING.search(text)
        if pending:
            is_root = opening is not None and opening.start() == 0 and opening[1] in roots
            leads = ")" not in pending[0]
            if text.startswith(")"):
                goes_on = True
            elif indent > margin:
                goes_on = depth > 0 or (text.startswith("(") and not is_root and len(pending) > 1)
            else:
                below = leads and _label(text) != _label(pending[0]) and not is_root
                goes_on = depth > 0 and text.startswith("(") and below
            if text and goes_on:
                pending.append(text)
                depth += text.count("(") - text.count(")")
                continue
            yield from ((first, tree) for tree in _apart(" ".join(pending), tally))
            pending = []
        if text.startswith(COMMENT_MARKS) and not (opening and text[0] == "<"):  # as in <answer>
            tally["comment lines skipped"] += 1
        elif opening or _LONE_LEAF.fullmatch(text):
            start = opening.start() if opening and not text.startswith("(") else 0
            tally[TALK] += start > 0
            pending, first, margin = [text[start:]], number, indent
            depth = pending[0].count("(") - pending[0].count(")")
        elif text:
            tally[TALK] += 1


def _label(text: str) -> str:
    found = _OPENING.match(text)
    return found[1] if found else ""


def _apart(text: str, tally: Tally) -> list[str]:
    """The trees on these lines without the talk after them; all as one unless they balance."""
    trees: list[str] = []
    depth = start = 0
    for mark in _PARENTHESIS.finditer(text):
        start = start if depth else mark.start()
        depth += 1 if mark[0] == "(" else -1
        if depth < 0:
            break
        if not depth and (not trees or _OPENING.match(text, start)):
            trees.append(text[start : mark.end()])
    if depth:
        return [text[: text.rfind(")") + 1] if depth < 0 else text]
    tally[TALK] += not text.rstrip().endswith(trees[-1])
    return trees


@dataclasses.dataclass
class _Phrase:
    label: str
    start: int
    """The place in the output that waits for its opening."""
    words: int = 0
    phrases: int = 0


def _mended(text: str, faults: list[str]) -> str:
    """As one tree that the strict reader takes. Each change is added to `faults`."""
    text, bare = _BARE_PARENTHESIS.subn(
        lambda leaf: "({} {})".format(*(_ESCAPES.get(part, part) for part in leaf.groups())), text
    )
    faults += ["parentheses as words, not written -LRB- or -RRB-"] * bare
    tokens = _TOKEN.findall(text)
    last_word = max((n for n, token in enumerate(tokens) if token not in "()"), default=0)
    out: list[str] = []
    open_phrases: list[_Phrase] = []
    loose: set[int] = set()
    """The places in `out` of the words that are no leaf's."""

    def close() -> None:
        phrase = open_phrases.pop()
        if not phrase.words and not phrase.phrases:
            faults.append("brackets without a word")
            return
        if not phrase.label and open_phrases:
            faults.append("brackets without a label")
        else:
            out[phrase.start] = f"({phrase.label}"
            if (phrase.words, phrase.phrases) == (1, 0) and phrase.label:
                loose.remove(next(n for n in range(phrase.start, len(out)) if n in loose))
            out.append(")")
        if open_phrases:
            open_phrases[-1].phrases += 1

    for number, token in enumerate(tokens):
        if token == "(":
            open_phrases.append(_Phrase("", len(out)))
            out.append("")
        elif token != ")" and tokens[number - 1] == "(":
            open_phrases[-1].label = token
        elif token != ")":
            open_phrases[-1].words += 1
            loose.add(len(out))
            out.append(token)
        elif open_phrases[1:] or (open_phrases and number > last_word):
            close()
        else:
            faults.append("closing parentheses too many")
        if not open_phrases and number > last_word and token == ")":
            faults += ["closing parentheses too many"] * tokens[number + 1 :].count(")")
            break
    faults += ["closing parentheses missing"] * len(open_phrases)
    while open_phrases:
        close()
    faults += ["words without a tag"] * len(loose)
    return " ".join(f"({NO_TAG} {part})" if n in loose else part for n, part in enumerate(out))


def brackets_over(gold: Sentence, attempt: Sentence, places: Places) -> Sentence:
    """A bracket spans the gold words from its first that has a partner to its last, or goes.

    Without any such word, the sentence is unparsed.
    """
    kept = [place for place in places if place is not None]
    if not kept or attempt.brackets is None:
        return dataclasses.replace(attempt, words=gold.words, tags=None, brackets=None)
    before = [0]
    for place in places:
        before.append(before[-1] + (place is not None))
    brackets = [
        Bracket(label, kept[before[start]], kept[before[end] - 1] + 1)
        for label, start, end in attempt.brackets
        if before[start] < before[end]
    ]
    if brackets and brackets[0].label == ROOT:
        brackets[0] = Bracket(ROOT, 0, len(gold))
    written = dict(zip(places, attempt.tags or (), strict=False))
    tags = tuple(written.get(place, NO_TAG) for place in range(len(gold)))
    return dataclasses.replace(attempt, words=gold.words, tags=tags, brackets=tuple(brackets))
