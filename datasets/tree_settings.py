"""Every choice made between a treebank's files and the trees that a parser sees."""

import re
from dataclasses import dataclass
from typing import Literal

from ..infra.settings import require

ROOT = "ROOT"


@dataclass(frozen=True)
class TreeSettings:
    """The defaults suit Penn-style files. Reading keeps functions; see `labels.strip_functions`.

    A pattern is a regular expression that must match the whole text; the empty one is off.
    A rewrite is a regular expression and its replacement, as `re.sub` takes them.
    """

    remove_traces: bool = True
    """Remove empty elements, and the phrases that they leave without words."""
    trace_tags: tuple[str, ...] = ("-NONE-",)
    trace_words: str = ""
    """A pattern for empty elements that have an ordinary tag."""
    function_markers: str = ""
    """A pattern for `TAG word` of empty elements that name the function of the phrase before."""
    remove_indices: bool = True
    """`NP-SBJ-1` becomes `NP-SBJ`, and `NP=2` becomes `NP`."""
    remove_features: bool = True
    """`NN##case=nom##` becomes `NN`."""
    collapse_unaries: Literal["none", "same", "all"] = "none"
    """Merge a phrase with its only child phrase: never, if their categories agree, or always."""

    virtual_root: Literal["add", "rename"] = "add"
    """An outermost bracket that is not in `root_labels` gets `ROOT` above it, or becomes `ROOT`."""
    root_labels: tuple[str, ...] = (ROOT, "TOP", "VROOT", "S1")
    """An unlabelled bracket is always a root."""

    function_separator: str = "-"
    tags_carry_functions: bool = True
    """False where a tag's suffix is something else, such as case."""

    attach_punctuation: bool = True
    """TIGER and NEGRA: a token in no phrase joins the lowest phrase over both its neighbours."""
    crossing_branches: Literal["raise", "split"] = "raise"
    """TIGER and NEGRA: raise what a gap parts from its head, or split the phrase (Boyd's way)."""
    head_functions: tuple[str, ...] = ("HD", "hd", "NK")
    """The head is the last child with the earliest of these functions, else the first child."""

    id_label: str = ""
    """The tag of a leaf that holds the sentence's id instead of a word."""
    drop_labels: tuple[str, ...] = ()
    """Nodes that are no part of the text; they go with all below them."""
    lemma_separator: str = ""
    """Leaves are a word, this separator and a lemma."""
    word_rewrites: tuple[tuple[str, str], ...] = ()
    tag_rewrites: tuple[tuple[str, str], ...] = ()
    phrase_rewrites: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        require(
            re.fullmatch(r"[^\s()*+]", self.function_separator) is not None,
            "function_separator",
            "must be one character, and not a space, a parenthesis, * or +",
        )
        require(len(self.lemma_separator) <= 1, "lemma_separator", "must be one character or empty")
        for key, choices in (
            ("collapse_unaries", ("none", "same", "all")),
            ("virtual_root", ("add", "rename")),
            ("crossing_branches", ("raise", "split")),
        ):
            require(getattr(self, key) in choices, key, f"must be one of {', '.join(choices)}")
        for key in ("trace_words", "function_markers"):
            _require_rewrite(key, getattr(self, key), "")
        for key in ("word_rewrites", "tag_rewrites", "phrase_rewrites"):
            for pattern, replacement in getattr(self, key):
                _require_rewrite(key, pattern, replacement)


def _require_rewrite(key: str, pattern: str, replacement: str) -> None:
    try:
        re.sub(pattern, replacement, "")
    except (re.error, IndexError) as error:
        require(False, key, f"has a faulty regular expression, '{pattern}': {error}")
