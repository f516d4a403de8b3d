"""What `init` found and chose, as the text that it prints."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ....datasets.corpus.spec import ALL, GENERIC, PARTS
from ....datasets.corpus.treebank import Read
from .design import Draft
from .study_text import REPEATS, count_models
from .survey import Survey

_VALUES_SHOWN = 8
_VALUE_WIDTH = 30
_NO_GROUPS = "No groups."
_Sections = dict[str, list[str]]


def summary(
    out: Path,
    pairs: Read,
    candidates: Mapping[str, Counter[str]],
    design: Draft,
    notes: Sequence[str],
    outlook: Sequence[str] = (),
) -> str:
    """For a study of one treebank. `outlook` says what it will be able to see."""
    words = sum(len(sentence) for _, sentence in pairs)
    files = len({sentence.file for _, sentence in pairs})
    kind = design.treebank.kinds[0]
    sections = {
        f"Read {len(pairs):,} {kind} trees with {words:,} words from {files:,} file(s).": [],
        "Attributes to group by, with the sentences of each value:": [
            f"{name}: {_values(counts, len(pairs))}" for name, counts in candidates.items()
        ]
        or ["none; a table of authors or documents (--table) can add some"],
        "Chosen:": [*_choices(design, bool(candidates)), *notes, *design.notes],
    }
    if design.treebank.tally:
        sections["Left out or changed:"] = _counts(design)
    return _text(sections, out, [design], outlook)


def summary_of_several(
    out: Path,
    surveys: Sequence[Survey],
    designs: Sequence[Draft],
    notes: Sequence[str],
    outlook: Sequence[str],
) -> str:
    lines = []
    for survey, design in zip(surveys, designs, strict=True):
        treebank = design.treebank
        details = list(_choices(design, False))
        if survey.candidates and not treebank.groups:
            details.insert(0, f"Could group by: {', '.join(survey.candidates)}.")
        lines.append(f"{treebank.name}: {len(survey.pairs):,} trees. {details.pop()}")
        details = [line for line in details if line != _NO_GROUPS]
        lines += [
            f"  {line}" for line in (*details, *survey.notes, *design.notes, *_counts(design))
        ]
    return _text({f"Found {len(designs)} treebanks:": [*lines, *notes]}, out, designs, outlook)


def _text(sections: _Sections, out: Path, designs: Sequence[Draft], outlook: Sequence[str]) -> str:
    command = f"parsesweep run {shlex.quote(str(out))}"
    wrote = f"Wrote {out}, a study of {count_models(designs):,} models."
    last = {"What it will be able to see:": list(outlook)} if outlook else {}
    last[f"{wrote} Check its plan, then run it:"] = [f"{command} --dry-run", command]
    return "\n\n".join("\n  ".join([title, *lines]) for title, lines in (sections | last).items())


def _counts(design: Draft) -> list[str]:
    return [f"{what}: {count:,}" for what, count in design.treebank.tally.items()]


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
        yield _NO_GROUPS + " Name an attribute with --group." * could_group
    if spec.author:
        authors = len({sentence.author for sentence in treebank.sentences} - {None})
        yield f"'{spec.author}' names the {authors:,} authors."
    yield _division(design)


def _division(design: Draft) -> str:
    treebank = design.treebank
    if treebank.spec.test_only:
        return "Only tested on, by the models of its language."
    if design.halves:
        pooled = ", with train, dev and test pooled" if treebank.given else ""
        size = min(len(design.split.train[name]) for name in treebank.groups or [ALL])
        halves = f"Dealt into halves by {treebank.split_by}, {REPEATS} times{pooled}"
        return f"{halves}: about {size:,} training sentences{' a group' * bool(treebank.groups)}."
    how = "as the files' names give it" if treebank.given else f"by {treebank.split_by}"
    balanced = design.balance != "none"
    name = GENERIC if balanced else ALL
    parts = ", ".join(f"{part} {len(getattr(design.split, part)[name]):,}" for part in PARTS)
    each = f" in each group, after {design.balance} balancing" if balanced else ""
    return f"Split {how}: {parts} sentences{each}."
