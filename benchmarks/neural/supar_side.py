"""SuPar's speed with its default networks, in SuPar's own environment; see `turns.py`.

Times a few of the batches that it makes of the whole training and test sets, spread over the
sentence lengths. Its dependency parser takes each word's best head and searches for no tree,
which with an untrained network would cost more than it usually does.
"""

import copy
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from supar import BiaffineDependencyParser, CRFConstituencyParser
from supar.utils import Dataset
from turns import take_part

BATCH_TOKENS = 5000
OPTIONS = {"encoder": "lstm", "embed": None, "build": True, "update_steps": 1, "clip": 5.0}
OPTIONS |= {"partial": False, "punct": True, "tree": False, "proj": False, "mbr": True}
OPTIONS |= {"prob": False}


def warmed(
    step: Callable[[list[Any]], Any], dataset: Any, buckets: int, timed: int
) -> Callable[[], int]:
    def words(batch: Any) -> int:
        return sum(len(sentence.words) for sentence in batch.sentences)

    batches = list(dataset.build(BATCH_TOKENS, buckets).loader)
    batches.sort(key=lambda batch: words(batch) / len(batch.sentences))
    by_word = [batch for batch in batches for _ in range(words(batch))]
    chosen = [by_word[(2 * n + 1) * len(by_word) // (2 * timed)] for n in range(timed)]
    step([min(batches, key=words)])

    def work() -> int:
        step(chosen)
        return sum(map(words, chosen))

    return work


def main(data: Path) -> None:
    torch.manual_seed(1)
    train, test = (str(next(data.glob(f"{part}.*"))) for part in ("train", "test"))
    kind, features = (BiaffineDependencyParser, ["tag"])
    if train.endswith(".mrg"):
        kind, features = CRFConstituencyParser, ["char"]
    with tempfile.TemporaryDirectory() as folder:
        parser = kind.build(f"{folder}/model", train=train, feat=features, **OPTIONS)
    parser.optimizer = torch.optim.Adam(parser.model.parameters(), 2e-3, (0.9, 0.9))
    parser.scheduler = torch.optim.lr_scheduler.ExponentialLR(parser.optimizer, 1.0)
    training = warmed(parser._train, Dataset(parser.transform, train), 32, 3)
    for_parsing = copy.copy(parser.transform)
    for_parsing.eval()
    parsing = warmed(parser._predict, Dataset(for_parsing, test), 8, 3)
    size = sum(weights.numel() for weights in parser.model.parameters())
    take_part(training, parsing, parameters=size)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
