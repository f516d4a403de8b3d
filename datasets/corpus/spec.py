"""A study's `[treebanks.NAME]` table."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any, Literal

from ...infra.settings import require
from ..catalog.ud import NAME as UD_NAME
from ..catalog.ud import RELEASE as UD_RELEASE
from ..generated import GeneratedSettings
from ..readers.formats import FileFormat
from ..readers.layouts import check_columns
from ..sentence import Sentence
from ..tree_settings import TreeSettings
from ..units import SplitBy

GENERIC = "generic"
ALL = "all"
FILE_COLUMN = "file"
"""In a table from patterns: the name of each match's file, as a sentence's `file` gives it."""


@dataclass(frozen=True)
class TableSpec:
    """A CSV, TSV or Excel file whose column `key` matches the sentences' attribute `on`."""

    file: str
    """A glob or a folder may name several, which are read as one."""
    key: str
    on: str = "document"
    """`sentence`, `document`, `author`, a comment key, or a column of an earlier table."""
    encoding: str | None = None
    columns: tuple[str, ...] = ()
    """Names for the columns of a file without a header."""
    by_value: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Columns that have no fixed place in a row, each with the values by which it is known."""
    sheet: str | None = None
    """Of a workbook; by default the visible one that has `key`."""
    pattern: tuple[str, ...] = ()
    """For files that are no tables: each match is a row, and each named group a column."""
    numbered: tuple[str, ...] = ()
    """Columns, such as people's names, whose values are replaced by numbers as they are read."""

    def __post_init__(self) -> None:
        others = set(map(label_form, self.columns)) - {label_form(self.key)}
        rule = "must name some of `columns`, other than `key`"
        require(set(map(label_form, self.by_value)) <= others, "by_value", rule)
        alone = not (self.pattern and (self.columns or self.sheet))
        require(alone, "pattern", "cannot go with `columns` or `sheet`")
        for pattern in self.pattern:
            names = set(map(label_form, _compiled("pattern", pattern).groupindex))
            rule = r"needs a named group for each column, as in born=(?P<born>\d+)"
            require(bool(names - {label_form(self.key)}), "pattern", rule)
            rule = f"cannot have a group named {FILE_COLUMN}: that column holds the file's name"
            require(FILE_COLUMN not in names, "pattern", rule)
            rule = f'must be "{FILE_COLUMN}", or a named group of every pattern'
            require(label_form(self.key) in {FILE_COLUMN, *names}, "key", rule)


@dataclass(frozen=True)
class TreebankSpec:
    catalog: str | None = None
    language: str | None = None
    folder: str | None = None
    """What this treebank's other paths are relative to."""
    files: tuple[str, ...] = ()
    train: tuple[str, ...] = ()
    dev: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    generated: GeneratedSettings | None = None
    encoding: str | None = None
    bad_trees: Literal["error", "skip"] = "error"
    trees: TreeSettings = field(default_factory=TreeSettings)
    table: TableSpec | None = None
    tables: dict[str, TableSpec] = field(default_factory=dict)
    """Joined in order and before `table`, so that each can join on a column of those before."""
    leave_out: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Attributes, each with the values whose sentences are not used."""
    group: str | None = None
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    author: str | None = None
    document: str = "document"
    split_by: SplitBy | None = None
    folds: int | None = None
    min_test_sentences: int = 0
    train_sentences: int | None = None
    vectors: str | None = None
    expected: dict[str, int] = field(default_factory=dict)
    """The sentences that a group, a part of a given split or `all` should have."""
    derive: dict[str, dict[str, str]] = field(default_factory=dict)
    """New attributes, each the part of the comment `from` that its `pattern` captures, or the
    number `from` less the number `minus`."""
    test_treebanks: tuple[str, ...] = ()
    """Other treebanks of the study, on whose test sets this one's models are scored too."""
    ud: str | None = None
    """A treebank of Universal Dependencies, such as `Wolof-WTB`, to download."""
    ud_release: str = UD_RELEASE
    untagged: Literal["keep", "skip"] = "keep"
    """`skip` leaves out and counts the sentences without the tags that most have."""
    format: FileFormat | None = None
    """By default it is told from each file's first lines."""
    columns: tuple[str, ...] = ()
    """The names of the columns of CoNLL files in a layout of their own."""
    restore_arcs: bool = False
    """Takes the arcs that DTAG's export lost from the `.tag` file beside each CoNLL file."""

    def __post_init__(self) -> None:
        require(bool(self.test or not self.train), "train", "goes with `test`: give that too")
        require(bool(self.train or not self.dev), "dev", "goes with `train`: give that too")
        sources = sum(map(bool, (self.files, self.test, self.generated)))
        rule = (
            "is needed, or else `train` and `test`, `ud`, `generated` or a catalog name. "
            "Give exactly one of these sources"
        )
        require(sources == 1 or bool(self.ud and not sources), "files", rule)
        if self.ud is not None:
            require(bool(UD_NAME.fullmatch(self.ud)), "ud", "must be a name such as Wolof-WTB")
            require(not (self.catalog or self.generated), "ud", "cannot go with another source")
            rule = 'cannot go with the split of UD: add `files = "*"` to pool its files'
            require(bool(self.files or not self.folds), "folds", rule)
        require(not (self.test and self.folds), "folds", "cannot go with a given split")
        require(self.folds is None or self.folds >= 2, "folds", "must be at least 2")
        require(self.min_test_sentences >= 0, "min_test_sentences", "must not be negative")
        limit = self.train_sentences
        require(limit is None or limit >= 1, "train_sentences", "must be at least 1")
        grouped = bool(self.group or self.generated)
        require(grouped or not self.groups, "groups", "needs `group`, the attribute to group by")
        require(len(self.groups) != 1, "groups", "must name at least two")
        reserved = {GENERIC, ALL} & set(self.groups)
        require(not reserved, "groups", f"cannot be named {GENERIC} or {ALL}")
        values = [v for listed in self.groups.values() for v in set(map(label_form, listed))]
        require(len(values) == len(set(values)), "groups", "must not share a value")
        require(all(self.leave_out.values()), "leave_out", "needs a value for each attribute")
        require(all(n >= 0 for n in self.expected.values()), "expected", "must not be negative")
        require(self.format != "text", "format", "must be one that holds trees")
        if self.columns:
            check_columns(self.columns)
        for name, derivation in self.derive.items():
            _check_derivation(f"derive.{name}", derivation)
        for name, pair in self.differences.items():
            rule = "cannot draw on a difference, its own or another"
            require(not self.differences.keys() & pair, f"derive.{name}", rule)
        numbered = {label_form(name) for table in self.joined.values() for name in table.numbered}
        for setting, table in self.joined.items():
            on = {"author": self.author, "document": self.document}.get(table.on) or table.on
            rule = "cannot join by a column that is `numbered`: the numbers would match no id"
            require(not numbered & {label_form(table.key), label_form(on)}, setting, rule)
        others = self.test_treebanks
        require(len(others) == len(set(others)), "test_treebanks", "names a treebank twice")
        if self.vectors == "":  # TOML has no null, and `--set` cannot remove a key
            object.__setattr__(self, "vectors", None)

    @property
    def test_only(self) -> bool:
        """Whether nothing is trained on it, so that it serves in others' `test_treebanks`.

        With `ud`, only the spec of the loaded treebank knows this.
        """
        return bool(self.test) and not self.train

    @property
    def reading(self) -> dict[str, Any]:
        """What the readers are told about its files, as their keyword arguments."""
        return {"encoding": self.encoding, "format": self.format, "columns": self.columns}

    @property
    def differences(self) -> dict[str, tuple[str, str]]:
        """Those attributes of `derive` that are one attribute less another."""
        return {
            n: (rule["from"], rule["minus"]) for n, rule in self.derive.items() if "minus" in rule
        }

    @property
    def joined(self) -> dict[str, TableSpec]:
        """All tables in the order of joining, by their place among the settings."""
        chained = {f"tables.{name}": table for name, table in self.tables.items()}
        return chained | ({"table": self.table} if self.table else {})


def _check_derivation(key: str, rule: dict[str, str]) -> None:
    form = (
        'must have this form: { from = "sent_id", pattern = "^([a-z]+)-" }, '
        'or this: { from = "year", minus = "born" }'
    )
    require(rule.keys() in ({"from", "pattern"}, {"from", "minus"}), key, form)
    captures = _compiled(key, rule.get("pattern", "")).groups
    require(captures <= 1, key, "may capture one part only: write other parentheses as (?:...)")


def _compiled(key: str, pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{key} has a pattern that is no regular expression: {error}") from None


def is_label(value: str) -> bool:
    """Whether it says anything, unlike an empty cell or `NA`."""
    return label_form(value) not in {"", "-", "_", "na", "n/a"}


def label_form(label: str) -> str:
    """Labels and column names are compared without regard to case and spacing."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", label)).strip().casefold()


Parts = dict[str, list[Sentence]]
PARTS = ("train", "dev", "test")
