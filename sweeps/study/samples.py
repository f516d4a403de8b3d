"""The samples of a treebank that a study trains on, and their sets as a store keeps them."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...datasets.corpus.treebank import Treebank, load_treebank
from ...datasets.readers.vectors import WordVectors
from ...datasets.sampling.balance import Balance
from ...datasets.sampling.packing import pack, pack_ids, pack_vectors
from ...datasets.sampling.placebo import with_shuffled_groups
from ...datasets.sampling.splits import Split
from ...datasets.sentence import Sentence, TreeKind
from ...datasets.spelling import all_composed, composed, with_composed_words
from ..designs.design import Deal
from ..designs.table import DESIGNS
from ..plan.axes import Axes
from ..tasks.kinds import TASKS
from ..tasks.preprocessing import Preprocessing
from .file import Study
from .grid import DataAxes


@dataclass(frozen=True)
class Sample:
    """One draw of training, dev and test sets: a split, a fold or a half."""

    treebank: Treebank
    """With shuffled groups in a placebo draw."""
    axes: Axes
    deal: Deal

    @property
    def split(self) -> Split:
        return self.deal.split


def samples_of(treebank: Treebank, study: Study, data: DataAxes, base: Path) -> Iterator[Sample]:
    spec, draws = study.treebanks[treebank.name], _draws(treebank, study)
    for data_seed in data.data_seed:
        if spec.generated and spec.generated.seed == "data_seed":
            treebank = load_treebank(treebank.name, spec, base, data_seed)
        for draw, balance, size in itertools.product(
            range(draws + 1), _balances(treebank, data), data.train_sentences or [None]
        ):
            axes: Axes = {"balance": balance, "data_seed": data_seed}
            axes |= {"placebo": draw} if draws else {}
            source = with_shuffled_groups(treebank, draw) if draw else treebank
            if size is not None:
                axes["train_sentences"] = size
                limited = dataclasses.replace(source.spec, train_sentences=size)
                source = dataclasses.replace(source, spec=limited)
            for deal in DESIGNS[study.design].deals(source, balance, data_seed, study.repeats):
                yield Sample(source, axes | deal.axes, deal)


def fewest_sentences(
    treebank: Treebank, study: Study, data: DataAxes, base: Path
) -> dict[tuple[str, str], int]:
    """By balancing and training set: the size that all its splits, folds or halves reach."""
    whole = dataclasses.replace(study, placebo=0), dataclasses.replace(data, train_sentences=None)
    fewest: dict[tuple[str, str], int] = {}
    for sample in samples_of(treebank, *whole, base):
        for name, sentences in sample.split.train.items():
            key = sample.axes["balance"], name
            fewest[key] = min(len(sentences), fewest.get(key, len(sentences)))
    return fewest


def sample_axes(treebank: Treebank, study: Study, data: DataAxes) -> dict[str, Sequence[object]]:
    """The values that `samples_of` will cross, without drawing any sample."""
    axes: dict[str, Sequence[object]] = {
        "balance": _balances(treebank, data),
        "data_seed": data.data_seed,
        "placebo": range(_draws(treebank, study) + 1),
    }
    if data.train_sentences:
        axes["train_sentences"] = data.train_sentences
    return axes | DESIGNS[study.design].axes(treebank, study.repeats)


def _balances(treebank: Treebank, data: DataAxes) -> Sequence[Balance]:
    return data.balance if treebank.groups else ("none",)


def _draws(treebank: Treebank, study: Study) -> int:
    return study.placebo if treebank.groups else 0


class PackedSets:
    """Packs each set of one sample when it is first asked for, and gives its digest."""

    def __init__(
        self, sample: Sample, vectors: WordVectors | None, keep: Callable[[bytes], str]
    ) -> None:
        self._sample, self._vectors, self._keep = sample, vectors, keep
        self._digests: dict[object, str] = {}
        self._composed: dict[int, bool] = {}

    def to_learn(
        self, sentences: list[Sentence], kind: TreeKind, function_labels: bool, lines: bool = False
    ) -> str:
        """A training or dev set, as a parser learns from it; `lines` is as for `pack`."""
        if (key := (id(sentences), kind, function_labels, lines)) not in self._digests:
            steps = Preprocessing(self._sample.treebank.spec.trees, function_labels)
            trees = TASKS[kind].training_trees(list(map(with_composed_words, sentences)), steps)
            self._digests[key] = self._keep(pack(trees, kind, lines=lines))
        return self._digests[key]

    def to_score(self, sentences: list[Sentence], kind: TreeKind, lines: bool = False) -> str:
        """A set with its gold trees whole, and with whose each sentence is."""
        if (key := (id(sentences), kind, lines)) not in self._digests:
            self._digests[key] = self._keep(pack(sentences, kind, origins=True, lines=lines))
        return self._digests[key]

    def ids_of(self, sentences: list[Sentence]) -> str:
        return self._keep(pack_ids(sentences))

    def is_composed(self, sentences: list[Sentence]) -> bool:
        if id(sentences) not in self._composed:
            self._composed[id(sentences)] = all_composed(w for s in sentences for w in s.words)
        return self._composed[id(sentences)]

    def vectors(self, train_on: str) -> str | None:
        if self._vectors is not None and train_on not in self._digests:
            forms = {word for s in self._sample.split.train[train_on] for word in s.words}
            words = sorted(map(composed, forms))
            self._digests[train_on] = self._keep(pack_vectors(self._vectors.subset(words)))
        return self._digests.get(train_on)
