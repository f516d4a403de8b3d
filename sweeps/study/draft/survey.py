"""Reading a corpus of which nothing is known, and guessing the settings that describe it."""

import dataclasses
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....datasets.catalog.ud import language_of, treebank_and_part
from ....datasets.corpus.attributes import Attributes, Join, value_counts, with_derived
from ....datasets.corpus.authors import author_attributes
from ....datasets.corpus.spec import PARTS, TreebankSpec, label_form
from ....datasets.corpus.treebank import Read, read_parts
from ....datasets.readers.conll import NO_TEXT
from ....datasets.sentence import Sentence, Tally
from ....datasets.text import WrongEncoding
from ....datasets.tree_settings import TreeSettings
from ....infra.errors import InputError
from ....infra.settings import build
from .conventions import tree_conventions
from .design import groupable, with_units
from .joining import GivenTables, find_joins
from .sources import Sources, patterns_for, relative_path

GENRE = "genre"
GENRE_RULE = {"from": "sent_id", "pattern": "^([a-z]+)-"}
_NOT_A_TREE = "sentences left out: not a tree"
_KIND_OF_TEXT = re.compile(r"(?i)(.*[ _.:-])?(genre|domain|source)")
_NEARLY_ALL = 0.9


@dataclass
class Survey:
    """One treebank of the study, before its groups and its design are chosen."""

    name: str
    spec: TreebankSpec
    """Its `derive` is only on offer, until the attribute is chosen to group by."""
    pairs: Read
    joins: list[Join]
    attributes: Attributes
    candidates: dict[str, Counter[str]]
    """The attributes that could make groups, with the sentences of each value."""
    conventions: dict[str, Any]
    tally: Tally
    notes: list[str]

    def attribute(self, key: str) -> str | None:
        """`key` as the corpus spells it; `genre` also finds `meta::genre`."""
        if self.attributes.has(key):
            return key
        for name in self.attributes.names():
            if label_form(key) in (label_form(name), label_form(name.rpartition("::")[2])):
                return name
        return None


def survey(
    name: str,
    sources: Sources,
    reading: dict[str, Any],
    table: GivenTables | None,
    base: Path,
    alone: bool,
) -> Survey:
    """`reading` holds the settings that the user gave; `base` is the folder of the study.

    A treebank that is not `alone` in its study need not match the table.
    """
    patterns = {part: patterns_for(paths, base) for part, paths in sources.items()}
    spec = build(TreebankSpec, patterns | reading | {"language": language_in(sources)})
    spec, pairs, tally, conventions = _read(sources, spec)
    notes = []
    if conventions:
        notes.append(f"Guessed from the leaves, and to be checked: {', '.join(conventions)}.")
    if 2 * tally[NO_TEXT] > len(pairs):
        notes.append("Every form is _, so the text is missing: restore it before training.")
    sentences = [sentence for _, sentence in pairs]
    untagged = sum(sentence.tags is None for sentence in sentences)
    if 0 < 2 * untagged < len(sentences) and not (alone and all(s.xpos for s in sentences)):
        spec = dataclasses.replace(spec, untagged="skip")

    joins = []
    if table:
        try:
            joins = find_joins(table, Attributes(sentences, spec), tally)
            named = {
                join.setting.rpartition(".")[2]: dataclasses.replace(
                    join.spec, file=relative_path(Path(join.spec.file), base)
                )
                for join in joins
            }
            spec = dataclasses.replace(spec, table=named.pop("table", None), tables=named)
        except InputError:
            if alone:
                raise
            notes.append("The table matches none of its sentences.")
    if _ids_begin_with_a_genre(sentences, Attributes(sentences, spec, joins)):
        spec = dataclasses.replace(spec, derive={GENRE: GENRE_RULE})
    attributes = Attributes(with_derived(sentences, spec, Tally()), spec, joins)
    spec = with_units(spec, attributes)
    candidates = groupable(spec, attributes)
    notes += _doubts_about_authors(spec, attributes, candidates)
    return Survey(name, spec, pairs, joins, attributes, candidates, conventions, tally, notes)


def language_in(sources: Sources) -> str | None:
    """The language's code, where the files are named as those of Universal Dependencies."""
    named = [treebank_and_part(path.name) for paths in sources.values() for path in paths]
    languages = {language_of(found[0]) if found else None for found in named}
    return languages.pop() if len(languages) == 1 else None


def _read(sources: Sources, spec: TreebankSpec) -> tuple[TreebankSpec, Read, Tally, dict[str, Any]]:
    """`spec` with the reading settings that the files need, their sentences, and its `trees`."""
    tally = Tally()
    try:
        pairs = read_parts(sources, dataclasses.replace(spec, bad_trees="skip"), tally)
    except WrongEncoding as error:
        remedy = "Name its encoding, as in --encoding latin-1, or save it as UTF-8."
        raise InputError(error.cause, remedy, error.file, error.line) from None
    if tally[_NOT_A_TREE]:
        spec = dataclasses.replace(spec, bad_trees="skip")
    conventions = tree_conventions([s for _, s in pairs]) if pairs[0][1].brackets else {}
    if conventions:
        spec, tally = dataclasses.replace(spec, trees=build(TreeSettings, conventions)), Tally()
        pairs = read_parts(sources, spec, tally)
    return spec, pairs, tally, conventions


def _ids_begin_with_a_genre(sentences: list[Sentence], attributes: Attributes) -> bool:
    """As in English-EWT's `weblog-…`, where no attribute gives the genre already."""
    if any(label_form(name).endswith(GENRE) for name in attributes.names()):
        return False
    ids = (sentence.attributes.get(GENRE_RULE["from"], "") for sentence in sentences)
    found = Counter(match[1] for name in ids if (match := re.match(GENRE_RULE["pattern"], name)))
    few = 2 <= len(found) <= min(20, len(sentences) // 10)
    return few and found.total() >= _NEARLY_ALL * len(sentences) and found.keys().isdisjoint(PARTS)


def _doubts_about_authors(
    spec: TreebankSpec, attributes: Attributes, candidates: dict[str, Counter[str]]
) -> list[str]:
    if spec.author is None or not attributes.has(spec.author):
        return []
    notes = []
    authors = attributes.values(spec.author)
    for rival in author_attributes(attributes):
        if rival != spec.author:
            values = len(value_counts(attributes.values(rival)))
            notes.append(f"'{rival}' ({values:,} values) could be the `author` instead.")
    if not attributes.has(spec.document):
        return notes
    documents = attributes.values(spec.document)
    for name in filter(_KIND_OF_TEXT.fullmatch, candidates):
        texts: dict[str | None, set[tuple[str | None, str | None]]] = {}
        for value, *text in zip(attributes.values(name), authors, documents, strict=True):
            texts.setdefault(value, set()).add((text[0], text[1]))
        lone = [
            f"'{value}' ({writers.pop()})"
            for value, own in texts.items()
            if value and len(own) > 2 and len(writers := {author for author, _ in own}) == 1
            if None not in writers
        ]
        if lone:
            notes.append(
                f"One '{spec.author}' has all documents of {', '.join(lone)}. "
                "If that is no person, remove `author`."
            )
    return notes
