"""Penn Treebank brackets, laid out in any way."""

import operator
import re
from collections.abc import Iterable, Iterator

from ...sentence import Sentence
from ...tree_settings import ROOT
from .builder import UNCLOSED, Node, TreeBuilder, TreeError
from .escapes import BLANKS, escape

MAX_TREE_CHARACTERS = 10_000_000
COMMENT_MARKS = ("#", "%", ";", "//", "*x*", "<")
"""Between trees, a line that starts so is a comment, a copyright banner or SGML markup."""

_CACHED_NODES = 500_000
_NODE = re.compile(r"\s*+([^\s)]*+)\s*+([^\s)]*+)([^)]*+)([\s)]*+)", re.ASCII)
_BLANK_RUN = re.compile(r"\s+", re.ASCII)


class _Nodes(dict[str, Node]):
    """The node for the text between one `(` and the next. Most such texts recur."""

    def __init__(self, builder: TreeBuilder) -> None:
        self.builder = builder

    def __missing__(self, text: str) -> Node:
        match = _NODE.fullmatch(text)
        if match is None:
            raise _no_leaf(text)
        label, word, closes = match[1], match[2], match[4].count(")")
        if match[3].strip(BLANKS) and label not in self.builder.settings.drop_labels:
            if not self.builder.spaced_lemmas:
                raise _no_leaf(text)
            parts = _BLANK_RUN.split((word + match[3]).strip(BLANKS))
            # The builder takes no lemmas off predictions.
            word = " ".join(parts[: len(parts) // 2] if self.builder.predictions else parts)
        if len(self) >= _CACHED_NODES:
            self.clear()
        if word:
            node = self[text] = self.builder.leaf(label, word, closes - 1)
        else:
            node = self[text] = self.builder.phrase(label, closes)
        return node


def _no_leaf(text: str) -> TreeError:
    cause = f"'({text.strip()[:60]}' is neither a phrase nor a tag with one word"
    remedy = (
        "Write each word as (TAG word), and a space in it as -SPACE-. "
        'If a lemma follows the word, set the trees\' `lemma_separator` to " ".'
    )
    return TreeError(cause, remedy)


def tree_texts(
    lines: Iterable[str], builder: TreeBuilder, expected: int | None
) -> Iterable[tuple[int, str]]:
    """Runs of whole trees, with their first line; "" for an empty line that may be unparsed."""
    blocks = _blocks(lines, builder)
    return _without_spacing(list(blocks), expected) if builder.predictions else blocks


def read_penn(
    lines: Iterable[str], builder: TreeBuilder, expected: int | None = None
) -> Iterator[Sentence]:
    """`expected` is the number of gold sentences, which tells what empty lines mean."""
    nodes = _Nodes(builder)
    began, margin = 1, MAX_TREE_CHARACTERS
    for line, text in tree_texts(lines, builder, expected):
        if not text:
            if builder.predictions:
                yield builder.unparsed(line)
            continue
        indent, *pieces = text.split("(")
        # After a surplus `)`, the indented rest of a tree looks like further trees.
        if len(indent) <= margin:
            began, margin = line, len(indent)
        remaining = iter(pieces)
        done = 0
        try:
            if indent.strip(BLANKS):
                cause = f"'{indent.strip()[:60]}' stands outside any tree"
                raise TreeError(cause, "Check the parentheses, and that this is a file of trees.")
            while done < len(pieces):
                sentence = builder.build(map(nodes.__getitem__, remaining), line)
                if sentence is not None:
                    yield sentence
                before, done = done, len(pieces) - operator.length_hint(remaining)
                if done < len(pieces):
                    line += sum(piece.count("\n") for piece in pieces[before:done])
        except TreeError as error:
            surplus = text.count(")") > len(pieces)
            raise error.at(builder.file, began if surplus else line) from None


def _blocks(lines: Iterable[str], builder: TreeBuilder) -> Iterator[tuple[int, str]]:
    """Runs of lines whose parentheses balance, with their first line; "" for an empty line."""
    roots = "|".join(map(re.escape, (ROOT, *builder.settings.root_labels)))
    opens_tree = re.compile(rf"\((?:{roots})?\s*(?:\(|$)").match
    pending: list[str] = []
    first = depth = size = 0
    has_leaf = False
    for number, line in enumerate(lines, 1):
        if not pending:
            first, depth, size, has_leaf = number, 0, 0, False
            if not line.startswith("("):
                if not line.strip():
                    yield number, ""
                    continue
                if line.lstrip().startswith(COMMENT_MARKS):
                    builder.tally["comment lines skipped"] += 1
                    continue
        elif size > MAX_TREE_CHARACTERS or (has_leaf and opens_tree(line)):
            raise TreeError(*UNCLOSED).at(builder.file, first)
        pending.append(line)
        size += len(line) + 1
        has_leaf = has_leaf or ")" in line
        depth += line.count("(") - line.count(")")
        if depth <= 0:
            yield first, "\n".join(pending)
            pending.clear()
    if pending:
        raise TreeError(*UNCLOSED).at(builder.file, first)


def _without_spacing(blocks: list[tuple[int, str]], expected: int | None) -> list[tuple[int, str]]:
    """Drops the empty lines that are layout, and keeps those that are unparsed sentences."""
    trees = [block for block in blocks if block[1]]
    if len(trees) == expected or any("\n" in text for _, text in trees):
        return trees
    while expected is not None and len(blocks) > expected and not blocks[-1][1]:
        blocks.pop()
    return blocks


def format_tree(sentence: Sentence) -> str:
    """The tree on one line, or `(())` if the sentence is unparsed."""
    if sentence.brackets is None or not sentence.words:
        return "(())"
    opening = [""] * len(sentence)
    closing = [0] * len(sentence)
    for label, start, end in sentence.brackets:
        opening[start] += f"({escape(label)} "
        closing[end - 1] += 1
    tags = sentence.tags or ("X",) * len(sentence)
    return " ".join(
        f"{before}({escape(tag)} {escape(word)}){')' * after}"
        for before, tag, word, after in zip(opening, tags, sentence.words, closing, strict=True)
    )
