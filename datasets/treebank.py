"""A treebank as a study names it: read, labelled and ready to split."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path

from ..infra.errors import InputError
from .catalog import catalog_entry, fetch
from .formats import read_sentences
from .generated import generate
from .groups import label_sentences
from .partition import PARTS, Parts, SplitBy
from .sentence import Sentence, Tally, TreeKind
from .tables import read_table
from .text import file_checksums, find_files, user_path
from .treebank_spec import TreebankSpec


@dataclass(frozen=True)
class Treebank:
    name: str
    spec: TreebankSpec
    sentences: list[Sentence]
    groups: tuple[str, ...]
    split_by: SplitBy
    given: Parts | None
    """The same sentences by part, where the study gives the split."""
    tally: Tally
    sha256: dict[str, str] = field(default_factory=dict)
    """Of each file that was read, by its name."""

    @property
    def language(self) -> str:
        return self.spec.language or self.name

    @property
    def kinds(self) -> tuple[TreeKind, ...]:
        return tree_kinds(self.sentences[0])


def tree_kinds(sentence: Sentence) -> tuple[TreeKind, ...]:
    trees: dict[TreeKind, object] = {
        "dependency": sentence.heads,
        "constituency": sentence.brackets,
    }
    return tuple(kind for kind, tree in trees.items() if tree is not None)


def load_treebank(
    name: str, spec: TreebankSpec, base: Path = Path(), data_seed: int = 1
) -> Treebank:
    """`base` is the folder that the study's paths are relative to."""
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
    pairs, table_file = _read(spec, base, tally)
    table = read_table(table_file, spec.table, tally) if spec.table and table_file else None
    labelled, names = label_sentences([sentence for _, sentence in pairs], spec, table, tally)
    kept = [(part, s) for (part, _), s in zip(pairs, labelled, strict=True) if s is not None]

    split_by = spec.split_by or _widest_unit([sentence for _, sentence in kept])
    if not spec.train and split_by != "sentence":
        known = [(part, s) for part, s in kept if getattr(s, split_by) is not None]
        if not known:
            cause = f"cannot split by {split_by}: no sentence has one"
            raise InputError(cause, f"Name its attribute with `{split_by}`.")
        tally[f"sentences left out: no {split_by} to split by"] += len(kept) - len(known)
        kept = known
    given = {part: [s for p, s in kept if p == part] for part in PARTS} if spec.train else None
    for part, sentences in (given or {}).items():
        if not sentences:
            raise InputError(f"the {part} files hold no usable sentence", "Check the files.")
    files = dict.fromkeys([*(sentence.file for _, sentence in pairs), table_file])
    checksums = file_checksums(Path(file) for file in files if file)
    return Treebank(name, spec, [s for _, s in kept], names, split_by, given, +tally, checksums)


def _widest_unit(sentences: list[Sentence]) -> SplitBy:
    if any(sentence.author for sentence in sentences):
        return "author"
    return "document" if any(sentence.document for sentence in sentences) else "sentence"


def _read(
    spec: TreebankSpec, base: Path, tally: Tally
) -> tuple[list[tuple[str, Sentence]], Path | None]:
    """Each sentence with the setting that named its file, and the place of the table."""
    table_file = base / user_path(spec.table.file) if spec.table else None
    if spec.generated:
        return [("files", sentence) for sentence in generate(spec.generated)], table_file
    sources = {part: getattr(spec, part) for part in ("files", *PARTS) if getattr(spec, part)}
    if spec.catalog:
        entry = catalog_entry(spec.catalog)
        folder = fetch(entry)
        files = {part: entry.matching(patterns, folder) for part, patterns in sources.items()}
        if spec.table and spec.table.file in entry.sha256:
            table_file = folder / spec.table.file
    else:
        files = {part: find_files(patterns, base) for part, patterns in sources.items()}

    part_of: dict[Path, str] = {}
    pairs: list[tuple[str, Sentence]] = []
    for part, paths in files.items():
        for path in paths:
            if part_of.setdefault(path.resolve(), part) != part:
                cause = f"the file is in both {part_of[path.resolve()]} and {part}"
                raise InputError(cause, "Narrow the patterns.", path)
            found = read_sentences(
                path, spec.trees, tally, encoding=spec.encoding, bad_trees=spec.bad_trees
            )
            pairs += [(part, sentence) for sentence in found]
    if not pairs:
        raise InputError("the files hold no sentence", "Check `files`.")
    for _, sentence in pairs:
        if tree_kinds(sentence) != tree_kinds(pairs[0][1]):
            cause = "dependency and constituency files are mixed"
            raise InputError(cause, "Make a treebank of each.", sentence.file, sentence.line)
    return pairs, table_file
