"""Null studies through `run`, each with models of its own. `planted` adds the effects."""

import dataclasses
import random
from collections import Counter
from pathlib import Path

from benchmarks.verdicts.corpus import labelled, write
from benchmarks.verdicts.trained import run_here
from benchmarks.where.compared import GAP, LESS_USED, NAMED, RENAMED, SPOILT, changed
from benchmarks.where.outputs import Outputs
from parsesweep.sweeps.report.build import Report

_GRID = {"architecture": "counting", "train_on": ["a", "b"], "balance": "random"}


def halves(outputs: Outputs, folder: Path, rng: random.Random, planted: bool) -> Report:
    """All three questions about groups, and one about a setting that only changes the seed."""
    _write(outputs, folder, rng, planted, documents=44)
    study = {"design": "halves", "repeats": 2, "grid": _GRID | {"stream": [0, 1]}}
    return _run(study, folder)


def placebo(outputs: Outputs, folder: Path, rng: random.Random, planted: bool) -> Report:
    """The own-group advantage on one split, which only placebo runs can test."""
    _write(outputs, folder, rng, planted, documents=44)
    study = {"placebo": 19, "questions": ["own-group-advantage"], "grid": _GRID | {"seed": 1}}
    return _run(study, folder, min_test_sentences=250)


def _write(
    outputs: Outputs, folder: Path, rng: random.Random, planted: bool, documents: int
) -> None:
    """The first 30 sentences of so many recordings of Naija, whose labels are dealt at random.

    The effects are planted in one group's gold trees, so that its objects are hard to parse.
    """
    sentences = outputs.parts("pcm_nsc")[1]
    every = list(dict.fromkeys(sentence.document for sentence in sentences))
    room, chosen = Counter(dict.fromkeys(rng.sample(every, documents), 30)), []
    for sentence in sentences:
        room[sentence.document] -= 1
        chosen += [dataclasses.replace(sentence, author=None)] * (room[sentence.document] >= 0)
    gold = labelled(chosen, rng, "document")
    if planted:
        for names, share in ((SPOILT, GAP), (RENAMED, LESS_USED)):
            gold = [changed(s, names, share * (s.group == "b"), rng.random) for s in gold]
    write(folder / "gold.conllu", gold, ["newdoc id"])


def _run(study: dict[str, object], folder: Path, **keys: object) -> Report:
    treebanks = {"gold": {"files": "gold.conllu", "group": "label", **keys}}
    return run_here(
        study | {"treebanks": treebanks, "constructions": NAMED, "examples": False}, folder
    )
