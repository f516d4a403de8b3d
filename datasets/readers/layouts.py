"""Which column of a CoNLL row holds what, by the names of CoNLL-U Plus and CoNLL-2009."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

Columns = tuple[str, ...]

CONLL_U = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
CONLL_X = (*CONLL_U[:8], "PHEAD", "PDEPREL")
CONLL_2009 = (
    *("ID", "FORM", "LEMMA", "PLEMMA", "POS", "PPOS", "FEATS", "PFEATS"),
    *("HEAD", "PHEAD", "DEPREL", "PDEPREL"),
)
CORENLP = ("ID", "FORM", "LEMMA", "POS", "NER", "HEAD", "DEPREL")
LAYOUTS = {"conllu": CONLL_U, "conllx": CONLL_X, "conll2009": CONLL_2009, "corenlp": CORENLP}

_SYNONYMS = {"CPOSTAG": "UPOS", "UPOSTAG": "UPOS", "POSTAG": "XPOS", "XPOSTAG": "XPOS"}
_SYNONYMS |= {"WORD": "FORM", "FEAT": "FEATS", "PFEAT": "PFEATS"}
_UNIVERSAL_TAGS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"}
    | {"PUNCT", "SCONJ", "SYM", "VERB", "X"}
)


class Places(NamedTuple):
    """Where a layout has each of CoNLL-U's fields; None if it has not."""

    id: int | None
    form: int
    lemma: int | None
    upos: int | None
    xpos: int | None
    feats: int | None
    head: int | None
    relation: int | None
    deps: int | None
    misc: int | None


@functools.lru_cache(maxsize=256)
def places_of(columns: Columns) -> Places:
    """`POS`, a layout's only tag, stands for both UPOS and XPOS."""
    found = {name: place for place, name in reversed(list(enumerate(columns)))}
    if "POS" in found:
        found = {"UPOS": found["POS"], "XPOS": found["POS"]} | found
    return Places(found.get("ID"), found["FORM"], *map(found.get, CONLL_U[2:]))


def check_columns(names: Sequence[str]) -> Columns:
    """The names as the readers spell them; a ValueError, as for a setting, if they are no layout.

    One text may hold them all, with spaces or commas between.
    """
    written = " ".join(names).replace(",", " ").upper().split()
    columns = tuple(_SYNONYMS.get(name, name) for name in written)
    if columns and "FORM" not in columns:
        raise ValueError(f"columns must name FORM, as in {' '.join(CONLL_U)}")
    for name in (*CONLL_U, "POS"):
        if columns.count(name) > 1:
            raise ValueError(f"columns must name {name} only once")
    return columns


def as_wide_as(columns: Columns, width: int) -> Columns:
    """Cut short, or with further columns that have no name."""
    return columns[:width] + ("_",) * (width - len(columns))


def least_width(columns: Columns) -> int:
    """A known layout may lack what follows the relation."""
    return columns.index("DEPREL") + 1


def guess_layouts(rows: Sequence[Sequence[str]], width: int) -> list[str]:
    """The known layouts that a sentence's rows could be in: none, one, or two that both fit."""
    if width <= len(CONLL_U):
        return ["corenlp"] if width == len(CORENLP) else ["conllu"] * (width > len(CORENLP))

    def mostly(place: int, fits: frozenset[str] | None = None) -> bool:
        cells = [row[place] for row in rows if place < len(row)]
        return 2 * sum(cell in fits if fits else cell.isdecimal() for cell in cells) > len(cells)

    has_heads = {"conllu": mostly(6), "conll2009": mostly(8) or (mostly(9) and not mostly(6))}
    if any(has_heads.values()):
        return [name for name, fits in has_heads.items() if fits]
    if mostly(3, _UNIVERSAL_TAGS):
        return ["conllu"]
    # With FILLPRED and PRED, CoNLL-2009 has at least 14 columns.
    return ["conll2009"] if width >= 14 else list(has_heads)


@functools.lru_cache(maxsize=256)
def with_predicted(columns: Columns, *names: str) -> Columns:
    """CoNLL-2009's layout in which, say, `PHEAD` is read as `HEAD`."""
    renamed = dict.fromkeys(names, "_") | {f"P{name}": name for name in names}
    return tuple(renamed.get(name, name) for name in columns)
