"""Real treebanks, and what the built-in parsers make of them under several seeds."""

import dataclasses
import functools
import pickle
import tempfile
from pathlib import Path

import parsesweep
from parsesweep.datasets.catalog import catalog_entry
from parsesweep.datasets.corpus.spec import TreebankSpec
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.datasets.labels import strip_functions
from parsesweep.datasets.sentence import Sentence
from parsesweep.infra.settings import build
from parsesweep.sweeps.tasks.kinds import TASKS

SEEDS = range(1, 9)
_TRAINED_ON, _MOST_TRAINING, _MOST_TESTED, _LONGEST = 4, 1000, 60, 60
"""One in four documents gives up to 1,000 training sentences, and each other one 60 test sentences
of up to 60 words."""
_BRIEFLY = {"transition": {"epochs": 5}, "graph": {"epochs": 4}, "pcfgla": {"cycles": 2}}
"""Seeds differ much after so little training, which is the hard case."""


class Outputs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.parts = functools.cache(self._parts)
        self.parses = functools.cache(self._parses)

    def _parts(self, treebank: str) -> tuple[list[Sentence], list[Sentence]]:
        """The training and the test sentences."""
        spec = build(TreebankSpec, catalog_entry(treebank).treebank | {"catalog": treebank})
        documents: dict[str, list[Sentence]] = {}
        for s in load_treebank(treebank, spec).sentences:
            name = Path(s.document or s.file).stem
            if len(s) <= _LONGEST:
                bare = {"source": None, "attributes": {}, "group": None, "document": name}
                s = strip_functions(s, spec.trees) if s.brackets else s
                documents.setdefault(name, []).append(dataclasses.replace(s, **bare))
        ordered = [documents[name] for name in sorted(documents)]
        train = [s for own in ordered[::_TRAINED_ON] for s in own]
        test = [s for n, own in enumerate(ordered) if n % _TRAINED_ON for s in own[:_MOST_TESTED]]
        return train[:: -(-len(train) // _MOST_TRAINING)], test

    def _parses(self, treebank: str, parser: str, seed: int) -> dict[int, Sentence]:
        """One model's parse of each test sentence, by that sentence's `id`."""
        train, test = self.parts(treebank)
        if not (file := self._folder / f"{treebank}-{parser}-{seed}.pickle").exists():
            task = TASKS["constituency" if train[0].brackets else "dependency"]
            with tempfile.TemporaryDirectory() as folder:
                files = [Path(folder, name + task.suffix) for name in ("train", "dev")]
                for path, own in zip(files, (train[50:], train[:50]), strict=True):
                    path.write_text("".join(map(task.format, own)), encoding="utf-8")
                settings = {"seed": seed} | _BRIEFLY[parser]
                parsesweep.train(parser, *files, Path(folder, "model"), settings)
                found = parsesweep.load_model(Path(folder, "model")).parse(test).sentences
            file.write_bytes(pickle.dumps([dataclasses.replace(s, source=None) for s in found]))
        return dict(zip(map(id, test), pickle.loads(file.read_bytes()), strict=True))
