import hashlib
import importlib.metadata
import json
import re
import statistics

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import parsesweep
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.stats.inference.samples import draw_samples
from parsesweep.sweeps.analysis.study_results import read_study_results
from parsesweep.sweeps.report.formats.table import Entry
from parsesweep.sweeps.study.file import BUILT_IN
from tests.sweeps.report.invented import printed
from tests.sweeps.support import (
    STUDY,
    cli,
    filled_store,
    invent_results,
    planned_store,
    table_named,
)

SIX = ("grid.seed=[1,2,3,4,5,6]", "grid.train_on=[female,male,generic]")
# Correct words of 1,000 by seed: female always beats male; generic lies on both sides of each.
CORRECT = {
    "female": [810, 812, 814, 816, 818, 820],
    "male": [809, 810, 811, 812, 813, 814],
    "generic": [800, 825, 802, 830, 790, 807],
}

pytestmark = pytest.mark.usefixtures("quickly")


def invent_totals(plan, store, skip=lambda trial: False):
    def draw(axes, sentences):
        first = np.arange(len(sentences)) == 0
        return 1000 * first, 900 * first, CORRECT[axes["train_on"]][axes["seed"] - 1] * first

    invent_results(plan, store, draw, skip)


@pytest.fixture(scope="module")
def six(quickly, tmp_path_factory):
    """A store with six seeds of each training group, and its report."""
    plan, store = planned_store(tmp_path_factory.mktemp("six"), *SIX)
    invent_totals(plan, store)
    return store, parsesweep.report(store.root)


def test_the_table_has_means_spread_bold_and_superscripts(six):
    store, report = six
    table = table_named(report, "groups")
    assert [row[0].text for row in table.rows] == ["female", "male", "generic"]
    assert table.header[1:3] == [("female (F)", "UAS"), ("female (F)", "LAS")]
    assert table.rows[0][2::2] == [
        Entry("81.50", "±0.37", True, ("M",)),
        Entry("81.15", "±0.19", False, ("F",)),
        Entry("80.90", "±1.54"),
    ]
    assert table.rows[0][1::2] == [Entry("90.00", "±0.00", True)] * 3
    assert "9 comparisons: 9 seeds would" in table.notes[-1]
    latex = (store.report_folder / f"tables/{table.name}.tex").read_text()
    assert r"\textbf{81.50}\textsuperscript{M}" in latex
    assert "<b>81.50</b><sup>M</sup>" in (store.report_folder / "index.html").read_text()
    assert "81.50ᵐ" in printed(report, verbose=True)


def test_the_csv_files_hold_every_score_and_test(six):
    store, _ = six
    results = pd.read_csv(store.report_folder / "results.csv")
    assert list(results) == [
        *("trial", "treebank", "language", "balance", "train_on", "architecture", "seed"),
        *("rare_threshold", "data_seed", "test_on", "metric", "value"),
    ]
    assert len(results) == 18 * 3 * 4
    tests = pd.read_csv(store.report_folder / "tests.csv").query("metric == 'las_universal'")
    assert set(tests.method) == {"wilcoxon", "permutation", "bootstrap", "jackknife"}
    tests = tests.query("method == 'wilcoxon'")
    assert len(tests) == 9
    for test in tests.itertuples():
        differences = np.subtract(CORRECT[test.a], CORRECT[test.b])
        expected = stats.wilcoxon(differences, method=stats.PermutationMethod()).pvalue
        assert (test.p, test.difference) == pytest.approx((expected, differences.mean() / 10))
    assert tests.p_holm.min() == 9 * 2 / 64


def test_an_unfinished_sweep_says_what_is_missing(tmp_path):
    plan, store = planned_store(tmp_path, *SIX)
    assert "0 of 18 trials" in parsesweep.report(store.root).page.read_text()
    invent_totals(plan, store, skip=lambda trial: trial.axes["train_on"] == "male")
    report = parsesweep.report(store.root)
    assert "12 of 18 trials" in report.page.read_text()
    assert "18 of 54 scores are missing (train_on male)" in report.page.read_text()
    assert set(report.findings.query("primary").reading) == {"declined"}
    assert table_named(report, "groups").rows[0][4].text == "–"
    assert report.tests.query("b == 'male'").p.isna().all()
    assert json.loads(cli("status", store.root, "--json").out)["done"] == 12


def test_users_text_stays_text(tmp_path):
    name = "=<script>_50%&|"
    plan, store = planned_store(tmp_path, text=STUDY.replace("toy", f'"{name}"'))
    invent_totals(plan, store)
    assert "<script>" not in parsesweep.report(store.root).page.read_text()
    assert set(pd.read_csv(store.report_folder / "results.csv").treebank) == {f"'{name}"}


def test_a_new_report_removes_its_stale_files_only(tmp_path):
    for changes in ((), ("grid.rare_threshold=1",)):
        plan, store = planned_store(tmp_path, *changes)
        invent_totals(plan, store)
        parsesweep.report(store.root)
        (store.report_folder / f"mine{len(changes)}.tex").touch()
    assert len(list(store.report_folder.glob("tables/groups*.tex"))) == 1
    assert len(list(store.report_folder.glob("mine*"))) == 2


def test_the_replicability_study_gives_the_papers_tables_and_figure(catalog_data, tmp_path):
    text = (BUILT_IN / "replicability.toml").read_text()
    changes = ["grid.treebank=de_pcc", "grid.seed=[1,2]", "grid.rare_threshold=[1,10]"]
    changes += ["parsers.pcfgla.cycles=0", "treebanks.de_pcc.train_sentences=300"]
    plan, store = filled_store(tmp_path, *changes, text=text)
    assert len(plan.trials) == 6
    report = parsesweep.report(store.root)
    frame = report.results.query("metric == 'f1' and rare_threshold == 10")

    def mean(condition):
        values = frame.query(condition).value
        assert len(values) == 2
        return f"{values.mean():.2f}"

    assert [entry.text for entry in table_named(report, "treebanks").rows[0][:2]] == [
        "de_pcc",
        "300",
    ]
    modes = ["not function_labels", "function_labels and not functions", "functions"]
    for row, mode in zip(table_named(report, "function-labels").rows, modes, strict=True):
        expected = [mean(f"{mode} and preset == 'pen' and tags == '{t}'") for t in ("gold", "own")]
        assert [row[2].text, row[6].text] == expected
    assert [entry.text for entry in table_named(report, "scorer-settings").rows[0][1:7]] == [
        mean(f"{mode} and tags == 'own' and preset == '{preset}'")
        for mode in modes[1:]
        for preset in ("standard", "del", "pen")
    ]

    section_5 = {"tags": "own", "preset": "pen", "functions": True, "test_on": "all"}
    counts = [
        pd.DataFrame(store.trial(trial.key).counts(evaluation.key))
        for trial in plan.trials
        for evaluation in trial.evaluations
        if evaluation.axes == section_5
    ]
    samples = [
        statistics.fmean(
            200 * (s := c.iloc[drawn].sum()).matched / (s.gold + s.test) for c in counts
        )
        for drawn in draw_samples(len(counts[0]), 1)
    ]
    assert [entry.text for entry in table_named(report, "test-samples").rows[0][1:6]] == [
        f"{value:.2f}" for value in (*samples, max(samples) - min(samples))
    ]
    (figure,) = (figure for figure in report.figures if figure.name.startswith("thresholds"))
    gold, own = figure.panels[0].series
    assert (gold.label, own.x, f"{own.y[1]:.2f}") == (
        "gold tags",
        [1, 10],
        mean(f"{modes[0]} and preset == 'pen' and tags == 'own'"),
    )
    beside = report.frames["published-functions"].set_index("treebank")
    assert beside.source.to_dict().items() >= {
        ("de_pcc", "ours"),
        ("Swedish", "published, other data"),
    }
    assert f"{beside.loc['de_pcc', 'own tags allGF']:.2f}" == mean(
        "functions and preset == 'pen' and tags == 'own'"
    )
    assert not re.search(r'(src|href)="(?!data:|#)', report.page.read_text())


def test_every_table_is_a_frame_with_unrounded_numbers_and_a_signature(six, tmp_path):
    store, report = six
    table = table_named(report, "groups")
    frame = report.frames[table.name]
    assert frame["male (M) LAS sd"][0] == pytest.approx(np.std(CORRECT["male"], ddof=1) / 10)
    assert set(report.frames) == {path.stem for path in store.report_folder.glob("tables/*.md")}
    assert "done:18/18" in table.signature and frame.attrs["signature"] == table.signature
    for other in report.tables:
        assert "done:18/18" in (store.report_folder / f"tables/{other.name}.tex").read_text()
    plan, store = planned_store(tmp_path, *SIX, "parsers.transition.epochs=3")
    invent_totals(plan, store)
    assert read_study_results(plan, store).signature != table.signature


def test_the_methods_name_every_setting_checksum_and_version(tmp_path):
    (tmp_path / "mine.conllu").write_text("".join(map(format_conll, generate(GeneratedSettings()))))
    text = STUDY.replace("generated = { sentences = 800, authors = 40 }", 'files = "mine.conllu"')
    plan, store = planned_store(tmp_path, "grid.train_on=all", text=text)
    invent_results(plan, store, lambda axes, sentences: [np.ones(len(sentences), int)] * 3)
    table = parsesweep.report(store.root).frames["settings"]
    settings = dict(zip(table.Setting, table.Value, strict=True))
    assert hashlib.sha256((tmp_path / "mine.conllu").read_bytes()).hexdigest() in settings.values()
    assert set(plan.trials[0].training["settings"]) <= set(settings)
    assert (settings["seed"], settings["epochs"]) == ("1, 2", "2")
    assert settings["torch"] == importlib.metadata.version("torch")
    assert str(tmp_path) not in (store.report_folder / "methods.json").read_text()
