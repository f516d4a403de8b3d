"""Time and memory as the work grows: ten times the data, a 500-word sentence, a million words.

    python -m benchmarks.scaling DATA [--arch NAME...]

DATA is as for `python -m benchmarks`. The large training set is the small one ten times over, in
which each copy has its own spelling of a third of the rare words, so the vocabulary grows too.
"""

import argparse
import dataclasses
import itertools
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from benchmarks.constituency import measure
from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.sentence import Bracket, Sentence, Tally
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.tasks.kinds import TASKS

LONG = 500
SHORTER_RUN = {"transition": ["--set=epochs=1"], "graph": ["--set=epochs=1"], "pcfgla": []}
SHORTER_RUN |= {"biaffine": ["--set=epochs=1"], "span": ["--set=epochs=1"]}


def copies(sentences: Sequence[Sentence], times: int) -> Iterator[Sentence]:
    counts = Counter(word for sentence in sentences for word in sentence.words)
    for copy, sentence in itertools.product(range(times), sentences):
        words = tuple(
            f"{copy}{w}" if copy and counts[w] < 3 and zlib.crc32(w.encode()) % 3 == 0 else w
            for w in sentence.words
        )
        yield dataclasses.replace(sentence, words=words, source=None, attributes={})


def long_sentence(sentences: Sequence[Sentence]) -> Sentence:
    words, tags = (
        tuple(item for s in sentences[:LONG] for item in getattr(s, name))[:LONG]
        for name in ("words", "tags")
    )
    if sentences[0].heads is None:
        return Sentence(words, tags, brackets=(Bracket("ROOT", 0, LONG), Bracket("S", 0, LONG)))
    return Sentence(
        words, tags, heads=tuple(range(LONG)), relations=("root", *["dep"] * (LONG - 1))
    )


def run(name: str, data: Path, work: Path) -> None:
    scorer = TASKS[kind := ARCHITECTURES[name].kind]
    train, test = (
        list(read_sentences(data / kind / f"{part}{scorer.suffix}", TreeSettings(), Tally()))
        for part in ("train", "test")
    )

    def file(stem: str, sentences: Iterable[Sentence]) -> Path:
        with (path := work / f"{stem}{scorer.suffix}").open("w", encoding="utf-8") as stream:
            stream.writelines(map(scorer.format, sentences))
        return path

    def command(label: str, *arguments: object) -> float:
        _, seconds, megabytes = measure([sys.executable, "-m", "parsesweep", *arguments], work)
        if label:
            print(f"| {name} | {label} | {seconds:.1f} | {megabytes:,.0f} |", flush=True)
        return seconds

    def fit(label: str, sentences: Iterable[Sentence], model: str) -> float:
        files = ["--train", file("train", sentences), "--dev", file("dev", test[:5])]
        return command(
            label, "train", "--arch", name, *files, "--out", work / model, *SHORTER_RUN[name]
        )

    fit("", train[:20], f"{name}-cold")
    idle = fit("train on 20 sentences", train[:20], f"{name}-tiny")
    once = fit(f"train on {len(train):,}", train, name)
    tenfold = fit(f"train on {10 * len(train):,}", copies(train, 10), f"{name}-large")
    print(f"| {name} | ratio, less the 20 sentences | {(tenfold - idle) / (once - idle):.1f} | |")
    long = long_sentence(train)
    fit(f"train on 500 and one of {LONG} words", [*train[:500], long], f"{name}-long")
    output = "-o", work / "parsed"
    command(f"parse one of {LONG} words", "parse", work / name, file("input", [long]), *output)
    for wanted in (100_000, 1_000_000):
        repeated = test * -(-wanted // sum(map(len, test)))
        label = f"parse {sum(map(len, repeated)):,} words"
        command(label, "parse", work / name, file("input", repeated), *output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--arch", nargs="+", choices=SHORTER_RUN, default=SHORTER_RUN)
    options = parser.parse_args()
    print("| Parser | Work | CPU s | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        for name in options.arch:
            run(name, options.data, Path(work))


if __name__ == "__main__":
    main()
