"""Time and peak memory of `parsesweep report` for large studies, with slices and without.

    python -m benchmarks.report [trials] [treebanks] [groups] [tenfold] [--keep DIR]

trials: 1,008 trials with 5,000 sentences a test set. treebanks: 50 treebanks, with 3 systems of 5
seeds. groups: 16 groups in repeated halves. tenfold, only if named: the first with ten times the
seeds, which takes 15 GB of memory. The data is generated, and which words are right is drawn at
random: no model is trained.
"""

import argparse
import dataclasses
import functools
import os
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.datasets.readers.words import Labels, Words
from parsesweep.datasets.sampling.packing import unpack
from parsesweep.infra.provenance import provenance
from parsesweep.infra.store.contents import Store
from parsesweep.stats.scoring.attachment import ArcComparison, AttachmentScoring
from parsesweep.stats.scoring.breakdown import arc_breakdown
from parsesweep.stats.scoring.slices.arcs import arc_record
from parsesweep.stats.scoring.slices.frequency import vocabulary_of
from parsesweep.stats.scoring.slices.items import Items, pack_items
from parsesweep.sweeps.plan.corpus import Corpus
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.planner import make_plan

TEST_SENTENCES = 5000
LARGE = """
[treebanks.{name}]
generated = {{ language = "head-{name}", sentences = 32000, authors = 4000 }}
min_test_sentences = 5600
"""
SMALL = """
[treebanks.treebank_{number}]
files = "{number}.conllu"
min_test_sentences = 500
"""
GRID = (
    "".join(LARGE.format(name=name) for name in ("initial", "final"))
    + """
[grid]
architecture = ["transition", "graph"]
balance = ["garimella", "length-matched"]
rare_threshold = [0, 1, 5]
"""
)
STUDIES = {
    "trials": f"{GRID}seed = {list(range(1, 15))}",
    "treebanks": "".join(SMALL.format(number=number) for number in range(1, 51))
    + """
[grid]
architecture = "transition"
rare_threshold = [0, 1, 5]
seed = [1, 2, 3, 4, 5]
""",
    "groups": """design = "halves"
[treebanks.genres]
files = "genres.conllu"
group = "genre"
[grid]
architecture = "transition"
""",
    "tenfold": f"{GRID}seed = {list(range(1, 141))}",
}


def write_data(folder: Path, name: str) -> None:
    def write(stem: object, settings: GeneratedSettings, genres: int = 0) -> None:
        trees = []
        for sentence in generate(settings):
            kept = {"author": sentence.attributes["author"]}
            if genres:
                kept["genre"] = f"genre_{int(kept['author'].rpartition('a')[2]) % genres + 1}"
            trees.append(format_conll(dataclasses.replace(sentence, attributes=kept)))
        (folder / f"{stem}.conllu").write_text("".join(trees), encoding="utf-8")

    if name == "groups":
        write("genres", GeneratedSettings(sentences=4800, authors=320), genres=16)
    for number in range(1, 51) if name == "treebanks" else ():
        write(number, GeneratedSettings(sentences=700, authors=70, seed=number))


def accuracy(axes: dict[str, Any]) -> float:
    """It differs between treebanks and test groups, and a threshold of 1 helps on most."""
    place = zlib.crc32(f"{axes['treebank']} {axes['test_on']}".encode()) / 2**32
    return float(0.77 + 0.06 * place + 0.012 * place * (axes["rare_threshold"] == 1))


def fill(folder: Path) -> None:
    """The folder's name says which study."""
    study, store = folder / "study.toml", Store(folder / "out")
    study.write_text(f'name = "{folder.name}"\nmargin = 0.5\n{STUDIES[folder.name]}')
    write_data(folder, folder.name)
    with store.driving():
        plan = make_plan(load_study(study), store.put_data)

    @functools.cache
    def test_set(name: str) -> tuple[str, Words, dict[str, Any]]:
        lines = store.get_data(name).splitlines(keepends=True)[:TEST_SENTENCES]
        gold = unpack(content := b"".join(lines))
        record = {"tally": {}, "breakdown": arc_breakdown(gold, gold, AttachmentScoring())}
        return store.put_data(content), Words.of(gold), record

    vocabulary = functools.cache(lambda name: vocabulary_of(unpack(store.get_data(name))))

    @functools.cache
    def all_right(test: str, train: str) -> Items:
        words = test_set(test)[1]
        return arc_record(
            ArcComparison(words, words, AttachmentScoring()), False, vocabulary(train)
        )

    rng = np.random.default_rng(0)
    for trial in plan.trials:
        place = store.trial(trial.key)
        place.finish_training({"tally": {}, "provenance": provenance()}, lambda model: None)
        for number, evaluation in enumerate(trial.evaluations):
            digest, words, record = test_set(evaluation.test)
            trial.evaluations[number] = dataclasses.replace(evaluation, test=digest)
            items = all_right(evaluation.test, trial.training["train"])
            right = rng.random(len(words.forms)) < accuracy(trial.axes | evaluation.axes)
            scored = ("uas", "las", "las_universal", "clas")
            items |= Items({name: items.counts[name] * right for name in scored})
            counts = {
                name: np.add.reduceat(own, words.starts, dtype=int)
                for name, own in items.counts.items()
            }
            place.put_items(evaluation.key, pack_items(items))
            place.finish_evaluation(evaluation.key, record, {"length": words.lengths} | counts)
    for kinds in plan.corpora.values():
        corpus = Corpus.load("dependency", kinds["dependency"], store.get_data)
        codes, names = corpus.tests.classes["test"]
        cut = Items(classes={"test": Labels(codes, [test_set(name)[0] for name in names])})
        first = np.arange(len(codes)) - np.searchsorted(codes, codes) < TEST_SENTENCES
        tests = (corpus.tests | cut).at(np.flatnonzero(first))
        kinds["dependency"] = dataclasses.replace(corpus, tests=tests).kept(store.put_data)
    plan.save(store)


def measure(folder: Path, *flags: str) -> str:
    if not (folder / "out/plan.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        # In a process of its own, since a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, "-m", "benchmarks.report", "--fill", folder], check=True)
    started = time.monotonic()
    command = [sys.executable, "-m", "parsesweep", "report", str(folder / "out"), *flags]
    with (folder / "printed.txt").open("wb") as printed:
        process = subprocess.Popen(command, stdout=printed)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(process.returncode)
    seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    figures = len(list(folder.glob("out/report/figures/*.pdf")))
    page = (folder / "out/report/index.html").stat().st_size / 1e6
    lines = (folder / "printed.txt").read_text(encoding="utf-8").splitlines()
    return (
        f"{' '.join([folder.name, *flags])}: "
        f"{seconds:.1f} s, {cpu:.1f} CPU s, {usage.ru_maxrss / 1024:,.0f} MB, "
        f"{figures} figures, a page of {page:.1f} MB, {len(lines)} lines in the terminal"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("studies", nargs="*", help=f"of {', '.join(STUDIES)}")
    parser.add_argument("--keep", type=Path, help="make the stores here, or use those that are")
    parser.add_argument("--fill", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.fill:
        fill(options.fill)
        return
    if unknown := set(options.studies) - set(STUDIES):
        parser.error(f"there is no study {unknown.pop()}")
    with tempfile.TemporaryDirectory() as temporary:
        for name in options.studies or list(STUDIES)[:-1]:
            for flags in (["--no-slices"], []):
                print(measure((options.keep or Path(temporary)) / name, *flags), flush=True)


if __name__ == "__main__":
    main()
