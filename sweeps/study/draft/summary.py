"""What `init` found and chose, as the text that it prints."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ....datasets.corpus.spec import ALL, GENERIC, PARTS
from ....datasets.corpus.treebank import Read
from .design import Draft
from .study_text import SEEDS, architectures

_VALUES_SHOWN = 8
_VALUE_WIDTH = 30


def summary(
    out: Path,
    pairs: Read,
    candidates: Mapping[str, Counter[str]],
    design: Draft,
    notes: Sequence[str],
) -> str:
    words = sum(len(sentence) for _, sentence in pairs)
    files = len({sentence.file for _, sentence in pairs})
    kind = design.treebank.kinds[0]
    sets = len(design.treebank.groups) + 1
    models = sets * len(architectures(design)) * len(SEEDS)
    command = f"parsesweep run {shlex.quote(str(out))}"
    sections = {
        f"Read {len(pairs):,} {kind} trees with {words:,} words from {files:,} file(s).": [],
        "Attributes to group by, with the sentences of each value:": [
            f"{name}: {_values(counts, len(pairs))}" for name, counts in candidates.items()
        ]
        or ["none; a table of authors or documents (--table) can add some"],
        "Chosen:": [*_choices(design, bool(candidates)), *notes, *design.notes],
    }
    if design.treebank.tally:
        tally = design.treebank.tally
        sections["Left out or changed:"] = [f"{what}: {n:,}" for what, n in tally.items()]
    sections[f"Wrote {out}, a study of {models:,} models. Check its plan, then run it:"] = [
        f"{command} --dry-run",
        command,
    ]
    return "\n\n".join("\n  ".join([title, *lines]) for title, lines in sections.items())


def _values(counts: Counter[str], sentences: int) -> str:
    shown = [
        f"{value[:_VALUE_WIDTH]}{'…' * (len(value) > _VALUE_WIDTH)} ({count:,})"
        for value, count in counts.most_common(_VALUES_SHOWN)
    ]
    if len(counts) > _VALUES_SHOWN:
        shown.append(f"{len(counts) - _VALUES_SHOWN} more")
    unlabelled = sentences - counts.total()
    return ", ".join(shown) + (f"; {unlabelled:,} unlabelled" if unlabelled else "")


def _choices(design: Draft, could_group: bool) -> Iterator[str]:
    treebank, spec = design.treebank, design.treebank.spec
    if spec.table:
        yield f"The table's '{spec.table.key}' is joined to the sentences' '{spec.table.on}'."
    if spec.group:
        sizes = treebank.sizes()
        groups = ", ".join(f"{name} ({sizes[name]:,})" for name in treebank.groups)
        yield f"Groups by '{spec.group}': {groups}."
    else:
        yield "No groups." + " Name an attribute with --group, or in the study." * could_group
    if spec.author:
        authors = len({sentence.author for sentence in treebank.sentences} - {None})
        yield f"'{spec.author}' names the {authors:,} authors."
    how = "as the files' names give it" if treebank.given else f"by {treebank.split_by}"
    name = GENERIC if treebank.groups else ALL
    parts = ", ".join(f"{part} {len(getattr(design.split, part)[name]):,}" for part in PARTS)
    each = f" in each group, after {design.balance} balancing" if treebank.groups else ""
    yield f"Split {how}: {parts} sentences{each}."
