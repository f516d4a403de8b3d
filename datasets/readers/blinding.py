"""Taking the gold tree out of the CoNLL lines that go into a parser, or into its output."""

import dataclasses
import re
from collections.abc import Sequence

from ..sentence import Sentence
from .conll import format_conll
from .conll_source import SourceRows
from .layouts import CONLL_U, places_of

# Also CoNLL-2009's PHEAD, and a second tree in CoNLL-U Plus, such as SUD:DEPREL.
_OF_A_TREE = re.compile(r"(.*:)?P?(HEAD|DEPREL|DEPS)")
# Comments and MISC are free text, in which treebanks do keep trees, so only these are let through.
_ABOUT_THE_TEXT = re.compile(r"#\s*(text|sent_id|newdoc|newpar)(\s+id)?\s*(=|$)")
_SPELLING = {"SpaceAfter", "SpacesAfter", "SpacesBefore", "SpacesInToken", "Translit", "Lang"}


def without_gold_tree(sentence: Sentence, tags: Sequence[str] | None = None) -> Sentence:
    """Ready for a predicted tree: its lines keep all but the columns that hold arcs.

    `tags` are predicted ones, to stand in the lines instead of those that were read.
    """
    bare = dataclasses.replace(sentence, heads=None, relations=None, brackets=None)
    if sentence.source is None:
        return bare
    source = SourceRows.of(sentence)
    if not {"HEAD", "DEPREL"} <= {*source.columns}:
        source = source.in_columns(CONLL_U)
    _blank_arcs(source)
    if tags is not None:
        source.fill("UPOS", tags)
    return dataclasses.replace(bare, source=source.text(), columns=source.columns)


def _blank_arcs(source: SourceRows) -> None:
    hidden = [place for place, name in enumerate(source.columns) if _OF_A_TREE.fullmatch(name)]
    places = places_of(source.columns)
    # Ten columns are CoNLL-X if the ninth holds plain numbers: PHEAD, and then PDEPREL.
    if places.deps and places.misc and any(row[places.deps].isdecimal() for row in source.words):
        hidden.append(places.misc)
    for row in source.rows:
        for place in hidden:
            row[place] = "_"


def whole_conllu(sentence: Sentence, tree: bool = True) -> str:
    """The sentence in CoNLL-U's ten columns, with lemmas, features and multiword tokens.

    Without its `tree` it has no heads, relations, enhanced arcs or empty nodes, and of its
    comments and MISC only the text, its ids and its spacing.
    """
    if sentence.source is None:
        arcs = (sentence.heads, sentence.relations) if tree else ()
        plain = format_conll(Sentence(sentence.words, sentence.tags, sentence.xpos, *arcs))
        sentence = dataclasses.replace(sentence, source=plain.rstrip("\n"), columns=CONLL_U)
    source = SourceRows.of(sentence).in_columns(CONLL_U)
    if tree:
        source.fill("HEAD", map(str, sentence.heads or "_" * len(sentence)))
        source.fill("DEPREL", sentence.relations or "_" * len(sentence))
        return source.text() + "\n\n"
    _blank_arcs(source)
    source.lines = [
        line
        for line in source.lines
        if (_ABOUT_THE_TEXT.match(line) if isinstance(line, str) else "." not in line[0])
    ]
    for row in source.rows:
        kept = [item for item in row[-1].split("|") if item.partition("=")[0] in _SPELLING]
        row[-1] = "|".join(kept) or "_"
    return source.text() + "\n\n"


def with_whole_conllu(sentence: Sentence, tree: bool = True) -> Sentence:
    """With `whole_conllu` as its `source`, which also gets tags that were guessed for it."""
    text = whole_conllu(sentence, tree).rstrip("\n")
    source = SourceRows.of(dataclasses.replace(sentence, source=text, columns=CONLL_U))
    for column, tags in (("UPOS", sentence.tags), ("XPOS", sentence.xpos)):
        if tags is not None:
            source.fill(column, tags)
    return dataclasses.replace(sentence, source=source.text(), columns=CONLL_U)
