"""Null studies through `compare`. Each gives its primary findings; `planted` adds an effect."""

import random
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import parsesweep
from benchmarks.verdicts.corpus import (
    SEEDS,
    Corpus,
    labelled,
    relabelled,
    right_share,
    some_documents,
    write,
)
from parsesweep.datasets.sentence import Sentence

GAP, GAIN, MARGIN = 6.0, 2.0, 2.0
"""In points of LAS."""
_TREEBANKS = 10
_Runs = Mapping[str, Sequence[Mapping[int, Sentence]]]
"""By system and seed: the parse of each sentence."""


def groups(
    corpus: Corpus, folder: Path, rng: random.Random, planted: bool, by: str = "author"
) -> pd.DataFrame:
    """`--group` without `--author`. The labels are dealt `by` speaker or by recording."""
    chosen = some_documents(corpus.test, 2500, rng)
    gold, output = labelled(chosen, rng, by), corpus.output(True, rng.choice(SEEDS))
    share = planted * GAP / 100 / right_share(chosen, output)
    found = [
        relabelled(output[id(s)], lambda _, g=own.group: g == "b" and rng.random() < share)
        for s, own in zip(chosen, gold, strict=True)
    ]
    ids = ["speaker_id", *(["newdoc id"] if by == "document" else [])]
    files = write(folder / "gold.conllu", gold, ids), {"parser": write(folder / "a.conllu", found)}
    return _primary(*files, folder, group="label")


def seeds(
    corpus: Corpus, folder: Path, rng: random.Random, planted: bool, runs: int = 1
) -> pd.DataFrame:
    """Both sides are the same parser, with so many seeds each."""
    outputs = [corpus.output(True, seed) for seed in rng.sample(SEEDS, 2 * runs)]
    gold = some_documents(corpus.test, 1000, rng)
    _write(folder, "t", gold, {"a": outputs[:runs], "b": outputs[runs:]}, planted * GAIN, rng)
    return _of_systems(folder)


def no_ids(corpus: Corpus, folder: Path, rng: random.Random, planted: bool) -> pd.DataFrame:
    gold = some_documents(corpus.test, 1000, rng)
    _write(folder, "t", gold, _exchanged(corpus, gold, rng), planted * GAIN, rng, ids=())
    return _of_systems(folder)


def at_the_margin(corpus: Corpus, folder: Path, rng: random.Random, planted: bool) -> pd.DataFrame:
    """On each of ten treebanks the systems differ by just the margin; if `planted`, not at all."""
    documents = sorted({sentence.document for sentence in corpus.test})
    rng.shuffle(documents)
    for number in range(_TREEBANKS):
        own = {*documents[number::_TREEBANKS]}
        gold = [sentence for sentence in corpus.test if sentence.document in own][::2]
        outputs = [corpus.output(True, seed) for seed in rng.sample(SEEDS, 4)]
        runs = {"a": outputs[:2], "b": outputs[2:]}
        _write(folder, f"t{number}", gold, runs, MARGIN * (not planted), rng)
    return _of_systems(folder, margin=MARGIN)


def translations(
    corpora: Mapping[str, Corpus], folder: Path, rng: random.Random, planted: bool
) -> pd.DataFrame:
    """The same documents are chosen, and change sides, in every language."""
    seed = rng.random()
    for name, corpus in corpora.items():
        same = random.Random(seed)
        gold = some_documents(corpus.test, 200, same)
        runs = _exchanged(corpus, gold, same)
        _write(folder, name, gold, runs, planted * GAIN, rng, ids=("newdoc id", "sent_id"))
    return _of_systems(folder)


def _exchanged(corpus: Corpus, gold: Sequence[Sentence], rng: random.Random) -> _Runs:
    """Two unlike parsers change sides at random from document to document, so neither is better."""
    swapped = {document: rng.random() < 0.5 for document in sorted({s.document for s in gold})}
    chosen = rng.sample(SEEDS, 2)
    return {
        side: [
            {id(s): corpus.output(swapped[s.document] == (side == "a"), seed)[id(s)] for s in gold}
            for seed in chosen
        ]
        for side in "ab"
    }


def _write(
    folder: Path,
    treebank: str,
    gold: Sequence[Sentence],
    runs: _Runs,
    loss: float,
    rng: random.Random,
    ids: Collection[str] = ("newdoc id",),
) -> None:
    """The system b is made to lose so many points."""
    write(folder / "gold" / f"{treebank}.conllu", gold, ids)
    for system, outputs in runs.items():
        for seed, output in enumerate(outputs):
            found = [output[id(sentence)] for sentence in gold]
            if system == "b" and loss:
                share = loss / 100 / right_share(gold, output)
                found = [relabelled(s, lambda _, p=share: rng.random() < p) for s in found]
            write(folder / system / treebank / f"{seed}.conllu", found)


def _of_systems(folder: Path, **terms: Any) -> pd.DataFrame:
    systems = {name: folder / name / "{treebank}" / "*.conllu" for name in "ab"}
    return _primary(sorted((folder / "gold").iterdir()), systems, folder, **terms)


def _primary(gold: Any, systems: Mapping[str, Path], folder: Path, **terms: Any) -> pd.DataFrame:
    return parsesweep.compare(gold, systems, folder / "out", **terms).findings.query("primary")
