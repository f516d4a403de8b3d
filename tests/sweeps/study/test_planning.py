import itertools
import json

import pytest

from parsesweep.datasets.catalog import catalog_names
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.sweeps.study.file import load_study
from tests.sweeps.support import STUDY, cli, plan_of, write_study

GENERATED = "generated = { sentences = 800, authors = 40 }"


def keys(plan):
    return {trial.key for trial in plan.trials}


def evaluations(plan):
    return {evaluation.key for trial in plan.trials for evaluation in trial.evaluations}


def write_corpus(path, **settings):
    sentences = generate(GeneratedSettings(sentences=200, **settings))
    path.write_text("".join(map(format_conll, sentences)), encoding="utf-8")


def test_the_grid_is_the_product_of_its_axes(tmp_path):
    plan = plan_of(
        tmp_path,
        "grid.architecture=[transition,pcfgla]",
        "grid.balance=[garimella,random]",
        "grid.rare_threshold={transition=[0,1],pcfgla=5}",
        "grid.word_dropout=[0.1,0.2]",
    )
    names = ("balance", "train_on", "seed", "architecture", "rare_threshold", "word_dropout")
    parsers = [*itertools.product(["transition"], [0, 1], [0.1, 0.2]), ("pcfgla", 5, None)]
    data = itertools.product(["garimella", "random"], ["female", "male"], [1, 2])
    expected = {place + parser for place in data for parser in parsers}
    assert {tuple(map(trial.axes.get, names)) for trial in plan.trials} == expected
    assert len(keys(plan)) == len(plan.trials) == 40
    tested = {tuple(e.axes["test_on"] for e in trial.evaluations) for trial in plan.trials}
    assert tested == {("female", "male", "generic")}


def test_all_seeds_see_the_same_data(tmp_path):
    assert len({trial.training["train"] for trial in plan_of(tmp_path).trials}) == 2


@pytest.mark.parametrize(
    "change",
    [
        "name=other",
        "parsers.transition.word_dropout=0.25",
        "resources.threads=2",
        "treebanks.toy.language=x",
    ],
)
def test_what_cannot_change_a_model_keeps_its_key(tmp_path, change):
    assert keys(plan_of(tmp_path, change)) == keys(plan_of(tmp_path))


@pytest.mark.parametrize("change", ["evaluation.test_on=all", "evaluation.punctuation=false"])
def test_choices_after_training_change_only_the_evaluations(tmp_path, change):
    before, after = plan_of(tmp_path), plan_of(tmp_path, change)
    assert keys(before) == keys(after)
    assert not evaluations(before) & evaluations(after)


@pytest.mark.parametrize(
    "change",
    [
        "parsers.pcfgla.cycles=2",
        "grid.data_seed=2",
        "grid.function_labels=true",
        "treebanks.toy.generated.seed=2",
        "treebanks.toy.train_sentences=50",
        "treebanks.toy.trees.crossing_branches=split",
    ],
)
def test_what_can_change_a_model_changes_its_key(tmp_path, change):
    base = "grid.architecture=pcfgla"
    assert not keys(plan_of(tmp_path, base, change)) & keys(plan_of(tmp_path, base))


def test_moved_files_and_another_test_file_train_nothing(tmp_path):
    plans = []
    for name, test_seed in (("here", 3), ("there", 4)):
        for part, seed in (("train", 1), ("dev", 2), ("test", test_seed)):
            write_corpus(tmp_path / f"{name}-{part}", seed=seed)
        files = "\n".join(f'{part} = "{name}-{part}"' for part in ("train", "dev", "test"))
        plans.append(plan_of(tmp_path, "grid.train_on=all", text=STUDY.replace(GENERATED, files)))
    assert keys(plans[0]) == keys(plans[1])
    assert not evaluations(plans[0]) & evaluations(plans[1])


def test_the_plan_says_what_it_left_out_and_why(tmp_path):
    write_corpus(tmp_path / "plain.conllu")
    text = (
        STUDY + '[treebanks.plain]\nfiles = "plain.conllu"\n[[exclude]]\ntreebank = "toy"\nseed = 2'
    )
    plan = plan_of(
        tmp_path, "grid.architecture=[graph,pcfgla]", "grid.train_on=[male,all]", text=text
    )
    assert "pcfgla on plain: it has no constituency trees" in plan.left_out
    assert "plain, training on male: no such group" in plan.left_out
    assert any(reason.startswith("4 trials: excluded") for reason in plan.left_out)
    assert len(plan.trials) == 4 + 2


@pytest.mark.parametrize(
    ("right", "wrong", "line", "message"),
    [
        ("[grid]", "[gird]", 6, "Did you mean 'grid'"),
        ("seed = [1, 2]", "seeds = [1, 2]", 9, "Did you mean 'seed'"),
        ("seed = [1, 2]", "seed = [1, 1]", 9, "lists a value twice"),
        ("seed = [1, 2]", "seed = [1, true]", 9, "valid integer"),
        ("seed = [1, 2]", "seed = -1", 9, "must be at least 0"),
        ("seed = [1, 2]", "seed = [1, 2", 11, "not TOML"),
        ("seed = [1, 2]", 'balance = "garimela"', 9, "Did you mean 'garimella'"),
        ("seed = [1, 2]", "epochs = [1, 2]", 16, "is also a grid axis"),
        ('"transition"', '"transiton"', 8, "Did you mean 'transition'"),
        ('"female", ', '"femal", ', 7, "Did you mean 'female'"),
        ("cycles = 1", "cycle = 1", 28, "Did you mean 'cycles'"),
        ("cycles = 1", "cycles = 99", 28, "must be from 0 to"),
        ("authors = 40", "authors = 4", 3, "too few"),
        (GENERATED, 'file = "x"', 4, "Did you mean 'files'"),
        (f"toy]\n{GENERATED}", "sl_rogg]", 3, "Did you mean 'sl_rog'"),
        ("[grid]", "[[exclude]]\nsed = 1\n[grid]", 7, "Did you mean 'seed'"),
        ("[grid]", "[evaluation]\npreset = 'pne'\n[grid]", 7, "Did you mean 'pen'"),
    ],
)
def test_a_mistake_gets_its_line_and_a_remedy_before_any_trial(
    tmp_path, right, wrong, line, message
):
    study = write_study(tmp_path, STUDY.replace(right, wrong))
    done = cli("run", study, "--out", tmp_path / "out")
    assert done.code == 2
    assert f"study.toml:{line}: " in done.err and message in done.err
    assert not (tmp_path / "out/trials").exists()


def test_a_mistake_in_an_override_is_blamed_on_it(tmp_path):
    done = cli("run", write_study(tmp_path), "--dry-run", "--set", "parsers.graph.epoch=3")
    assert done.code == 2 and "--set: parsers.graph.epoch" in done.err


def test_missing_tags_and_vectors_of_another_width_are_found_in_planning(tmp_path):
    (tmp_path / "v.vec").write_text("1 2\nword 0.1 0.2\n")
    for change, message in [
        ("parsers.transition.tag_column=xpos", "has no xpos"),
        ("treebanks.toy.vectors=v.vec", "word_dim = 2"),
    ]:
        done = cli("data", "check", write_study(tmp_path), "--set", change)
        assert done.code == 2 and message in done.err


def test_a_dry_run_prints_the_plan_and_writes_nothing(tmp_path):
    done = cli("run", write_study(tmp_path), "--out", tmp_path / "out", "--dry-run")
    assert done.code == 0 and "4 to train" in done.out
    assert not (tmp_path / "out").exists()


def test_data_check_gives_sizes_before_and_after_balancing(tmp_path):
    done = cli("data", "check", write_study(tmp_path), "--json")
    raw, matched, _ = json.loads(done.out)["toy"].values()
    sentences = generate(GeneratedSettings(sentences=800, authors=40))
    female = [len(s) for s in sentences if s.attributes["gender"] == "F"]
    assert (raw["female"]["sentences"], raw["female"]["tokens"]) == (len(female), sum(female))
    assert matched["female"]["tokens"] == matched["male"]["tokens"] < sum(female)


def test_the_full_study_covers_the_catalog_that_it_was_released_with():
    assert sorted([*load_study("full").study.treebanks, "da_cdt"]) == catalog_names()
