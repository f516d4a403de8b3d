import dataclasses
import random
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import parsesweep
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.datasets.readers.trees import format_tree
from parsesweep.datasets.sentence import Sentence
from tests.conftest import unavailable
from tests.sweeps.support import cli, planned_store

GOLD = generate(GeneratedSettings(sentences=400, authors=40))


def write(path, sentences):
    path.write_text("".join(map(format_conll, sentences)), encoding="utf-8")
    return path


def mislabelled(seed, share):
    rng = random.Random(seed)
    for sentence in GOLD:
        labels = tuple("dep" if rng.random() < share else name for name in sentence.relations)
        yield dataclasses.replace(sentence, relations=labels)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "gold.conllu", GOLD)
    for seed in (8, 9, 10):
        write(tmp_path / f"good{seed}.conllu", mislabelled(seed, 0.1))
        write(tmp_path / f"poor{seed}.conllu", mislabelled(-seed - 5, 0.2))
    return tmp_path


def test_compare_scores_as_score_does_and_finds_the_better_system(files, few_figures):
    systems = "--system", "poor=poor*", "--system", "good=good*"
    done = cli(
        "compare", "gold.conllu", *systems, "--out", "out", "--group=gender", "--author=author"
    )
    assert done.code == 0 and "- good scores" in done.out
    results = pd.read_csv("out/report/results.csv").query("metric == 'las'")
    assert set(results.test_on) == {"F", "M", "all"}
    ours = results.query("architecture == 'good' and test_on == 'all'").value
    expected = [parsesweep.score("gold.conllu", f"good{n}.conllu")["las"] for n in (8, 9, 10)]
    assert list(ours) == pytest.approx(expected)
    findings = pd.read_csv("out/report/findings.csv").query("primary")
    assert list(findings.verdict) == ["none", "difference"]
    assert "test authors and seeds" in (files / "out/report/index.html").read_text()


def test_the_breakdown_has_recall_as_counted_word_by_word(files, few_figures):
    report = parsesweep.compare("gold.conllu", {"good": "good8*", "poor": "poor8*"}, "out")
    right = [
        truth == guess
        for gold, found in zip(GOLD, mislabelled(8, 0.1), strict=True)
        for word, (head, truth, guess) in enumerate(
            zip(gold.heads, gold.relations, found.relations, strict=True), 1
        )
        if head and abs(head - word) == 2
    ]
    wanted = "architecture == 'good' and by == 'dependency length' and bin == '2'"
    (row,) = report.breakdown.query(wanted).itertuples()
    assert (row.gold_found, row.gold) == (sum(right), len(right))
    assert (
        report.tests.query(
            "method == 'sentence-permutation' and metric == 'las_universal'"
        ).p.item()
        < 0.001
    )
    assert report.screen.sentences[0].text.startswith("In these runs, good scores")


def test_a_sentence_without_a_group_is_counted_and_stays_in_all(files, few_figures):
    attributes = {k: v for k, v in GOLD[0].attributes.items() if k != "gender"}
    write(files / "gold.conllu", [dataclasses.replace(GOLD[0], attributes=attributes), *GOLD[1:]])
    report = parsesweep.compare("gold.conllu", {"good": "good8*"}, "out", group="gender")
    counted = report.frames["data-counts"].set_index("what")["count"]
    assert counted["sentences in no group: no group label"] == 1
    assert report.frames["test-samples"]["test size"].item() == len(GOLD)


def test_brackets_are_compared_under_each_preset_as_score_counts_them(tmp_path, few_figures):
    gold, flat = tmp_path / "gold.mrg", tmp_path / "flat.mrg"
    gold.write_text("".join(format_tree(s) + "\n" for s in GOLD))
    trees = (dataclasses.replace(s, brackets=s.brackets[:3]) for s in GOLD[1:])
    flat.write_text("(())\n" + "".join(format_tree(s) + "\n" for s in trees))
    presets = ["standard", "del", "pen"]
    report = parsesweep.compare(gold, {"flat": flat}, tmp_path / "out", {"preset": presets})
    expected = [parsesweep.score(gold, flat, {"preset": preset})["f1"] for preset in presets]
    assert list(report.results.query("metric == 'f1'").value) == expected
    assert "scorer: preset" in set(report.frames["ranking"].choice)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--system", "good*"], "NAME=GLOB"),
        (["--system", "a=good*", "--system", "a=poor*"], "NAME=GLOB"),
        (["--system", "a=none*"], "no such file"),
        (["--system", "a=go*"], "gold file is among"),
        (["--system", "a=short"], "short: sentence 400 is missing"),
        (["--system", "a=good*", "--group", "gendre"], "gender"),
        (["--system", "a=good*", "--set", "punctuaton=false"], "punctuation"),
        (["--system", "old=good*", "--baseline", "olt"], "Did you mean 'old'"),
        (["--system", "a=good*", "--set", "metric=LAS"], "Did you mean 'las_universal'"),
        (["--system", "a=good*", "--metric", "mlas"], "align=true"),
        (["--system", "a=good*", "--margin", "0"], "between 0 and 100"),
        (["--system", "a=good*", "--set", "table={file='t.csv',key='k'}"], "`table.file`"),
    ],
)
def test_a_mistake_gets_an_error_and_no_report(files, arguments, message):
    write(files / "short", GOLD[:-1])
    done = cli("compare", "gold.conllu", *arguments, "--out", "out")
    assert done.code == 2 and message in done.err
    assert not (files / "out").exists()


@pytest.fixture
def treebanks(files):
    """Three gold files as UD names them, and two seeds of each system on each."""
    for number, code in enumerate(["aa_one", "aa_one_more", "bb_two"]):
        own = slice(130 * number, 130 * number + 130)
        (files / f"UD_{number}").mkdir()
        write(files / f"UD_{number}/{code}-ud-test.conllu", GOLD[own])
        write(files / f"UD_{number}/{code}-ud-train.conllu", GOLD[:5])
        for seed in (1, 2):
            (files / f"good/{code}").mkdir(parents=True, exist_ok=True)
            write(files / f"good/{code}/{seed}.conllu", list(mislabelled(seed, 0.1))[own])
            write(files / f"run-{seed}.{code}.out", list(mislabelled(-seed - 5, 0.2))[own])
    return ["UD_0", "UD_1", "UD_2"]


@pytest.mark.slow
def test_each_prediction_is_scored_against_the_treebank_in_its_path(treebanks, few_figures):
    systems = "--system", "good=good/{treebank}/*", "--system", "poor=run-*.out"
    aims = "--baseline=poor", "--margin=1", "--metric=las"
    done = cli("compare", *treebanks, *systems, *aims, "--out=out")
    assert done.code == 0, done.err
    results = pd.read_csv("out/report/results.csv").query("metric == 'las'")
    assert len(results) == 3 * 2 * 2
    assert "no test set (aa_one-ud-train.conllu" in Path("out/report/index.html").read_text()
    for row in results.itertuples():
        (gold,) = Path().glob(f"UD_*/{row.treebank}-ud-test.conllu")
        names = {"good": "good/{0}/{1}.conllu", "poor": "run-{1}.{0}.out"}
        found = names[row.architecture].format(row.treebank, row.seed)
        assert row.value == pytest.approx(parsesweep.score(gold, found)["las"])


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("poor8*", "poor8.conllu: it is not clear which treebank"),
        ("good/aa_one*/*", "bb_two-ud-test.conllu: no system has predictions"),
        ("bad/{treebank}", "stands for aa_one, aa_one_more, bb_two"),
    ],
)
def test_predictions_that_fit_no_treebank_are_explained(treebanks, pattern, message):
    done = cli("compare", *treebanks, "--system", f"a={pattern}", "--out=out")
    assert done.code == 2 and message in done.err


@pytest.mark.slow
def test_output_with_its_own_sentence_breaks_and_cycles_is_scored(files, few_figures):
    first, second, third, *rest = GOLD
    heads = (*first.heads, *(head and head + len(first) for head in second.heads))
    joined = Sentence(first.words + second.words, heads=heads)
    joined = dataclasses.replace(joined, relations=first.relations + second.relations)
    circle = dataclasses.replace(third, heads=(2, 1, *third.heads[2:]))
    write(files / "own", [joined, circle, *rest])
    done = cli("compare", "gold.conllu", "--system", "a=own", "--out=out")
    assert done.code == 2 and "align=true" in done.err
    report = parsesweep.compare("gold.conllu", {"a": "own"}, "out", {"align": True})
    wrong = sum(a != b for a, b in zip(circle.heads, third.heads, strict=True))
    expected = 100 * (1 - wrong / sum(map(len, GOLD)))
    assert wrong and report.results.query("metric == 'uas'").value.item() == pytest.approx(expected)


def test_compare_never_writes_over_a_study(files):
    _, store = planned_store(files)
    done = cli("compare", "gold.conllu", "--system", "a=good*", "--out", store.root)
    assert done.code == 2 and not store.report_folder.exists()


def test_the_latex_compiles_and_figures_are_drawn_whatever_a_system_is_called(files):
    if not shutil.which("pdflatex"):
        unavailable("needs pdflatex with booktabs")
    systems = {"[a]_1 & 50% $x^2$ \\input{#}": "good*", "<b>~{é": "poor*"}
    report = parsesweep.compare("gold.conllu", systems, "out", group="gender")
    folder = report.page.parent
    assert "<b>~" not in report.page.read_text()
    parts = [path.read_text() for path in (folder / "methods.tex", *folder.glob("tables/*.tex"))]
    for number, figure in enumerate(report.figures):
        shutil.copy(folder / f"figures/{figure.name}.pdf", files / f"{number}.pdf")
        parts.append(rf"\includegraphics{{{number}.pdf}}")
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (files / "all.tex").write_text("\\clearpage\n".join([start, *parts, r"\end{document}"]))
    done = subprocess.run(["pdflatex", "-interaction=batchmode", "all"], capture_output=True)
    assert done.returncode == 0, (files / "all.log").read_text(errors="replace")[-2000:]
