"""Legal but unusual studies: the report is written, and says which settings it shows."""

import dataclasses
import functools
import random
import shutil
import zlib

import pytest

import parsesweep
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.datasets.sampling.packing import unpack
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.provenance import provenance
from parsesweep.infra.store.contents import Store
from parsesweep.sweeps.execution.reruns import baseline_store
from parsesweep.sweeps.report.sections.published import published_tables
from parsesweep.sweeps.tasks.kinds import TASKS
from tests.sweeps.support import cli, planned_store, table_named

BASE = """name = "shapes"
[treebanks.toy]
generated = { sentences = 300, authors = 40 }
[grid]
architecture = "transition"
seed = 1
"""
BOTH = "grid.architecture=[transition,graph]"
PLAIN = "treebanks.plain={files='mine.conllu'}"
GIVEN = "treebanks.toy={train='train.conllu',dev='dev.conllu',test='test.conllu'}"

pytestmark = pytest.mark.usefixtures("quickly")


def spoilt(sentence, rng, share):
    if sentence.brackets:
        kept = (bracket for bracket in sentence.brackets[1:] if rng.random() > share)
        return dataclasses.replace(sentence, brackets=(sentence.brackets[0], *kept))
    labels = tuple("dep" if rng.random() < share else name for name in sentence.relations)
    return dataclasses.replace(sentence, relations=labels)


def report_of(folder, *changes, skip=lambda axes: False):
    """From gold trees with random errors, of which `graph` makes fewer."""
    plan, store = planned_store(folder, *changes, text=BASE)
    sentences = functools.cache(lambda digest: unpack(store.get_data(digest)))
    for trial in plan.distinct_trials():
        if skip(trial.axes):
            continue
        scorer, trained = TASKS[trial.kind], store.trial(trial.key)
        trained.finish_training({"tally": {"x": 1}, "provenance": provenance()}, lambda _: None)
        share = 0.1 if trial.axes["architecture"] == "graph" else 0.3
        for evaluation in trial.evaluations:
            gold, rng = sentences(evaluation.test), random.Random(trial.key)
            found = [spoilt(sentence, rng, share) for sentence in gold]
            compared = gold, found, scorer.settings(**evaluation.scoring), TreeSettings()
            record = {"tally": {}, "breakdown": scorer.breakdown(*compared)}
            trained.finish_evaluation(evaluation.key, record, scorer.count(*compared))
    return parsesweep.report(store.root)


def write_corpus(folder):
    """With three ages, and as given files too."""
    trees = [
        format_conll(dataclasses.replace(s, attributes={**s.attributes, "age": age_of(s)}))
        for s in generate(GeneratedSettings(sentences=300, authors=40))
    ]
    parts = {"mine": trees, "train": trees[:150], "dev": trees[150:180], "test": trees[180:]}
    for name, part in parts.items():
        (folder / f"{name}.conllu").write_text("".join(part))


def methods_text(report):
    return (report.page.parent / "methods.md").read_text()


def age_of(sentence):
    return "abc"[zlib.crc32(sentence.attributes["author"].encode()) % 3]


def test_data_seeds_that_repeat_given_files_are_one_split(tmp_path):
    write_corpus(tmp_path)
    changes = GIVEN, BOTH, "grid.seed=[1,2,3]"
    once = report_of(tmp_path, *changes).findings
    thrice = report_of(tmp_path, *changes, "grid.data_seed=[1,2,3]").findings
    assert set(thrice.basis) == {"seeds"}
    assert thrice.equals(once)


def test_one_seed_speaks_of_these_models_and_names_its_test_set(tmp_path):
    changes = (
        BOTH,
        "evaluation.test_on=female",
        "treebanks.toy.generated={sentences=800,authors=120}",
    )
    report = report_of(tmp_path, *changes)
    (sentence,) = report.screen.sentences
    assert sentence.reading == "unreplicated"
    assert sentence.text.startswith("In these runs, graph scores")
    (finding,) = report.findings.query("primary").itertuples()
    assert (finding.reading, finding.verdict, finding.general) == ("unreplicated", "none", False)
    page = report.page.read_text()
    assert "Tested on female" in page and "with other seeds" in page
    assert "the choice of architecture" in methods_text(report)


def test_compare_draws_all_figures_when_asked(tmp_path):
    write_corpus(tmp_path)
    gold = tmp_path / "dev.conllu"
    systems = (f"--system={n}={shutil.copy(gold, tmp_path / f'{n}.conllu')}" for n in "ab")
    assert cli("compare", gold, *systems, "--out", tmp_path / "out", "--all-figures").code == 0
    assert len(list(tmp_path.glob("out/report/figures/test-samples-*.pdf"))) == 2


def test_architectures_that_excludes_keep_apart_are_not_waited_for(tmp_path):
    rules = "{architecture='graph',train_on='male'},{architecture='transition',train_on='female'}"
    report = report_of(tmp_path, BOTH, "grid.train_on=[female,male]", f"exclude=[{rules}]")
    assert "architecture" not in set(report.findings.question)
    assert any("is not compared with" in warning for warning in report.warnings)


def test_treebanks_with_and_without_groups_and_unfinished_placebos(tmp_path):
    write_corpus(tmp_path)
    changes = PLAIN, "placebo=1", "grid.rare_threshold=[0,1]", "grid.train_on=[generic,all]"
    report = report_of(tmp_path, *changes, skip=lambda axes: axes.get("placebo"))
    assert list(report.results.placebo.unique()) == [0]
    assert "placebo" not in methods_text(report)
    (caption,) = (f.caption for f in report.figures if f.name.startswith("thresholds"))
    assert "For toy: balance length-matched, test_on generic. For plain: balance none" in caption


def test_bracket_tables_name_the_settings_that_they_show(tmp_path):
    changes = "grid.architecture=pcfgla", "evaluation.preset=[standard,del]", "grid.train_on=all"
    report = report_of(tmp_path, *changes)
    assert table_named(report, "scorer-settings").header[1] == ("functions not scored", "standard")
    assert "preset standard" in table_named(report, "findings").notes[-1]

    report = report_of(tmp_path, *changes, "grid.function_labels=true")
    ours, analysis = table_named(report, "scorer-settings"), report.analysis
    published = published_tables(analysis.reported, [], analysis.study.plan.treebanks)
    (beside,) = (table for table in published if table.name == "published-scorer")
    assert "published-scorer" not in report.frames  # the data is generated
    assert beside.rows[0][2:4] == ours.rows[0][1:3]
    assert "test_on generic" in beside.notes[0]
    assert "Means over 1 seed(s)" in table_named(report, "function-labels").notes[0]


def test_a_declined_test_is_not_counted_as_finding_no_gap(tmp_path):
    few = "treebanks.toy.generated={sentences=300,authors=16}"
    report = report_of(tmp_path, few, "grid.train_on=generic", "grid.data_seed=[1,2]")
    assert "declined in 2 of 2 data seeds" in table_named(report, "splits").notes[-1]


def test_three_groups_in_uneven_folds(tmp_path):
    write_corpus(tmp_path)
    ages = "treebanks.toy={files='mine.conllu',group='age',author='author'}"
    changes = ages, "folds=2", "grid.balance=random", "grid.seed=[1,2]", "grid.train_on=[a,b,c]"
    late = {"train_on": "c", "seed": 2, "fold": 1}
    report = report_of(tmp_path, *changes, skip=lambda axes: late.items() <= axes.items())
    assert len(report.findings.query("primary")) == 3
    assert "over 1 to 2 seed(s)" in table_named(report, "groups").notes[0]
    assert "folds of one run" in table_named(report, "trial-counts").notes[0]


def test_a_study_without_questions_or_results_claims_no_test(tmp_path):
    changes = "evaluation.test_on=female", "grid.train_on=[female,generic]"
    report = report_of(tmp_path, *changes, skip=lambda axes: True)
    assert "tests no question" in str(report.screen)
    assert "Holm" not in methods_text(report) and "with ." not in methods_text(report)


def test_a_resumed_place_is_not_its_own_baseline(tmp_path):
    write_corpus(tmp_path)
    finished = report_of(tmp_path, GIVEN).page.parents[1]
    runs = tmp_path / "runs"
    first, second, cut = (runs / f"2030-01-{day}T020000Z" for day in ("01", "08", "15"))
    for place in (first, second, cut):
        shutil.copytree(finished, place)
    (cut / "plan.json").unlink()
    assert baseline_store(runs, Store(second), fresh=False).root == first
    with pytest.raises(parsesweep.InputError, match="plan is missing"):
        baseline_store(cut, Store(runs), fresh=True)


def test_compare_refuses_a_setting_that_would_count_a_file_twice(tmp_path):
    write_corpus(tmp_path)
    copy = shutil.copy(tmp_path / "dev.conllu", tmp_path / "copy.conllu")
    settings = {"punctuation": [True, True]}
    with pytest.raises(parsesweep.InputError, match="twice"):
        parsesweep.compare(tmp_path / "dev.conllu", {"a": copy}, tmp_path / "out", settings)
