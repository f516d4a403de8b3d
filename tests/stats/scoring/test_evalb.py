import json
import random
from collections import Counter

import pytest

from parsesweep.infra.errors import InputError
from parsesweep.stats.scoring.brackets import bracket_metrics, bracket_totals, within
from parsesweep.stats.scoring.evalb import EvalbParams, count_evalb, read_params

TREE = "(ROOT (S (NP (NN a)) (VP (VB b))))\n"


@pytest.fixture
def totals(tmp_path):
    def score(gold, test, params=None, **options):
        (tmp_path / "gold").write_text(gold, encoding="utf-8")
        (tmp_path / "test").write_text(test, encoding="utf-8")
        return bracket_totals(count_evalb(tmp_path / "gold", tmp_path / "test", params, **options))

    return score


@pytest.mark.parametrize("number", range(45))
def test_every_count_equals_the_c_scorers(shared, number):
    folder = shared / "cases" / "evalb"
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    assert len(cases) == 45
    case = cases[number]
    params = read_params(folder / case["flags"][-1]) if "-p" in case["flags"] else EvalbParams()
    counts = count_evalb(
        folder / case["gold"],
        folder / case["pred"],
        params,
        dialect="spmrl" if case["tool"] == "evalb_spmrl" else "evalb",
        penalise_unparsed="-X" in case["flags"],
        functions=case["score_gf"],
    )
    assert params.cutoff == case["cutoff_len"]
    assert {name: int(counts[name].sum()) for name in case["totals"]} == case["totals"]
    for block, part in (("all", counts), ("cutoff", within(counts, params.cutoff))):
        found = bracket_totals(part) | bracket_metrics(part)
        assert {name: round(found[name], 2) for name in case[block]} == case[block]


def test_spmrl_counts_a_length_mismatch_as_a_complete_match_and_says_so(totals):
    tally = Counter()
    found = totals(TREE, "(ROOT (NN a))\n", dialect="spmrl", tally=tally)
    assert (found["valid"], found["complete"], found["gold"]) == (1, 1, 0)
    assert "complete match" in next(iter(tally))


def test_spmrl_records_a_one_word_mismatch_twice(totals):
    assert totals("(ROOT (NN a))\n", TREE, dialect="spmrl")["sentences"] == 2


def test_only_spmrl_deletes_an_unlabelled_root_by_way_of_none(totals):
    tree, params = TREE.replace("ROOT", ""), EvalbParams(delete_labels=("-NONE-",))
    assert totals(tree, tree, params)["gold"] == 4
    assert totals(tree, tree, params, dialect="spmrl")["gold"] == 3


def test_the_twelfth_error_stops_the_run(totals):
    wrong = TREE.replace("a)", "x)")
    assert totals(TREE * 11, wrong * 11)["error"] == 11
    with pytest.raises(InputError, match=r"test:12: .*MAX_ERROR"):
        totals(TREE * 12, wrong * 12)


def test_an_unbalanced_line_is_a_sentence_in_error(totals):
    assert totals(TREE * 3, TREE[:-2] + "\n" + TREE[:-1] + ")\n" + TREE)["error"] == 2


def test_files_of_unequal_length_get_no_score(totals):
    with pytest.raises(InputError, match="gold:2: "):
        totals(TREE * 2, TREE)
    with pytest.raises(InputError, match="test:2: "):
        totals(TREE, TREE * 2)
    assert totals(TREE, TREE + "\n\n")["sentences"] == 1
    assert totals(TREE * 2, TREE, first=1)["sentences"] == 1


def test_the_penalty_belongs_to_the_spmrl_dialect(totals):
    with pytest.raises(InputError, match="spmrl"):
        totals(TREE, TREE, penalise_unparsed=True)


def test_parameter_files_are_read_as_evalb_reads_them(tmp_path):
    path, tally = tmp_path / "prm", Counter()
    path.write_bytes(
        b"# note\r\nLABELED 0\r\nDELETE_LABEL\tA # B \r\nEQ_LABEL a b\r\nEQ_WORD a\r\nCOLOUR 1\r\n"
    )
    assert read_params(path, tally) == EvalbParams(
        labeled=False, delete_labels=("A # B",), equal_labels=(("a", "b"),)
    )
    assert len(tally) == 2
    for text in ("CUTOFF_LEN many", TREE):
        path.write_text(text)
        with pytest.raises(InputError, match="prm:1: "):
            read_params(path)


def test_damaged_lines_give_counts_or_an_input_error(totals):
    rng = random.Random(1)
    params = EvalbParams(delete_labels=("Q",), quote_labels=("Q", "POS"))
    for _ in range(300):
        lines = []
        for tag in rng.sample(["Q", "POS"], 2):
            text = list(f"(ROOT (S ({tag} ') (NN a) (X ({tag} '))))")
            for _ in range(rng.randrange(3)):
                text[rng.randrange(len(text))] = rng.choice(["", "(", ")", " ", "x"])
            lines.append("".join(text) + "\n")
        try:
            found = totals(*lines, params, dialect=rng.choice(["evalb", "spmrl"]))
        except InputError:
            continue
        assert found["matched"] <= min(found["gold"], found["test"])
