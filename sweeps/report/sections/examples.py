"""Example trees for the slices that stand out: gold, and beside it each side's parse."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....stats.inference.contrast import Compares
from ...analysis.examples import LONGEST, SHORT, SHORTEST, Example, Examples, Parse
from ...analysis.where import SliceFinding
from ..formats.trees import DrawnTree
from ..words.names import counted, setting_name, treebank_name
from ..words.where import item_noun, slice_name, subject_of


@dataclass(frozen=True)
class TreeFigure:
    title: str
    caption: str
    sentences: Sequence[Sequence[DrawnTree]]
    """Each as gold has it, then as the sides do."""


def tree_figures(found: Sequence[Examples]) -> list[TreeFigure]:
    return [
        TreeFigure(
            f"Examples of {slice_name(own.of.slice, 'the ')}",
            _caption(own.of),
            [_trees(example, own) for example in own.sentences],
        )
        for own in found
    ]


def _caption(one: SliceFinding) -> str:
    clear = "one side gets the slice right in most runs and the other does not"
    if one.finding.question.compares == Compares.TEST_GROUPS:
        clear = "most runs get the slice wrong, from the group that is parsed worse"
    return (
        f"For the {subject_of(one)}, on {treebank_name(one.finding)}. They are the clearest cases, "
        f"not typical ones: sentences on which {clear}. Of those with {SHORTEST} to {SHORT} words "
        f"(or else up to {LONGEST}), we take the ones with the largest gap in the share of runs, "
        f"the shortest first, and one for each {one.finding.evidence.unit}. Each parse is that of "
        f"one run. The slice's misparsed words are marked, and wrong "
        f"{'arcs' if item_noun(one) == 'word' else 'brackets'} are dashed."
    )


def _trees(example: Example, own: Examples) -> list[DrawnTree]:
    trees = [DrawnTree("gold", example.worse.compared.gold, own.kind, example.marked)]
    for parse in filter(None, (example.better, example.worse)):
        title = f"{_side(parse, own.of)}: right in {parse.right} of {counted(parse.runs, 'run')}"
        shown = parse.compared
        trees.append(DrawnTree(title, shown.parse, own.kind, example.marked, shown.wrong))
    return trees


def _side(parse: Parse, one: SliceFinding) -> str:
    question, axes = one.finding.question, parse.result.axes
    if question.compares == Compares.TEST_GROUPS:
        return f"{axes['test_on']} text, parsed by {axes['architecture']}"
    if question.about_groups:
        return f"trained on {axes['train_on']}, for {axes['test_on']} text"
    return setting_name(question.axis, axes[question.axis])
