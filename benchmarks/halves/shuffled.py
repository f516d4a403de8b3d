"""Studies of a real treebank whose group labels are shuffled, with a tiny parser retrained in each.

    python -m benchmarks.halves.shuffled FOLDER [--studies 100] [--treebank pcm_nsc]

Each study's counts are saved in FOLDER, so a second call trains only what is missing.
"""

import argparse
import gc
import itertools
import operator
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.halves.rates import Rates, contrasts_of
from parsesweep.datasets.catalog import catalog_entry
from parsesweep.datasets.corpus.spec import TreebankSpec
from parsesweep.datasets.corpus.treebank import Treebank, load_treebank
from parsesweep.datasets.sampling.halves import make_halves
from parsesweep.datasets.sampling.placebo import with_shuffled_groups
from parsesweep.datasets.sentence import Sentence
from parsesweep.infra.settings import build
from parsesweep.parsers.registry import architecture_named
from parsesweep.stats.inference.estimator import estimate
from parsesweep.stats.inference.halves import Halves
from parsesweep.stats.inference.runs import Run, Scored
from parsesweep.stats.inference.units import Units, units_of
from parsesweep.sweeps.tasks.fitting import fit
from parsesweep.sweeps.tasks.preprocessing import Preprocessing

REPEATS = 4
TINY = {
    "word_dim": 8,
    "tag_dim": 8,
    "relation_dim": 8,
    "hidden_dim": 32,
    "hidden_layers": 1,
    "dropout": 0.0,
    "epochs": 2,
    "learning_rate": 0.03,
}


def train_study(treebank: Treebank, draw: int) -> dict[str, np.ndarray]:
    """By "training set, test set, repeat, half": right words, words and units, per sentence."""
    architecture, counts = architecture_named("transition"), {}
    halves = make_halves(with_shuffled_groups(treebank, draw), "random", draw, REPEATS)
    models = list(itertools.product(halves, treebank.groups))
    units = iter(units_of(half.unseen[name][g] for half, name in models for g in treebank.groups))
    for half, name in models:
        settings = architecture.settings(seed=half.repeat, **TINY)
        model, _ = fit(architecture, settings, Preprocessing(), half.split.train[name], [])
        for group in treebank.groups:
            gold = half.unseen[name][group]
            found = model.parser.parse([sentence.without_tree() for sentence in gold]).sentences
            columns = list(map(_right, gold, found)), list(map(len, gold)), next(units).numbers
            counts[f"{name},{group},{half.repeat},{half.half}"] = np.array(columns)
    return counts


def _right(gold: Sentence, found: Sentence) -> int:
    """LAS with subtypes alone, since all metrics take as long as a third of the parsing."""
    arcs = (zip(sentence.heads, sentence.relations, strict=True) for sentence in (gold, found))
    return sum(map(operator.eq, *arcs))


def load_study(path: Path) -> list[Run]:
    models: defaultdict[tuple[str, int, int], dict[str, Scored]] = defaultdict(dict)
    with np.load(path) as saved:
        for key, (right, words, units) in saved.items():
            train_on, test_on, repeat, half = key.split(",")
            scored = Scored(right[None], words[None], Units("author", units), words)
            models[train_on, int(repeat), int(half)][test_on] = scored
    return [Run(row, own, sample=repeat, half=half) for (row, repeat, half), own in models.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--treebank", default="pcm_nsc", help="a name in the catalog")
    options = parser.parse_args()
    table = catalog_entry(options.treebank).treebank | {"catalog": options.treebank}
    treebank = load_treebank(options.treebank, build(TreebankSpec, table))
    gc.freeze()  # or each collection walks the whole treebank
    options.folder.mkdir(parents=True, exist_ok=True)
    paths = [options.folder / f"{options.treebank}-{n + 1}.npz" for n in range(options.studies)]
    for draw, path in enumerate(paths, 1):
        if not path.exists():
            start, unfinished = time.process_time(), path.with_suffix(".part.npz")
            np.savez_compressed(unfinished, **train_study(treebank, draw))
            unfinished.rename(path)
            print(f"study {draw}: {time.process_time() - start:.1f} CPU s", flush=True)
    rates, contrasts = Rates(), contrasts_of(treebank.groups, treebank.groups)
    for runs in map(load_study, paths):
        rates.add({name: estimate(one, runs, Halves)[0] for name, one in contrasts.items()})
    print(rates.table(options.treebank))


if __name__ == "__main__":
    main()
