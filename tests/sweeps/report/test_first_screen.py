"""What the page, the terminal and a notebook open with."""

import re

import numpy as np
import pandas as pd
import pytest
from rich.cells import cell_len

import parsesweep
from parsesweep.sweeps.report.words.names import upper_bound
from parsesweep.sweeps.study.file import BUILT_IN
from tests.sweeps.report.invented import (
    GROUPS,
    SETTINGS,
    first_screen,
    printed,
    report_of,
    write_treebanks,
)
from tests.sweeps.support import cli, filled_store, write_study

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quickly")]


@pytest.fixture(scope="module")
def gap_report(quickly, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gap")
    return report_of(folder, GROUPS, lambda axes, _: 0.8 + 0.03 * (axes["test_on"] == "male"))


def assert_one_screen(report):
    screen, lines = report.screen, printed(report).splitlines()
    assert 1 <= len(screen.sentences) <= 5
    assert sum(1 + len(block.lines) for block in screen.forest.blocks) <= 16
    assert len(screen.scores.rows) <= 6
    assert len(lines) <= 38 and max(map(cell_len, lines[:-1])) <= 100


def primary(report, **values):
    rows = report.findings.query("primary")
    (row,) = rows.loc[(rows[list(values)] == pd.Series(values)).all(axis=1)].itertuples()
    return row


def test_a_difference_names_the_better_side_and_a_null_its_bound(gap_report):
    report = gap_report
    gap, own = (primary(report, question=name) for name in ("test-gap", "own-group-advantage"))
    first, second, _ = report.screen.sentences
    assert first.text == (
        f"At equal length, male sentences are parsed {-gap.difference:.2f} LAS better than female "
        f"ones (95% interval {-gap.high:.2f} to {-gap.low:.2f})."
    )
    assert second.reading == "negligible" and second.text.startswith("Any advantage")
    assert own.bound < float(re.search(r"under ([\d.]+) LAS", second.text)[1]) <= own.bound + 0.1
    page = first_screen(report)
    assert "female with male text" in page and "Gold part-of-speech tags" in page
    assert page.index(first.text) < page.index("difference in LAS") < page.index("Treebank")
    assert first.text in report._repr_html_() and "Findings in full" not in report._repr_html_()
    assert first.text in (report.page.parent / "summary.txt").read_text()
    assert '<details class="section" open' not in report.page.read_text()
    assert_one_screen(report)


@pytest.mark.parametrize("bound", [0.001, 0.04, 0.3, 0.349, 2.0, 17.31])
def test_a_bound_is_rounded_up(bound):
    assert bound < float(upper_bound(bound)) <= bound + 0.1 + 1e-9


def test_many_treebanks_get_one_verdict_and_a_plot_of_their_own(tmp_path):
    def accuracy(axes, _):
        return 0.8 + {0: 0, 1: 0.02, 2: -0.01}[axes["rare_threshold"]]

    text = SETTINGS + write_treebanks(tmp_path, 11, sentences=60)
    report = report_of(tmp_path, text, accuracy, "grid.rare_threshold=[0,1,2]", "grid.seed=[1,2]")
    (sentence,) = report.screen.sentences
    mean = primary(report, treebank="(all)", a="1")
    assert f"1 scores {mean.difference:.2f} LAS more than the baseline 0" in sentence.text
    assert f"holds on at least {mean.higher_on} of the 11" in sentence.text
    assert [len(line.parts) for line in report.screen.forest.blocks[0].lines] == [11, 11]
    (full,) = (figure for figure in report.figures if figure.name.startswith("forest-"))
    assert [line.label for line in full.blocks[0].lines if "t11" in line.label]
    scores = report.results.query("metric == 'las_universal' and rare_threshold == 1")
    table = report.frames["systems-las_universal"].set_index("Treebank")["rare-word threshold 1"]
    assert table["t7"] == pytest.approx(scores.query("treebank == 't7'").value.mean())
    assert table["Macro-average"] == pytest.approx(scores.value.mean())
    assert report.screen.scores.rows[-1][0].text == "Macro-average"
    assert_one_screen(report)

    def sampled(report):
        return sum(figure.name.startswith("test-samples") for figure in report.figures)

    page = report.page.read_text()
    assert sampled(report) == 1 and "Of 11 figures, 1 is drawn" in page
    assert "Of 11 treebanks, 3 are drawn" in page
    whole = parsesweep.report(tmp_path / "out", all_figures=True)
    assert sampled(whole) == 11 and "--all-figures" not in whole.page.read_text()


def test_many_groups_get_one_sentence_a_question(tmp_path):
    def accuracy(axes, _):
        return 0.8 + {"genre2": 0.05, "genre5": -0.04}.get(axes["test_on"], 0)

    text = GROUPS.replace("[treebanks.toy]\ngenerated = { sentences = 400, authors = 80 }\n", "")
    report = report_of(tmp_path, text + write_treebanks(tmp_path, 1, 8, 256), accuracy)
    assert len(report.screen.sentences) == 3
    assert re.search(
        r"genre2 lies 5\.\d+ LAS above .* genre5 lies 4\.", report.screen.sentences[0].text
    )
    assert_one_screen(report)


def test_questions_beyond_five_sentences_are_counted(tmp_path):
    grid = "grid.rare_threshold=[0,1]", "grid.learning_rate=[0.001,0.01]", "grid.epochs=[1,2]"
    report = report_of(tmp_path, GROUPS, lambda axes, _: 0.8, *grid)
    assert len(report.screen.sentences) == 5
    assert re.fullmatch(
        r"Of the 2 findings on .+ and .+, \d .+\.", report.screen.sentences[-1].text
    )


def test_the_values_that_won_on_dev_are_named(tmp_path):
    def accuracy(axes, _):
        return 0.7 + 0.1 * (axes["learning_rate"] == 0.01)

    changes = "grid.learning_rate=[0.001,0.01]", "comparison.tune=[learning_rate]"
    text = SETTINGS + write_treebanks(tmp_path, 2)
    report = report_of(tmp_path, text, accuracy, *changes, "grid.rare_threshold=[0,1]")
    assert "Chosen on dev data: learning rate 0.01." in first_screen(report)
    assert "Chosen on dev data: learning rate 0.01." in printed(report)
    dev = pd.read_csv(report.page.parent / "dev.csv")
    assert set(dev.query("chosen").learning_rate) == {0.01}
    assert report.frames["tuning"]["dev score chosen"].between(79, 81).all()


def test_a_compared_setting_names_its_winner_and_draws_learning_curves(tmp_path):
    def accuracy(axes, _):
        return 0.5 + axes["train_sentences"] / 400 - 5 * abs(axes["learning_rate"] - 0.01)

    changes = "grid.learning_rate=[0.001,0.01,0.02]", "grid.train_sentences=[20,40,80]"
    report = report_of(tmp_path, SETTINGS + write_treebanks(tmp_path, 1), accuracy, *changes)
    assert "of the 3, learning rate 0.01 scores highest" in first_screen(report)
    assert "Results are for 80 training sentences." in report.screen.about
    (figure,) = (figure for figure in report.figures if figure.name == "learning-curves")
    best = figure.panels[0].series[1]
    assert list(best.x) == [20, 40, 80] and best.y == pytest.approx([55, 60, 70], abs=0.7)


def test_a_value_that_loses_to_the_baseline_is_named(tmp_path):
    text = SETTINGS + write_treebanks(tmp_path, 1)
    changes = "grid.rare_threshold=[0,1,2,3]", "comparison.baseline={rare_threshold=2}"
    report = report_of(
        tmp_path, text, lambda a, _: 0.8 - 0.1 * (a["rare_threshold"] == 1), *changes
    )
    (sentence,) = report.screen.sentences
    assert re.match(
        r"The baseline 2 scores [\d.]+ LAS more than rare-word threshold 1", sentence.text
    )


def test_findings_declined_for_one_cause_are_one_line(tmp_path):
    text = GROUPS + "[treebanks.other]\ngenerated = { sentences = 400, authors = 80, seed = 2 }\n"
    report = report_of(tmp_path, text, lambda axes, _: 0.8, skip=lambda trial: True)
    (sentence,) = report.screen.sentences
    assert sentence.reading == "declined" and "results are missing" in sentence.text
    assert first_screen(report).count("Unfinished") == 1


@pytest.mark.parametrize("accuracy", [0.1, 0.3])
def test_models_that_have_hardly_learnt_are_said_to_be_so(tmp_path, accuracy):
    report = report_of(tmp_path, GROUPS, lambda axes, _: accuracy)
    assert ("says nothing of working parsers" in first_screen(report)) == (accuracy < 0.2)


def test_the_demo_names_what_was_planted_and_warns_of_nothing(tmp_path):
    """With real parsers, but a third of them."""
    demo = (BUILT_IN / "demo.toml").read_text()
    changes = "grid.architecture=transition", "grid.rare_threshold=0", "margin=1.5"
    _, store = filled_store(tmp_path, *changes, "questions=[own-group-advantage]", text=demo)
    report = parsesweep.report(store.root)
    page = first_screen(report)
    assert "effect was planted in head_final" in page and "none in head_initial" in page
    assert [one.reading for one in report.screen.sentences] == ["difference", "negligible"]
    assert "stands out in the construction adpositional_phrase" in page
    assert "indeed planted in that construction" in page and not report.warnings
    assert "Beside the papers" not in report.page.read_text()
    assert "Wilcoxon" in printed(report, verbose=True) and "Wilcoxon" not in printed(report)
    assert_one_screen(report)


def test_a_gap_that_balancing_made_is_called_an_artefact(tmp_path):
    text = """
    questions = ["test-gap"]
    [treebanks.toy]
    generated = { sentences = 6000, authors = 600 }
    min_test_sentences = 900
    [grid]
    train_on = ["female", "male"]
    architecture = "transition"
    seed = [1, 2]
    balance = "garimella"
    """
    report = report_of(tmp_path, text, lambda _, words: np.maximum(0.1, 0.95 - 0.01 * words))
    readings = [sentence.reading for sentence in report.screen.sentences]
    assert readings[-1] == "artefact" and "difference" not in readings


def test_data_and_audit_describe_only_the_sets_that_were_trained_on(tmp_path):
    text = GROUPS.replace('design = "halves"\nrepeats = 2\n', "")
    report = report_of(tmp_path, text, lambda axes, _: 0.8, "grid.train_on=all", "grid.seed=1")
    data = report.frames["data"].query("balance != 'raw'").set_index("group")
    assert data.train.notna().to_dict() == {"female": False, "male": False, "all": True}
    audit = report.frames["audit"].set_index("group")["unknown words %"]
    assert audit.notna().to_dict() == {"female": False, "male": False, "all": True}


def test_a_plan_says_what_it_can_see_or_that_it_tests_nothing(tmp_path):
    def dry_run(text):
        return cli("run", write_study(tmp_path, text), "--dry-run", "--out", tmp_path / "out").out

    assert re.search(r"test-gap: can detect .* about \d", dry_run(GROUPS))
    assert "This plan tests nothing" in dry_run(SETTINGS + write_treebanks(tmp_path, 1))


def test_a_report_can_be_written_elsewhere_but_not_over_other_files(gap_report, tmp_path):
    out = gap_report.page.parents[1]
    before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    assert cli("report", out, "--to", tmp_path / "copy").code == 0
    assert (tmp_path / "copy/paper/main.tex").is_file()
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == before
    assert "new or empty folder" in cli("report", out, "--to", tmp_path).err
