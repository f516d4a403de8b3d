"""Ranges, the candidates that are drawn from them, and the trials that they give."""

import numpy as np
import pytest
from scipy import stats

from parsesweep.infra.errors import InputError
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.analysis.forecast import forecast
from parsesweep.sweeps.analysis.notes import NoteKind
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.grid import expand
from tests.sweeps import own_parsers
from tests.sweeps.support import plan_of, write_study

STUDY = """[treebanks.toy]
generated = { sentences = 200, authors = 100 }
[grid]
architecture = ["transition", "graph"]
balance = "none"
train_on = "all"
seed = [1, 2]
[comparison]
budget = 3
[search.graph]
learning_rate = { low = 0.0005, high = 0.02, log = true }
dropout = { low = 0, high = 0.5 }
hidden_layers = { low = 1, high = 3 }
hidden_dim = [64, 128, 256]
"""


def drawn(folder, *changes, name="graph"):
    study = load_study(write_study(folder, STUDY), changes).study
    return expand(study).searches[name]["candidates"]


def test_candidates_are_the_same_everywhere(tmp_path):
    """Other values would train every search of every store again."""
    assert [list(one.values()) for one in drawn(tmp_path)] == [
        [0.00359, 0.398, 2, 64],
        [0.0065, 0.086, 1, 128],
        [0.00148, 0.024, 2, 256],
    ]


def test_a_larger_budget_or_a_further_setting_keeps_what_was_drawn(tmp_path):
    few, more = plan_of(tmp_path, text=STUDY), plan_of(tmp_path, "comparison.budget=5", text=STUDY)
    assert {trial.key for trial in few.trials} < {trial.key for trial in more.trials}
    wider = drawn(tmp_path, "search.graph.word_dim=[8,16]")
    assert all(a.items() < b.items() for a, b in zip(drawn(tmp_path), wider, strict=True))


def test_values_are_uniform_independent_and_short(tmp_path):
    candidates = drawn(tmp_path, "comparison.budget=1000", "grid.seed=1", "grid.architecture=graph")
    rate, dropout, layers, width = np.array([list(one.values()) for one in candidates]).T
    assert stats.kstest(rate, stats.loguniform(0.0005, 0.02).cdf).pvalue > 0.01
    assert stats.kstest(dropout, stats.uniform(0, 0.5).cdf).pvalue > 0.01
    for values, expected in ((layers, [1, 2, 3]), (width, [64, 128, 256])):
        found, counts = np.unique(values, return_counts=True)
        assert list(found) == expected and stats.chisquare(counts).pvalue > 0.01
    assert stats.spearmanr(rate, dropout).pvalue > 0.01
    assert all(float(f"{value:.3g}") == value for value in (*rate, *dropout))


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_each_built_in_parser_takes_its_own_ranges_but_for_what_the_study_fixes(tmp_path, name):
    first, *rest = ARCHITECTURES[name].ranges
    changes = f"grid.architecture={name}", "search={}"
    assert list(drawn(tmp_path, *changes, name=name)[0]) == [first, *rest]
    value = getattr(ARCHITECTURES[name].settings(), first)
    assert list(drawn(tmp_path, *changes, f"parsers.{name}.{first}={value}", name=name)[0]) == rest
    assert "epochs" not in ARCHITECTURES[name].ranges
    for setting, given in ARCHITECTURES[name].ranges.items():
        usual = getattr(ARCHITECTURES[name].settings(), setting)
        assert usual in given if isinstance(given, list) else given["low"] < usual < given["high"]


def test_each_system_has_the_budget_on_dev_data_with_a_seed_of_its_own(tmp_path):
    changes = "grid.rare_threshold=[0,1]", "grid.seed=[1,1000]", "grid.data_seed=[1,2]"
    plan = plan_of(tmp_path, *changes, text=STUDY)
    assert len({trial.key for trial in plan.candidates}) == len(plan.candidates) == 2 * 2 * 3
    assert {trial.training["settings"]["seed"] for trial in plan.candidates} == {1001}
    assert {one.part for trial in plan.tested for one in trial.evaluations} == {"test"}
    assert NoteKind.UNEQUAL_TUNING not in [note.kind for note in forecast(plan).notes]


def test_the_ranges_of_an_architecture_that_is_not_run_are_said_to_be_left_out(tmp_path):
    plan = plan_of(tmp_path, "grid.architecture=transition", text=STUDY)
    assert "[search.graph]: the grid does not run it" in plan.left_out


def test_equal_candidates_share_their_trials(tmp_path):
    changes = "search.graph={hidden_dim=[8,16]}", "grid.architecture=graph", "comparison.budget=9"
    plan = plan_of(tmp_path, *changes, text=STUDY)
    assert (len(plan.candidates), len(plan.tested), len(plan.distinct_trials())) == (9, 4, 6)


def test_a_class_declares_ranges_and_a_side_without_any_gets_a_warning(tmp_path):
    own_parsers.write_parsers(tmp_path)
    changes = "grid.architecture=[chain,classy]", "comparison.budget=4"
    with pytest.raises(InputError, match="no parser has a setting left to search"):
        plan_of(tmp_path, *changes, text=own_parsers.STUDY)
    with pytest.raises(InputError, match="chain declares no range"):
        plan_of(tmp_path, *changes, "search.chain={}", text=own_parsers.STUDY)
    declared = own_parsers.CLASS + '\n    ranges = {"side": ["left", "right"]}\n'
    (tmp_path / "classy.py").write_text(declared)
    plan = plan_of(tmp_path, *changes, text=own_parsers.STUDY)
    assert {trial.training["settings"]["side"] for trial in plan.candidates} == {"left", "right"}
    assert "classy is the best of 4 setting(s) on dev and chain of 1" in str(
        forecast(plan).notes[0]
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("word_dropout = { low = 2, high = 1 }", "low must lie below"),
        ("word_dropout = { low = 0, high = inf }", "low must lie below a finite high"),
        ("word_dropout = { low = 0, high = 1, log = true }", "must be above 0 with log"),
        ("word_dropout = { low = 0 }", "high: this setting is required"),
        ("word_dropout = { low = 0, hihg = 1 }", "Did you mean 'high'"),
        ("word_dropout = { low = -0.001, high = 9 }", "word_dropout must be at least 0"),
        ("word_dropout = 0.5", "0.5 is no range"),
        ("word_dropout = []", "must list some values"),
        ("word_dropout = [1, 1]", "each once"),
        ('word_dim = [8, "wide"]', "'wide' is not allowed"),
        ("word_dim = { low = 0.5, high = 8 }", "takes whole numbers"),
        ("schedule = { low = 0, high = 1 }", "is no number"),
        ("word_dropuot = [1, 2]", "Did you mean 'word_dropout'"),
        ("cycles = [1, 2]", "graph has no such setting"),
        ("seed = [1, 2]", "cannot be searched"),
    ],
)
def test_a_bad_range_is_refused_with_its_line(tmp_path, line, message):
    with pytest.raises(InputError, match=message) as refused:
        plan_of(tmp_path, text=STUDY + line)
    assert refused.value.line == STUDY.count("\n") + 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("comparison.budget=0", "budget must be from 1"),
        ("comparison.budget=1.5", "1.5 is not allowed"),
        ("comparison={}", "search.graph: has no budget"),
        ("search.grahp={}", "Did you mean 'graph'"),
        ("search.span.depth=[1,2]", "span has no such setting"),
        ("parsers.graph.dropout=0.1", "is also set under"),
        ("grid.dropout=[0.1,0.2]", "is also set under"),
        ("questions=candidate", "'candidate' is unknown"),
        ("grid.seed=auto placebo=19", 'cannot go with "auto"'),
        ("grid.seed=auto design=halves", 'set `repeats = "auto"`'),
        ("repeats=auto design=split", "belongs to repeated halves"),
    ],
)
def test_a_study_that_cannot_be_searched_or_staged_is_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        plan_of(tmp_path, *changes.split(), text=STUDY)
