"""The arcs that DTAG's export to CoNLL lost, from the annotated `.tag` file beside it.

DTAG is the editor of the Copenhagen treebanks. Where its export did not know a relation, such as
`lobj`, it hung the word from the root. Each word's FEATS keeps its `id` in the `.tag` file, and
there `in="-2:lobj|5:[subj]"` lists the word's heads by their distance from that id.
"""

import dataclasses
import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...infra.errors import InputError
from ..sentence import Sentence, Tally
from ..shapes import word_in_cycle
from ..text import file_stem, read_lines
from .conll import SEVERAL_ROOTS, format_conll
from .conll_source import SourceRows

_WORD = re.compile(r'<W\b(?=[^>]* id="(\d{1,9})")(?=[^>]* in="([^"]*)")')
_ARC = re.compile(r"(-?\d{1,9}):(.+)")
_SECONDARY = re.compile(r"\[.*\]|ref")
"""A second head, as of a controlled subject, or a pronoun's antecedent: no part of the tree."""
_ID = re.compile(r"(?:^|\|)id=(\d{1,9})(?:\||$)")
_REMEDY = "`restore_arcs` needs DTAG's CoNLL export beside the .tag file that it was made from."

_Arcs = dict[int, list[tuple[int, str]]]
"""By a word's id: the ids of its heads in the tree, with the relations."""


def tag_file(path: Path) -> Path:
    return path.with_name(f"{file_stem(path.name)}.tag")


def with_restored_arcs(
    sentences: Iterable[Sentence], path: Path, encoding: str | None, tally: Tally
) -> Iterator[Sentence]:
    """The sentences of the CoNLL file `path`. Only words at the root can change."""
    if not tag_file(path).is_file():
        raise InputError("no such file", _REMEDY, tag_file(path))
    arcs = _annotated_arcs(tag_file(path), encoding)
    for sentence in sentences:
        ids = _ids(sentence, arcs)
        assert sentence.heads is not None and sentence.relations is not None
        heads, relations = list(sentence.heads), list(sentence.relations)
        positions = {name: position for position, name in enumerate(ids, 1)}
        for word, name in enumerate(ids):
            if heads[word] or not arcs[name]:
                continue
            inside = [(positions[head], label) for head, label in arcs[name] if head in positions]
            if not inside:
                tally["words left at the root: their head is in another sentence"] += 1
            elif word_in_cycle((*heads[:word], inside[0][0], *heads[word + 1 :])):
                tally["words left at the root: their arc would close a cycle"] += 1
            else:
                heads[word], relations[word] = inside[0]
                tally["words moved from the root to their head in the .tag file"] += 1
        if tuple(heads) != sentence.heads:
            tally[SEVERAL_ROOTS] -= heads.count(0) == 1
            sentence = dataclasses.replace(sentence, heads=tuple(heads), relations=tuple(relations))
            sentence = dataclasses.replace(sentence, source=format_conll(sentence).rstrip("\n"))
        yield sentence


def _annotated_arcs(path: Path, encoding: str | None) -> _Arcs:
    arcs: _Arcs = {}
    for line in read_lines(path, encoding):
        if word := _WORD.search(line):
            name = int(word[1])
            listed = filter(None, map(_ARC.fullmatch, html.unescape(word[2]).split("|")))
            arcs[name] = [
                (name + int(arc[1]), arc[2].replace("&3a;", ":"))
                for arc in listed
                if not _SECONDARY.fullmatch(arc[2])
            ]
    return arcs


def _ids(sentence: Sentence, arcs: _Arcs) -> list[int]:
    """Each word's id, once it is clear that both files hold the same annotation."""
    cells = SourceRows.of(sentence).column("FEATS") if sentence.heads else []
    ids = [int(found[1]) for found in map(_ID.search, cells) if found]
    if len(ids) != len(sentence) or not all(name in arcs for name in ids):
        cause = "a word has no `id=` in FEATS that the .tag file has too"
        raise InputError(cause, _REMEDY, sentence.file, sentence.line)
    for word, head in enumerate(sentence.heads or ()):
        if head and ids[head - 1] not in dict(arcs[ids[word]]):
            cause = f"word {word + 1} has another head in the .tag file"
            raise InputError(cause, _REMEDY, sentence.file, sentence.line)
    return ids
