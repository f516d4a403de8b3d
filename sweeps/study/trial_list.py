"""Crosses the samples of a treebank with the grid, and gives each trial its key."""

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...datasets.corpus.treebank import Treebank
from ...datasets.sentence import Sentence
from ...infra.digests import digest_json
from ...infra.settings import key_values
from ...infra.store.records import TrainingInputs
from ...parsers.own.architecture import OwnArchitecture
from ...parsers.registry import Architecture
from ..plan.axes import CANDIDATE, Axes, Cell, Role, axes_with, shown, without
from ..plan.plan import Plan
from ..plan.trial import Evaluation, OwnTrial, Part, Trial
from ..tasks.kinds import TASKS
from .corpora import Corpora
from .file import Study
from .grid import Grid, Variant, check_size, is_excluded
from .parser_input import TrialKeys, with_tags_axis
from .samples import PackedSets, Sample, sample_axes

ScoredSet = tuple[Part, Axes, list[Sentence]]
"""A set that a model is scored on, with the axes that name it."""
_SEARCH_SEED = 1000
"""Of a search's candidates, or the next that the study does not use. A winner's seed was a lucky
one, and that luck must not reach the test scores."""


class TrialList:
    """Fills in a plan's trials, and what was left out of them."""

    def __init__(self, plan: Plan, study: Study, grid: Grid, base: Path, corpora: Corpora) -> None:
        self._plan, self._study, self._grid, self._corpora = plan, study, grid, corpora
        self._keys = TrialKeys(study, base)
        self._excluded: Counter[int] = Counter()
        self._seen: set[Hashable] = set()
        seeds = {variant.settings.seed for own in grid.variants.values() for variant in own}
        self._search_seed = next(n for n in itertools.count(_SEARCH_SEED) if n not in seeds)
        plan.left_out.extend(grid.left_out)
        # Before the data is read, so that a missing jar or program is reported at once.
        self._definitions = {
            name: architecture.definition
            for name, architecture in grid.architectures.items()
            if isinstance(architecture, OwnArchitecture)
        }

    def leave_out(self, what: str) -> None:
        if what not in self._plan.left_out:
            self._plan.left_out.append(what)

    def count_excluded(self) -> None:
        for number, rule in enumerate(self._study.exclude):
            self.leave_out(f"{self._excluded[number]} trials: excluded by {rule}")

    def check_size(
        self, treebank: Treebank, architectures: Sequence[Architecture], train_on: Sequence[str]
    ) -> None:
        """Refuses a grid that is too large before any sample is drawn."""
        axes = sample_axes(treebank, self._study, self._grid.data) | {"train_on": train_on}
        ruled = {name for rule in self._study.exclude for name in rule}
        free = math.prod(len(values) for name, values in axes.items() if name not in ruled)
        check_size(math.prod(map(len, axes.values())) // max(1, len(train_on)))
        named = {name: values for name, values in axes.items() if name in ruled}
        trials = len(self._plan.trials)
        for values, architecture in itertools.product(
            itertools.product(*named.values()), architectures
        ):
            place = dict(zip(named, values, strict=True))
            for point, _ in self._points(treebank, architecture, place):
                trials += free * (self._rule_against(point) is None)
                check_size(trials)

    def _points(
        self, treebank: Treebank, architecture: Architecture, place: Axes
    ) -> Iterator[tuple[Axes, Variant]]:
        """Each trial's axes and settings, for one architecture and training set."""
        labelled = TASKS[architecture.kind].has_function_labels
        for labels, variant in itertools.product(
            self._grid.data.function_labels if labelled else [None],
            self._grid.variants[architecture.name],
        ):
            if "data_repeat" in place:
                variant = variant.for_repeat(place["data_repeat"])
            axes: Axes = {"treebank": treebank.name, "language": treebank.language}
            axes |= {"balance": None, "train_on": None, "architecture": architecture.name}
            axes |= variant.axes | place | ({"function_labels": labels} if labelled else {})
            yield axes, variant

    def _rule_against(self, axes: Axes) -> int | None:
        rules = enumerate(self._study.exclude)
        return next((number for number, rule in rules if is_excluded(axes, rule)), None)

    def _distinct_points(
        self, treebank: Treebank, architecture: Architecture, place: Axes
    ) -> list[tuple[Axes, Variant]]:
        """Those that no rule excludes, and of those that would train the same model, one.

        Without an encoder, say, `encoder_layer` does nothing. That model keeps the baseline's layer
        or else the first, where it meets the models with an encoder, and no other layer.
        """
        baseline, idle = self._study.comparison.baseline, architecture.capabilities.idle
        alike: dict[Cell, list[tuple[Axes, Variant]]] = {}
        points = []
        for axes, variant in self._points(treebank, architecture, place):
            if (rule := self._rule_against(axes)) is not None:
                self._excluded[rule] += 1
            else:
                points.append((axes, variant))
                alike.setdefault(without(axes, [*idle(variant.settings)]), []).append(points[-1])
        needless = set()
        for same in alike.values():
            kept, variant = max(
                same, key=lambda p: sum(p[0].get(n) == v for n, v in baseline.items())
            )
            needless |= {id(axes) for axes, _ in same if axes is not kept}
            for name, reason in idle(variant.settings).items():
                if any(axes.get(name) != kept.get(name) for axes, _ in same):
                    self.leave_out(
                        f"{architecture.name} {reason} at any {name} but {shown(kept[name])}: "
                        "it would be the same model"
                    )
        return [point for point in points if id(point[0]) not in needless]

    def add(
        self,
        sample: Sample,
        sets: PackedSets,
        architecture: Architecture,
        train_on: str,
        scored: Sequence[ScoredSet],
    ) -> None:
        """With a search, every candidate gets its trials, though only the winner's will run."""
        kind, whole = architecture.kind, architecture.capabilities.whole_conllu
        place, tuned = sample.axes | {"train_on": train_on}, {*self._plan.tuned_axes}
        for axes, variant in self._distinct_points(sample.treebank, architecture, place):
            labels = bool(axes.get("function_labels"))
            evaluations = self._evaluations(sets, architecture, scored, labels)
            if not (tests := [one for one in evaluations if one.part == "test"]):
                continue
            for part, tested, sentences in scored:
                if part == "test":
                    treebank = tested.get("test_treebank") or sample.treebank.name
                    self._corpora.add_test(
                        treebank, kind, sets.to_score(sentences, kind, whole), sentences
                    )
            trial = self._trial(sample, sets, architecture, axes, variant.settings, tests)
            # Lists of values can give two candidates the same settings. Only the first can win.
            if self._is_new(trial.key, without(axes, [CANDIDATE])):
                self._plan.trials.append(trial)
            # A candidate is trained once on each training set: that of the first split or half.
            dev = [one for one in evaluations if one.part == "dev"]
            cell = without(axes, axes_with(Role.CHANCE))
            if dev and tuned & {*axes, *dev[0].axes} and self._is_new(cell):
                seed = self._search_seed
                axes, settings = axes | {"seed": seed}, replace(variant.settings, seed=seed)
                self._plan.trials.append(
                    self._trial(sample, sets, architecture, axes, settings, dev)
                )
            check_size(len(self._plan.trials))

    def _is_new(self, *identity: Hashable) -> bool:
        is_new = identity not in self._seen
        self._seen.add(identity)
        return is_new

    def _trial(
        self,
        sample: Sample,
        sets: PackedSets,
        architecture: Architecture,
        axes: Axes,
        settings: Any,
        evaluations: list[Evaluation],
    ) -> Trial:
        kind, whole = architecture.kind, architecture.capabilities.whole_conllu
        train_on, labels = axes["train_on"], bool(axes.get("function_labels"))
        train = sample.split.train[train_on]
        words = sum(map(len, train))
        settings = architecture.capabilities.sized(settings, words)
        training: TrainingInputs = {
            "architecture": architecture.name,
            "version": architecture.version,
            "settings": key_values(settings),
            "train": sets.to_learn(train, kind, labels, whole),
            "dev": sets.to_learn(sample.split.dev[train_on], kind, labels, whole),
        }
        if architecture.takes_vectors:
            training["vectors"] = sets.vectors(train_on)
        if TASKS[kind].has_function_labels:
            training["trees"] = key_values(sample.treebank.spec.trees)
            training["function_labels"] = labels
        if isinstance(architecture, OwnArchitecture):
            training["definition"] = self._definitions[architecture.name]
            own = architecture.traits, architecture.launch
            return OwnTrial(digest_json(training), axes, training, words, evaluations, *own)
        key = self._keys.key(training, architecture, settings)
        return with_tags_axis(Trial(key, axes, training, words, evaluations))

    def _evaluations(
        self,
        sets: PackedSets,
        architecture: Architecture,
        scored: Sequence[ScoredSet],
        labels: bool,
    ) -> list[Evaluation]:
        evaluations, measures = [], self._grid.measures[architecture.name]
        whole = architecture.capabilities.whole_conllu
        for (part, axes, sentences), measure in itertools.product(scored, measures):
            if measure.scoring.get("functions") and not labels:
                self.leave_out("scoring function labels of models trained without them")
                continue
            inputs = (
                sets.to_score(sentences, architecture.kind, whole),
                measure.decoding,
                measure.scoring,
            )
            if inputs[0] not in self._plan.sentence_ids:
                self._plan.sentence_ids[inputs[0]] = sets.ids_of(sentences)
            # Version 0.1 took decomposed letters for other words, so its scores of them are void.
            spelling = [] if sets.is_composed(sentences) else ["composed"]
            key = digest_json([*inputs, TASKS[architecture.kind].version, *spelling])
            evaluations.append(Evaluation(key, measure.axes | axes, *inputs, part))
        return evaluations
