"""A store's records per word or bracket. One that is missing is derived from the predictions."""

import dataclasses
import functools
import gzip
import zlib
from collections.abc import Mapping

import numpy as np

from ...datasets.sampling.packing import unpack
from ...datasets.sentence import Sentence, TreeKind
from ...datasets.tree_settings import TreeSettings
from ...infra.digests import digest_json
from ...infra.errors import InputError
from ...infra.settings import build
from ...infra.store.contents import Store
from ...stats.scoring.slices.frequency import Vocabulary, vocabulary_of
from ...stats.scoring.slices.items import Items, Slice, pack_items, unpack_items
from ...stats.scoring.well_formed import WELL_FORMED
from ..tasks.kinds import TASKS
from .constructions import own_patterns
from .corpus import Corpus, CorpusBuilder, GroupUses, SlicedCorpus, Uses
from .item_records import Evaluated, ItemRecords, Unsliced
from .plan import Plan
from .trial import Evaluation, Trial

EXPORTED = "slices"
"""The folder in which an export has what a store finds in its gold trees."""
_SETS_KEPT = 64


class StoredItems(ItemRecords):
    def __init__(
        self,
        plan: Plan,
        store: Store,
        added: Mapping[str, str] | None = None,
        *,
        examples: bool = True,
        writes: bool = False,
    ) -> None:
        """With `writes`, the store keeps the records that had to be derived."""
        self._plan, self._store, self._writes = plan, store, writes
        self._is_export, self._added = bool(store.place.listing("units")), added or {}
        super().__init__(plan, self._added, examples and not self._is_export)
        self._evaluations = {(t.key, e.key): (t, e) for t in plan.trials for e in t.evaluations}
        # A report takes one treebank after the other.
        self._sentences = functools.lru_cache(4)(lambda name: unpack(store.get_data(name)))
        self._vocabulary = functools.lru_cache(4)(self._read_vocabulary)
        self._gold = functools.lru_cache(_SETS_KEPT)(self._read_gold)
        self._corpus = functools.lru_cache(1)(self._read_corpus)
        self._derived: dict[Evaluated, bytes] = {}
        self._uses: dict[tuple[str, TreeKind], Uses | None] = {}
        self._check_added()

    def items(self, one: Evaluated) -> Items:
        record = self.counts(one)
        return gold | record if (gold := self.gold(one)) else record

    def gold(self, one: Evaluated) -> Items | None:
        """None where each record has its own items."""
        trial, evaluation = self._evaluations[one.trial, one.key]
        if not TASKS[trial.kind].slicer.has_gold_items:
            return None
        return self._gold(one.test, _tested(trial, evaluation), trial.kind)

    def counts(self, one: Evaluated) -> Items:
        folder = self._store.trial(one.trial)
        try:
            return unpack_items(self._derived.get(one) or folder.items(one.key) or b"")
        except ValueError:
            content = pack_items(self._derive(*self._evaluations[one.trial, one.key]))
        if self._writes:
            folder.put_items(one.key, content)
        else:
            self._derived[one] = content
        return unpack_items(content)

    def trees(self, one: Evaluated, place: int) -> tuple[Sentence, Sentence, TreeSettings] | None:
        trial, evaluation = self._evaluations[one.trial, one.key]
        try:
            (parse,) = TASKS[trial.kind].slicer.read(self._predictions(trial, evaluation), [place])
        except (Unsliced, InputError):
            return None
        (gold,) = unpack(self._store.get_data(one.test).splitlines()[place])
        return gold, parse, _tree_settings(trial)

    def uses(self, treebank: str, kind: TreeKind) -> Uses | None:
        if self._is_export:
            stored = self._store.get_json(uses_file(treebank, kind))
            return stored and _uses_from_json(stored)
        if (treebank, kind) not in self._uses and self._plan.treebanks[treebank]["groups"]:
            self._corpus(treebank, kind)
        return self._uses.get((treebank, kind))

    def _check_added(self) -> None:
        if not self._added:
            return
        if self._is_export:
            cause = "an export holds no trees, so no pattern can be matched"
            raise InputError(cause, "Use the store that it came from.", self._store.location)
        if not any(TASKS[trial.kind].slicer.has_gold_items for trial in self._plan.trials):
            raise InputError("patterns need dependency trees", "Leave it out.", "--construction")
        for name, pattern in own_patterns(self._added).items():
            if pattern.needs_morphology and not self._plan.corpora:
                cause = f"'{name}' looks at lemmas or features, which this store lacks"
                remedy = "Run its study again, which trains nothing, and then report."
                raise InputError(cause, remedy, self._store.location)

    def _read_corpus(self, treebank: str, kind: TreeKind) -> SlicedCorpus:
        digests = self._plan.corpora.get(treebank, {}).get(kind)
        corpus = SlicedCorpus(
            Corpus.load(kind, digests, self._store.get_data)
            if digests
            else self._of_test_sets(treebank, kind),
            self.slicing,
        )
        self._uses[treebank, kind] = (uses := corpus.uses()) and dataclasses.replace(
            uses, whole=bool(digests)
        )
        self.note_unmatched(treebank, corpus.items)
        return corpus

    def _of_test_sets(self, treebank: str, kind: TreeKind) -> Corpus:
        """A store of an earlier release has nothing else. Placebo sets have the wrong groups."""
        profile, tests = self._plan.treebanks[treebank], dict[bool, dict[str, None]]()
        for trial, evaluation in self._evaluations.values():
            if (_tested(trial, evaluation), trial.kind, evaluation.part) == (
                treebank,
                kind,
                "test",
            ):
                tests.setdefault(not trial.axes.get("placebo"), {})[evaluation.test] = None
        builder, counted = CorpusBuilder(kind, build(TreeSettings, profile.get("trees", {}))), 0
        for is_real in (True, False):
            for test in tests.get(is_real, ()):
                builder.add_test(test, unpack(self._store.get_data(test)))
            counted = len(builder) if is_real else counted
        return builder.built(profile["groups"], counted)

    def _read_gold(self, test: str, treebank: str, kind: TreeKind) -> Items:
        if self._is_export:
            try:
                return unpack_items(self._store.place.read(gold_file(test)) or b"")
            except ValueError:
                raise Unsliced("this export was made without them") from None
        return self._corpus(treebank, kind).of_test(test)

    def _read_vocabulary(self, train: str) -> Vocabulary:
        return vocabulary_of(unpack(self._store.get_data(train)))

    def _predictions(self, trial: Trial, evaluation: Evaluation) -> str:
        folder = self._store.trial(trial.key)
        name = (record := folder.evaluation(evaluation.key)) and record.get("predictions")
        try:
            if name and (content := folder.get_file(f"predictions/{name}")):
                return gzip.decompress(content).decode()
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise Unsliced("stored predictions are damaged") from None
        raise Unsliced("the store holds no predictions")

    def _derive(self, trial: Trial, evaluation: Evaluation) -> Items:
        task, text = TASKS[trial.kind], self._predictions(trial, evaluation)
        counts = self._store.trial(trial.key).counts(evaluation.key)
        try:
            parses = task.slicer.read(text)
            for place in np.flatnonzero(counts.get(WELL_FORMED, np.ones(0)) == 0):
                parses[place] = dataclasses.replace(parses[place], faults=("malformed",))
            record = task.slicer.record(
                self._sentences(evaluation.test),
                parses,
                build(task.settings, evaluation.scoring),
                _tree_settings(trial),
                tags="upos" in counts,
                vocabulary=self._vocabulary(trial.training["train"]),
            )
        except (InputError, ValueError, IndexError):
            raise Unsliced("stored predictions or test sets are damaged") from None
        if any(record.counts[n].sum() != counts[n].sum() for n in record.counts.keys() & counts):
            raise Unsliced("stored predictions do not give the stored scores")
        return record


def gold_file(test: str) -> str:
    return f"{EXPORTED}/{test}.items"


def uses_file(treebank: str, kind: TreeKind) -> str:
    return f"{EXPORTED}/{digest_json([treebank, kind])}.json"


def _uses_from_json(values: dict) -> Uses:
    groups = {name: GroupUses(**own) for name, own in values["groups"].items()}
    slices = [Slice(*one) for one in values["slices"]]
    return dataclasses.replace(Uses(**values), groups=groups, slices=slices)


def _tested(trial: Trial, evaluation: Evaluation) -> str:
    return str(evaluation.axes.get("test_treebank") or trial.axes["treebank"])


def _tree_settings(trial: Trial) -> TreeSettings:
    return build(TreeSettings, trial.training.get("trees", {}))
