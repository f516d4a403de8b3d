"""CoNLL-U, CoNLL-U Plus, CoNLL-X, CoNLL-2009, CoreNLP's rows, and any other named columns."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from conllu import Metadata, Token, TokenList
from conllu.parser import DEFAULT_FIELDS, parse_comment_line

from ...infra.errors import InputError
from ...infra.settings import suggestion
from ..sentence import Sentence, Tally
from ..shapes import word_in_cycle
from ..text import file_stem, read_lines
from .conll_rows import MAX_WORDS, NUMBERS, Block, RowReader
from .conll_source import SourceRows
from .layouts import CONLL_U, LAYOUTS, Columns, check_columns, places_of, with_predicted

BadTrees = Literal["error", "skip", "ignore"]
"""`skip` leaves out and counts sentences whose tree is none; `ignore` reads no trees at all."""
NO_TEXT = "sentences without their text: every form is _"
SEVERAL_ROOTS = "trees with several roots"
NO_TREE = "sentences that are no tree, scored word by word"
_PREDICTABLE = ("LEMMA", "POS", "FEATS", "HEAD", "DEPREL")


class BadTree(InputError):
    """Heads that make no tree, where one is needed."""


def read_conll(
    path: str | Path,
    tally: Tally | None = None,
    *,
    encoding: str | None = None,
    bad_trees: BadTrees = "error",
    format: str | None = None,
    columns: Sequence[str] = (),
    predictions: bool = False,
) -> Iterator[Sentence]:
    """`format` names a known layout, and `columns` any other.

    `predictions` need not be trees: a word whose head is missing or out of range heads itself.
    CoNLL-2009's predicted columns are read if the file fills them anywhere.
    """
    return conll_sentences(
        read_lines(path, encoding),
        str(path),
        tally,
        bad_trees=bad_trees,
        format=format,
        columns=columns,
        predictions=predictions,
    )


def conll_sentences(
    lines: Iterable[str],
    file: str,
    tally: Tally | None = None,
    *,
    bad_trees: BadTrees = "error",
    format: str | None = None,
    columns: Sequence[str] = (),
    predictions: bool = False,
) -> Iterator[Sentence]:
    """As `read_conll`, for lines that are already being read; `file` names them in errors."""
    tally = Tally() if tally is None else tally
    if format not in (None, "conll", *LAYOUTS):
        raise InputError(
            f"the format {format} has no dependency trees", suggestion(format, LAYOUTS)
        )
    try:
        reader = RowReader(file, tally, format, check_columns(columns))
    except ValueError as error:
        raise InputError(str(error), "Correct the `columns` setting.") from None
    inherited = {"file": file_stem(file)}
    blocks = reader.blocks(lines)
    for block in in_predicted_columns(blocks, tally) if predictions else blocks:
        comments = {
            key: value or "" for line in block.comments for key, value in parse_comment_line(line)
        }
        if "newdoc id" in comments or "newdoc" in comments:
            name = comments.get("newdoc id") or comments.get("newdoc")
            inherited["document"] = name or f"{inherited['file']}:{block.lines[0][0]}"
        try:
            sentence = _sentence(
                block, inherited | comments, file, tally, bad_trees != "ignore", predictions
            )
        except BadTree:
            if bad_trees != "skip":
                raise
            tally["sentences left out: not a tree"] += 1
            continue
        if sentence.heads is not None and sentence.heads.count(0) > 1:
            tally[SEVERAL_ROOTS] += 1
        if sentence.words[0] == "_" and sentence.words.count("_") == len(sentence) > 1:
            tally[NO_TEXT] += 1
        yield sentence


def _sentence(
    block: Block,
    attributes: dict[str, str],
    file: str,
    tally: Tally,
    with_tree: bool,
    predictions: bool,
) -> Sentence:
    table = list(zip(*block.rows, strict=True))
    columns = block.columns
    places = places_of(columns)
    if places.id is not None and "_" in (first_id := table[places.id][0]):
        attributes.setdefault("sent_id", first_id.rpartition("_")[0])
    heads = relations = None
    if with_tree:
        if places.head is None or places.relation is None:
            cause = f"the columns {' '.join(columns)} hold no tree"
            raise InputError(cause, "They need HEAD and DEPREL.", file, block.numbers[0])
        cells, relations = table[places.head], table[places.relation]
        heads = _predicted_heads(cells, tally) if predictions else _heads(cells, block, file)
    return Sentence(
        words=table[places.form],
        tags=_unless_blank(table, places.upos),
        xpos=_unless_blank(table, places.xpos),
        heads=heads,
        relations=relations,
        attributes=attributes,
        source="\n".join([line for _, line in block.lines]),
        file=file,
        line=block.lines[0][0],
        columns=columns,
    )


def _unless_blank(table: Sequence[tuple[str, ...]], place: int | None) -> tuple[str, ...] | None:
    if place is None or (cells := table[place]).count("_") == len(cells):
        return None
    return cells


def in_predicted_columns(blocks: Iterator[Block], tally: Tally) -> Iterator[Block]:
    """Chosen once for the file, or a sentence left unparsed would be scored by its gold HEAD."""
    for first in blocks:
        if not has_predicted_columns(first.columns):
            yield first
            continue
        rest = [first, *blocks]
        filled = {
            name
            for block in rest
            if has_predicted_columns(block.columns)
            for name, cells in zip(block.columns, zip(*block.rows, strict=True), strict=True)
            if {*cells} - {"_", ""}
        }
        if arcs := filled & {"PHEAD", "PDEPREL"}:
            # Never a predicted head with the gold relation, or the other way round.
            filled |= {"PHEAD", "PDEPREL"}
        for block in rest:
            if has_predicted_columns(block.columns):
                own = [name for name in _PREDICTABLE if f"P{name}" in filled & {*block.columns}]
                block = block._replace(columns=with_predicted(block.columns, *own))
                if arcs:
                    tally["sentences scored by PHEAD and PDEPREL, not HEAD and DEPREL"] += 1
            yield block


def has_predicted_columns(columns: Columns) -> bool:
    """CoNLL-X has a PHEAD too, but that is a projective head, and follows the relation."""
    return "PHEAD" in columns and "DEPREL" not in columns[: columns.index("PHEAD")]


def _predicted_heads(cells: Sequence[str], tally: Tally) -> tuple[int, ...]:
    heads = tuple(map(NUMBERS.get, map(str.strip, cells), itertools.repeat(MAX_WORDS + 1)))
    if lacking := sum(head > len(heads) for head in heads):
        tally["words whose head is missing or out of range, counted as wrong"] += lacking
        heads = tuple(word if head > len(heads) else head for word, head in enumerate(heads, 1))
    if word_in_cycle(heads):
        tally[NO_TREE] += 1
    return heads


def _heads(cells: Sequence[str], block: Block, file: str) -> tuple[int, ...]:
    remedy = 'Mend the tree, or leave such trees out with `bad_trees = "skip"`.'
    heads = tuple(map(NUMBERS.get, cells, itertools.repeat(MAX_WORDS + 1)))
    if max(heads) > len(heads):
        place = next(index for index, head in enumerate(heads) if head > len(heads))
        cause = f"the head '{cells[place][:40]}' is not a number from 0 to {len(heads)}"
        raise BadTree(cause, remedy, file, block.numbers[place])
    if word := word_in_cycle(heads):
        fault = "heads itself" if heads[word - 1] == word else "is part of a cycle"
        raise BadTree(f"word {word} {fault}", remedy, file, block.numbers[word - 1])
    return heads


def format_conll(sentence: Sentence) -> str:
    """The sentence as it was read, with its present heads and relations and a blank line."""
    blank = ("_",) * len(sentence)
    heads, relations = list(map(str, sentence.heads or blank)), sentence.relations or blank
    if sentence.source is None:
        words = zip(sentence.words, sentence.tags or blank, sentence.xpos or blank, strict=True)
        arcs = zip(heads, relations, strict=True)
        rows = [
            (position, word, "_", tag, xpos, "_", *arc, "_", "_")
            for position, ((word, tag, xpos), arc) in enumerate(zip(words, arcs, strict=True), 1)
        ]
        tokens = [Token(zip(DEFAULT_FIELDS, row, strict=True)) for row in rows]
        return TokenList(tokens, Metadata(sentence.attributes)).serialize()
    # Written by line, since `conllu` would drop free comments and merge repeated ones.
    source = SourceRows.of(sentence)
    if "HEAD" not in source.columns or "DEPREL" not in source.columns:
        source = source.in_columns(CONLL_U)
    source.fill("HEAD", heads)
    source.fill("DEPREL", relations)
    return source.text() + "\n\n"
