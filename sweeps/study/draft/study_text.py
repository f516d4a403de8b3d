"""A drafted study as commented TOML."""

import dataclasses
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import tomlkit

from ....datasets.corpus.spec import ALL
from ....parsers.registry import ARCHITECTURES
from .conventions import REASONS
from .design import Draft

SEEDS = [1, 2, 3, 4, 5, 6]
REPEATS = 4
_SEEDS_FOR_SEVERAL = [1, 2, 3]
_MOST_GROUPS_TRAINED_APART = 5
"""With more, each group's halves are small, and the models many."""
_MOST_ACCURATE = {"dependency": "biaffine", "constituency": "span"}
_BETTER = {
    "biaffine": {
        "early_tags": True,
        "side_tasks": True,
        "label_smoothing": 0.05,
        "spelling_dropout": 2.0,
    }
}
"""They are no defaults, so that older study files keep their models."""
_NETWORKS = 3
_ENCODER = "FacebookAI/xlm-roberta-base"
_THRESHOLDS = [0, 1, 5]
_LEARNING_RATES = [0.003, 0.006]
_WIDTH = 100


@dataclass(frozen=True)
class DraftedTreebank:
    design: Draft
    conventions: Mapping[str, Any]
    candidates: Sequence[str]
    """The attributes that could make groups."""
    derivable: Mapping[str, Mapping[str, str]] = dataclasses.field(default_factory=dict)
    """Rules for `derive` that would give some of them."""


def count_models(designs: Sequence[Draft]) -> int:
    trained = _trained(designs)
    runs = 2 * REPEATS if trained[0].halves else len(_seeds(trained))
    runs *= len(_THRESHOLDS) if _only_thresholds(trained) else 1

    def sets(design: Draft) -> int:
        groups = len(design.treebank.groups)
        return 1 if _on_everyone(trained) or not groups else groups

    return runs * sum(map(sets, trained))


def text_of_study(name: str, treebanks: Sequence[DraftedTreebank], tag_column: str) -> str:
    """Every setting that is commented out works once its `# ` is removed."""
    trained = _trained([treebank.design for treebank in treebanks])
    used = list(dict.fromkeys(_MOST_ACCURATE[design.treebank.kinds[0]] for design in trained))
    lines = [
        "# Paths are relative to this file. For all keys, see docs/reference/study-file.md.",
        _line("name", name),
        *_design(trained),
    ]
    for treebank in treebanks:
        lines += ["", *_treebank(treebank, alone=len(treebanks) == 1)]
    lines += ["", *_grid(trained, used), "", *_comparison(), *_parsers(used, tag_column)]
    return "\n".join(lines) + "\n"


def _trained(designs: Sequence[Draft]) -> list[Draft]:
    return [design for design in designs if not design.treebank.spec.test_only]


def _seeds(trained: Sequence[Draft]) -> list[int]:
    return _SEEDS_FOR_SEVERAL if trained[1:] else SEEDS


def _on_everyone(trained: Sequence[Draft]) -> bool:
    return any(
        not design.tests_groups
        or (design.halves and len(design.treebank.groups) > _MOST_GROUPS_TRAINED_APART)
        for design in trained
    )


def _only_thresholds(trained: Sequence[Draft]) -> bool:
    """With no groups to test, the study would otherwise ask nothing."""
    return not any(design.treebank.groups and design.tests_groups for design in trained)


def _design(trained: Sequence[Draft]) -> Iterator[str]:
    if trained[0].halves:
        yield _line("design", "halves", "each model trains on one half, and is tested on the rest")
        yield _line("repeats", REPEATS, "how often the halves are dealt anew")
    yield _line("margin", 1.0, "the smallest difference that matters to you, in points")
    if not trained[0].tests_groups:
        reason = "too few named authors or documents to test groups"
        yield _line("questions", ["rare_threshold"], reason)


def _treebank(drafted: DraftedTreebank, alone: bool) -> Iterator[str]:
    treebank, spec = drafted.design.treebank, drafted.design.treebank.spec
    yield f"[treebanks.{treebank.name}]"
    plain = ("language", "files", "train", "dev", "test", "encoding", "format", "columns")
    yield from (_line(key, getattr(spec, key)) for key in plain if getattr(spec, key))
    if spec.test_treebanks:
        yield _line("test_treebanks", spec.test_treebanks, "its models are scored on these too")
    if spec.bad_trees == "skip":
        yield _line("bad_trees", "skip", "sentences that are no tree are left out and counted")
    if spec.untagged == "skip":
        yield _line("untagged", "skip", "sentences without tags are left out and counted")
    if spec.joined:
        yield "# The table's column `key` holds the values of the sentences' attribute `on`."
    for setting, joined in spec.joined.items():
        table = {key: getattr(joined, key) for key in ("file", "key", "on", "columns", "encoding")}
        yield _line(setting, {key: value for key, value in table.items() if value})
    if spec.author:
        yield _line("author", spec.author)
    if spec.document != "document":
        yield _line("document", spec.document, "each file is one document")
    if spec.split_by:
        parts = "the halves" if drafted.design.halves else "train, dev and test"
        yield _line("split_by", spec.split_by, f"what is never divided among {parts}")
    if alone and spec.split_by and not drafted.design.halves:
        yield "# " + _line("folds", 5, "cross-validation instead of one 80/10/10 split")
    if alone:
        yield "# " + _line("train_sentences", 1000, "samples each training set down")
    yield from _groups(drafted, alone)
    if drafted.conventions:
        yield from ["", "# Guessed from the leaves: check them against docs/reference/data.md."]
        yield f"[treebanks.{treebank.name}.trees]"
        yield from (_line(key, value, REASONS[key]) for key, value in drafted.conventions.items())


def _groups(drafted: DraftedTreebank, alone: bool) -> Iterator[str]:
    treebank, spec = drafted.design.treebank, drafted.design.treebank.spec
    others = [name for name in drafted.candidates if name != spec.group]
    if alone:
        yield ""
    if others:
        yield from _comment(f"Could {'also ' * bool(spec.group)}group by: {', '.join(others)}.")
    for name, rule in drafted.derivable.items():
        yield "# " * (name not in spec.derive) + "derive." + _line(name, dict(rule))
    if spec.group is None:
        if alone:
            example = next(iter(others), "gender")
            yield "# " + _line("group", example, "better: init --group, which also picks a design")
        return
    yield _line("group", spec.group)
    yield ""
    yield "# Each group with its values. List several to merge them; any other is left out."
    yield f"[treebanks.{treebank.name}.groups]"
    sizes = treebank.sizes()
    for name, values in spec.groups.items():
        yield _line(name, values, f"{sizes[name]:,} sentences")


def _grid(trained: Sequence[Draft], used: Sequence[str]) -> Iterator[str]:
    yield "# Every combination is one model."
    yield "[grid]"
    kinds = {ARCHITECTURES[name].kind for name in used}
    others = [name for name, one in ARCHITECTURES.items() if one.kind in kinds and name not in used]
    yield _line("architecture", used, f"quicker, and less accurate: {', '.join(others)}")
    if not trained[0].halves:
        yield _line("seed", _seeds(trained), "Wilcoxon's test needs six to reach p = 0.05")
    if grouped := next((design for design in trained if design.treebank.groups), None):
        if grouped.balance == "none":
            yield _line("balance", "none")
        else:
            yield _line("balance", grouped.balance, "gives the groups the same size")
        if _on_everyone(trained):
            yield _line("train_on", ALL, "without this line, each group gets models of its own")
        else:
            yield "# " + _line("train_on", ALL, "fewer models, which answer `test-gap` alone")
    thresholds = _line("rare_threshold", _THRESHOLDS, "any parser setting can be an axis")
    yield thresholds if _only_thresholds(trained) else f"# {thresholds}"
    yield "# " + _line("learning_rate", _LEARNING_RATES)


def _comparison() -> Iterator[str]:
    yield "# For the axes above: what the others are tested against, and what is chosen on dev."
    yield "[comparison]"
    yield "# " + _line("baseline", {"rare_threshold": _THRESHOLDS[0]})
    yield "# " + _line("tune", ["learning_rate"])
    yield "# " + _line("budget", 16, "a random search of this size for every system")


def _parsers(used: Sequence[str], tag_column: str) -> Iterator[str]:
    for name in used:
        yield from ["", f"[parsers.{name}]"]
        yield from (_line(key, value) for key, value in _BETTER.get(name, {}).items())
        yield _line("networks", _NETWORKS, "an ensemble; 1 takes a third of the time")
        yield "# An encoder that knows your language can add 10 points. Install the extra"
        yield f"# `transformers`, and add a line such as: {_line('encoder', _ENCODER)}"
        yield "# " + _line("epochs", 1, "for a quick first try")
    for name, architecture in ARCHITECTURES.items():
        if tag_column != "upos" and hasattr(architecture.settings, "tag_column"):
            yield from ["", f"[parsers.{name}]  # in case you add it to `architecture`"]
            yield _line("tag_column", tag_column, "some sentences have no UPOS")


def _comment(text: str) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(printable, _WIDTH, initial_indent="# ", subsequent_indent="# ")


def _line(key: str, value: Any, comment: str = "") -> str:
    if isinstance(value, dict):
        item: Any = tomlkit.inline_table()
        item.update(value)
    else:
        item = tomlkit.item(value)
        if isinstance(value, list | tuple) and value[3:] and len(item.as_string()) > _WIDTH:
            item.multiline(True)
    if comment:
        item.comment(comment)
        item.trivia.comment_ws = "  "
    table, dot, name = key.partition(".") if key.startswith("tables.") else ("", "", key)
    return table + dot + tomlkit.dumps({name: item}).rstrip("\n")
