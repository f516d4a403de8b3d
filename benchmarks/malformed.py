"""The CPU time of `score --set malformed=repair`, on output of a usual size and ten times that.

    python -m benchmarks.malformed DATA

DATA is as for `python -m benchmarks`. Each training file is repeated up to the size.
"""

import argparse
import dataclasses
import itertools
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.sentence import Sentence, Tally
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.sweeps.commands.score import score
from parsesweep.sweeps.tasks.kinds import TASKS

SIZES = (1_000, 10_000)


def outputs(gold: Sequence[Sentence], write: Callable[[Sentence], str]) -> dict[str, list[str]]:
    rng = random.Random(1)
    vocabulary = [word for sentence in gold for word in sentence.words]

    def reworded(sentence: Sentence, share: float) -> str:
        words = (rng.choice(vocabulary) if rng.random() < share else w for w in sentence.words)
        return write(dataclasses.replace(sentence, words=tuple(words), source=None))

    clean = list(map(write, gold))
    return {
        "clean": clean,
        "a tenth of sentences missing, a tenth of words changed": [
            reworded(sentence, 0.1) for sentence in gold if rng.random() > 0.1
        ],
        "sentences in random order": rng.sample(clean, len(clean)),
        "every word replaced": [reworded(sentence, 1) for sentence in gold],
        "one sentence over and over": clean[:1] * len(clean),
        "characters in random order": ["".join(rng.sample(text, len(text))) for text in clean],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for (kind, task), size in itertools.product(TASKS.items(), SIZES):
        read = read_sentences(data / kind / f"train{task.suffix}", TreeSettings(), Tally())
        gold = list(itertools.islice(itertools.cycle(read), size))
        with tempfile.TemporaryDirectory() as folder:
            files = Path(folder, "gold"), Path(folder, "output")
            files[0].write_text("".join(map(task.format, gold)), encoding="utf-8")
            print(f"{kind}, {size:,} sentences, {sum(map(len, gold)):,} words")
            for name, texts in outputs(gold, task.format).items():
                files[1].write_text("".join(texts), encoding="utf-8")
                began = time.process_time()
                found = score(*files, {"malformed": "repair"})
                seconds = time.process_time() - began
                figures = f"score {found[task.metric]:.1f}, well-formed {found['well_formed']:.1f}"
                print(f"  {name}: {seconds:.2f} s ({figures})", flush=True)


if __name__ == "__main__":
    main()
