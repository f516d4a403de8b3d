"""The papers' analyses under repeated halves, against sums over the store's own counts."""

import statistics

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from parsesweep.datasets.sampling.packing import unpack
from parsesweep.infra.store.contents import Store
from parsesweep.stats.inference.samples import draw_samples
from parsesweep.sweeps.plan.plan import Plan
from tests.sweeps.report.invented import GROUPS, report_of
from tests.sweeps.support import table_named

MODEL = ["data_repeat", "data_half", "seed"]


@pytest.fixture(scope="module")
def report(quickly, tmp_path_factory):
    """Each group's own models are two points better on it. Long sentences are harder."""

    def accuracy(axes, words):
        return 0.9 - 0.005 * np.minimum(words, 40) + 0.02 * (axes["train_on"] == axes["test_on"])

    return report_of(tmp_path_factory.mktemp("halves"), GROUPS, accuracy, "repeats=3")


@pytest.fixture(scope="module")
def sentences(report):
    """A row for each model and test sentence."""
    store, parts = Store(report.page.parents[1]), []
    for trial in Plan.load(store).trials:
        for evaluation in trial.evaluations:
            counts = pd.DataFrame(store.trial(trial.key).counts(evaluation.key))
            authors = [one.author for one in unpack(store.get_data(evaluation.test))]
            parts.append(counts.assign(author=authors, **trial.axes, **evaluation.axes))
    return pd.concat(parts)


def las(rows):
    return 100 * rows.las_universal.sum() / rows.words.sum()


@pytest.mark.parametrize("test_on", ["female", "male"])
def test_wilcoxon_pairs_the_models_of_a_half_on_the_text_of_both(report, sentences, test_on):
    differences = []
    for _, pair in sentences.query("test_on == @test_on").groupby(MODEL):
        female, male = (pair[pair.train_on == group] for group in ("female", "male"))
        assert set(female.author) != set(male.author)
        female, male = (
            female[female.author.isin(male.author)],
            male[male.author.isin(female.author)],
        )
        differences.append(las(female) - las(male))
    assert len(differences) == 6
    (test,) = report.tests.query("metric == 'las_universal' and test_on == @test_on").itertuples()
    assert (test.method, test.a, test.b) == ("wilcoxon", "female", "male")
    assert test.difference == pytest.approx(statistics.fmean(differences))
    assert test.p == pytest.approx(stats.wilcoxon(differences).pvalue)


def test_the_wilcoxon_table_spreads_over_all_models_and_names_its_pairs(report, sentences):
    table = table_named(report, "groups")
    own = sentences.query("train_on == 'female' and test_on == 'female'")
    scores = [las(rows) for _, rows in own.groupby(MODEL)]
    entry = table.rows[0][table.header.index(("female (F)", "LAS"))]
    assert entry.value == pytest.approx(statistics.fmean(scores))
    assert entry.deviation == pytest.approx(statistics.stdev(scores))
    assert entry.bold and entry.marks == ("M",)
    assert "over 6 model(s)" in table.notes[0] and "each repeat, half and seed" in table.notes[0]


def test_a_systems_deviation_is_over_all_its_models(report, sentences):
    scores = [las(rows) for _, rows in sentences.groupby(["train_on", *MODEL])]
    assert len(scores) == 12
    assert table_named(report, "systems").rows[0][1].deviation == pytest.approx(
        statistics.stdev(scores)
    )


def test_samples_come_from_all_the_test_text_of_the_first_model(report, sentences):
    first = sentences.query("train_on == 'female' and data_repeat == 1 and data_half == 1")
    (row,) = table_named(report, "test-samples").rows
    expected = [las(first.iloc[drawn]) for drawn in draw_samples(len(first), 1)]
    assert [entry.value for entry in row[1:5]] == pytest.approx(expected)
    assert row[7].value == len(first)
    assert any(figure.name.startswith("test-samples") for figure in report.figures)
