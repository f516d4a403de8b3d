"""`init`: from a corpus to a commented study file that runs."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...datasets.corpus.attributes import Attributes
from ...datasets.corpus.spec import TreebankSpec, label_form
from ...datasets.corpus.treebank import Read, read_parts
from ...datasets.sentence import Sentence, Tally
from ...datasets.text import WrongEncoding, user_path
from ...datasets.tree_settings import TreeSettings
from ...infra.errors import InputError
from ...infra.settings import build, suggestion
from ..study.draft.conventions import tree_conventions
from ..study.draft.design import find_design, gender_attribute, groupable, with_units
from ..study.draft.joining import find_join
from ..study.draft.sources import choose_files, corpus_name, patterns_for, relative_path
from ..study.draft.study_text import study_text
from ..study.draft.summary import summary

_NOT_A_TREE = "sentences left out: not a tree"


def init(
    files: Sequence[str | Path],
    out: str | Path = "study.toml",
    *,
    group: str | None = None,
    table: str | None = None,
    encoding: str | None = None,
) -> str:
    """Writes the study to `out`, which must be new, and returns what was found and chosen.

    Without `group`, an attribute named gender or sex makes the groups, if there is one.
    """
    target, table_file = user_path(out), user_path(table) if table else None
    if target.exists() or target.is_symlink():
        raise InputError("exists already", "Remove it, or name another with --out.", out)
    if table_file and not table_file.is_file():
        raise InputError("no such file", "Check the path after --table.", table)
    notes: list[str] = []
    given = [files] if isinstance(files, str | Path) else files
    sources = choose_files(given, table_file, encoding, notes)
    name = corpus_name([path for paths in sources.values() for path in paths])
    patterns = {part: patterns_for(paths, target.parent) for part, paths in sources.items()}
    spec = build(TreebankSpec, {**patterns, "encoding": encoding})

    spec, pairs, tally, conventions = _read(sources, spec)
    if conventions:
        notes.append(f"Guessed from the leaves, and to be checked: {', '.join(conventions)}.")
    sentences = [sentence for _, sentence in pairs]
    joins = []
    if table_file:
        joins.append(find_join(table_file, Attributes(sentences, spec), tally))
        named = dataclasses.replace(joins[0].spec, file=relative_path(table_file, target.parent))
        spec = dataclasses.replace(spec, table=named)
    attributes = Attributes(sentences, spec, joins)
    spec = with_units(spec, attributes)
    candidates = groupable(spec, attributes)

    arguments = pairs, joins, attributes, tally
    chosen = _attribute(group, attributes) if group else gender_attribute(candidates)
    try:
        design = find_design(name, dataclasses.replace(spec, group=chosen), *arguments)
    except InputError as error:
        if group or not chosen:
            raise
        notes.append(f"Not grouped by '{chosen}': {error.cause}.")
        design = find_design(name, spec, *arguments)

    study = name if target.stem == "study" else target.stem
    tag_column = _tag_column(design.treebank.sentences)
    text = study_text(study, design, conventions, tag_column, list(candidates))
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("x", encoding="utf-8") as stream:
        stream.write(text)
    return summary(target, pairs, candidates, design, notes)


def _read(
    sources: Mapping[str, Sequence[Path]], spec: TreebankSpec
) -> tuple[TreebankSpec, Read, Tally, dict[str, Any]]:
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


def _attribute(key: str, attributes: Attributes) -> str:
    """`key` as the corpus spells it; `genre` also finds `meta::genre`."""
    if attributes.has(key):
        return key
    for name in attributes.names():
        if label_form(key) in (label_form(name), label_form(name.rpartition("::")[2])):
            return name
    cause = f"no sentence has the attribute '{key}'"
    raise InputError(cause, suggestion(key, attributes.names()), "--group")


def _tag_column(sentences: Sequence[Sentence]) -> str:
    untagged = next((sentence for sentence in sentences if sentence.tags is None), None)
    if untagged is None:
        return "upos"
    if all(sentence.xpos for sentence in sentences):
        return "xpos"
    remedy = "The parsers read tags: fill the UPOS or the XPOS column of every sentence."
    raise InputError("the sentence has no UPOS", remedy, untagged.file, untagged.line)
