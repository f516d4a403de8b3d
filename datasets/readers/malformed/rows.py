"""Dependency trees out of text that holds CoNLL rows, however damaged, among other lines."""

import contextlib
import dataclasses
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ....infra.errors import InputError
from ...sentence import Sentence, Tally
from ...shapes import word_in_cycle
from ..conll import NO_TREE, SEVERAL_ROOTS, has_predicted_columns, in_predicted_columns
from ..conll_rows import COLUMNS_COMMENT, Block, RowReader, is_comment
from ..layouts import CONLL_U, LAYOUTS, Columns, check_columns, places_of, with_predicted
from .attempts import TALK
from .words import Places

BAD_HEAD = "words whose head is missing or out of range"
NO_RELATION = "_"

_ID = re.compile(r"(?:[0-9]+_)?([0-9]{1,6})([-.][0-9]+|\.)?")
_NUMBER = re.compile(r"[0-9]{1,6}")
_RELATION = re.compile(r"[^\W\d_]\S*")
_GLUED = "sentences without an empty line between them"


class _Row(NamedTuple):
    line: int
    text: str
    cells: list[str]
    id: int | None
    """None for a multiword token or an empty node."""
    fault: str | None


class _Rows(NamedTuple):
    """Those of one sentence."""

    rows: list[_Row]
    faults: list[str]


def row_attempts(
    lines: Iterable[str],
    file: str,
    tally: Tally,
    format: str | None = None,
    columns: Sequence[str] = (),
) -> list[Sentence]:
    """Each run of rows as a tree over its own words. A word without a usable head heads itself.

    A sentence has no faults if the strict reader takes its rows, and each head is one of them.
    """
    lines = list(lines)
    named = check_columns(columns) or (() if format in LAYOUTS else _header(lines))
    stated = named or LAYOUTS.get(format or "", CONLL_U)
    sentences = list(_sentences(lines, stated, tally))
    blocks: dict[int, Block] = {}
    for number, sentence in enumerate(sentences):
        reader = RowReader(file, Tally(), format, named)
        with contextlib.suppress(InputError):
            blocks[number] = next(reader.blocks(row.text for row in sentence.rows))
    blocks = dict(zip(blocks, in_predicted_columns(iter(blocks.values()), tally), strict=True))
    # Seven cells are CoreNLP's layout only if the file has no wider rows that lost some.
    layouts = Counter(block.columns for block in blocks.values())
    usual = max(layouts, key=lambda one: (len(one) >= len(CONLL_U), layouts[one]), default=stated)
    if not layouts and has_predicted_columns(usual):
        usual = with_predicted(usual, "HEAD", "DEPREL")
    attempts = []
    for number, sentence in enumerate(sentences):
        block = blocks.get(number)
        if block and len(block.columns) >= min(len(usual), len(CONLL_U)):
            attempts.append(_attempt(sentence, block.columns, file, True))
        else:
            attempts.append(_attempt(sentence, usual, file, False))
    trees = [attempt.heads or () for attempt in attempts if not attempt.faults]
    notes = {
        NO_TREE: sum(word_in_cycle(heads) is not None for heads in trees),
        SEVERAL_ROOTS: sum(heads.count(0) > 1 for heads in trees),
    }
    tally.update(+Tally(notes))
    return attempts


def _header(lines: Sequence[str]) -> Columns:
    """The columns that the file names. CoNLL-U's own are left to the guess."""
    found = next(filter(None, map(COLUMNS_COMMENT.match, lines)), None)
    with contextlib.suppress(ValueError):
        columns = check_columns([found[1]] if found else [])
        return () if columns[: len(CONLL_U)] == CONLL_U else columns
    return ()


def _sentences(lines: Sequence[str], columns: Columns, tally: Tally) -> Iterator[_Rows]:
    """A sentence ends where the numbering starts again, or does not go on after another line."""
    current, last, apart = _Rows([], []), None, True
    waiting: list[_Row] = []
    for number, line in enumerate(lines, 1):
        row = _row(number, line, columns, 0 if apart or last is None else last)
        if row is None:
            if line.strip() and not is_comment(line, columns):
                tally[TALK] += 1
            apart = apart or not line.startswith("#")
            continue
        if row.id is None:  # a range goes with the word after it
            (current.rows if not apart and "-" not in row.cells[0] else waiting).append(row)
            continue
        if last is not None and (row.id != last + 1 if apart else row.id <= min(1, last)):
            glued = [] if apart else [_GLUED]
            yield _Rows(current.rows, list(dict.fromkeys(current.faults + glued)))
            current = _Rows([], glued)
        elif last is not None and apart:
            current.faults.append("sentences with other lines between their rows")
        current.rows.extend([*waiting, row])
        waiting, last, apart = [], row.id, False
    if current.rows:
        yield _Rows(current.rows, list(dict.fromkeys(current.faults)))


def _row(number: int, line: str, columns: Columns, last: int) -> _Row | None:
    """None for a line that is no row. `last` is the id on the line above, or 0."""
    if not line.strip() or is_comment(line, columns):
        return None
    place, text, fault = places_of(columns).id, line.strip(), None
    cells = line.rstrip().split("\t")
    if place is None:
        return _Row(number, line, cells, last + 1, None) if cells[1:] else None
    if text.startswith("|"):
        cells, fault = [c.strip() for c in text.strip("|").split("|")], "rows of a Markdown table"
    elif line[0] == "\t":
        cells, fault = text.split("\t" if "\t" in text else None), "rows that begin with a tab"
    elif len(cells) < len(columns) and " " in text:
        spaced = text.split()
        if len(cells) == 1 or len(spaced) == len(columns):
            cells, fault = spaced, "rows with spaces for tabs"
    found = _ID.fullmatch(cells[place].strip()) if len(cells) > max(place, 1) else None
    if found is None:
        return None
    position = None if found[2] not in (None, ".") else int(found[1])
    if fault and "\t" not in text and "_" not in cells and not (last and position == last + 1):
        # Talk can begin with a number too, but then has no head and relation near its end.
        arc = _searched_arc(cells)
        if found[2] or arc is None or (arc < len(cells) - 4) or cells[-1].endswith((".", ":")):
            return None
    return _Row(number, line, cells, position, fault)


def _searched_arc(cells: Sequence[str]) -> int | None:
    """The place of the last number that a label follows.

    After another number it is CoNLL-2009's PHEAD, and the label may be gold's.
    """
    for place in range(len(cells) - 2, 1, -1):
        if _is_arc(cells, place, place + 1):
            return None if len(cells) > len(CONLL_U) and cells[place - 1].isdecimal() else place
    return None


def _is_arc(cells: Sequence[str], head: int, relation: int) -> bool:
    within = max(head, relation) < len(cells)
    return bool(within and _NUMBER.fullmatch(cells[head]) and _RELATION.fullmatch(cells[relation]))


def _attempt(sentence: _Rows, columns: Columns, file: str, regular: bool) -> Sentence:
    """`regular` says that the strict reader takes these rows in these columns."""
    places = places_of(columns)
    if places.head is None or places.relation is None:
        cause = f"the columns {' '.join(columns)} hold no tree"
        raise InputError(cause, "They need HEAD and DEPREL.", file)
    rows, faults = [row for row in sentence.rows if row.id is not None], sentence.faults
    numbers = {row.id: number for number, row in reversed(list(enumerate(rows, 1)))} | {0: 0}
    words, tags, heads, relations = [], [], [], []
    for number, (_, text, cells, _, fault) in enumerate(rows, 1):
        head, relation = places.head, places.relation
        wide_enough = len(cells) > max(head, relation)
        if not (wide_enough and (cells[head].strip().isdecimal() or cells[head] == "_")) or not (
            len(cells) == len(columns) or regular or _is_arc(cells, head, relation)
        ):
            head = _searched_arc(cells) or len(cells)
            relation = head + 1
        if not fault and not regular and len(columns) not in (len(cells), text.count("\t") + 1):
            fault = "rows with too few or too many columns"
        elif not fault and head != places.head and head < len(cells):
            fault = "rows with cells in the wrong columns"
        cells = [*cells, *itertools.repeat("_", len(columns) + 2)]
        written = cells[head].strip()
        found = numbers.get(int(written)) if _NUMBER.fullmatch(written) else None
        faults += filter(None, [fault, BAD_HEAD if found is None else None])
        words.append(cells[places.form])
        tags.append("_" if places.upos is None else cells[places.upos])
        heads.append(number if found is None else found)
        relations.append(cells[relation] or NO_RELATION)
    if any(row.id != number for number, row in enumerate(rows, 1)):
        faults.append("sentences whose words are not numbered from 1 in order")
    if not regular and not faults:
        faults.append("sentences with a row that is not CoNLL")
    return Sentence(
        tuple(words),
        tuple(tags),
        heads=tuple(heads),
        relations=tuple(relations),
        file=file,
        line=sentence.rows[0].line,
        faults=tuple(faults),
    )


def arcs_over(gold: Sentence, attempt: Sentence, places: Places) -> Sentence:
    """A word that was not written, or whose head is no gold word, heads itself and so is wrong."""
    heads, relations = list(range(1, len(gold) + 1)), [NO_RELATION] * len(gold)
    arcs = zip(places, attempt.heads or (), attempt.relations or (), strict=True)
    for place, head, relation in arcs:
        if place is not None:
            parent = places[head - 1] if head else -1
            heads[place], relations[place] = 1 + (place if parent is None else parent), relation
    return dataclasses.replace(
        attempt, words=gold.words, tags=None, heads=tuple(heads), relations=tuple(relations)
    )
