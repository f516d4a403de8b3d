"""Awkward dependency files through `score`."""

import json

import pytest

from tests.sweeps.support import cli


def conll(*trees):
    rows = (
        "".join(f"{n}\tw{n}\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for n, head in enumerate(heads, 1))
        for heads in trees
    )
    return "\n".join(rows)


def score(tmp_path, gold, predicted, *flags, encoding="utf-8"):
    (tmp_path / "gold").write_text(gold, encoding)
    (tmp_path / "predicted").write_text(predicted, encoding)
    return cli("score", tmp_path / "gold", tmp_path / "predicted", "--json", *flags)


def test_several_roots_and_crossing_arcs_are_scored(tmp_path):
    done = score(tmp_path, conll([0, 1, 0, 3], [3, 4, 0, 3]), conll([0, 1, 1, 3], [3, 3, 0, 3]))
    scores = json.loads(done.out)
    assert (scores["las"], scores["notes"]) == (75, {"gold: trees with several roots": 1})


@pytest.mark.parametrize(
    ("predicted", "place"),
    [
        (conll([0]), "gold:3: sentence 2"),
        (conll([0], [0, 1]).replace("w2", "other"), "predicted:3: sentence 2"),
        (conll([0], [2, 1]), "predicted:3: word 1"),
    ],
)
def test_a_prediction_that_does_not_fit_gets_its_place_and_no_score(tmp_path, predicted, place):
    done = score(tmp_path, conll([0], [0, 1]), predicted)
    assert (done.code, done.out) == (2, "") and place in done.err


def test_another_encoding_is_scored_once_it_is_named(tmp_path):
    text = conll([0]).replace("w1", "café")
    assert "`encoding`" in score(tmp_path, text, text, encoding="latin-1").err
    done = score(tmp_path, text, text, "--encoding=latin-1", encoding="latin-1")
    assert json.loads(done.out)["las"] == 100
