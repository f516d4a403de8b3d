"""A generated treebank, with dependencies and brackets, for the demo and for tests.

A sentence grows by phrases that attach to any head still open at its edge. The choice follows
nearness, the two words' classes and chance, so no parser is perfect and long sentences are harder.
Authors differ in their favourite words. Gender plays no part unless `effect` plants one.
"""

import itertools
import random
from dataclasses import dataclass, field
from typing import Literal

from ..infra.settings import added_later, require
from .sentence import Bracket, Sentence

_LEXICON_SIZES = {"NOUN": 400, "VERB": 120, "ADJ": 80, "ADP": 8, "DET": 3, "SCONJ": 2}
_SOUNDS = {"head-initial": ("ptkmnlrs", "aeiou"), "head-final": ("bdgzvhjw", "aäiöy")}
_ENDINGS = {"NOUN": "n", "VERB": "t", "ADJ": "l"}
_SENTENCES_PER_DOCUMENT = 10
_MOST_SENTENCES = 2_000_000
_FUNCTIONS = {"nsubj": "-SBJ", "obj": "-OBJ", "obl": "-ADV", "advcl": "-ADV"}
_MARKERS = {"all": ("ADP", "SCONJ"), "adpositional_phrase": ("ADP",)}
"""For each value of `effect_in`: the tags of the words that introduce its phrases."""


@dataclass(frozen=True)
class GeneratedSettings:
    language: Literal["head-initial", "head-final"] = "head-initial"
    sentences: int = 2000
    authors: int = 80
    """Every fourth is labelled F, the others M."""
    mean_length: float = 12.0
    seed: int | Literal["data_seed"] = 1
    """`data_seed` generates the treebank anew for each value of that axis."""
    effect: float = 0.0
    """The share of attachments in which authors labelled F prefer far heads to near ones."""
    effect_in: Literal["all", "adpositional_phrase"] = added_later("all")
    """The construction to which `effect` is confined. With `all`, clauses are affected too."""

    def __post_init__(self) -> None:
        require(self.authors >= 4, "authors", "must be at least 4")
        require(self.sentences >= self.authors, "sentences", "must be at least `authors`")
        require(self.sentences <= _MOST_SENTENCES, "sentences", "must be at most 2,000,000")
        require(4 <= self.mean_length <= 100, "mean_length", "must be from 4 to 100")
        require(0 <= self.effect <= 1, "effect", "must be from 0 to 1")


@dataclass(eq=False)
class _Word:
    form: str
    tag: str
    word_class: int
    relation: str
    before: list["_Word"] = field(default_factory=list)
    after: list["_Word"] = field(default_factory=list)

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.before + self.after)


def generate(settings: GeneratedSettings) -> list[Sentence]:
    lexicon = _lexicon(settings.language)
    planted = dict.fromkeys(_MARKERS[settings.effect_in], settings.effect)
    sentences = []
    for number in range(settings.authors):
        rng = random.Random(f"{settings.language} {settings.seed} {number}")
        name = f"g{settings.seed}-a{number}"
        gender = "F" if number % 4 == 0 else "M"
        author = _Author(lexicon, rng, planted if gender == "F" else {})
        for count in range(len(range(number, settings.sentences, settings.authors))):
            length = rng.gammavariate(4.75, settings.mean_length / 4.75)
            attributes = {
                "sent_id": f"{name}-s{count}",
                "author": name,
                "gender": gender,
                "document": f"{name}-d{count // _SENTENCES_PER_DOCUMENT}",
            }
            root = author.sentence(length)
            sentences.append(_linearise(root, settings.language == "head-final", attributes))
    return sentences


def _lexicon(language: str) -> dict[str, list[str]]:
    rng = random.Random(language)
    syllables = ["".join(pair) for pair in itertools.product(*_SOUNDS[language])]
    stems = ["".join(pair) for pair in itertools.product(syllables, repeat=2)]
    rng.shuffle(stems)
    lexicon = {
        tag: [stems.pop() + _ENDINGS.get(tag, "") for _ in range(size)]
        for tag, size in _LEXICON_SIZES.items()
    }
    lexicon["VERB"][3::8] = lexicon["NOUN"][3:120:8]  # words that are both noun and verb
    return lexicon


class _Author:
    def __init__(
        self, lexicon: dict[str, list[str]], rng: random.Random, far: dict[str, float]
    ) -> None:
        """`far` is the share of phrases that prefer a far head, by the tag of their marker."""
        self._lexicon, self._rng, self._far = lexicon, rng, far
        self._weights = {
            tag: list(
                itertools.accumulate(
                    rng.lognormvariate(0, 0.5) / rank for rank in range(1, len(words) + 1)
                )
            )
            for tag, words in lexicon.items()
        }

    def sentence(self, length: float) -> _Word:
        root = self._clause("root")
        while root.size() + 2.5 < length:
            if self._rng.random() < 0.8:
                phrase, marker = self._noun("nmod"), self._word("ADP", "case")
            else:
                phrase, marker = self._clause("acl"), self._word("SCONJ", "mark")
            phrase.before.insert(0, marker)
            head = self._choose_head(root, marker)
            if head.tag == "VERB":
                phrase.relation = "obl" if phrase.tag == "NOUN" else "advcl"
            head.after.append(phrase)
        return root

    def _choose_head(self, root: _Word, marker: _Word) -> _Word:
        edge = [root]
        while edge[-1].after:
            edge.append(edge[-1].after[-1])
        if self._rng.random() >= self._far.get(marker.tag, 0.0):
            edge.reverse()
        weights = [
            0.3**rank * (6 if head.word_class == marker.word_class else 1)
            for rank, head in enumerate(edge)
        ]
        return self._rng.choices(edge, weights)[0]

    def _word(self, tag: str, relation: str) -> _Word:
        words = self._lexicon[tag]
        rank = self._rng.choices(range(len(words)), cum_weights=self._weights[tag])[0]
        return _Word(words[rank], tag, rank % 2, relation)

    def _noun(self, relation: str) -> _Word:
        noun = self._word("NOUN", relation)
        for tag, dependent, share in (("DET", "det", 0.5), ("ADJ", "amod", 0.25)):
            if self._rng.random() < share:
                noun.before.append(self._word(tag, dependent))
        return noun

    def _clause(self, relation: str) -> _Word:
        verb = self._word("VERB", relation)
        verb.before.append(self._noun("nsubj"))
        if self._rng.random() < 0.6:
            verb.after.append(self._noun("obj"))
        return verb


def _linearise(root: _Word, head_final: bool, attributes: dict[str, str]) -> Sentence:
    """The head-final language mirrors the other, but its subjects too come first."""
    placed: list[tuple[_Word, _Word | None]] = []
    brackets: list[Bracket] = []

    def place(word: _Word, head: _Word | None) -> None:
        order = [*word.before, word, *word.after]
        if head_final:
            order.reverse()
            order.sort(key=lambda w: w is word or w.relation != "nsubj")
        if word.tag in ("NOUN", "VERB"):
            marked = any(child.tag in ("ADP", "SCONJ") for child in word.before)
            label = (("NP", "PP"), ("S", "SBAR"))[word.tag == "VERB"][marked]
            label += _FUNCTIONS.get(word.relation, "")
            brackets.append(Bracket(label, len(placed), len(placed) + word.size()))
        for member in order:
            if member is word:
                placed.append((word, head))
            else:
                place(member, word)

    place(root, None)
    placed.append((_Word(".", "PUNCT", 0, "punct"), root))
    brackets[0] = brackets[0]._replace(end=len(placed))
    positions = {word: position for position, (word, _) in enumerate(placed, 1)}
    return Sentence(
        words=tuple(word.form for word, _ in placed),
        tags=tuple(word.tag for word, _ in placed),
        heads=tuple(positions[head] if head else 0 for _, head in placed),
        relations=tuple(word.relation for word, _ in placed),
        brackets=(Bracket("ROOT", 0, len(placed)), *brackets),
        attributes=attributes,
    )
