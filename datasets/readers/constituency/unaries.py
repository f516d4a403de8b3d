"""Collapsing chains of phrases that cover the same words."""

from collections.abc import Sequence

from ...labels import split_label
from ...sentence import Bracket
from ...tree_settings import TreeSettings


def collapse_unaries(brackets: Sequence[Bracket], settings: TreeSettings) -> tuple[Bracket, ...]:
    """`NP-SBJ` over `NP` becomes `NP-SBJ`; under "all", `S-ADV` over `VP` becomes `S+VP-ADV`.

    Only categories decide, so collapsing commutes with stripping functions: models trained with
    and without them meet the same gold brackets. The root and the tags are never merged.
    """
    separator = settings.function_separator
    kept = list(brackets[:1])
    above = ""
    for bracket in brackets[1:]:
        category, functions = split_label(bracket.label, separator)
        only_child = len(kept) > 1 and kept[-1][1:] == bracket[1:]
        if only_child and (category == above or settings.collapse_unaries == "all"):
            merged, inherited = split_label(kept[-1].label, separator)
            if category != above:
                merged += "+" + category
            label = separator.join((merged, *dict.fromkeys(inherited + functions)))
            kept[-1] = bracket._replace(label=label)
        else:
            kept.append(bracket)
        above = category
    return tuple(kept)
