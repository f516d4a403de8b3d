"""Keeps each treebank's gold trees for the slices, and tries the study's patterns on them."""

from collections.abc import Callable, Sequence

from ...datasets.corpus.treebank import Treebank
from ...datasets.sentence import Sentence, TreeKind
from ...infra.errors import InputError
from ...infra.settings import setting_error
from ...stats.scoring.slices.arcs import Slicing
from ..plan.constructions import own_patterns
from ..plan.corpus import distinct, keep_corpus
from ..plan.plan import Plan
from ..tasks.kinds import TASKS


class Corpora:
    """Fills in a plan's `corpora`. A bad pattern is thus refused before anything is trained."""

    def __init__(self, plan: Plan, keep: Callable[[bytes], str]) -> None:
        self._plan, self._keep = plan, keep
        self._slicing = Slicing(own_patterns(plan.constructions))
        self._tried = False

    def add(
        self,
        treebank: Treebank,
        kinds: Sequence[TreeKind],
        tests: Sequence[Sequence[Sentence]] = (),
    ) -> None:
        """Groups' usage is counted in all their text. Without groups, `tests` are enough."""
        known = self._plan.corpora.setdefault(treebank.name, {})
        kinds = [k for k in kinds if treebank.groups or TASKS[k].slicer.has_gold_items]
        if not (kinds := [kind for kind in kinds if kind not in known]):
            return
        tested = [sentence for test in tests for sentence in test]
        sentences = treebank.sentences if treebank.groups or not tested else distinct(tested)
        known |= keep_corpus(sentences, kinds, self._keep)
        for slicer in (TASKS[kind].slicer for kind in kinds if self._slicing.constructions):
            if slicer.has_gold_items:
                self._tried, trees = True, treebank.spec.trees
                try:
                    gold = slicer.gold(
                        sentences, self._slicing, trees, slicer.morphology(sentences)
                    )
                except InputError as error:
                    raise setting_error("constructions", error.cause, error.remedy) from None
                self._plan.left_out.extend(
                    f"the construction {name} on {treebank.name}: it matches no word"
                    + f", and none has {', '.join(values)}" * bool(values)
                    for name, values in gold.unmatched.items()
                )

    def finish(self) -> None:
        if self._slicing.constructions and self._plan.trials and not self._tried:
            remedy = "Remove it: brackets are sliced by their labels."
            raise setting_error("constructions", "patterns need dependency trees", remedy)
