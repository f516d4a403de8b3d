"""Keeps each treebank's gold trees for the slices, and tries the study's patterns on them."""

from collections.abc import Callable, Sequence

from ...datasets.corpus.treebank import Treebank
from ...datasets.sentence import Sentence, TreeKind
from ...infra.errors import InputError
from ...infra.settings import setting_error
from ...stats.scoring.slices.arcs import Slicing
from ..plan.constructions import own_patterns
from ..plan.corpus import Corpus, CorpusBuilder
from ..plan.plan import Plan
from ..tasks.kinds import TASKS


class Corpora:
    """Fills in a plan's `corpora`. A bad pattern is thus refused before anything is trained."""

    def __init__(self, plan: Plan, keep: Callable[[bytes], str]) -> None:
        self._plan, self._keep = plan, keep
        self._slicing = Slicing(own_patterns(plan.constructions))
        self._tests: dict[tuple[str, TreeKind], dict[str, Sequence[Sentence]]] = {}
        self._tried = False

    def add_test(
        self, treebank: str, kind: TreeKind, digest: str, sentences: Sequence[Sentence]
    ) -> None:
        self._tests.setdefault((treebank, kind), {}).setdefault(digest, sentences)

    def finish(self, treebank: Treebank) -> None:
        """Once all its test sets are known. With groups, usage is counted in all of its text."""
        for kind in treebank.kinds:
            if not (tests := self._tests.pop((treebank.name, kind), None)):
                continue
            builder = CorpusBuilder(kind, treebank.spec.trees)
            builder.add_text(treebank.sentences if treebank.groups else ())
            counted, has_gold_items = len(builder), TASKS[kind].slicer.has_gold_items
            for digest, sentences in tests.items() if has_gold_items else ():
                builder.add_test(digest, sentences)
            if len(builder):
                corpus = builder.built(treebank.groups, counted)
                self._plan.corpora.setdefault(treebank.name, {})[kind] = corpus.kept(self._keep)
                if has_gold_items and self._slicing.constructions:
                    self._try_patterns(treebank.name, corpus)

    def check_patterns_apply(self) -> None:
        if self._slicing.constructions and not self._tried:
            remedy = "Remove it. The report takes brackets apart by their labels without it."
            raise setting_error("constructions", "patterns need dependency trees", remedy)

    def _try_patterns(self, treebank: str, corpus: Corpus) -> None:
        self._tried = True
        try:
            gold = TASKS[corpus.kind].slicer.gold(corpus.annotation, self._slicing)
        except InputError as error:
            raise setting_error("constructions", error.cause, error.remedy) from None
        self._plan.left_out.extend(
            f"the construction {name} on {treebank}: it matches no word"
            + f", and none has {', '.join(values)}" * bool(values)
            for name, values in gold.unmatched.items()
        )
