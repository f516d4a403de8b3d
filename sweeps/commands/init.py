"""`init`: from corpora to a commented study file that runs."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...datasets.corpus.spec import TreebankSpec
from ...datasets.sentence import Sentence
from ...datasets.text import NoSuchFile, user_path
from ...infra.errors import InputError
from ...infra.settings import build
from ..analysis.forecast import forecast
from ..study.draft.choice import TooSmall, choose_designs
from ..study.draft.joining import GivenTables
from ..study.draft.sources import Sources, choose_treebanks, tree_files
from ..study.draft.study_text import DraftedTreebank, text_of_study
from ..study.draft.summary import summary, summary_of_several
from ..study.draft.survey import Survey, language_in, survey
from ..study.file import load_study
from ..study.planner import make_plan


def init(
    files: Sequence[str | Path],
    out: str | Path = "study.toml",
    *,
    group: str | None = None,
    table: str | Path | Sequence[str | Path] | None = None,
    encoding: str | None = None,
    format: str | None = None,
    columns: Sequence[str] = (),
    table_encoding: str | None = None,
) -> str:
    """Writes the study to `out`, which must be new, and returns what was found and chosen.

    Each folder that has a split of its own is one treebank. Without `group`, an attribute named
    gender or sex makes the groups, if there is one.
    """
    target, named = user_path(out), [table] if isinstance(table, str | Path) else table or []
    tables = GivenTables(list(map(user_path, named)), table_encoding) if named else None
    if target.exists() or target.is_symlink():
        raise InputError("exists already", "Remove it, or name another with --out.", out)
    try:
        table_files = tables.files if tables else []
    except NoSuchFile as error:
        raise InputError("no such file", "Check the path after --table.", error.file) from None
    stated = {"encoding": encoding, "format": format, "columns": columns or ()}
    reading = build(TreebankSpec, stated | {"files": "*"}).reading
    notes: list[str] = []
    given = [files] if isinstance(files, str | Path) else files
    found = choose_treebanks(given, tree_files(given, table_files, notes, **reading), notes)
    surveys = _surveys(found, reading, tables, target.parent)
    while True:
        try:
            designs = choose_designs(surveys, group)
            break
        except TooSmall as error:
            del found[error.treebank]
            notes.append(f"Not used: {error.cause}.")
            surveys = _surveys(found, reading, tables, target.parent)

    name = surveys[0].name if target.stem == "study" and not surveys[1:] else target.stem
    treebanks = [
        DraftedTreebank(design, one.conventions, list(one.candidates), one.spec.derive)
        for one, design in zip(surveys, designs, strict=True)
    ]
    tag_column = _tag_column([s for design in designs for s in design.treebank.sentences])
    text = text_of_study(name, treebanks, tag_column)
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("x", encoding="utf-8") as stream:
        stream.write(text)
    outlook = _outlook(target)
    if surveys[1:]:
        return summary_of_several(target, surveys, designs, notes, outlook)
    (one,), (design,) = surveys, designs
    return summary(target, one.pairs, one.candidates, design, notes + one.notes, outlook)


def _outlook(study: Path) -> list[str]:
    """What the study will be able to see, as `run --dry-run` says it."""
    found = forecast(make_plan(load_study(study)))
    return [*found.sentences, *map(str, found.notes)]


def _surveys(
    found: dict[str, Sources], reading: dict[str, Any], table: GivenTables | None, base: Path
) -> list[Survey]:
    """A treebank with only a test file serves the others of its language, if there are any."""
    languages = {name: language_in(sources) for name, sources in found.items()}
    only_test = [name for name, sources in found.items() if sources.keys() == {"test"}]
    trained = {languages[name] for name in found if name not in only_test}
    surveys = []
    for name, sources in found.items():
        split_anew = name in only_test and languages[name] not in trained
        used = {"files": sources["test"]} if split_anew else sources
        one = survey(name, used, reading, table, base, alone=len(found) == 1)
        if split_anew:
            one.notes.append("It has only a test file, so its sentences are split anew.")
        elif name not in only_test:
            tested = tuple(other for other in only_test if languages[other] == languages[name])
            one.spec = dataclasses.replace(one.spec, test_treebanks=tested)
        surveys.append(one)
    if table and not any(one.joins for one in surveys):
        remedy = "Try it with one, to see the ids of both."
        raise InputError("matches no treebank", remedy, table.patterns[0])
    return surveys


def _tag_column(sentences: Sequence[Sentence]) -> str:
    untagged = next((sentence for sentence in sentences if sentence.tags is None), None)
    if untagged is None:
        return "upos"
    if all(sentence.xpos for sentence in sentences):
        return "xpos"
    remedy = "The parsers read tags: fill the UPOS or the XPOS column of every sentence."
    raise InputError("the sentence has no UPOS", remedy, untagged.file, untagged.line)
