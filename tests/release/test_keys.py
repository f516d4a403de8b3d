"""Nothing that the release has trained is trained again, since its keys stay the same."""

import dataclasses
import tomllib

import pytest

from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.settings import added_later, key_values
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.tasks.kinds import TASKS
from tests.conftest import ROOT
from tests.release.keys import digest_of_keys, planned
from tests.release.test_names import NAMES
from tests.sweeps.support import STUDY, plan_of


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "keys"),
    [
        ("gender", (90, "96ce45b6c3ba8f5099e4")),
        ("naija-folds", (30, "920949bb919495894749")),
        ("replicability", (60, "ada70cf7e98053b1d7a9")),
        # These two repeat one step many times; planning them whole takes minutes.
        ("naija-placebo placebo=2", (6, "c3e7fe61dfac4b650177")),
        ("artefact grid.data_seed=20", (4, "6c1dfd7449320397c9ad")),
    ],
)
def test_a_built_in_study_plans_the_released_keys(catalog_data, study, keys):
    assert planned(*study.split()) == keys


def test_the_studies_that_are_planned_in_part_keep_their_repeats():
    def built_in(name):
        return tomllib.loads((ROOT / f"sweeps/studies/{name}.toml").read_text(encoding="utf-8"))

    assert built_in("naija-placebo")["placebo"] == 39
    assert built_in("artefact")["grid"]["data_seed"] == list(range(1, 21))


@pytest.mark.parametrize(
    ("settings", "module", "name"),
    [
        (ARCHITECTURES["transition"].settings, "parsers.transition.settings", "Settings"),
        (ARCHITECTURES["graph"].settings, "parsers.graph.settings", "Settings"),
        (ARCHITECTURES["pcfgla"].settings, "parsers.pcfgla.settings", "Settings"),
        (ARCHITECTURES["pcfgla"].decoding, "parsers.pcfgla.settings", "Decoding"),
        (TASKS["dependency"].settings, "stats.attachment", "AttachmentScoring"),
        (TASKS["constituency"].settings, "stats.brackets", "BracketScoring"),
        (TreeSettings, "datasets.tree_settings", "TreeSettings"),
    ],
)
def test_only_released_settings_enter_a_key_by_default(settings, module, name):
    released = {field.strip("(=) ") for field in NAMES[module][name].split(",")} - {"*"}
    assert set(key_values(settings())) == released, "Declare a new field with `added_later`."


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
