"""How often the findings and each single test claim a difference in generated studies without one.

    python -m benchmarks.null_studies [--studies 1000] [--seed 1]

No parser is trained: counts per sentence are generated, and go the way that a report's do. A corpus
has ten times the test authors, and all splits and placebo draws of a study share it, so that their
training sets overlap as real ones do. The group labels mean nothing but for sentence length.

The rows are shares of studies. `found` plants the size that a study states as detectable in that
study; `found elsewhere` plants the median size that the earlier studies stated. `uncorrected` is a
question's p before Holm's correction. Rows named after a method are that single test.
"""

import argparse
import dataclasses
import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from parsesweep.stats.inference.comparisons import ALPHA, METHODS, compare
from parsesweep.stats.inference.contrasts import Block, Floats, estimate
from parsesweep.stats.inference.groups.splits import split_contrast
from parsesweep.stats.inference.questions import ABOUT_TRAINING, Asked, Blocks
from parsesweep.stats.inference.verdicts import Answer, Evidence, answer_all

Integers = NDArray[np.int64]

GROUPS = ("female", "male")
AUTHORS = (4, 10, 40)

# A log-normal fit to the 87 speakers of UD Naija-NSC: sentences, and words per sentence.
LOG_SIZE_MEAN = (4.51, 2.72)
LOG_SIZE_SD = (0.58, 0.35)
LOG_SIZE_CORRELATION = -0.34
LOG_LENGTH_SD = 0.67
MALE_LENGTH_FACTOR = 1.09

# Assumed, in points of LAS. All but the first two are standard deviations.
SCORE = 80.0
LOSS_PER_DOUBLED_LENGTH = 4.0
AUTHOR = 3.0
AUTHOR_BY_SYSTEM = 0.7
TRAINING_SAMPLE = 0.5
SEED = 0.4
# Of a single word; over n words they shrink by the root of n.
WORD = 50.0
WORD_BY_SYSTEM = 25.0
WORD_BY_RUN = 25.0
STYLES = 8
"""Author x system effects are the likeness, in so many traits, of test and training authors."""


@dataclass(frozen=True)
class Design:
    name: str
    seeds: int
    splits: int = 1
    folds: int = 1
    placebos: int = 0
    questions: Sequence[str] = ("test-gap", *ABOUT_TRAINING)
    training_sample: float = TRAINING_SAMPLE
    single_tests: bool = False


DESIGNS = (
    Design("one split", seeds=6, single_tests=True),
    Design("one split, no training-sample effect", seeds=6, training_sample=0, single_tests=True),
    Design("two splits", seeds=2, splits=2),
    Design("five splits", seeds=2, splits=5),
    Design("39 placebos", seeds=1, placebos=39, questions=("own-group-advantage",)),
    Design("five folds", seeds=3, folds=5),
)


class Corpus:
    """The first half of the authors is female, the second male."""

    def __init__(self, design: Design, authors: int, rng: np.random.Generator) -> None:
        self.design, self.rng = design, rng
        self.count = count = 2 * authors * (1 if design.folds > 1 else 10)
        first, second = rng.standard_normal((2, count))
        second = LOG_SIZE_CORRELATION * first + (1 - LOG_SIZE_CORRELATION**2) ** 0.5 * second
        self.sentences = np.ceil(np.exp(LOG_SIZE_MEAN[0] + LOG_SIZE_SD[0] * first)).astype(int)
        self.length = np.exp(LOG_SIZE_MEAN[1] + LOG_SIZE_SD[1] * second)
        self.length[count // 2 :] *= MALE_LENGTH_FACTOR
        self.words = self.sentences * self.length
        self.ease = AUTHOR * (4 - rng.gamma(4, size=count)) / 2  # skewed: some are far harder
        self.worth = rng.standard_normal(count)
        self.style = rng.standard_normal((count, STYLES))
        self._texts: dict[int, Floats] = {}

    def text(self, author: int) -> Floats:
        """(2, rows): the words of each sentence, and how many an average model gets right.

        The placebo test reads only totals, so there an author's text is one row.
        """
        if author not in self._texts:
            noise = self.rng.standard_normal((2, self.sentences[author]))
            spread = np.exp(LOG_LENGTH_SD * noise[0] - LOG_LENGTH_SD**2 / 2)
            words = np.maximum(1, np.rint(self.length[author] * spread))
            score = SCORE + self.ease[author] - LOSS_PER_DOUBLED_LENGTH * np.log2(words / 15)
            rows = np.stack([words, (score * words + WORD * noise[1] * np.sqrt(words)) / 100])
            self._texts[author] = rows.sum(axis=1, keepdims=True) if self.design.placebos else rows
        return self._texts[author]

    def run(self, shuffled: bool = False) -> list[Blocks]:
        labelled = self.rng.permutation(self.count) if shuffled else np.arange(self.count)
        return [self._split(labelled.reshape(2, -1), n) for n in range(self.design.splits)]

    def _split(self, groups: Integers, number: int) -> Blocks:
        """80/10/10 by author within each group; or folds, of which a tenth is the dev set."""
        order = self.rng.permuted(groups, axis=1)
        size, folds = order.shape[1], self.design.folds
        tested = size // folds if folds > 1 else size // 10
        pieces = []
        for fold in range(folds):
            turned = np.roll(order, -fold * tested, axis=1)
            pieces.append(self._parse(turned[:, :tested].ravel(), turned[:, tested + size // 10 :]))
        units, words, right = (
            np.concatenate(parts, axis=-1) for parts in zip(*pieces, strict=True)
        )

        female = np.isin(units, groups[0], kind="table")
        tests = {"female": female, "male": ~female}
        seeds = tuple(range(self.design.seeds))
        blocks = {}
        for test, rows in tests.items():
            lengths, owners = words[rows], units[rows]
            whole = np.tile(lengths, (len(seeds), 1))
            for system, part in zip(GROUPS, right.compress(rows, axis=-1), strict=True):
                block = Block(system, test, number, seeds, part, whole, owners, lengths)
                blocks[system, test] = block
        return blocks

    def _parse(self, tested: Integers, trained: Integers) -> tuple[Integers, Floats, Floats]:
        """Per row its author and words, and the words right as (systems, seeds, rows).

        Noise is normal and counts are not clipped, so that every effect keeps its stated size.
        """
        texts = [self.text(author) for author in tested.tolist()]
        units = np.repeat(tested, [text.shape[1] for text in texts])
        words, right = np.concatenate(texts, axis=1)
        shares = self.words[trained] / np.linalg.norm(self.words[trained], axis=1, keepdims=True)
        quality = self.design.training_sample * (shares * self.worth[trained]).sum(axis=1)
        taste = np.einsum("sa,sat->st", shares, self.style[trained]) / STYLES**0.5
        likeness = AUTHOR_BY_SYSTEM * (taste @ self.style.T)[:, units]
        shape = (len(GROUPS), self.design.seeds)
        points = (quality[:, None] + SEED * self.rng.standard_normal(shape))[..., None]
        noise = WORD_BY_RUN * self.rng.standard_normal((*shape, len(words)), np.float32)
        noise += WORD_BY_SYSTEM * self.rng.standard_normal((len(GROUPS), 1, len(words)), np.float32)
        right = right + ((points + likeness[:, None]) * words + noise * np.sqrt(words)) / 100
        return units, words, np.rint(right)


@dataclass
class Rates:
    hits: Counter[str] = field(default_factory=Counter)
    cases: Counter[str] = field(default_factory=Counter)
    detectable: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def count(self, name: str, hit: bool) -> None:
        self.hits[name] += hit
        self.cases[name] += 1

    def __getitem__(self, name: str) -> float:
        return self.hits[name] / self.cases[name]


def simulate(design: Design, authors: int, studies: int, seed: int) -> Rates:
    rng = np.random.default_rng([seed, authors, zlib.crc32(design.name.encode())])
    rates = Rates()
    for number in range(studies):
        corpus = Corpus(design, authors, rng)
        splits = corpus.run()
        placebos = [corpus.run(shuffled=True) for _ in range(design.placebos)]
        questions = [(question, *GROUPS) for question in design.questions]
        evidence = [_evidence(question, splits, placebos) for question in design.questions]
        answers = answer_all(evidence)
        _count_claims(rates, questions, answers)
        if design.single_tests:
            _count_single_tests(rates, splits[0]["female", "female"], splits[0]["male", "female"])

        # Each study plants an effect for one of its questions: they take turns, as do the signs.
        place, sign = number % len(questions), (-1) ** number
        asked, stated = questions[place], answers[place].detectable
        earlier = rates.detectable[asked[0]]
        sizes = {"found": stated, "found elsewhere": statistics.median(earlier or [0])}
        for name, size in sizes.items():
            if stated and size:
                found = _is_found(sign * size, asked, place, splits, evidence)
                rates.count(name, found)
                rates.count(f"{name}: {asked[0]}", found)
        for asked, answer in zip(questions, answers, strict=True):
            rates.detectable[asked[0]] += [answer.detectable] if answer.detectable else []
    return rates


def _evidence(
    question: str, splits: Sequence[Blocks], placebos: Sequence[Sequence[Blocks]]
) -> Evidence:
    real, *draws = (split_contrast(question, run, GROUPS, GROUPS) for run in (splits, *placebos))
    return Evidence(real, list(map(estimate, draws)), question in ABOUT_TRAINING)


def _count_claims(rates: Rates, questions: Sequence[Asked], answers: Sequence[Answer]) -> None:
    claims = {
        kind: kind in ABOUT_TRAINING and answer.basis in ("seeds", "single runs")
        for (kind, *_), answer in zip(questions, answers, strict=True)
        if answer.verdict == "difference"
    }
    rates.count("general claim", not all(claims.values()))
    rates.count("claim about these models", any(claims.values()))
    rates.count("any claim", bool(claims))
    for (kind, *_), answer in zip(questions, answers, strict=True):
        rates.count("declined", answer.verdict == "declined")
        rates.count(f"claim: {kind}", kind in claims)
        if (p := answer.inference.p) is not None:
            rates.count(f"uncorrected: {kind}", p <= ALPHA)


def _count_single_tests(rates: Rates, a: Block, b: Block) -> None:
    """The two models on one group's test set, uncorrected, as in a row of tests.csv."""
    runs = [
        dataclasses.replace(x, seeds=x.seeds[:1], part=x.part[:1], whole=x.whole[:1])
        for x in (a, b)
    ]
    found = {
        method: compare(*(runs if method == "sentence-permutation" else (a, b)), method)
        for method in METHODS
    }
    for method, inference in found.items():
        if method == "bootstrap":
            rates.count("bootstrap declined", inference.p is None)
        if inference.p is not None:
            rates.count(method, inference.p <= ALPHA)


def _is_found(
    size: float, asked: Asked, place: int, splits: Sequence[Blocks], evidence: Sequence[Evidence]
) -> bool:
    """The effect is added to the real run. The other questions and the placebos stay null."""
    kind, a, _ = asked

    def planted(block: Block) -> Block:
        gains = {
            "test-gap": block.test_on == a,
            "own-group-advantage": block.test_on == block.system,
            "training-group": block.system == a,
        }
        if not gains[kind]:
            return block
        return dataclasses.replace(block, part=block.part + size / 100 * block.whole)

    changed = [{key: planted(block) for key, block in blocks.items()} for blocks in splits]
    contrast = split_contrast(kind, changed, GROUPS, GROUPS)
    family = list(evidence)
    family[place] = dataclasses.replace(evidence[place], contrast=contrast)
    answer = answer_all(family)[place]
    return answer.verdict == "difference" and size * (answer.inference.difference or 0) > 0


def table(design: Design, columns: dict[int, Rates]) -> Iterable[str]:
    def row(name: str, cells: Iterable[str]) -> str:
        return f"| {name} | {' | '.join(cells)} |"

    yield row(design.name, (f"{authors} authors" for authors in columns))
    yield "|---" * (len(columns) + 1) + "|"
    for name in sorted({name for rates in columns.values() for name in rates.cases}):
        yield row(name, (f"{r[name]:.1%}" if r.cases[name] else "-" for r in columns.values()))
    for kind in next(iter(columns.values())).detectable:
        sizes = (statistics.median(rates.detectable[kind]) for rates in columns.values())
        yield row(f"median detectable: {kind}", (f"{size:.1f}" for size in sizes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--authors", type=int, nargs="+", default=AUTHORS, help="tested per group")
    names = [design.name for design in DESIGNS]
    parser.add_argument("--designs", nargs="+", default=names, choices=names, metavar="NAME")
    arguments = parser.parse_args()
    for design in DESIGNS:
        sizes = [authors for authors in arguments.authors if authors % design.folds == 0]
        if design.name in arguments.designs and sizes:
            columns = {n: simulate(design, n, arguments.studies, arguments.seed) for n in sizes}
            print(*table(design, columns), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
