"""Small studies of generated counts, one for each way to a finding; see README.md."""

import dataclasses
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

import parsesweep
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from tests.conftest import drawing_one_figure
from tests.sweeps.support import invent_results, planned_store

FROZEN = Path(__file__).with_name("stored") / "frozen.csv"
NAMES = ["study", "treebank", "question", "a", "b"]
VALUES = ["difference", "low", "high", "p"]
AGES = ("young", "middle", "old")
SCORED_BY = ["treebank", "train_on", "test_on", "architecture"]

_TWO = "[treebanks.two]\ngenerated = { sentences = 1600, authors = 160 }\n"
_THREE = '[treebanks.three]\nfiles = "gold.conllu"\ngroup = "age"\nauthor = "writer"\n'
_MANY = "".join(
    f"[treebanks.t{n}]\ngenerated = {{ sentences = 600, authors = 120, seed = {n} }}\n"
    for n in range(1, 6)
)
_GRID = '[grid]\narchitecture = ["transition", "graph"]\nrare_threshold = [1]\n'
_BY_GENDER = _GRID + 'train_on = ["female", "male"]\n'
_BY_AGE = _GRID + f"train_on = {list(AGES)}\n"
_HALVES = 'design = "halves"\nrepeats = 3\n'
STUDIES = {
    "split": _TWO + _BY_GENDER + "seed = [1, 2, 3]\n",
    "splits": _TWO + _BY_GENDER + "seed = [1, 2]\ndata_seed = [1, 2, 3]\n",
    "splits of three groups": _THREE + _BY_AGE + "seed = [1, 2]\ndata_seed = [1, 2, 3]\n",
    "halves": _HALVES + _TWO + _BY_GENDER + "seed = [1]\n",
    "halves of three groups": _HALVES + _THREE + _BY_AGE + "seed = [1]\n",
    "placebos": 'placebo = 19\nquestions = ["training-group"]\n'
    + _TWO
    + '[grid]\narchitecture = "graph"\ntrain_on = ["female", "male"]\nseed = [1]\n',
    "across": _MANY
    + '[grid]\narchitecture = "graph"\ntrain_on = "generic"\nseed = [1, 2, 3]\n'
    + "rare_threshold = [0, 2]\n",
}


def frozen_values(name, folder):
    """The study's primary findings, and its mean scores in the column `difference`."""
    gold = _write_gold(folder)
    with drawing_one_figure():
        report = _compared(gold, folder) if name == "compare" else _reported(name, folder)
    findings = report.findings[report.findings["primary"]]
    results = report.results[report.results["metric"] == "las"]
    scores = results.groupby(SCORED_BY, as_index=False)["value"].mean()
    scores.columns = ["treebank", "a", "b", "question", "difference"]
    scores["question"] = "score of " + scores["question"]
    return pd.concat([findings, scores]).assign(study=name)[NAMES + VALUES].fillna({"b": ""})


def _generator(*names):
    return np.random.default_rng(zlib.crc32(repr(names).encode()))


def _write_gold(folder):
    gold = generate(GeneratedSettings(sentences=1800, authors=180))
    writers = list(dict.fromkeys(sentence.attributes["author"] for sentence in gold))
    with (folder / "gold.conllu").open("w", encoding="utf-8") as file:
        for sentence in gold:
            writer = writers.index(sentence.attributes["author"])
            file.write(f"# writer = w{writer}\n# age = {AGES[writer % 3]}\n")
            file.write(format_conll(dataclasses.replace(sentence, attributes={})))
    return gold


def _counts(axes, sentences):
    words = np.array(list(map(len, sentences)))
    ease = np.array([_generator(sentence.author).normal(0, 0.03) for sentence in sentences])
    share = 0.8 + ease - 0.003 * words + 0.02 * (axes["architecture"] == "graph")
    share += 0.03 * (axes["train_on"] in ("female", "old") and not axes.get("placebo"))
    right = _generator(sorted(axes.items())).binomial(words, share.clip(0, 1))
    return words, right, right


def _reported(name, folder):
    plan, store = planned_store(folder, text='name = "frozen"\n' + STUDIES[name])
    invent_results(plan, store, _counts)
    return parsesweep.report(folder / "out")


def _compared(gold, folder):
    for system, share in (("old", 0.2), ("new", 0.19)):
        for seed in (1, 2, 3):
            rng = _generator(system, seed)
            with (folder / f"{system}{seed}.conllu").open("w", encoding="utf-8") as file:
                for sentence in gold:
                    labels = np.where(rng.random(len(sentence)) < share, "dep", sentence.relations)
                    file.write(format_conll(dataclasses.replace(sentence, relations=tuple(labels))))
    systems = {system: folder / f"{system}?.conllu" for system in ("old", "new")}
    two = {"groups": {"young": ["young"], "older": ["middle", "old"]}}
    return parsesweep.compare(
        folder / "gold.conllu", systems, folder / "out", two, group="age", author="writer"
    )


if __name__ == "__main__":
    frames = []
    for study in (*STUDIES, "compare"):
        with tempfile.TemporaryDirectory() as scratch:
            frames.append(frozen_values(study, Path(scratch)))
    pd.concat(frames).to_csv(sys.argv[1], index=False, float_format="%.10g")
