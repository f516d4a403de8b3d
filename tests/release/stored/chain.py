"""A user's class. Its content is part of its trials' keys, so it must never change."""

from collections import Counter
from dataclasses import dataclass, replace


class Chain:
    kind = "dependency"

    @dataclass(frozen=True)
    class Settings:
        seed: int = 1

    def __init__(self, settings, place):
        self.seed, self.file = settings.seed, place.model / "relation"

    def train(self, training):
        counts = Counter(relation for s in training.train for relation in s.relations)
        self.file.write_text(counts.most_common()[self.seed][0])

    def parse(self, sentences):
        relation = self.file.read_text()
        for s in sentences:
            yield replace(s, heads=range(len(s)), relations=[relation] * len(s))
