import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.oneway import anova_oneway

from parsesweep.stats.inference.contrasts import estimate
from parsesweep.stats.inference.estimates import Declined, Overall
from parsesweep.stats.inference.groups.splits import split_contrast, split_effects
from parsesweep.stats.inference.jackknife import jackknife_estimate
from tests.stats.blocks import parsed, scored

THREE = ["a", "b", "c"]


def one_system(samples):
    return {
        ("all", name): scored(scores, test_on=name, units=1000 * n + np.arange(len(scores)))
        for n, (name, scores) in enumerate(samples.items())
    }


def cell(rng, groups, accuracy=lambda system, test: 0.8, split=1, authors=8):
    return {
        (found.system, test): found
        for place, test in enumerate(groups)
        for found in parsed(
            rng,
            {system: accuracy(system, test) for system in groups},
            authors=authors,
            first_author=1000 * place + 10 * split,
            test_on=test,
            split=split,
        )
    }


@pytest.mark.parametrize("question", ["test-gap", "raw-gap"])
def test_equal_units_give_nearly_welchs_analysis_of_variance(question):
    rng = np.random.default_rng(1)
    shapes = {"a": (80, 2, 30), "b": (81, 5, 25), "c": (79, 3, 40), "d": (80, 1, 35)}
    samples = {name: rng.normal(*shape) for name, shape in shapes.items()}
    found = split_effects(question, [one_system(samples)], list(samples), ["all"])
    welch = anova_oneway(list(samples.values()))
    assert found.overall.p == pytest.approx(welch.pvalue, rel=0.03)
    first, *rest = samples.values()
    error = (stats.sem(first) ** 2 + sum(stats.sem(other) ** 2 for other in rest) / 9) ** 0.5
    lead = found.against_rest["a"]
    assert lead.difference == pytest.approx(first.mean() - np.mean(list(map(np.mean, rest))))
    assert lead.error == pytest.approx(error)


def test_the_detectable_size_of_an_overall_test_has_its_power_by_the_noncentral_f():
    size = Overall(0.0, 3, 20, shift=0.5).detectable(0.01)
    assert stats.ncf.sf(stats.f.isf(0.01, 3, 20), 3, 20, (size / 0.5) ** 2) == pytest.approx(
        0.8, abs=1e-3
    )


def test_a_groups_model_against_the_rest_equals_the_jackknife_of_that_contrast():
    blocks = cell(np.random.default_rng(2), THREE)
    contrast = [((1 if s == "b" else -0.5) / 3, block) for (s, _), block in blocks.items()]
    found = split_effects("training-group", [blocks], THREE, THREE).against_rest["b"]
    assert vars(found) == pytest.approx(vars(jackknife_estimate(contrast)))


def test_the_mean_own_advantage_over_splits_equals_the_jackknife_of_that_contrast():
    rng = np.random.default_rng(3)
    cells = [cell(rng, THREE, lambda s, t: 0.8 + 0.05 * (s == t), split) for split in (1, 2, 3)]
    contrast = [((1 if s == t else -0.5) / 9, b) for c in cells for (s, t), b in c.items()]
    found = split_effects("own-group-advantage", cells, THREE, THREE)
    expected = jackknife_estimate(contrast)
    assert found.overall.difference == pytest.approx(expected.difference)
    assert found.overall.error == pytest.approx(expected.error, rel=0.05)
    assert (found.samples, found.runs) == (3, 81)


def test_training_groups_over_splits_allow_for_the_authors_that_the_splits_share():
    rng = np.random.default_rng(4)
    cells = [cell(rng, THREE, split=split) for split in (1, 2, 3)]
    own, training = (
        split_effects(question, cells, THREE, THREE).against_rest["a"]
        for question in ("own-group-advantage", "training-group")
    )
    assert training.error > own.error


def test_two_training_groups_are_compared_on_all_that_was_parsed():
    blocks = cell(np.random.default_rng(5), ["a", "b", "generic"])
    names = ["a", "b", "generic"]
    expected = np.mean([blocks["a", t].scores - blocks["b", t].scores for t in "ab"])
    assert estimate(split_contrast("training-group", [blocks], names, names)) == pytest.approx(
        expected
    )
    found = split_effects("training-group", [blocks], names, names)
    leads = [lead.difference for lead in found.against_rest.values()]
    assert leads == pytest.approx([expected, -expected])


@pytest.mark.parametrize("groups", [THREE, THREE[:2]])
def test_incomplete_cells_are_left_out_and_small_groups_declined(groups):
    rng = np.random.default_rng(6)
    whole, late = cell(rng, groups), cell(rng, groups)
    del late["b", "a"]

    def gap(*cells):
        return split_effects("test-gap", cells, groups, groups).overall

    assert gap(whole, late) == gap(whole)
    assert gap(late) == Declined("missing")
    assert gap(cell(rng, groups, authors=2)).cause == "few units"
