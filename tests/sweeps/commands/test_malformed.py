"""Scoring output that is no tree over the gold words."""

import csv
import dataclasses
import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.datasets.readers.trees import format_tree
from parsesweep.datasets.sentence import Sentence
from parsesweep.infra.errors import InputError
from parsesweep.sweeps.commands.compare import compare
from parsesweep.sweeps.commands.score import score
from tests.sweeps.support import cli

CHOICES = ("wrong", "repair")
SENTENCES = generate(GeneratedSettings(sentences=60, authors=20, mean_length=6))
ROWS = (
    "1\tThe\t_\tDET\t_\t_\t2\tdet\t_\t_\n2\tcat\t_\tNOUN\t_\t_\t3\tnsubj\t_\t_\n"
    "3\tsleeps\t_\tVERB\t_\t_\t0\troot\t_\t_\n4\there\t_\tADV\t_\t_\t3\tadvmod\t_\t_\n"
)
OTHERS = [
    f"1\t{word}\t_\tX\t_\t_\t2\tnsubj\t_\t_\n2\t{word}s\t_\tX\t_\t_\t0\troot\t_\t_\n"
    f"3\t!\t_\tX\t_\t_\t2\tpunct\t_\t_\n"
    for word in ("ant", "bee")
]
TREE = "(ROOT (S (NP (D The) (N cat)) (VP (V sleeps) (ADVP (A here)))))"
TREES = [f"(ROOT (S (NP (N {word})) (VP (V {word}s))))" for word in ("ant", "bee")]


def scores(folder, gold, found, **settings):
    """Under `wrong` and under `repair`."""
    (folder / "gold").write_text(gold, encoding="utf-8")
    (folder / "found").write_text(found, encoding="utf-8")
    files = folder / "gold", folder / "found"
    return [score(*files, settings | {"malformed": choice}) for choice in CHOICES]


def faults(result):
    start = "predicted: malformed: "
    return {k.removeprefix(start): n for k, n in result["notes"].items() if k.startswith(start)}


@pytest.mark.parametrize(
    ("name", "wrong", "repair", "well_formed", "fault"),
    [
        ("chatter", 100, 100, 100, "before sentence 1"),
        ("spaces", 60, 100, 66.67, "sentence 2"),
        ("missing-word", 60, 90, 66.67, "sentence 2 has 'books'"),
        ("changed-word", 60, 100, 66.67, "sentence 2 has 'book'"),
        ("missing-sentence", 60, 60, 66.67, "sentence 2 has 'Birds'"),
    ],
)
def test_the_known_cases(shared, name, wrong, repair, well_formed, fault):
    files = [shared / f"cases/files/09-{part}.conllu" for part in ("gold", name)]
    for choice, las in zip(CHOICES, (wrong, repair), strict=True):
        found = json.loads(cli("score", *files, "--json", "--set", f"malformed={choice}").out)
        assert (found["las"], round(found["well_formed"], 2)) == (las, well_formed)
        assert (found["sentences"], found["words"]) == (3, 10)
    refused = cli("score", *files)
    assert refused.code == 2 and fault in refused.err and "align" not in refused.err
    assert "malformed=wrong" in refused.err and "malformed=repair" in refused.err


def markdown(rows):
    table = "".join("| " + row.replace("\t", " | ") + " |\n" for row in rows.splitlines())
    return f"| ID | FORM |\n|---|---|\n{table}"


@pytest.mark.parametrize(
    ("written", "right", "counted"),
    [
        (ROWS.replace("\t", " "), 4, {"rows with spaces for tabs": 4}),
        (ROWS.replace("cat\t_\t", "cat _ "), 4, {"rows with spaces for tabs": 1}),
        (ROWS.replace("\n2", "\n\t2"), 4, {"rows that begin with a tab": 1}),
        (markdown(ROWS), 4, {"rows of a Markdown table": 4}),
        (ROWS.replace("NOUN\t_", "NOUN"), 4, {"rows with too few or too many columns": 1}),
        (ROWS.replace("\t_\t_\t", "\t_\t"), 4, {"rows with too few or too many columns": 4}),
        (
            ROWS.replace("_\t3\tnsubj", "3\tnsubj\t_"),
            4,
            {"rows with cells in the wrong columns": 1},
        ),
        (ROWS.replace("The", "the"), 4, {"words changed": 1}),
        (ROWS + "5\t.\t_\tX\t_\t_\t3\tpunct\t_\t_\n", 4, {"words added": 1}),
        (ROWS[: ROWS.index("4\t")], 3, {"words missing": 1}),
        (ROWS.replace("\t2\t", "\t9\t"), 3, {"words whose head is missing or out of range": 1}),
        (ROWS.replace("\n3", "\n\n3"), 4, {"sentences with other lines between their rows": 1}),
        (
            ROWS[ROWS.index("2\tcat") :],
            3,
            {"sentences whose words are not numbered from 1 in order": 1, "words missing": 1},
        ),
        ("Sorry, I cannot parse 4 words.\n", 0, {"sentences missing": 1}),
    ],
)
def test_damaged_rows_are_repaired_and_counted(tmp_path, written, right, counted):
    gold, found = ("\n".join([OTHERS[0], rows, OTHERS[1]]) for rows in (ROWS, written))
    wrong, repair = scores(tmp_path, gold, found)
    assert (wrong["las"], repair["las"]) == (60, 60 + 10 * right)
    assert faults(wrong) == faults(repair) == counted
    assert wrong["notes"]["predicted: malformed sentences"] == 1


@pytest.mark.parametrize(
    ("written", "matched", "test", "counted"),
    [
        (TREE[:-2], 4, 4, {"closing parentheses missing": 2}),
        (TREE + "))", 4, 4, {"closing parentheses too many": 2}),
        (TREE.replace("cat", "cats"), 4, 4, {"words changed": 1}),
        (TREE.replace("(D The) ", ""), 2, 4, {"words missing": 1}),
        (TREE.replace("(N cat)", "(ADJP (A big)) (N cat)"), 4, 4, {"words added": 1}),
        (TREE.replace("(D The) (N cat)", "The cat"), 4, 4, {"words without a tag": 2}),
        (TREE.replace("(VP", "(PP) (VP"), 4, 4, {"brackets without a word": 1}),
        (TREE.replace("(ADVP", "("), 3, 3, {"brackets without a label": 1}),
        ("I cannot (sorry).", 0, 0, {"sentences missing": 1}),
    ],
)
def test_damaged_brackets_are_repaired_and_counted(tmp_path, written, matched, test, counted):
    gold, found = ("\n".join([TREES[0], tree, TREES[1]]) for tree in (TREE, written))
    wrong, repair = scores(tmp_path, gold, found)
    assert [wrong[name] for name in ("matched", "gold", "test")] == [6, 10, 6 + test]
    assert [repair[name] for name in ("matched", "gold", "test")] == [6 + matched, 10, 6 + test]
    assert faults(wrong) == faults(repair) == counted


@pytest.mark.parametrize(
    "wrapped",
    [
        "Here you are (as asked):\n```\n{}\n```\nAnything else?",
        "1. The tree is: {} (I think)",
        "<answer>{}</answer>",
    ],
)
@pytest.mark.parametrize("layout", [" (", "\n    (", "\n("])
def test_talk_around_brackets_is_passed_over(tmp_path, wrapped, layout):
    trees = [TREES[0], TREE, TREES[1]]
    found = "\n".join(wrapped.format(tree.replace(" (", layout)) for tree in trees)
    for result in scores(tmp_path, "\n".join(trees), found):
        assert (result["f1"], result["well_formed"]) == (100, 100)
        assert result["notes"]["predicted: lines of other text passed over"]


def test_an_unclosed_tree_does_not_swallow_the_next(tmp_path):
    trees = [tree.removeprefix("(ROOT ")[:-1] for tree in (TREES[0], TREE, TREES[1])]
    found = "\n".join([trees[0][:-1], trees[1], trees[2] + ")"])
    wrong, repair = scores(tmp_path, "\n".join([TREES[0], TREE, TREES[1]]), found)
    assert (wrong["complete"], repair["f1"]) == (1, 100)


@pytest.mark.parametrize(("preset", "gold"), [("standard", 13), ("del", 10), ("pen", 10)])
@pytest.mark.parametrize("gap", ["(())\n", ""])
def test_no_preset_leaves_a_sentence_out(tmp_path, preset, gold, gap):
    found = f"{TREES[0]}\n{gap}{TREES[1]}\n"
    for result in scores(tmp_path, "\n".join([TREES[0], TREE, TREES[1]]), found, preset=preset):
        assert (result["gold"], result["valid"], round(result["well_formed"])) == (gold, 3, 67)


def test_conll_2009_is_never_scored_by_its_gold_columns(tmp_path):
    def rows(text, predicted):
        cells = [line.split("\t") for line in text.splitlines()]
        start = [[*row[:2], "_", "_", row[3], row[3], "_", "_"] for row in cells]
        arcs = [
            [row[6], predicted or row[6], row[7], "x" if predicted else row[7]] for row in cells
        ]
        return "".join(
            "\t".join([*a, *b, "_", "_"]) + "\n" for a, b in zip(start, arcs, strict=True)
        )

    gold = "\n".join([OTHERS[0], ROWS, OTHERS[1]])
    found = [rows(OTHERS[0], ""), rows(ROWS, "_"), rows(OTHERS[1], "1").replace("\t", " ")]
    assert [one["uas"] for one in scores(tmp_path, gold, "Sure:\n\n" + "\n".join(found))] == [
        30,
        30,
    ]


def test_what_cannot_go_with_malformed_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot go with align"):
        scores(tmp_path, ROWS, ROWS, align=True)
    with pytest.raises(InputError, match="holds constituency trees"):
        scores(tmp_path, ROWS, TREE)
    with pytest.raises(InputError, match="outside any tree"):
        scores(tmp_path, TREE, ROWS)


def test_align_is_advised_only_where_it_works(tmp_path):
    (tmp_path / "gold").write_text(ROWS)
    (tmp_path / "found").write_text(ROWS.replace("The", "Th").replace("cat", "ecat"))
    assert "set align=true" in cli("score", tmp_path / "gold", tmp_path / "found").err


def imperfect(sentence):
    """Some of its labels are wrong, and some of its brackets missing."""
    relations = tuple("dep" if n % 3 == 0 else r for n, r in enumerate(sentence.relations))
    brackets = tuple(b for n, b in enumerate(sentence.brackets) if n % 3 != 2)
    return dataclasses.replace(sentence, relations=relations, brackets=brackets)


def as_rows(sentence):
    return format_conll(
        Sentence(sentence.words, sentence.tags, None, sentence.heads, sentence.relations)
    )


def as_tree(sentence):
    return format_tree(sentence) + "\n"


def damaged(text, rng):
    pieces = re.split(r"(\s+|[()])", text)
    for _ in range(rng.choice([1, 1, 3, 20])):
        place = rng.randrange(len(pieces))
        new = ["", " ", "\t", "\n", "\n\n", "(", ")", "_", "0", "7", "é", "|", "#", "1-2", "9" * 30]
        pieces[place : place + rng.choice([1, 1, 12])] = [rng.choice([*new, rng.choice(pieces)])]
    return rng.choice(["".join(pieces)] * 4 + ["", text * 2, "Sorry.\n\n", text[: len(text) // 2]])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("malformed")


KINDS = {
    "rows": (as_rows, ("uas", "las", "las_universal", "clas"), ("sentences", "words")),
    "trees": (
        as_tree,
        ("precision", "recall", "f1", "tagging_accuracy"),
        ("valid", "gold", "words"),
    ),
}


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=40)
@given(seed=st.integers(0, 10**6), share=st.sampled_from([0, 0.2, 0.5, 1]))
def test_wrong_is_never_above_repair_and_the_denominator_stays(folder, kind, seed, share):
    rng, (write, metrics, totals) = random.Random(seed), KINDS[kind]
    chosen = rng.sample(SENTENCES, 8)
    gold, clean = "".join(map(write, chosen)), [write(imperfect(s)) for s in chosen]
    found = [damaged(text, rng) if rng.random() < share else text for text in clean]
    wrong, repair = scores(folder, gold, "".join(found))
    (folder / "found").write_text("".join(clean), encoding="utf-8")
    plain = score(folder / "gold", folder / "found")
    assert all(wrong[name] <= repair[name] for name in metrics)
    assert all(wrong[name] == repair[name] == plain[name] for name in totals)
    assert wrong["well_formed"] == repair["well_formed"]
    if found == clean:
        assert all(wrong[name] == repair[name] == plain[name] for name in metrics)
        assert wrong["well_formed"] == 100


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=20)
@given(seed=st.integers(0, 10**6))
def test_a_bad_sentence_does_not_shift_the_rest(folder, kind, seed):
    rng, write = random.Random(seed), KINDS[kind][0]
    gold = list(map(write, rng.sample(SENTENCES, 12)))
    bad = rng.sample(range(12), 3)
    found = [f"{damaged(text, rng)}\n\n" if n in bad else text for n, text in enumerate(gold)]
    assert scores(folder, "".join(gold), "".join(found))[0]["well_formed"] >= 75


def test_compare_shows_well_formedness_and_what_depends_on_the_repair(tmp_path, few_figures):
    (tmp_path / "gold.conllu").write_text("".join(map(as_rows, SENTENCES)))
    (tmp_path / "parser.conllu").write_text("".join(as_rows(imperfect(s)) for s in SENTENCES))
    texts = [as_rows(s).replace("\t", " " if n % 4 else "\t") for n, s in enumerate(SENTENCES)]
    (tmp_path / "chat.txt").write_text("Here they are:\n" + "".join(texts))
    systems = {"parser": tmp_path / "parser.conllu", "chat": tmp_path / "chat.txt"}
    report = compare(tmp_path / "gold.conllu", systems, tmp_path / "out", {"malformed": [*CHOICES]})
    alone = score(tmp_path / "gold.conllu", systems["chat"], {"malformed": "wrong"})
    screen = str(report.screen)
    assert f"25.00% for chat (LAS {alone['las_universal']:.2f})" in screen
    assert "1 finding depends on the repair. With malformed = repair, chat − parser" in screen
    with (tmp_path / "out/report/findings.csv").open() as file:
        rows = [
            (r["malformed"], r["primary"], float(r["difference"]) > 0) for r in csv.DictReader(file)
        ]
    assert rows == [("wrong", "True", False), ("repair", "False", True)]
