"""What a pattern says, once its text is read."""

from dataclasses import dataclass
from typing import Literal

COLUMNS = ("form", "lemma", "upos", "xpos")
"""Any other feature of a node is looked up in FEATS."""
LABEL = "edge label"
LABEL_PARTS = {"1": "edge 1", "2": "edge 2", "deep": "edge deep"}
"""A word has one head, so the label `1:2@deep` of its edge counts among its features. The blank
keeps these names apart from those that a pattern can spell."""


@dataclass(frozen=True)
class Constraint:
    """`is` and `is not` compare a feature with `texts` and `regexes`, and need it to be present."""

    feature: str
    demand: Literal["is", "is not", "present", "absent"]
    texts: tuple[str, ...] = ()
    regexes: tuple[str, ...] = ()


Structure = tuple[Constraint, ...]


@dataclass(frozen=True)
class Fits:
    """The node meets all the constraints of at least one alternative."""

    node: str
    alternatives: tuple[Structure, ...]


@dataclass(frozen=True)
class HasDependent:
    """`node -[label]-> *`."""

    node: str
    label: Structure


@dataclass(frozen=True)
class Link:
    """`a -> b`, `a < b` or `a << b`."""

    a: str
    sign: Literal["->", "<", "<<"]
    b: str


@dataclass(frozen=True)
class Agreement:
    """Both features are present, and their values are the `same` or not."""

    a: str
    a_feature: str
    b: str
    b_feature: str
    same: bool


Clause = Fits | HasDependent | Link | Agreement


@dataclass(frozen=True)
class Block:
    """All `pattern` blocks together, or one `without`."""

    nodes: tuple[str, ...]
    """Those that it introduces: in a `without`, not those of the `pattern`."""
    clauses: tuple[Clause, ...]


@dataclass(frozen=True)
class Pattern:
    text: str
    required: Block
    forbidden: tuple[Block, ...]
    counted: tuple[str, ...]
    """The nodes whose words make up the construction."""

    @property
    def constraints(self) -> list[Constraint]:
        """All that it asks of single features, in any block."""
        found: list[Constraint] = []
        for clause in (c for block in (self.required, *self.forbidden) for c in block.clauses):
            if isinstance(clause, Fits):
                found += [constraint for one in clause.alternatives for constraint in one]
            elif isinstance(clause, HasDependent):
                found += clause.label
            elif isinstance(clause, Agreement):
                found += [Constraint(f, "present") for f in (clause.a_feature, clause.b_feature)]
        return found

    @property
    def needs_morphology(self) -> bool:
        """Whether it looks at lemmas or at FEATS."""
        plain = {"form", "upos", "xpos", LABEL, *LABEL_PARTS.values()}
        return any(constraint.feature not in plain for constraint in self.constraints)
