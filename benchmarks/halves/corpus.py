"""Generated counts of a study whose group labels mean nothing but for sentence length."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks import assumed
from parsesweep.datasets.corpus.spec import GENERIC
from parsesweep.stats.inference.runs import Floats, Run, Scored
from parsesweep.stats.inference.units import Units

ROWS = 4
"""An author's sentences come in so many bundles, each of one length."""
SEEDS = 6
"""Of the design with one split."""


@dataclass(frozen=True)
class Scenario:
    name: str
    authors: tuple[int, ...]
    """Per group."""
    heavy_tails: bool = False
    styles: int = assumed.STYLES
    """With one, authors are alike only by a hidden genre."""
    dialogues: float = 0.0
    """The share of the first group's authors who are linked with one of the second group."""
    training_sample: float = assumed.TRAINING_SAMPLE
    likeness: float = assumed.AUTHOR_BY_SYSTEM
    seed: float = assumed.SEED
    repeats: int = 4
    cheap: bool = False
    """Whether the models are trained on everyone."""
    one_split: bool = False
    """In place of halves; `authors` are then the test authors."""

    @property
    def groups(self) -> list[str]:
        return [f"group {number}" for number in range(1, len(self.authors) + 1)]

    @property
    def trained(self) -> list[str]:
        return [GENERIC] if self.cheap else self.groups


class Corpus:
    """Arrays are per author, or (authors, ROWS). Counts are neither rounded nor clipped."""

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        self.scenario, self.rng = scenario, rng
        self.group = np.repeat(np.arange(len(scenario.authors)), scenario.authors)
        count, linked = len(self.group), round(scenario.dialogues * scenario.authors[0])
        self.unit = np.arange(count)
        self.unit[scenario.authors[0] :][:linked] = np.arange(linked)

        first, second = rng.standard_normal((2, count, 1))
        correlation = assumed.LOG_SIZE_CORRELATION
        second = correlation * first + (1 - correlation**2) ** 0.5 * second
        size_sd = 1.0 if scenario.heavy_tails else assumed.LOG_SIZE_SD[0]
        sentences = np.exp(assumed.LOG_SIZE_MEAN[0] + size_sd * first)
        length = np.exp(assumed.LOG_SIZE_MEAN[1] + assumed.LOG_SIZE_SD[1] * second)
        length[self.group == 1] *= assumed.MALE_LENGTH_FACTOR
        spread = np.exp(assumed.LOG_LENGTH_SD * rng.standard_normal((count, ROWS)))
        self.lengths = np.ceil(length * spread)
        self.words = np.ceil(sentences * length / ROWS) * np.ones(ROWS)

        skewed = (4 - rng.gamma(4, size=count)) / 2
        ease = assumed.AUTHOR * (self._effects(count) if scenario.heavy_tails else skewed)
        loss = assumed.LOSS_PER_DOUBLED_LENGTH * np.log2(self.lengths / 15)
        self.score = assumed.SCORE + ease[:, None] - loss + self._noise(assumed.WORD)
        self.worth = self._effects(count)
        self.style = rng.standard_normal((count, scenario.styles))

    def _effects(self, count: int) -> Floats:
        heavy = self.scenario.heavy_tails
        return self.rng.standard_t(3, count) / 3**0.5 if heavy else self.rng.standard_normal(count)

    def _noise(self, per_word: float, *models: int) -> Floats:
        return per_word * self.rng.standard_normal((*models, *self.words.shape)) / self.words**0.5

    def _right(self, quality: Floats, taste: Floats, *models: int) -> Floats:
        """The words that models get right, from the mean worth and style of what they learned."""
        scenario = self.scenario
        points = scenario.training_sample * quality + scenario.seed * self.rng.normal(size=models)
        likeness = scenario.likeness * taste @ self.style.T / scenario.styles**0.5
        score = self.score + (points[..., None] + likeness)[..., None]
        return (score + self._noise(assumed.WORD_BY_RUN, *models)) * self.words / 100

    def runs(self) -> list[Run]:
        return self._split() if self.scenario.one_split else self._halves()

    def _tested(self, right: Floats, unseen: NDArray[np.bool_] | bool = True) -> dict[str, Scored]:
        """One model's counts on each group's authors, without those whom it has seen."""
        tested = {}
        for place, name in enumerate(self.scenario.groups):
            chosen = np.flatnonzero(unseen & (self.group == place))
            part, whole = (table[chosen].reshape(1, -1) for table in (right, self.words))
            units = Units("author", self.unit[chosen].repeat(ROWS))
            tested[name] = Scored(part, whole, units, self.lengths[chosen].ravel())
        return tested

    def _halves(self) -> list[Run]:
        scenario = self.scenario
        sets, size = len(scenario.trained), self.words.sum(axis=1)
        deals = np.array([self._deal(size) for _ in range(scenario.repeats)])
        members = np.ones((1, 1), bool) if scenario.cheap else self.group == np.c_[:sets]
        # (training sets, repeats, halves, authors)
        trains = members[:, None, None] & (deals[:, None] == np.c_[1:3])
        shares = trains * size / (trains * size).sum(axis=-1, keepdims=True)
        # The assumed effects are those of 32 equal authors, the training set of a small treebank.
        shares *= 32**0.5
        right = self._right(shares @ self.worth, shares @ self.style, *trains.shape[:-1])
        right += self._noise(assumed.WORD_BY_SYSTEM, sets, 1, 1) * self.words / 100
        # A repeat's models share their seed, and some of its luck.
        right += (
            scenario.seed * self.rng.normal(size=(scenario.repeats, 1, 1, 1)) * self.words / 200
        )
        seen = np.zeros_like(trains)
        np.logical_or.at(seen.T, self.unit, trains.T)
        unseen, runs = ~seen[..., self.unit], []
        for model in np.ndindex(trains.shape[:-1]):
            row, repeat, half = model
            tested = self._tested(right[model], unseen[model])
            runs.append(Run(scenario.trained[row], tested, sample=repeat, half=half + 1))
        return runs

    def _deal(self, size: Floats) -> list[int]:
        """Each author's half, as `make_halves` deals: roughly the largest unit first."""
        shares = size / np.bincount(self.group, size)[self.group]
        members: list[list[tuple[int, float]]] = [[] for _ in size]
        for unit, *member in zip(
            *(a.tolist() for a in (self.unit, self.group, shares)), strict=True
        ):
            members[unit].append(tuple(member))
        lead = (1e-9 * self.rng.standard_normal(len(self.scenario.authors))).tolist()
        sizes = np.bincount(self.unit, shares, len(size)) * self.rng.uniform(0.3, 1.7, len(size))
        halves = [0] * len(size)
        for unit in np.argsort(-sizes).tolist():
            sign = -1 if sum([lead[group] * share for group, share in members[unit]]) > 0 else 1
            halves[unit] = 1 if sign > 0 else 2
            for group, share in members[unit]:
                lead[group] += sign * share
        return [halves[unit] for unit in self.unit.tolist()]

    def _split(self) -> list[Run]:
        """Models of other authors. They are equal on average, as the null of one split demands."""
        scenario = self.scenario
        sets = len(scenario.trained)
        own = scenario.likeness * self.rng.standard_normal((sets, 1, len(self.group), 1))
        own = (own + self._noise(assumed.WORD_BY_SYSTEM, sets, 1)) * self.words / 100
        right = own + self._right(np.zeros(1), np.zeros(scenario.styles), sets, SEEDS)
        return [
            Run(scenario.trained[row], self._tested(right[row, seed]), seed)
            for row, seed in np.ndindex(sets, SEEDS)
        ]
