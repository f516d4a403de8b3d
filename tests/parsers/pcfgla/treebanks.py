"""Small random treebanks, and a way to train on them."""

import random

from parsesweep.datasets.sentence import Bracket, Sentence
from parsesweep.parsers.pcfgla.parser import train
from parsesweep.parsers.pcfgla.settings import Settings
from parsesweep.parsers.protocol import Training

RULES = {
    "ROOT": ["S", "S", "S P", "NP"],
    "S": ["NP VP", "NP VP", "VP", "S C S"],
    "VP": ["V", "V NP", "V NP PP", "V S"],
    "NP": ["N", "N", "D N", "D N", "D N N", "NP PP"],
    "PP": ["P NP"],
}
WORDS = {
    "N": ["dog", "cat", "saw", "walk", "kindness", "darkness", "sadness", "Oslo", "Lima"],
    "V": ["saw", "walk", "ran", "jumped", "barked", "looked"],
    "D": ["the", "a"],
    "P": ["in", "on"],
    "C": ["and"],
}


def tree(text):
    """A sentence from Penn brackets, exactly as they stand."""
    words, tags, brackets, unclosed = [], [], [], []
    tokens = text.replace("(", " ( ").replace(")", " ) ").split()
    while tokens:
        if tokens.pop(0) == ")":
            brackets[unclosed.pop()][2] = len(words)
        elif tokens[1] == "(":
            unclosed.append(len(brackets))
            brackets.append([tokens.pop(0), len(words), None])
        else:
            tags.append(tokens.pop(0))
            words.append(tokens.pop(0))
            tokens.pop(0)
    return Sentence(tuple(words), tuple(tags), brackets=tuple(Bracket(*b) for b in brackets))


def random_treebank(size, seed=0):
    generator = random.Random(seed)

    def expand(symbol, depth):
        if symbol in WORDS:
            words = WORDS[symbol]
            word = generator.choices(words, [2.0**-rank for rank in range(len(words))])[0]
            return f"({symbol} {word})"
        children = generator.choice(RULES[symbol][: 1 if depth > 5 else None]).split()
        return f"({symbol} {' '.join(expand(child, depth + 1) for child in children)})"

    return [tree(expand("ROOT", 0)) for _ in range(size)]


def exact_match(gold, predicted):
    same = sum(a.brackets == b.brackets for a, b in zip(gold, predicted, strict=True))
    return {"f1": 100 * same / len(gold)}


def trained_on(sentences, dev=(), checkpoint=None, report=lambda step, metrics: None, **settings):
    training = Training(sentences, dev, exact_match, report, checkpoint)
    return train(Settings(**settings), training)
