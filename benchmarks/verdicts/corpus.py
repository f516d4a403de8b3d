"""A real corpus as users would bring it, with labels that mean nothing or a planted effect."""

import dataclasses
import functools
import random
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from benchmarks.verdicts.counting_parser import learn, parsed
from parsesweep.datasets.sentence import Sentence

SEEDS = range(1, 13)
_TRAINED_ON = 3
"""One in so many documents trains the models whose output is compared."""


class Corpus:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = [
            dataclasses.replace(s, group=None, document=s.document or s.file) for s in sentences
        ]
        documents = sorted({sentence.document for sentence in self.sentences})
        training = {*documents[::_TRAINED_ON]}
        self._train = [s for s in self.sentences if s.document in training]
        self.test = [s for s in self.sentences if s.document not in training]
        self.output = functools.cache(self._output)

    def _output(self, lexical: bool, seed: int) -> dict[int, Sentence]:
        """One model's parse of each test sentence, by that sentence's `id`."""
        moves = learn(self._train, seed, lexical)
        return {id(sentence): parsed(sentence, moves) for sentence in self.test}


def some_documents(sentences: Sequence[Sentence], size: int, rng: random.Random) -> list[Sentence]:
    """Whole documents at random, in their order, until they hold so many sentences."""
    sizes: dict[str | None, int] = {}
    for sentence in sentences:
        sizes[sentence.document] = sizes.get(sentence.document, 0) + 1
    chosen, held = set(), 0
    for document in rng.sample(list(sizes), len(sizes)):
        if held < size:
            chosen.add(document)
            held += sizes[document]
    return [sentence for sentence in sentences if sentence.document in chosen]


def labelled(
    sentences: Sequence[Sentence], rng: random.Random, by: str = "author"
) -> list[Sentence]:
    """Half of the authors, or of the documents, at random are the group a, and the others b."""
    owners = list(dict.fromkeys(getattr(sentence, by) for sentence in sentences))
    first = set(rng.sample(owners, len(owners) // 2))
    return [dataclasses.replace(s, group="ab"[getattr(s, by) not in first]) for s in sentences]


def relabelled(sentence: Sentence, wrong: Callable[[str], bool]) -> Sentence:
    """With the relation `orphan`, which no model predicts by itself, for some of its words."""
    relations = tuple("orphan" if wrong(name) else name for name in sentence.relations)
    return dataclasses.replace(sentence, relations=relations)


def right_share(gold: Sequence[Sentence], output: Mapping[int, Sentence]) -> float:
    arcs = [
        (a == b and x.partition(":")[0] == y.partition(":")[0])
        for s in gold
        for a, b, x, y in zip(
            s.heads, output[id(s)].heads, s.relations, output[id(s)].relations, strict=True
        )
    ]
    return sum(arcs) / len(arcs)


def write(path: Path, sentences: Sequence[Sentence], ids: Collection[str] = ()) -> Path:
    """`ids` are the comments that the file has, of `newdoc id`, `sent_id` and `speaker_id`."""
    lines, document = [], None
    for s in sentences:
        opens, document = s.document != document, s.document
        known = {"newdoc id": s.document if opens else None, "speaker_id": s.author}
        known["sent_id"] = s.attributes.get("sent_id")
        comments = {name: known[name] for name in ids} | {"label": s.group if ids else None}
        lines += [f"# {name} = {value}\n" for name, value in comments.items() if value]
        # The product's writer would take most of a study's time.
        rows = enumerate(zip(s.words, s.tags, s.heads, s.relations, strict=True), 1)
        lines += [f"{n}\t{w}\t_\t{t}\t_\t_\t{h}\t{r}\t_\t_\n" for n, (w, t, h, r) in rows]
        lines.append("\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines), encoding="utf-8")
    return path
