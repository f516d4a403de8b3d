"""The parts of `constituency.py` that run in a process each: JSON in, JSON out."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from parsesweep.datasets.labels import strip_functions
from parsesweep.datasets.readers.trees import read_trees
from parsesweep.datasets.sentence import Bracket, Sentence
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.parsers.pcfgla import parser as pcfgla
from parsesweep.parsers.pcfgla.settings import Decoding, Settings
from parsesweep.parsers.protocol import Training
from parsesweep.stats.scoring.brackets import bracket_scores


def read(path: Path) -> list[Sentence]:
    return [strip_functions(sentence, TreeSettings()) for sentence in read_trees(path)]


def warm_up() -> dict[str, Any]:
    """Compiles or loads the kernels for both narrow and wide grammars."""
    trees = [Sentence(("a", "b"), ("A", "B"), brackets=(Bracket("ROOT", 0, 2),))]
    pcfgla.train(Settings(cycles=4, merge_share=0), Training(trees, trees, bracket_scores))
    return {}


def train(data: str, model: str, seed: int, cycles: int) -> dict[str, Any]:
    """Training counts reading the trees and saving the model, as the Berkeley parser's does."""
    warm_up()
    dev = read(Path(data, "dev.mrg"))
    dev_seconds = 0.0
    parse_sentences = pcfgla.PcfglaParser.parse

    def timed_parse(*arguments: Any) -> Any:
        nonlocal dev_seconds
        began = time.process_time()
        parses = parse_sentences(*arguments)
        dev_seconds += time.process_time() - began
        return parses

    pcfgla.PcfglaParser.parse = timed_parse
    began = time.process_time()
    training = Training(read(Path(data, "train.mrg")), dev, bracket_scores)
    parser = pcfgla.train(Settings(seed=seed, cycles=cycles), training).parser
    Path(model).mkdir(exist_ok=True)
    parser.save(Path(model))
    return {"train_seconds": time.process_time() - began - dev_seconds, "dev_seconds": dev_seconds}


def parse(trees: str, model: str) -> dict[str, Any]:
    """Loading counts all that the first sentence sets up. Parsing is timed with own tags."""
    warm_up()
    gold = read(Path(trees))
    sentences = [sentence.without_tree() for sentence in gold]
    began = time.process_time()
    parser = pcfgla.load(Path(model))
    parser.parse(sentences[:1])
    loaded = time.process_time()
    own = parser.parse(sentences)
    figures: dict[str, Any] = {
        "load_seconds": loaded - began,
        "parse_seconds": time.process_time() - loaded,
        "tally": {},
    }
    given = parser.parse(sentences, Decoding(tags="gold"))
    for tags, prefix, parses in (("own", "", own), ("gold", "gold_", given)):
        scores = bracket_scores(gold, parses.sentences)
        figures |= {prefix + key: scores[key] for key in ("f1", "tagging_accuracy")}
        figures["tally"] |= {f"{tags} tags, {phrase}": n for phrase, n in parses.tally.items()}
    return figures


if __name__ == "__main__":
    function: Any = {"warm_up": warm_up, "train": train, "parse": parse}[sys.argv[1]]
    json.dump(function(**json.load(sys.stdin)), sys.stdout)
