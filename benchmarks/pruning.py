"""What pruning costs pcfgla in F1 and saves it in time, on the dev trees.

    python -m benchmarks.pruning DATA

DATA is as for `python -m benchmarks`. Parsing without pruning is feasible only for short
sentences, so those get a table of their own.
"""

import argparse
import time
from pathlib import Path

from benchmarks.steps.constituency_steps import read, warm_up
from parsesweep.parsers.pcfgla import parser as pcfgla
from parsesweep.parsers.pcfgla.settings import Decoding, Settings
from parsesweep.parsers.protocol import Training
from parsesweep.stats.scoring.brackets import bracket_scores

SHORT = 10


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("data", type=Path)
    folder = arguments.parse_args().data / "constituency"
    train, dev = read(folder / "train.mrg"), read(folder / "dev.mrg")
    warm_up()
    parser = pcfgla.train(Settings(seed=1), Training(train, dev, bracket_scores)).parser
    default = Decoding()
    short = [sentence for sentence in dev if len(sentence) <= SHORT]
    for gold, factors in ((dev, (100, 10, 1, 0.1, 0.01)), (short, (1, 0))):
        print(f"\n{len(gold):,} sentences of up to {max(map(len, gold))} words\n")
        print("| `coarse_pruning` | `fine_pruning` | F1 | CPU s | Notes |\n|---|---|---|---|---|")
        for factor in factors:
            coarse, fine = factor * default.coarse_pruning, factor * default.fine_pruning
            decoding = Decoding(coarse_pruning=coarse, fine_pruning=fine)
            began = time.process_time()
            parses = parser.parse([sentence.without_tree() for sentence in gold], decoding)
            seconds = time.process_time() - began
            f1 = bracket_scores(gold, parses.sentences)["f1"]
            notes = "; ".join(f"{phrase}: {count}" for phrase, count in parses.tally.items())
            print(f"| {coarse:.0e} | {fine:.0e} | {f1:.2f} | {seconds:.1f} | {notes} |", flush=True)


if __name__ == "__main__":
    main()
