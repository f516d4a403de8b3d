"""Nothing that the release has trained is trained again, since its keys stay the same."""

import dataclasses
import itertools
import tomllib

import pytest

from parsesweep.datasets import units
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.provenance import provenance
from parsesweep.infra.settings import added_later, key_values
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.tasks.kinds import TASKS
from tests.conftest import ROOT
from tests.release.keys import digest_of_keys, planned
from tests.sweeps.support import STUDY, plan_of

EPOCHS = "parsers.transition.epochs=5 parsers.graph.epochs=4"
"""The release's defaults. Today's are longer on small training sets."""
BY_DEFAULT = """[treebanks.toy]
generated = { sentences = 8000, authors = 400 }
[grid]
train_on = "all"
balance = "none"
architecture = ["transition", "graph", "biaffine", "span", "pcfgla"]
train_sentences = [200, 2000, 6000]
seed = 1
"""


def unlinked(sentences):
    return {sentence.author: sentence.author for sentence in sentences if sentence.author}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "keys"),
    [
        (f"gender {EPOCHS}", (90, "96ce45b6c3ba8f5099e4")),
        (f"naija-folds {EPOCHS}", (30, "920949bb919495894749")),
        ("replicability", (60, "ada70cf7e98053b1d7a9")),
        # These two repeat one step many times; planning them whole takes minutes.
        (f"naija-placebo placebo=2 {EPOCHS}", (6, "c3e7fe61dfac4b650177")),
        ("artefact grid.data_seed=20", (4, "6c1dfd7449320397c9ad")),
    ],
)
def test_a_built_in_study_plans_the_released_keys(catalog_data, monkeypatch, study, keys):
    """But for the links between speakers of one recording, whom the release dealt apart."""
    monkeypatch.setattr(units, "_first_of_linked", unlinked)
    assert planned(*study.split()) == keys


@pytest.mark.slow
def test_only_trials_that_the_release_undertrained_get_new_keys(tmp_path):
    def keys(plan):
        return {(t.axes["architecture"], t.axes["train_sentences"]): t.key for t in plan.trials}

    released = plan_of(
        tmp_path,
        *EPOCHS.split(),
        *("parsers.biaffine.epochs=7", "parsers.span.epochs=7"),
        text=BY_DEFAULT,
    )
    assert digest_of_keys(released) == (15, "6295c5cb34e9bbbf7014")
    before, now = keys(released), keys(plan_of(tmp_path, text=BY_DEFAULT))
    assert {trial for trial in before if now[trial] != before[trial]} == {
        ("graph", 200),
        *itertools.product(["transition", "biaffine", "span"], [200, 2000]),
    }


def test_the_studies_that_are_planned_in_part_keep_their_repeats():
    def built_in(name):
        return tomllib.loads((ROOT / f"sweeps/studies/{name}.toml").read_text(encoding="utf-8"))

    assert built_in("naija-placebo")["placebo"] == 39
    assert built_in("artefact")["grid"]["data_seed"] == list(range(1, 21))


NETWORK = """seed rare_threshold tag_column nonprojective single_root word_dim tag_dim hidden_dim
hidden_layers dropout word_dropout word_scale schedule epochs learning_rate rate_decay
embedding_rate weight_decay """
GRAMMAR = """seed rare_threshold cycles split_iterations merge_iterations smooth_iterations
split_noise merge_share rule_smoothing lexicon_smoothing word_prior class_prior suffix_length
dev_sample"""
TREES = """remove_traces trace_tags trace_words function_markers remove_indices remove_features
collapse_unaries virtual_root root_labels function_separator tags_carry_functions attach_punctuation
crossing_branches head_functions id_label drop_labels lemma_separator word_rewrites tag_rewrites
phrase_rewrites"""


@pytest.mark.parametrize(
    ("settings", "released"),
    [
        (ARCHITECTURES["transition"].settings, NETWORK + "relation_dim batch_transitions"),
        (
            ARCHITECTURES["graph"].settings,
            NETWORK + "distance_dim max_distance signed_distance batch_words",
        ),
        (ARCHITECTURES["pcfgla"].settings, GRAMMAR),
        (
            ARCHITECTURES["pcfgla"].decoding,
            "tags decoder coarse_pruning fine_pruning fallback max_length",
        ),
        (TASKS["dependency"].settings, "punctuation"),
        (TASKS["constituency"].settings, "preset functions cutoff spmrl_delete_labels"),
        (TreeSettings, TREES),
    ],
    ids=["transition", "graph", "pcfgla", "decoding", "attachment", "brackets", "trees"],
)
def test_only_released_settings_enter_a_key_by_default(settings, released):
    in_key = set(key_values(settings()))
    assert in_key == set(released.split()), "Declare a new field with `added_later`."


def test_the_version_of_parsesweep_is_in_no_key(tmp_path, monkeypatch):
    before = digest_of_keys(plan_of(tmp_path))
    monkeypatch.setattr("parsesweep.__version__", "99.0.0")
    provenance.cache_clear()
    try:
        assert digest_of_keys(plan_of(tmp_path)) == before
    finally:
        provenance.cache_clear()


def test_a_setting_added_later_enters_keys_only_off_its_default(tmp_path, monkeypatch):
    before = digest_of_keys(plan_of(tmp_path))

    @dataclasses.dataclass(frozen=True)
    class Later(ARCHITECTURES["transition"].settings):
        novelty: int = added_later(0)

    monkeypatch.setattr("parsesweep.parsers.transition.settings.Settings", Later)
    assert digest_of_keys(plan_of(tmp_path)) == before
    assert digest_of_keys(plan_of(tmp_path, "parsers.transition.novelty=0")) == before
    assert digest_of_keys(plan_of(tmp_path, "parsers.transition.novelty=1")) != before


def test_a_study_that_names_no_architecture_gets_the_released_three(tmp_path):
    plan = plan_of(tmp_path, text=STUDY.replace('architecture = "transition"\n', ""))
    assert {trial.axes["architecture"] for trial in plan.trials} == {
        "transition",
        "graph",
        "pcfgla",
    }
