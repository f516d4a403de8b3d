"""From a study to its plan. All data is read, checked and prepared here, once, before Ray."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ...datasets.corpus.locations import Locations
from ...datasets.corpus.spec import ALL, GENERIC
from ...datasets.corpus.treebank import Treebank, load_treebank
from ...datasets.readers.vectors import WordVectors, read_vectors
from ...datasets.sampling.packing import pack, pack_vectors
from ...datasets.sampling.placebo import with_shuffled_groups
from ...datasets.sampling.splits import Split, make_splits
from ...datasets.sentence import Sentence, Tally, TreeKind
from ...infra.digests import digest, digest_json
from ...infra.errors import InputError
from ...infra.settings import SettingError, key_values, setting_error
from ...infra.store.records import TrainingInputs
from ...parsers.own.architecture import OwnArchitecture
from ...parsers.registry import Architecture
from ..plan.axes import Axes
from ..plan.plan import Plan
from ..plan.trial import Evaluation, OwnTrial, Trial
from ..tasks.kinds import TASKS
from ..tasks.preprocessing import Preprocessing, check_tags
from .file import StudyFile
from .grid import Grid, check_size, expand, is_excluded, unknown_name
from .profiling import add_split, profile_treebank


def make_plan(source: StudyFile, keep: Callable[[bytes], str] = digest) -> Plan:
    """`keep` receives each prepared data set and returns its digest."""
    with source.located():
        return _Planner(source, expand(source.study, source.base), keep).plan()


class _Planner:
    def __init__(self, source: StudyFile, grid: Grid, keep: Callable[[bytes], str]) -> None:
        self._study, self._base = source.study, source.base
        self._grid, self._keep = grid, keep
        self._plan = Plan(
            self._study.name,
            questions=self._study.questions,
            keep=self._study.keep,
            register=self._study.register,
        )
        self._excluded: Counter[int] = Counter()
        self._set_names: dict[str, None] = {}

    def plan(self) -> Plan:
        data = self._grid.data
        # Before the data is read, so that a missing jar or program is reported at once.
        self._definitions = {
            name: architecture.definition
            for name, architecture in self._grid.architectures.items()
            if isinstance(architecture, OwnArchitecture)
        }
        for name in data.treebank or self._study.treebanks:
            with _blaming(name):
                self._add_treebank(name)
        asked = {"grid.train_on": data.train_on, "evaluation.test_on": self._grid.test_on}
        for where, names in asked.items():
            for name in names or ():
                if name not in self._set_names:
                    raise unknown_name(where, name, self._set_names)
        for number, rule in enumerate(self._study.exclude):
            self._leave_out(f"{self._excluded[number]} trials: excluded by {rule}")
        if not self._plan.trials:
            raise setting_error("grid", "leaves no trial", "; ".join(self._plan.left_out) + ".")
        return self._plan

    def _leave_out(self, what: str) -> None:
        if what not in self._plan.left_out:
            self._plan.left_out.append(what)

    def _chosen(self, treebank: Treebank, asked: Sequence[str] | None, verb: str) -> list[str]:
        """The sets to train or test on, of those that this treebank has."""
        usual = [*treebank.groups, GENERIC] if treebank.groups else [ALL]
        self._set_names |= dict.fromkeys([*usual, ALL])
        chosen = [name for name in asked or usual if name in (*usual, ALL)]
        if lacking := [name for name in asked or () if name not in chosen]:
            self._leave_out(f"{treebank.name}, {verb} on {', '.join(lacking)}: no such group")
        return chosen

    def _add_treebank(self, treebank_name: str) -> None:
        data, spec = self._grid.data, self._study.treebanks[treebank_name]
        treebank = load_treebank(treebank_name, spec, self._base, data.data_seed[0])
        architectures = []
        for name, architecture in self._grid.architectures.items():
            if (kind := architecture.kind) in treebank.kinds:
                architectures.append(architecture)
            else:
                self._leave_out(f"{name} on {treebank.name}: it has no {kind} trees")
        train_on = self._chosen(treebank, data.train_on, "training")
        test_on = self._chosen(treebank, self._grid.test_on, "testing")
        systems = [
            (a.capabilities, v.settings) for a in architectures for v in self._grid.variants[a.name]
        ]
        for column in {able.gold_tags(settings) or "" for able, settings in systems} - {""}:
            check_tags(treebank.sentences, column)
        tally = Tally()
        widths = {able.vector_width(settings) for able, settings in systems if able.vector_width}
        vectors = self._vectors(treebank, widths - {None}, tally)
        profile = self._plan.treebanks[treebank.name] = profile_treebank(treebank, tally, vectors)

        for source, place, split in self._splits(treebank):
            if not place.get("placebo"):
                add_split(profile, source, place, split)
            sets = _Sets(source, split, vectors, self._keep)
            for architecture, name in itertools.product(architectures, train_on):
                self._add_trials(source, sets, architecture, place, name, test_on)

    def _splits(self, treebank: Treebank) -> Iterator[tuple[Treebank, Axes, Split]]:
        data, spec = self._grid.data, self._study.treebanks[treebank.name]
        balances = data.balance if treebank.groups else ("none",)
        draws = self._study.placebo if treebank.groups else 0
        if self._study.placebo and not draws:
            self._leave_out(f"placebo runs on {treebank.name}: it has no groups")
        check_size(len(balances) * len(data.data_seed) * draws)
        for data_seed in data.data_seed:
            if spec.generated and spec.generated.seed == "data_seed":
                treebank = load_treebank(treebank.name, spec, self._base, data_seed)
            for draw, balance in itertools.product(range(draws + 1), balances):
                place: Axes = {"balance": balance, "data_seed": data_seed}
                place |= {"placebo": draw} if draws else {}
                source = with_shuffled_groups(treebank, draw) if draw else treebank
                splits = make_splits(source, balance, data_seed)
                for fold, split in enumerate(splits, 1):
                    yield source, place | ({"fold": fold} if splits[1:] else {}), split

    def _vectors(
        self, treebank: Treebank, widths: set[int | None], tally: Tally
    ) -> WordVectors | None:
        if treebank.spec.vectors is None or not widths:
            return None
        locations = Locations(treebank.name, treebank.spec, self._base)
        path = locations.file("vectors", treebank.spec.vectors)
        words = sorted({word for sentence in treebank.sentences for word in sentence.words})
        vectors = read_vectors(path, words, tally)
        width = vectors.matrix.shape[1]
        if widths != {width}:
            remedy = f"Set `word_dim = {width}` for each neural parser."
            raise InputError(f"the vectors have {width} dimensions", remedy, path)
        return vectors

    def _add_trials(
        self,
        treebank: Treebank,
        sets: "_Sets",
        architecture: Architecture,
        place: Axes,
        train_on: str,
        test_on: Sequence[str],
    ) -> None:
        kind = architecture.kind
        label_modes = (
            self._grid.data.function_labels if TASKS[kind].has_function_labels else (None,)
        )
        for labels, variant in itertools.product(
            label_modes, self._grid.variants[architecture.name]
        ):
            axes: Axes = {"treebank": treebank.name, "language": treebank.language}
            axes |= {"balance": None, "train_on": train_on, "architecture": architecture.name}
            axes |= variant.axes | place | ({} if labels is None else {"function_labels": labels})
            rules = [n for n, rule in enumerate(self._study.exclude) if is_excluded(axes, rule)]
            if rules:
                self._excluded[rules[0]] += 1
                continue
            evaluations = self._evaluations(sets, architecture, test_on, bool(labels))
            if not evaluations:
                continue
            training: TrainingInputs = {
                "architecture": architecture.name,
                "version": architecture.version,
                "settings": key_values(variant.settings),
                "train": sets.digest("train", train_on, kind, labels is False),
                "dev": sets.digest("dev", train_on, kind, labels is False),
            }
            if architecture.takes_vectors:
                training["vectors"] = sets.vectors(train_on)
            if labels is not None:
                training["trees"] = key_values(treebank.spec.trees)
                training["function_labels"] = labels
            words = sum(map(len, sets.split.train[train_on]))
            if isinstance(architecture, OwnArchitecture):
                training["definition"] = self._definitions[architecture.name]
                own = architecture.traits, architecture.launch
                trial: Trial = OwnTrial(
                    digest_json(training), axes, training, words, evaluations, *own
                )
            else:
                trial = Trial(digest_json(training), axes, training, words, evaluations)
            self._plan.trials.append(trial)
            check_size(len(self._plan.trials))

    def _evaluations(
        self, sets: "_Sets", architecture: Architecture, test_on: Sequence[str], labels: bool
    ) -> list[Evaluation]:
        evaluations = []
        for name, measure in itertools.product(test_on, self._grid.measures[architecture.name]):
            if measure.scoring.get("functions") and not labels:
                self._leave_out("scoring function labels of models trained without them")
                continue
            inputs = (
                sets.digest("test", name, architecture.kind),
                measure.decoding,
                measure.scoring,
            )
            key = digest_json([*inputs, TASKS[architecture.kind].version])
            evaluations.append(Evaluation(key, measure.axes | {"test_on": name}, *inputs))
        return evaluations


class _Sets:
    """Packs each set of one split when it is first asked for."""

    def __init__(
        self,
        treebank: Treebank,
        split: Split,
        vectors: WordVectors | None,
        keep: Callable[[bytes], str],
    ) -> None:
        self.split = split
        self._trees, self._vectors, self._keep = treebank.spec.trees, vectors, keep
        self._digests: dict[object, str] = {}

    def digest(self, part: str, name: str, kind: TreeKind, stripped: bool = False) -> str:
        if (key := (part, name, kind, stripped)) not in self._digests:
            sentences: list[Sentence] = getattr(self.split, part)[name]
            if stripped:
                sentences = TASKS[kind].training_trees(sentences, Preprocessing(self._trees))
            self._digests[key] = self._keep(pack(sentences, kind, origins=part == "test"))
        return self._digests[key]

    def vectors(self, name: str) -> str | None:
        if self._vectors is not None and name not in self._digests:
            words = sorted({word for sentence in self.split.train[name] for word in sentence.words})
            self._digests[name] = self._keep(pack_vectors(self._vectors.subset(words)))
        return self._digests.get(name)


@contextlib.contextmanager
def _blaming(treebank: str) -> Iterator[None]:
    """An error without a file of its own points at the treebank's table in the study."""
    try:
        yield
    except InputError as error:
        if error.file is not None or isinstance(error, SettingError):
            raise
        raise setting_error(f"treebanks.{treebank}", error.cause, error.remedy) from None
