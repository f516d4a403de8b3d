"""Awkward files through `score`."""

import json
import os
import subprocess
import sys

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
        (conll([0]), "gold:3)"),
        (conll([0], [0, 1]).replace("w2", "other"), "predicted:3: sentence 2"),
        (conll([0]), "predicted: sentence 2 is missing"),
        ("", "predicted: sentence 1 is missing"),
        (conll([0, 1], [0]), "malformed=repair"),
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


def scores_of(*arguments):
    done = score(*arguments)
    assert done.code == 0, done.err
    return json.loads(done.out)


def test_a_prediction_that_is_no_tree_is_scored_word_by_word(tmp_path):
    scores = scores_of(tmp_path, conll([2, 0, 2], [0, 1, 1]), conll([2, 1, 2], [0, 9, "_"]))
    assert scores["uas"] == 50
    assert scores["notes"] == {
        "predicted: sentences that are no tree, scored word by word": 2,
        "predicted: words whose head is missing or out of range, counted as wrong": 2,
    }


def test_a_gold_tree_that_is_none_gets_no_advice_that_score_cannot_take(tmp_path):
    done = score(tmp_path, conll([2, 1]), conll([2, 0]))
    assert "gold:1: word 1 is part of a cycle" in done.err and "bad_trees" not in done.err


def test_the_predicted_columns_of_conll_2009_are_scored(tmp_path):
    row = "{}\tw\t_\t_\tN\tN\t_\t_\t{}\t{}\tSB\t{}\t_\t_\n".format
    gold = row(1, 2, "_", "_") + row(2, 0, "_", "_")
    scores = scores_of(tmp_path, gold, row(1, 2, 0, "SB") + row(2, 0, 0, "OA"))
    assert (scores["uas"], scores["las"]) == (50, 0) and "PHEAD" in str(scores["notes"])
    assert scores_of(tmp_path, gold, gold)["las"] == 100


@pytest.mark.parametrize("unparsed_first", [True, False])
def test_an_unparsed_sentence_of_conll_2009_is_not_scored_by_its_gold_head(
    tmp_path, unparsed_first
):
    row = "1\tw\t_\t_\tN\tN\t_\t_\t0\t{}\tSB\t{}\t_\t_\n\n".format
    unparsed, parsed = row("_", "_"), row(0, "SB")
    predicted = unparsed + parsed if unparsed_first else parsed + unparsed
    scores = scores_of(tmp_path, unparsed * 2, predicted)
    assert scores["uas"] == 50 and "head is missing" in str(scores["notes"])


def test_columns_are_for_the_file_that_they_fit(tmp_path):
    named = "--set=columns=[FORM,POS,HEAD,DEPREL]"
    assert scores_of(tmp_path, conll([2, 0]), "w1\tX\t2\tdep\nw2\tX\t0\tx\n", named)["las"] == 50
    assert "found 10 tab-separated columns, not 4" in score(tmp_path, *[conll([0])] * 2, named).err


@pytest.mark.parametrize(
    ("label", "note"), [("DEP", "only in case ('DEP' for 'dep')"), ("SB", "another scheme")]
)
def test_labels_that_gold_lacks_get_a_note(tmp_path, label, note):
    scores = scores_of(tmp_path, conll([0, 1]), conll([0, 1]).replace("dep", label))
    assert scores["las"] == 0 and note in "".join(scores["notes"])


def test_bracket_labels_in_another_case_get_a_note(tmp_path):
    tree = "(ROOT (S (NP (N ice)) (VP (V melts))))"
    assert "'np' for 'NP'" in "".join(scores_of(tmp_path, tree, tree.replace("NP", "np"))["notes"])


def test_clas_is_left_out_where_gold_has_no_content_relation(tmp_path):
    text = conll([0, 1]).replace("dep", "OBJA")
    assert "clas" not in scores_of(tmp_path, text, text)


def test_a_treebank_without_its_text_gets_a_note(tmp_path):
    text = conll([0, 1]).replace("w1", "_").replace("w2", "_")
    assert "every form is _" in "".join(scores_of(tmp_path, text, text)["notes"])


@pytest.mark.parametrize("flags", [(), ("--set=align=true",)])
@pytest.mark.parametrize(
    ("word", "named"),
    [("naï\u200bve", "ZERO WIDTH SPACE"), ("nаïve", "CYRILLIC")],
)
def test_a_difference_that_cannot_be_seen_is_named(tmp_path, word, named, flags):
    gold = conll([0]).replace("w1", "naïve")
    assert named in score(tmp_path, gold, gold.replace("naïve", word), *flags).err


@pytest.mark.parametrize("evalb", [False, True])
def test_a_folder_of_brackets_is_joined_and_its_readme_named(tmp_path, evalb):
    trees = ["(ROOT (S (N ice) (VP (V melts))))\n", "(ROOT (S (N tea) (VP (V cools))))\n"]
    (tmp_path / "gold").mkdir()
    for name, text in zip(("1", "2", "README"), [*trees, "Two trees.\n"], strict=True):
        (tmp_path / "gold" / name).write_text(text)
    (tmp_path / "predicted").write_text("".join(trees).replace("VP", "NP", 1))
    (tmp_path / "prm").write_text("DELETE_LABEL ROOT\n")
    flags = ["--evalb-params", tmp_path / "prm"] * evalb
    done = cli("score", tmp_path / "gold", tmp_path / "predicted", "--json", *flags)
    scores = json.loads(done.out)
    assert (scores["f1"], scores["notes"]) == (
        75,
        {"gold: files passed over, no trees (README)": 1},
    )


@pytest.mark.parametrize("indent", ["", "  "])
def test_evalb_says_that_trees_span_lines(tmp_path, indent):
    (tmp_path / "prm").write_text("LABELED 1\n")
    tree = "(S (N ice) (V melts))\n"
    gold = tree.replace(" (V", f"\n{indent}(V")
    assert "gold trees span" in score(tmp_path, gold, tree, "--evalb-params", tmp_path / "prm").err


def test_an_ascii_terminal_gets_replacement_characters_and_whole_json(tmp_path):
    (tmp_path / "gold").write_text(conll([0]).replace("dep", "žep"), "utf-8")
    (tmp_path / "predicted").write_text(conll([0]).replace("dep", "Žep"), "utf-8")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "parsesweep", "score", "gold", "predicted"]
    plain, as_json = (
        subprocess.check_output(command + flags, cwd=tmp_path, env=ascii_only)
        for flags in ([], ["--json"])
    )
    assert b"'?ep' for '?ep'" in plain and "'Žep'" in "".join(json.loads(as_json)["notes"])
