"""Real corpora as a user's own, from a study file alone to the report."""

import pandas as pd
import pytest

import parsesweep
from tests.sweeps.support import NETWORK, cli, filled_store, write_study

TRANSITION = f"""
[grid]
architecture = "transition"
seed = [1, 2]

[parsers.transition]
{NETWORK}
"""


def scores_of(folder, text):
    plan, _ = filled_store(folder, text=text)
    report = parsesweep.report(folder / "out")
    assert (report.status.done, report.status.failed) == (len(plan.trials), 0)
    assert (folder / "out/report/index.html").is_file()
    return plan.treebanks["mine"], pd.read_csv(folder / "out/report/results.csv")


def test_french_brackets_need_only_their_path(shared, tmp_path, few_figures):
    study = f"""
[treebanks.mine]
files = "{shared}/treebanks/fr_sequoia/*.mrg_strict"
train_sentences = 200

[parsers.pcfgla]
seed = 1
cycles = 0
dev_sample = 5

[evaluation]
max_length = 20
"""
    profile, scores = scores_of(tmp_path, study)
    assert profile["raw"]["all"]["sentences"] == 3099
    assert (scores[scores.metric == "precision"].value > 30).all() and "f1" in set(scores.metric)


def test_five_ages_merge_into_two_groups(shared, tmp_path, few_figures):
    study = f"""
[treebanks.mine]
files = "{shared}/treebanks/pcm_nsc/not-to-release"
author = "speaker_id"
group = "speaker_age"
groups = {{ younger = ["15-", "16-30"], older = ["31-35", "31-45", "46-60"] }}
train_sentences = 60
"""
    profile, scores = scores_of(tmp_path, study + TRANSITION)
    sizes = {group: raw["sentences"] for group, raw in profile["raw"].items()}
    assert sizes == {"younger": 237 + 4680, "older": 91 + 3494 + 739}
    assert set(scores.train_on) == set(scores.test_on) == {"younger", "older", "generic"}
    assert profile["splits"][0]["shared"]["authors"] == 0


def test_a_given_split_is_grouped_by_genre(shared, tmp_path, few_figures):
    study = f"""
[treebanks.mine]
folder = "{shared}/benchmark/dependency"
train = "train.conllu"
dev = "dev.conllu"
test = "test.conllu"
group = "meta::genre"
groups = {{ news = "news", fiction = "fiction", spoken = ["conversation", "interview"] }}
train_sentences = 60
"""
    profile, scores = scores_of(tmp_path, study + TRANSITION)
    assert set(scores.train_on) == set(scores.test_on) == {"news", "fiction", "spoken", "generic"}
    assert profile["tally"]["sentences left out: the label 'bio' is not in `groups`"]


@pytest.mark.parametrize("second", ["grid.rare_threshold", "evaluation.cutoff"])
def test_a_grid_past_the_limit_is_refused(tmp_path, second):
    first = "grid.seed" if second.startswith("grid") else "evaluation.max_length"
    flags = [f"--set={key}={list(range(1, 318))}" for key in (first, second)]
    done = cli("data", "check", write_study(tmp_path), *flags)
    assert done.code == 2 and "over 100,000 trials" in done.err
