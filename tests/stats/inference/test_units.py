import numpy as np
import pytest

from parsesweep.datasets.sentence import Sentence
from parsesweep.stats.inference.units import joined_units, units_of


def sentence(word="a", **origin):
    return Sentence((word,), **origin)


def pattern(units):
    numbers = units.numbers.tolist()
    return [numbers.index(number) for number in numbers]


def test_the_unit_is_the_author_else_the_document_else_a_block():
    sentences = [
        sentence(author="x", document="1"),
        sentence("b", author="x", document="2"),
        sentence(document="x"),
        sentence("b", document="x"),
        sentence("x"),
        sentence("y"),
    ]
    assert pattern(*units_of([sentences])) == [0, 0, 2, 2, 4, 4]
    kinds = [units_of([sentences[start:]])[0].kind for start in (0, 2, 4)]
    assert kinds == ["author", "document", "block"]


def test_an_author_has_one_number_in_every_set():
    first, second = units_of([sentence(author=name) for name in names] for names in ("xy", "zyx"))
    assert first.numbers.dtype == np.int64
    assert first.numbers.tolist() == second.numbers[:0:-1].tolist()


def test_authors_of_one_document_are_one_unit_across_sets():
    first, second = units_of(
        [sentence(author=author, document=document) for author, document in own]
        for own in (["x1", "y2"], ["z3", "w1"])
    )
    assert pattern(joined_units([first, second])) == [0, 1, 2, 0]


@pytest.mark.parametrize(("sentences", "sizes"), [(19, [19]), (32, [11, 11, 10]), (600, [30] * 20)])
def test_sentences_without_ids_form_up_to_twenty_blocks_of_ten_or_more_neighbours(sentences, sizes):
    (units,) = units_of([[sentence(str(n)) for n in range(sentences)]])
    assert pattern(units) == np.repeat(np.cumsum([0, *sizes[:-1]]), sizes).tolist()


def test_a_set_is_named_if_nine_in_ten_words_have_an_id():
    sets = units_of([sentence(author="x")] * named + [sentence()] for named in (9, 8))
    assert [own.named for own in (*sets, joined_units(sets))] == [True, False, False]


def test_no_sentences_have_no_units():
    assert len(units_of([[]])[0].numbers) == 0
