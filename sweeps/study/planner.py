"""From a study to its plan. All data is read, checked and prepared here, once, before Ray."""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

from ...datasets.corpus.locations import Locations
from ...datasets.corpus.spec import ALL, GENERIC
from ...datasets.corpus.treebank import Treebank, load_treebank
from ...datasets.readers.vectors import WordVectors, read_vectors
from ...datasets.sentence import Sentence, Tally
from ...infra.digests import digest
from ...infra.errors import InputError
from ...infra.settings import SettingError, setting_error
from ...parsers.registry import Architecture
from ..designs.table import DESIGNS
from ..plan.plan import Plan
from ..plan.terms import Terms
from ..tasks.preprocessing import check_tags
from .aims import check_metric, check_questions, checked_comparison
from .corpora import Corpora
from .file import StudyFile
from .grid import Grid, expand, unknown_name
from .parser_input import check_tagging_metric, unheeded_tags
from .profiling import add_split, add_units, profile_treebank
from .samples import PackedSets, Sample, fewest_sentences, samples_of
from .trial_list import ScoredSet, TrialList


def make_plan(source: StudyFile, keep: Callable[[bytes], str] = digest) -> Plan:
    """`keep` receives each prepared data set and returns its digest."""
    with source.located():
        return _Planner(source, expand(source.study, source.base), keep).plan()


class _Planner:
    def __init__(self, source: StudyFile, grid: Grid, keep: Callable[[bytes], str]) -> None:
        study = source.study
        self._study, self._base = study, source.base
        self._grid, self._keep = grid, keep
        self._design = DESIGNS[study.design]
        terms = {term.name: getattr(study, term.name) for term in dataclasses.fields(Terms)}
        terms["repeats"] = study.repeats if self._design.repeated else 1
        self._plan = Plan(study.name, searches=grid.searches, staged=source.staged, **terms)
        self._corpora = Corpora(self._plan, keep)
        self._trials = TrialList(self._plan, study, grid, source.base, self._corpora)
        self._set_names: dict[str, None] = {}
        self._test_treebanks: dict[str, Treebank] = {}
        self._trained = grid.data.treebank or tuple(study.treebanks)
        self._tested = {n for name in self._trained for n in study.treebanks[name].test_treebanks}

    def plan(self) -> Plan:
        for name in self._trained:
            treebank = self._load(name)
            if not treebank.spec.test_only:
                with _blaming(name):
                    self._add_treebank(treebank)
            elif name not in self._tested:
                self._trials.leave_out(
                    f"{name}: it has only a test set, and no `test_treebanks` names it"
                )
        for name, treebank in self._test_treebanks.items():
            self._corpora.finish(treebank)
            if name not in self._plan.treebanks:
                self._plan.treebanks[name] = profile_treebank(treebank, Tally())
        asked = {
            "grid.train_on": self._grid.data.train_on,
            "evaluation.test_on": self._grid.test_on,
        }
        for where, names in asked.items():
            for name in names or ():
                if name not in self._set_names:
                    raise unknown_name(where, name, self._set_names)
        self._trials.count_excluded()
        if not self._plan.tested:
            raise setting_error("grid", "leaves no trial", "; ".join(self._plan.left_out) + ".")
        for note in unheeded_tags(self._study, self._plan.trials):
            self._trials.leave_out(note)
        self._corpora.check_patterns_apply()
        check_metric(self._plan)
        check_tagging_metric(self._plan)
        check_questions(self._plan)
        return dataclasses.replace(self._plan, comparison=checked_comparison(self._plan))

    def _load(self, name: str) -> Treebank:
        """Only a treebank that others are tested on stays in memory."""
        if name in self._test_treebanks:
            return self._test_treebanks[name]
        with _blaming(name):
            spec = self._study.treebanks[name]
            treebank = load_treebank(name, spec, self._base, self._grid.data.data_seed[0])
        if name in self._tested:
            self._test_treebanks[name] = treebank
        return treebank

    def _chosen(self, treebank: Treebank, asked: Sequence[str] | None, verb: str) -> list[str]:
        """The sets to train or test on, of those that this treebank has."""
        known = [*treebank.groups, GENERIC, ALL] if treebank.groups else [ALL]
        usual = [*treebank.groups, *([GENERIC] if self._design.mixes_groups else [])]
        self._set_names |= dict.fromkeys(known)
        chosen = [name for name in asked or (usual if treebank.groups else known) if name in known]
        if lacking := [name for name in asked or () if name not in chosen]:
            self._trials.leave_out(
                f"{treebank.name}, {verb} on {', '.join(lacking)}: no such group"
            )
        return chosen

    def _add_treebank(self, treebank: Treebank) -> None:
        study, data = self._study, self._grid.data
        architectures = self._architectures_for(treebank)
        train_on = self._chosen(treebank, data.train_on, "training")
        test_on = self._chosen(treebank, self._grid.test_on, "testing")
        self._trials.check_size(treebank, architectures, train_on)
        others = {name: self._load(name) for name in treebank.spec.test_treebanks}
        for tested in (treebank, *others.values()):
            self._check_input(tested, architectures)
        if study.placebo and not treebank.groups:
            self._trials.leave_out(f"placebo runs on {treebank.name}: it has no groups")
        tally, pooled = Tally(), self._design.pools_given_split and treebank.given
        if pooled:
            what = f"sentences of the given split, pooled for the {study.design}"
            tally[what] = len(treebank.sentences)
        vectors = self._vectors(treebank, architectures, tally)
        profile = self._plan.treebanks[treebank.name] = profile_treebank(treebank, tally, vectors)
        profile["train_on"] = train_on
        if pooled:
            profile["split_by"] = treebank.split_by
        elsewhere = {
            seed: {name: self._design.whole_test_set(other, seed) for name, other in others.items()}
            for seed in data.data_seed
        }
        fewest = fewest_sentences(treebank, study, data, self._base) if data.train_sentences else {}
        real = []
        for sample in samples_of(treebank, study, data, self._base):
            if not (names := self._large_enough(sample, train_on, fewest)) and train_on:
                continue
            abroad = {} if sample.axes.get("placebo") else elsewhere[sample.axes["data_seed"]]
            if not sample.axes.get("placebo"):
                add_split(profile, sample.treebank, sample.axes, sample.split, train_on, abroad)
                real.append(sample.split.test)
            sets = PackedSets(sample, vectors, self._keep)
            for architecture, name in itertools.product(architectures, names):
                scored = self._scored_sets(sample, name, test_on, abroad)
                self._trials.add(sample, sets, architecture, name, scored)
        add_units(profile, treebank, real)
        if treebank.name not in self._tested:
            self._corpora.finish(treebank)

    def _architectures_for(self, treebank: Treebank) -> list[Architecture]:
        for name, architecture in self._grid.architectures.items():
            if architecture.kind not in treebank.kinds:
                self._trials.leave_out(
                    f"{name} on {treebank.name}: it has no {architecture.kind} trees"
                )
        return [one for one in self._grid.architectures.values() if one.kind in treebank.kinds]

    def _check_input(self, treebank: Treebank, architectures: Sequence[Architecture]) -> None:
        for architecture in architectures:
            if architecture.kind not in treebank.kinds:
                cause = f"its test treebank {treebank.name} has no {architecture.kind} trees"
                raise InputError(cause, "Remove it from `test_treebanks`.")
            variants = self._grid.variants[architecture.name]
            for column in {architecture.capabilities.gold_tags(v.settings) for v in variants}:
                if column:
                    check_tags(treebank.sentences, column)

    def _large_enough(
        self, sample: Sample, train_on: Sequence[str], fewest: Mapping[tuple[str, str], int]
    ) -> list[str]:
        """A point of a learning curve must have its sentences in every split, fold or half.

        With only some of them, it would be scored on other test text than the other points.
        """
        size, balance = sample.axes.get("train_sentences", 0), sample.axes["balance"]
        large = [name for name in train_on if fewest.get((balance, name), 0) >= size]
        for name in train_on:
            if name not in large:
                where = sample.treebank.name + ("" if name == ALL else f" ({name})")
                self._trials.leave_out(f"train_sentences = {size} on {where}: it has fewer")
        return large

    def _vectors(
        self, treebank: Treebank, architectures: Sequence[Architecture], tally: Tally
    ) -> WordVectors | None:
        widths = {
            width_of(variant.settings)
            for architecture in architectures
            if (width_of := architecture.capabilities.vector_width)
            for variant in self._grid.variants[architecture.name]
        } - {None}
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

    def _scored_sets(
        self,
        sample: Sample,
        train_on: str,
        test_on: Sequence[str],
        abroad: dict[str, list[Sentence]],
    ) -> list[ScoredSet]:
        home = {"test_treebank": sample.treebank.name} if self._tested else {}
        tests = sample.deal.tests(train_on)
        scored: list[ScoredSet] = [("test", home | {"test_on": n}, tests[n]) for n in test_on]
        scored += [("test", {"test_treebank": n, "test_on": ALL}, s) for n, s in abroad.items()]
        if scored and self._plan.tuned_axes and not sample.axes.get("placebo"):
            scored.append(("dev", home | {"test_on": train_on}, sample.split.dev[train_on]))
        return scored


@contextlib.contextmanager
def _blaming(treebank: str) -> Iterator[None]:
    """An error without a file of its own points at the treebank's table in the study."""
    try:
        yield
    except InputError as error:
        if error.file is not None or isinstance(error, SettingError):
            raise
        raise setting_error(f"treebanks.{treebank}", error.cause, error.remedy) from None
