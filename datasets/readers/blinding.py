"""Taking the gold tree out of the CoNLL lines that go into a parser, or into its output."""

import dataclasses
import re
from collections.abc import Sequence

from ..sentence import Sentence, Tally
from .conll import format_conll
from .conll_source import SourceRows
from .layouts import CONLL_U, places_of

# Also CoNLL-2009's PHEAD, and a second tree in CoNLL-U Plus, such as SUD:DEPREL.
_OF_A_TREE = re.compile(r"(.*:)?P?(HEAD|DEPREL|DEPS)")
# Comments and MISC are free text, in which treebanks do keep trees. A parser sees only these.
_ABOUT_THE_TEXT = re.compile(r"#\s*(text|sent_id|newdoc|newpar)(\s+id)?\s*(=|$)")
_SPELLING = {"SpaceAfter", "SpacesAfter", "SpacesBefore", "SpacesInToken", "Translit", "Lang"}
# The output keeps a user's other notes, so there the ones that tell of the tree are named.
_ITEM_OF_A_TREE = re.compile(
    r"(Cxn|CxnElt|CopyOf|Promoted|FlatType|TemporalNPAdjunct|CheckAttachment|CheckReln|AttachTo"
    r"|Subject|Shared|Functor|Enhanced|(?i:\w*head|\w*deprel|deps?|rel))=.*"
    r"|[^=]+=\d+(\.\d+)?:[a-z:]+"  # any that holds an arc, such as 3:nsubj
)
_COMMENT_OF_A_TREE = re.compile(r"(?i)#\s*\w*(tree|parse|constituency|ptb)\w*\s*=\s*\(")


def without_gold_tree(
    sentence: Sentence, tags: Sequence[str] | None = None, tally: Tally | None = None
) -> Sentence:
    """Ready for a predicted tree: its lines keep all that does not tell of the old one.

    `tags` are predicted ones, to stand in the lines instead of those that were read. `tally`
    counts the empty nodes, comments and items of MISC that are removed.
    """
    kept = {
        name: value
        for name, value in sentence.attributes.items()
        if not _COMMENT_OF_A_TREE.match(f"# {name} = {value}")
    }
    bare = dataclasses.replace(sentence, heads=None, relations=None, brackets=None, attributes=kept)
    if sentence.source is None:
        return bare
    source = SourceRows.of(sentence)
    if not {"HEAD", "DEPREL"} <= {*source.columns}:
        source = source.in_columns(CONLL_U)
    _blank_arcs(source)
    _remove_traces(source, Tally() if tally is None else tally)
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


def _remove_traces(source: SourceRows, tally: Tally) -> None:
    places, note = places_of(source.columns), "{} left out of the output: they tell of the old tree"
    lines = []
    for line in source.lines:
        if isinstance(line, str) and _COMMENT_OF_A_TREE.match(line):
            tally[note.format("comments")] += 1
        elif isinstance(line, list) and places.id is not None and _is_empty_node(line[places.id]):
            tally[note.format("empty nodes")] += 1
        else:
            lines.append(line)
    source.lines = lines
    if places.misc is None:
        return
    for row in source.rows:
        items = row[places.misc].split("|")
        if traces := list(filter(_ITEM_OF_A_TREE.fullmatch, items)):
            tally.update(note.format(f"MISC items '{item.partition('=')[0]}'") for item in traces)
            row[places.misc] = "|".join(item for item in items if item not in traces) or "_"


def _is_empty_node(name: str) -> bool:
    """CoNLL-2009 puts the sentence's id, which may hold a dot, before the word's."""
    return "." in name.rpartition("_")[2]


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
        if (_ABOUT_THE_TEXT.match(line) if isinstance(line, str) else not _is_empty_node(line[0]))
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
