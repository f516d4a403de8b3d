"""UDPipe 1's parser as an architecture. Like `transition`, it reads the treebank's own tags."""

import dataclasses
import functools
import importlib.metadata
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ufal import udpipe

from parsesweep.datasets.sentence import Sentence
from parsesweep.parsers.protocol import Training, Workplace


class UDPipe:
    kind = "dependency"
    version = importlib.metadata.version("ufal.udpipe")

    @dataclass(frozen=True)
    class Settings:
        seed: int = 1
        iterations: int = 10
        hidden_layer: int = 200
        transition_system: Literal["projective", "swap", "link2"] = "projective"
        tag_column: Literal["upos"] = "upos"
        """With this setting, text that comes without tags gets guessed ones."""

    def __init__(self, settings: Settings, place: Workplace) -> None:
        self.settings = settings
        self.file = place.model / "model.udpipe"

    def train(self, training: Training) -> None:
        # UDPipe takes no seed, so ours chooses the order of the training sentences.
        sentences = list(training.train)
        random.Random(self.settings.seed).shuffle(sentences)
        names = ("iterations", "hidden_layer", "transition_system")
        options = [f"{name}={getattr(self.settings, name)}" for name in names]
        if any(sentence.heads.count(0) > 1 or _odd_root(sentence) for sentence in sentences):
            options.append("single_root=0")
        error = udpipe.ProcessingError()
        train, dev = (udpipe.Sentences(list(map(_theirs, s))) for s in (sentences, training.dev))
        model = udpipe.Trainer.train(
            "morphodita_parsito", train, dev, "none", "none", ";".join(options), error
        )
        if error.occurred():
            raise RuntimeError(error.message)
        self.file.write_bytes(model)

    @functools.cached_property
    def model(self) -> udpipe.Model:
        model = udpipe.Model.load(str(self.file))
        if model is None:
            raise RuntimeError(f"UDPipe cannot read {self.file.name}")
        return model

    def parse(self, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        for sentence in sentences:
            theirs, error = _theirs(sentence), udpipe.ProcessingError()
            if not self.model.parse(theirs, udpipe.Model.DEFAULT, error):
                raise RuntimeError(error.message)
            words = list(theirs.words)[1:]  # the first is the root
            heads, relations = zip(*((word.head, word.deprel) for word in words), strict=True)
            yield dataclasses.replace(sentence, heads=heads, relations=relations)


def _odd_root(sentence: Sentence) -> bool:
    """By default UDPipe refuses trees in which `root` is not the relation of the root alone."""
    arcs = zip(sentence.heads, sentence.relations, strict=True)
    return any((head == 0) != (relation == "root") for head, relation in arcs)


def _theirs(sentence: Sentence) -> udpipe.Sentence:
    theirs = udpipe.Sentence()
    for form, tag in zip(sentence.words, sentence.tags, strict=True):
        theirs.addWord(form).upostag = tag
    if sentence.heads is not None:
        for word, arc in enumerate(zip(sentence.heads, sentence.relations, strict=True), 1):
            theirs.setHead(word, *arc)
    return theirs
