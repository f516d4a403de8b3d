"""The words of a corpus that belong to a construction."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ....datasets.readers.words import Words
from ....infra.errors import InputError
from .clauses import COLUMNS, LABEL, LABEL_PARTS, Pattern
from .joins import Join, Rows, candidates_of, plan_join, rows_of
from .nodes import ABSENT, Nodes

MAX_PARTIAL_MATCHES = 20_000_000
MORE_PER_WORD = 200
_ROW = "row number"
"""No node's name has a blank."""


class Matcher:
    """Over gold trees. A column is coded when a pattern first needs it, and kept."""

    def __init__(self, words: Words, xpos: Sequence[str] = ()) -> None:
        self._nodes = Nodes(words, xpos)

    def words_of(self, pattern: Pattern) -> NDArray[np.bool_]:
        """For each word, whether some match binds it to the dependent of an edge of the `pattern`
        blocks, or to any of their nodes if they have no edge.

        Raises an InputError, before it looks for matches, if there could be too many.
        """
        nodes, names = self._nodes, pattern.required.nodes
        free = {name: candidates_of(nodes, pattern.required, name) for name in names}
        rarest = min(names, key=lambda name: len(free[name]))
        first = {rarest: free.pop(rarest)}
        required = plan_join(nodes, pattern.required, [rarest], free)
        forbidden = [
            plan_join(nodes, block, names, {n: candidates_of(nodes, block, n) for n in block.nodes})
            for block in pattern.forbidden
        ]
        self._check_size(first, required, forbidden)
        found = np.zeros(nodes.count, bool)
        for rows in required.extended(first):
            for join in forbidden:
                rows = _without(rows, join)
            for name in pattern.counted:
                found[rows[name]] = True
        return found[nodes.of_words]

    def never_seen(self, pattern: Pattern) -> list[str]:
        """What the pattern names and no word has, such as `acl:relcl`, `upos=NUON` or `Tense`.

        It tells a construction that is rare from one that is misspelt or not annotated.
        """
        unseen = []
        for constraint in pattern.constraints:
            feature = constraint.feature
            values = set(self._nodes.column(feature).names) - {ABSENT}
            if feature == LABEL or feature in LABEL_PARTS.values():
                unseen += [text for text in constraint.texts if text not in values]
            elif not values:
                unseen.append(feature)
            else:
                shown = '{}="{}"' if feature in COLUMNS[:2] else "{}={}"
                unseen += [shown.format(feature, t) for t in constraint.texts if t not in values]
        return list(dict.fromkeys(unseen))

    def _check_size(self, first: Rows, required: Join, forbidden: Sequence[Join]) -> None:
        words = len(self._nodes.of_words)
        limit, total = MAX_PARTIAL_MATCHES + MORE_PER_WORD * words, 0
        for before, join in [((), required), *((required.steps, join) for join in forbidden)]:
            for count, step in enumerate(join.steps, 1):
                total += rows_of(first, [*before, *join.steps[:count]], limit)
                if total > limit:
                    raise InputError(
                        f"the pattern has too many matches: with its node {step.name}, over"
                        f" {limit:,} partial ones, which is the limit for {words:,} words",
                        "Join its nodes by edges or <, or give them features such as upos.",
                    )


def _without(rows: Rows, join: Join) -> Rows:
    """The rows that the join cannot extend."""
    kept = np.ones(len(next(iter(rows.values()))), bool)
    for longer in join.extended(rows | {_ROW: np.arange(len(kept))}):
        kept[longer[_ROW]] = False
    return {name: column[kept] for name, column in rows.items()}
