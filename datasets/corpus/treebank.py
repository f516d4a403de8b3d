"""A treebank as a study names it: read, labelled and ready to split."""

import dataclasses
import fnmatch
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...infra.errors import InputError
from ...infra.settings import build, suggestion
from ..catalog import CatalogEntry, catalog_entry, fetch
from ..catalog.ud import fetch_ud
from ..generated import generate
from ..readers.conll import BadTree
from ..readers.dtag import tag_file, with_restored_arcs
from ..readers.formats import read_sentences, without_untagged
from ..sentence import Sentence, Tally, TreeKind
from ..text import file_checksums
from ..units import Links, SplitBy, widest_unit
from .attributes import Attributes, Join, with_derived
from .authors import with_author
from .groups import label_sentences
from .locations import Locations
from .spec import ALL, PARTS, Parts, TreebankSpec
from .tables import number_values, read_tables

Read = list[tuple[str, Sentence]]
"""Each sentence with the setting that named its file: `files`, or a part of a given split."""
_Download = tuple[CatalogEntry, Path]


@dataclass(frozen=True)
class Treebank:
    name: str
    spec: TreebankSpec
    sentences: list[Sentence]
    groups: tuple[str, ...]
    split_by: SplitBy
    given: Parts | None
    """The same sentences by part, where the study gives the split.

    Train and dev are empty in a treebank that has only a test set.
    """
    tally: Tally
    sha256: dict[str, str] = field(default_factory=dict)
    """Of each file that was read, by its name."""
    credit: str | None = None
    """The makers and the licence, of one that was downloaded."""

    @property
    def language(self) -> str:
        return self.spec.language or self.name

    @property
    def kinds(self) -> tuple[TreeKind, ...]:
        return tree_kinds(self.sentences[0])

    def sizes(self) -> dict[str, int]:
        """The sentences of the whole, of each part of a given split, and of each group."""
        parts = {part: len(sentences) for part, sentences in (self.given or {}).items()}
        groups = {name: sum(s.group == name for s in self.sentences) for name in self.groups}
        return {ALL: len(self.sentences)} | parts | groups


def tree_kinds(sentence: Sentence) -> tuple[TreeKind, ...]:
    trees: dict[TreeKind, object] = {
        "dependency": sentence.heads,
        "constituency": sentence.brackets,
    }
    return tuple(kind for kind, tree in trees.items() if tree is not None)


def load_treebank(
    name: str, spec: TreebankSpec, base: Path = Path(), data_seed: int = 1, whole: bool = False
) -> Treebank:
    """`base` is the folder that the study's paths are relative to.

    `whole` keeps the sentences that are in no group too, for output that has been parsed already.
    """
    tally = Tally()
    if spec.generated:
        seed = data_seed if spec.generated.seed == "data_seed" else spec.generated.seed
        groups = spec.groups or {"female": ("F",), "male": ("M",)}
        spec = dataclasses.replace(
            spec,
            generated=dataclasses.replace(spec.generated, seed=seed),
            language=spec.language or f"generated-{spec.generated.language}",
            group=spec.group or "gender",
            groups=spec.groups if spec.group else groups,
            author=spec.author or "author",
        )
    download = _download(spec)
    if download and spec.ud:
        spec = _with_ud_defaults(spec, download[0])
    elif download:
        spec = _without_stale_counts(spec, download[0])
    files, table_files = _find(Locations(name, spec, base), download, tally)
    if spec.generated:
        pairs = [("files", sentence) for sentence in generate(spec.generated)]
    else:
        pairs = read_parts(files, spec, tally)
    joins = [
        Join(setting, table, read_tables(table_files[setting], table, tally))
        for setting, table in spec.joined.items()
    ]
    number_values([(join.spec, join.table) for join in joins])
    used = [Path(file) for file in dict.fromkeys(sentence.file for _, sentence in pairs) if file]
    used += [tag_file(path) for path in used if spec.restore_arcs]
    used += [path for paths in table_files.values() for path in paths]
    checksums = file_checksums(dict.fromkeys(used))
    treebank = (_whole_treebank if whole else labelled_treebank)(name, spec, pairs, joins, tally)
    credit = download[0].credit if download else None
    return dataclasses.replace(treebank, sha256=checksums, credit=credit)


def labelled_treebank(
    name: str, spec: TreebankSpec, pairs: Read, joins: Sequence[Join], tally: Tally
) -> Treebank:
    if spec.untagged == "skip":
        tagged = without_untagged([sentence for _, sentence in pairs], tally)
        pairs = [pair for pair, kept in zip(pairs, tagged, strict=True) if kept is not None]
    derived = with_derived([sentence for _, sentence in pairs], spec, tally)
    stated, spec = spec.author, _with_found_author(spec, derived, joins, tally)
    labelled, names = label_sentences(derived, spec, None, tally, joins)
    kept = [(part, s) for (part, _), s in zip(pairs, labelled, strict=True) if s is not None]

    split_by = spec.split_by or widest_unit(sentence for _, sentence in kept)
    if spec.author and not (stated or spec.split_by or spec.test):
        split_by = _widest_to_deal([sentence for _, sentence in kept], spec, tally)
    elif not spec.test and split_by != "sentence":
        known = [(part, s) for part, s in kept if getattr(s, split_by) is not None]
        if not known:
            cause = f"cannot split by {split_by}: no sentence has one"
            raise InputError(cause, f"Set `{split_by}` to the comment or column that names it.")
        tally[f"sentences left out: no {split_by} to split by"] += len(kept) - len(known)
        kept = known
    given = _given_parts(kept, spec, tally) if spec.test else None
    treebank = Treebank(name, spec, [s for _, s in kept], names, split_by, given, +tally)
    for key in spec.expected:
        if key not in (sizes := treebank.sizes()):
            cause = f"`expected` names '{key}', which is no group and no part of a given split"
            raise InputError(cause, suggestion(key, sizes))
    return treebank


def _with_found_author(
    spec: TreebankSpec, sentences: Sequence[Sentence], joins: Sequence[Join], tally: Tally
) -> TreebankSpec:
    attributes = Attributes(sentences, spec, joins)
    found = with_author(spec, attributes)
    if found.author and not spec.author:
        named = sum(map(bool, attributes.values(found.author)))
        tally[f"sentences whose author is taken from '{found.author}'"] += named
    return found


def _widest_to_deal(sentences: Sequence[Sentence], spec: TreebankSpec, tally: Tally) -> SplitBy:
    """Authors that were found, and are too few to fill the parts, still are the findings' units."""
    links, needed = Links(sentences), max(len(PARTS), spec.folds or 0)
    has_documents = any(sentence.document for sentence in sentences)
    kinds: list[SplitBy] = ["author", "document"] if has_documents else ["author"]
    for kind in kinds:
        units = {(s.group, links.unit(s, kind) or s.words) for s in sentences}
        if min(Counter(group for group, _ in units).values()) >= needed:
            break
    else:
        kind = "sentence"
    if kind != "author":
        tally[f"sentences dealt by {kind}: too few authors to keep each whole"] += len(sentences)
    return kind


def _whole_treebank(
    name: str, spec: TreebankSpec, pairs: Read, joins: Sequence[Join], tally: Tally
) -> Treebank:
    read = with_derived([sentence for _, sentence in pairs], spec, tally)
    spec = _with_found_author(spec, read, joins, tally)
    labelled, groups = label_sentences(read, spec, None, tally, joins, outcome="in no group")
    ungrouped = labelled
    if any(sentence is None for sentence in labelled):
        plain = dataclasses.replace(spec, group=None, groups={})
        ungrouped, _ = label_sentences(read, plain, None, Tally(), joins)
    sentences = [a or b or c for a, b, c in zip(labelled, ungrouped, read, strict=True)]
    return Treebank(name, spec, sentences, groups, "sentence", None, +tally)


def _given_parts(kept: Read, spec: TreebankSpec, tally: Tally) -> Parts:
    """Without dev files, the end of the training files serves as dev data."""
    given = {part: [sentence for own, sentence in kept if own == part] for part in PARTS}
    for part, sentences in given.items():
        if getattr(spec, part) and not sentences:
            raise InputError(f"the {part} files hold no usable sentence", "Check the files.")
    if spec.train and not spec.dev:
        given["train"], given["dev"] = _with_dev_held_out(given["train"])
        tally["training sentences held out as dev data: no dev files"] += len(given["dev"])
    return given


def _with_dev_held_out(train: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Train and dev data: dev is the last tenth of each group's sentences."""
    held_out: set[int] = set()
    for group in {sentence.group for sentence in train}:
        places = [place for place, sentence in enumerate(train) if sentence.group == group]
        held_out.update(places[-math.ceil(len(places) / 10) :])
    if len(held_out) == len(train):
        raise InputError("too few training sentences to hold out dev data", "Name `dev` files.")
    kept = [sentence for place, sentence in enumerate(train) if place not in held_out]
    return kept, [train[place] for place in sorted(held_out)]


def _download(spec: TreebankSpec) -> _Download | None:
    if spec.ud:
        return fetch_ud(spec.ud, spec.ud_release)
    if spec.catalog and not spec.generated:
        entry = catalog_entry(spec.catalog)
        return entry, fetch(entry)
    return None


def _with_ud_defaults(spec: TreebankSpec, entry: CatalogEntry) -> TreebankSpec:
    """Its language, and its own split unless the study chooses among its files."""
    parts = {} if spec.files or spec.test else {p: tuple(entry.treebank.get(p, ())) for p in PARTS}
    defaults: dict[str, Any] = {"language": spec.language or entry.treebank["language"], **parts}
    return dataclasses.replace(spec, **defaults)


def _without_stale_counts(spec: TreebankSpec, entry: CatalogEntry) -> TreebankSpec:
    """An entry's `expected` holds for its own files and groups, not for those a study chooses."""
    own = build(TreebankSpec, entry.treebank)
    choices = ("files", "group", "groups", "leave_out", "joined")
    if spec.expected == own.expected and any(getattr(spec, k) != getattr(own, k) for k in choices):
        return dataclasses.replace(spec, expected={})
    return spec


def _find(
    locations: Locations, download: _Download | None, tally: Tally
) -> tuple[dict[str, list[Path]], dict[str, list[Path]]]:
    """The files of trees and of tables, each by the setting that names them."""
    spec = locations.spec
    sources = {part: getattr(spec, part) for part in ("files", *PARTS) if getattr(spec, part)}
    pinned: dict[str, list[Path]] = {}
    if download:
        entry, folder = download
        files = {part: entry.matching(patterns, folder) for part, patterns in sources.items()}
        pinned = {name: [folder / name] for name in entry.sha256}
        for table in spec.joined.values():
            if table.pattern and fnmatch.filter(entry.sha256, table.file):
                pinned[table.file] = entry.matching([table.file], folder)
    else:
        files = {part: locations.files(part, patterns, tally) for part, patterns in sources.items()}
    tables = {
        setting: pinned.get(table.file) or locations.tables(f"{setting}.file", table.file)
        for setting, table in spec.joined.items()
    }
    return files, tables


def read_parts(files: Mapping[str, Sequence[Path]], spec: TreebankSpec, tally: Tally) -> Read:
    part_of: dict[Path, str] = {}
    pairs: Read = []
    for part, paths in files.items():
        for path in paths:
            if part_of.setdefault(path.resolve(), part) != part:
                cause = f"the file is in both {part_of[path.resolve()]} and {part}"
                raise InputError(
                    cause, "Change the patterns, so that each file is in one part only.", path
                )
            found = read_sentences(
                path, spec.trees, tally, bad_trees=spec.bad_trees, **spec.reading
            )
            if spec.restore_arcs:
                found = with_restored_arcs(found, path, spec.encoding, tally)
            pairs += [(part, sentence) for sentence in found]
    if not pairs:
        raise _why_no_sentence(list(part_of), spec)
    for _, sentence in pairs:
        if tree_kinds(sentence) != tree_kinds(pairs[0][1]):
            cause = "dependency and constituency files are mixed"
            raise InputError(
                cause,
                "Give each kind its own [treebanks.NAME] table.",
                sentence.file,
                sentence.line,
            )
    return pairs


def _why_no_sentence(paths: Sequence[Path], spec: TreebankSpec) -> InputError:
    """Where every sentence was skipped, the fault of the first is likely that of all."""
    try:
        for path in paths if spec.bad_trees == "skip" else ():
            list(read_sentences(path, spec.trees, Tally(), **spec.reading))
    except BadTree as error:
        remedy = "If the heads stand in another column, name the layout with `format` or `columns`."
        return InputError(f"no sentence is a tree: {error.cause}", remedy, error.file, error.line)
    return InputError("the files hold no sentence", "Check that `files` names your trees.")
