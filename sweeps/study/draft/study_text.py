"""A drafted study as commented TOML."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....datasets.corpus.spec import GENERIC
from ....parsers.registry import default_architectures
from ...tasks.kinds import TASKS
from .conventions import REASONS
from .design import Draft

SEEDS = [1, 2, 3, 4, 5, 6]
_WIDTH = 100


def architectures(design: Draft) -> list[str]:
    return [one.name for one in default_architectures() if one.kind == design.treebank.kinds[0]]


def study_text(
    name: str,
    design: Draft,
    conventions: Mapping[str, Any],
    tag_column: str,
    candidates: Sequence[str],
) -> str:
    """`candidates` are the attributes that could make groups."""
    lines = [
        "# A parsesweep study. Paths are relative to this file; docs/study-file.md has every key.",
        _line("name", name),
        "",
        *_treebank(design, candidates),
    ]
    if conventions:
        lines += ["", "# Guessed from the leaves: check them against docs/trees.md."]
        lines.append(f"[treebanks.{design.treebank.name}.trees]")
        lines += [_line(key, value, REASONS[key]) for key, value in conventions.items()]
    lines += ["", *_grid(design)]
    for architecture in architectures(design):
        lines += ["", f"[parsers.{architecture}]"]
        if tag_column != "upos":
            lines.append(_line("tag_column", tag_column, "some sentences have no UPOS"))
        quicker = "cycles" if architecture == "pcfgla" else "epochs"
        lines.append("# " + _line(quicker, 1, "for a quick first try"))
    return "\n".join(lines) + "\n"


def _treebank(design: Draft, candidates: Sequence[str]) -> Iterator[str]:
    spec = design.treebank.spec
    yield f"[treebanks.{design.treebank.name}]"
    for key in ("files", "train", "dev", "test", "encoding"):
        if getattr(spec, key):
            yield _line(key, getattr(spec, key))
    if spec.bad_trees == "skip":
        yield _line("bad_trees", "skip", "sentences that are no tree are left out and counted")
    if spec.table:
        yield "# The table's column `key` holds the values of the sentences' attribute `on`."
        table = {key: getattr(spec.table, key) for key in ("file", "key", "on", "columns")}
        yield _line("table", {key: value for key, value in table.items() if value})
    if spec.author:
        yield _line("author", spec.author)
    if spec.document != "document":
        yield _line("document", spec.document, "each file is one document")
    if spec.split_by:
        yield _line("split_by", spec.split_by, "what is never divided among train, dev and test")
        yield "# " + _line("folds", 5, "cross-validation instead of one 80/10/10 split")
    yield "# " + _line("train_sentences", 1000, "samples each training set down")
    yield ""
    if others := [name for name in candidates if name != spec.group]:
        yield from _comment(f"Could {'also ' * bool(spec.group)}group by: {', '.join(others)}.")
    if spec.group is None:
        yield "# " + _line("group", next(iter(others), "gender"), "a comment key or table column")
        return
    yield _line("group", spec.group)
    yield ""
    yield "# Each group with its values. List several to merge them; any other is left out."
    yield f"[treebanks.{design.treebank.name}.groups]"
    sizes = design.treebank.sizes()
    for name, values in spec.groups.items():
        yield _line(name, values, f"{sizes[name]:,} sentences")


def _grid(design: Draft) -> Iterator[str]:
    yield "# Every combination is one model."
    yield "[grid]"
    yield _line("architecture", architectures(design))
    yield _line("seed", SEEDS, "with fewer, Wilcoxon's test cannot reach p = 0.05")
    if groups := design.treebank.groups:
        yield _line("balance", design.balance, "gives the groups the same size")
        sets = [*groups[:2], GENERIC]
        yield "# " + _line("train_on", sets, "by default each group and their even mix")
    thresholds = list(TASKS[design.treebank.kinds[0]].usual_thresholds)
    yield "# " + _line("rare_threshold", thresholds, "any parser setting can be an axis")


def _comment(text: str) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(printable, _WIDTH, initial_indent="# ", subsequent_indent="# ")


def _line(key: str, value: Any, comment: str = "") -> str:
    bare = re.fullmatch(r"[A-Za-z0-9_-]+", key)
    return f"{key if bare else _toml(key)} = {_toml(value)}" + (f"  # {comment}" if comment else "")


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_line(key, item) for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        items = list(map(_toml, value))
        if len(items) > 3 and sum(map(len, items)) > _WIDTH:
            return "[\n" + "".join(f"    {item},\n" for item in items) + "]"
        return f"[{', '.join(items)}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
