import numpy as np

from parsesweep.datasets.sentence import Sentence
from parsesweep.stats.inference.units import units_of


def sentence(word="a", **origin):
    return Sentence((word,), **origin)


def pattern(units):
    numbers = units.numbers.tolist()
    return [numbers.index(number) for number in numbers]


def test_the_unit_is_the_author_else_the_document_else_the_words():
    sentences = [
        sentence(author="x", document="1"),
        sentence("b", author="x", document="2"),
        sentence(document="x"),
        sentence("b", document="x"),
        sentence("x"),
        sentence("x"),
        sentence("y"),
    ]
    assert pattern(units_of(sentences)) == [0, 0, 2, 2, 4, 4, 6]
    names = [units_of(sentences[start:]).kind for start in (0, 2, 4)]
    assert names == ["author", "document", "sentence"]


def test_an_author_has_one_number_in_every_set():
    first, second = (units_of([sentence(author=name) for name in names]) for names in ("xy", "zyx"))
    assert first.numbers.dtype == np.int64
    assert first.numbers.tolist() == second.numbers[:0:-1].tolist()


def test_no_sentences_have_no_units():
    assert len(units_of([]).numbers) == 0
