"""The files that pass between a sweep and a command."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ....datasets.readers.constituency.escapes import escape
from ....datasets.readers.trees import format_tree, trees_from_lines
from ....datasets.sentence import Sentence, Tally, TreeKind
from ....datasets.text import read_lines
from ....datasets.tree_settings import TreeSettings
from ....infra.errors import InputError

SUFFIXES = {"conllu": ".conllu", "brackets": ".mrg", "text": ".txt", "tagged": ".txt"}
TREE_FORMATS: dict[TreeKind, str] = {"dependency": "conllu", "constituency": "brackets"}
AS_WRITTEN = TreeSettings(remove_traces=False, remove_indices=False, remove_features=False)


def write_sentences(
    path: Path, sentences: Iterable[Sentence], format: str, kind: TreeKind, whole: bool = False
) -> None:
    """With `whole`, the sentences come from `with_whole_conllu`, and their lines are written."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for sentence in sentences:
            file.write(f"{sentence.source}\n\n" if whole else _formatted(sentence, format, kind))


def _formatted(sentence: Sentence, format: str, kind: TreeKind) -> str:
    # Late, so that `parsers/` imports without the package `conllu`.
    from ....datasets.readers.conll import format_conll

    if format == "conllu":
        tags, arcs = (sentence.tags, sentence.xpos), (sentence.heads, sentence.relations)
        return format_conll(Sentence(sentence.words, *tags, *arcs))
    if format == "brackets":
        return format_tree(sentence) + "\n"
    spelt = escape if kind == "constituency" else str  # as in the training file
    if format == "text":
        return " ".join(spelt(word).replace(" ", escape(" ")) for word in sentence.words) + "\n"
    if sentence.tags is None:
        remedy = "This parser reads tags: give it CoNLL or brackets."
        raise InputError("the sentence has no tags", remedy, sentence.file, sentence.line)
    rows = zip(sentence.words, sentence.tags, strict=True)
    return "".join(f"{spelt(word)}\t{spelt(tag)}\n" for word, tag in rows) + "\n"


def read_output(path: Path, kind: TreeKind) -> Sequence[Sentence]:
    from ....datasets.readers.conll import conll_sentences

    lines = read_lines(path)
    if kind == "dependency":
        return list(conll_sentences(lines, str(path), Tally()))
    trees = trees_from_lines(
        _without_gaps(lines), AS_WRITTEN, file=path, format="brackets", predictions=True
    )
    return list(trees)


def _without_gaps(lines: Iterable[str]) -> Iterator[str]:
    """Only `(())` means unparsed, so empty lines between trees are skipped, as comments."""
    depth = 0
    for line in lines:
        depth += line.count("(") - line.count(")")
        yield line if line.strip() or depth > 0 else "#"
