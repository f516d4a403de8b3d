import dataclasses
import json
import shutil
import sys

import pytest

from parsesweep.datasets.sampling.packing import unpack
from parsesweep.infra.errors import InputError
from parsesweep.sweeps.commands.parse import parse
from parsesweep.sweeps.commands.report import report as report_on
from parsesweep.sweeps.commands.status import status
from parsesweep.sweeps.commands.train import train
from parsesweep.sweeps.execution.one_trial import run_trial
from parsesweep.sweeps.plan.completion import is_done
from parsesweep.sweeps.plan.plan import Plan
from parsesweep.sweeps.plan.trial import Trial
from parsesweep.sweeps.pyfunc import _load_pyfunc
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.planner import make_plan
from parsesweep.sweeps.study.saved_models import STUDY_VARIABLE, load_model
from tests.conftest import ROOT
from tests.sweeps.own_parsers import CLASS, STUDY, write_parsers
from tests.sweeps.support import filled_store, plan_of, planned_store, table_named

SMALL = "parsers.transition={word_dim=8,tag_dim=8,hidden_dim=16,epochs=1}"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    return write_parsers(tmp_path / "study")


def run(trial, store):
    run_trial(trial, store, lambda step, metrics: None)


def one_trial(folder, *overrides, text=STUDY):
    plan, store = planned_store(folder, *overrides, text=text)
    return plan.trials[0], store, store.trial(plan.trials[0].key)


def one_model(folder, *overrides):
    trial, store, files = one_trial(folder, *overrides)
    run(trial, store)
    with files.local_model() as model:
        return shutil.copytree(model, folder.parent / "model")


def calls(folder, monkeypatch):
    monkeypatch.setenv("SEEN", str(seen := folder / "seen"))
    seen.touch()
    return lambda: list(map(json.loads, seen.read_text().splitlines()))


def edit_model(model, **changes):
    description = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(description | changes))


def test_commands_get_seeds_and_axes_but_no_gold_trees(folder, monkeypatch):
    seen = calls(folder, monkeypatch)
    sides = "grid.side=['left', 'a b; $HOME']"
    plan, store = filled_store(folder, "grid.seed=[3,4]", sides, text=STUDY)
    assert [call["arguments"] for call in seen() if call["step"] == "train"] == [
        [seed, side] for seed in "34" for side in ("left", "a b; $HOME")
    ]
    for call in seen():
        heads = {line.split("\t")[6] for line in call["input"].splitlines() if line}
        assert (heads == {"_"}) == (call["step"] == "parse")
    trial = plan.trials[0]
    gold, files = unpack(store.get_data(trial.evaluations[0].test)), store.trial(trial.key)
    right = [sum(head == place for place, head in enumerate(s.heads)) for s in gold]
    assert files.counts(trial.evaluations[0].key)["uas"].tolist() == right
    assert files.get_file("logs/train.log").endswith(b"3 left\ntrain has begun\n")
    assert files.record()["curve"][0]["dev_uas"] > 0
    assert "{seed}" in files.record()["facts"]["train_command"]


@pytest.mark.parametrize(("given", "tags"), [("text", "own"), ("tagged", "gold")])
def test_a_constituency_parser_sees_tags_only_where_its_results_say_so(
    folder, monkeypatch, given, tags
):
    seen = calls(folder, monkeypatch)
    monkeypatch.setenv("FAULT", "one unparsed")
    changes = "grid.architecture=flat", f"architectures.flat.input={given}"
    trial, store, files = one_trial(folder, *changes)
    run(trial, store)
    assert seen()[0]["input"].startswith("(ROOT (")
    assert ("\t" in seen()[1]["input"]) == (tags == "gold") and "(" not in seen()[1]["input"]
    assert trial.evaluations[0].axes["tags"] == tags
    assert files.counts(trial.evaluations[0].key)["unparsed"].sum() == 1


def test_shuffle_orders_the_same_sentences_by_the_seed(folder, monkeypatch):
    seen = calls(folder, monkeypatch)
    filled_store(folder, "grid.seed=[1,2]", "architectures.chain.shuffle=true", text=STUDY)
    a, b = (call["input"].split("\n\n") for call in seen() if call["step"] == "train")
    assert a != b and sorted(a) == sorted(b)


@pytest.mark.parametrize(
    ("architecture", "fault", "message", "log"),
    [
        ("chain", "train fails", "exited with 1: train has begun / out of coffee", "train.log"),
        ("chain", "parse fails", "parse command of chain exited with 1", "parse.log"),
        ("chain", "no model", "wrote nothing into", "train.log"),
        ("chain", "short", r"gave \d+ trees for \d+ sentences", "rejected-output.txt"),
        ("chain", "silent", "gave 0 trees", "parse.log"),
        ("chain", "echo", "at line 1: the head '_'", "rejected-output.txt"),
        ("chain", "cycle", "word 1 heads itself", "rejected-output.txt"),
        ("chain", "other word", "sentence 1 .* has the word 'zzz'", "rejected-output.txt"),
        ("flat", "short", r"gave \d+ trees for", "rejected-output.txt"),
        ("flat", "echo", "not brackets at line 1", "rejected-output.txt"),
        ("flat", "all unparsed", "left all .* unparsed", "parse.log"),
        ("classy", "exit", r"called exit\(3\)", "train.log"),
    ],
)
def test_a_fault_gives_a_cause_and_a_log_but_no_score(
    folder, monkeypatch, architecture, fault, message, log
):
    monkeypatch.setenv("FAULT", fault)
    trial, store, files = one_trial(folder, f"grid.architecture={architecture}")
    with pytest.raises(InputError, match=message):
        run(trial, store)
    assert files.get_file(f"logs/{log}")
    assert files.evaluation(trial.evaluations[0].key) is None


def test_the_time_limit_fails_the_trial(folder):
    slow = "architectures.chain.train=['sh', '-c', 'sleep 600', '{model}', '{seed}']"
    trial, store, files = one_trial(folder, slow, "architectures.chain.train_seconds=0.05")
    with pytest.raises(InputError, match=r"stopped after 0\.05 seconds. Raise `train_seconds`"):
        run(trial, store)
    assert b"sleep 600" in files.get_file("logs/train.log")


def test_a_failed_parse_resumes_from_the_model_and_keeps_its_log(folder, monkeypatch):
    seen = calls(folder, monkeypatch)
    trial, store, files = one_trial(folder)
    monkeypatch.setenv("FAULT", "parse fails")
    with pytest.raises(InputError):
        run(trial, store)
    monkeypatch.delenv("FAULT")
    run(Trial.from_json(json.loads(json.dumps(dataclasses.asdict(trial)))), store)
    assert is_done(trial, store)
    assert [call["step"] for call in seen()] == ["train", *["parse"] * 3]  # dev, and test twice
    assert files.get_file("logs/parse.log").count(b"parse has begun") == 3


def test_model_files_choose_what_is_kept(folder):
    model = one_model(folder, "architectures.chain.model_files=deep/*")
    assert {path.name for path in model.iterdir()} == {"1-side", "input.json", "model.json"}


def test_a_class_has_axes_a_curve_facts_and_a_log(folder):
    axes = "grid.architecture=classy", "grid.side=right", "evaluation.label=[dep,det]"
    plan, store = filled_store(folder, *axes, text=STUDY)
    (trial,) = Plan.load(store).trials
    files = store.trial(trial.key)
    assert trial.architecture.decoding().label == "dep" and not trial.architecture.uses_gpu
    assert files.record()["curve"] == [{"step": 1, "dev_las": 12}]
    assert files.record()["facts"]["class"] == "Chain"
    assert files.get_file("logs/train.log") == b"from compiled code\n"
    wrong, right = (files.counts(e.key)["las"].sum() for e in plan.trials[0].evaluations)
    assert wrong == 0 < right


def test_keys_follow_content_and_not_paths(folder):
    def keys(place, *overrides):
        plan = plan_of(place, "grid.architecture=[chain,classy]", *overrides, text=STUDY)
        return [trial.key for trial in plan.trials]

    usual, moved = keys(folder), write_parsers(folder.parent / "moved")
    (moved / "fake.py").rename(moved / "other.py")
    path = f"architectures.chain.files.script={moved / 'other.py'}"
    assert keys(moved, path, "architectures.chain.train_seconds=5") == usual
    for change in ("version=2", "settings.side=right", "input=tagged", "parse={python} {script}"):
        assert keys(folder, f"architectures.chain.{change}")[0] != usual[0]
    for name in ("fake.py", "classy.py"):
        (folder / name).write_text((folder / name).read_text() + "\n")
    assert not set(keys(folder)) & set(usual)


def test_a_file_that_changes_after_planning_fails_the_trial(folder):
    trial, store, _ = one_trial(folder)
    (folder / "fake.py").write_text("")
    with pytest.raises(InputError, match=r"not as it was planned \(files\)"):
        run(trial, store)


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ('kind = "dependency"', 'kind = "dependancy"', 7, "Did you mean 'dependency'"),
        ('kind = "dependency"', "", 6, "kind: this setting is required"),
        ("settings =", "setings =", 9, "Did you mean 'settings'"),
        ('"fake.py"', '"gone.py"', 8, "gone.py: No such file"),
        ("{seed} {side}", "{sead} {side}", 10, "Did you mean 'seed'"),
        ("{seed} {side}", "{side}", 10, "does not use {seed}"),
        ("{model} {seed} {side}", "{seed} {side}", 10, "does not use {model}"),
        ("{seed} {side}", "{seed} > out", 10, "needs a shell"),
        ("{seed} {side}", "{seed} 'open", 10, "no closing quotation"),
        ("{python} -S {script}", "{python} fake.py", 10, "not where commands run"),
        ("{python} -S {script}", "no-such-parser", 10, "is not found"),
        ("{python} -S {script}", "{script}", 10, "cannot be run"),
        ("{python} -S {script}", "{side}", 10, "cannot be the program"),
        ('"{side}"]', '"{dev}"]', 11, "{dev} stands for nothing here"),
        ('side = "left"', 'side = "left", depth = 2', 9, "no command line uses {depth}"),
        ('side = "left"', 'side = "left", fold = 2', 9, "uses the name 'fold'"),
        ('side = "left"', 'side = "left", model = 2', 9, "'model' is taken"),
        ('side = "left"', "side = { a = 1 }", 9, "cannot be a setting"),
        ("architectures.flat", "architectures.graph", 13, "built-in architecture has this name"),
        ("classy.py:Chain", "classy.py:Chian", 20, "Did you mean 'Chain'"),
        ("classy.py:Chain", "classy", 20, "names no class"),
        ("classy.py:Chain", "gone.py:Chain", 20, "there is no file"),
        ("classy.py:Chain", "no_such_package:Chain", 20, "Install it"),
        (':Chain"', ':Chain"\ntrain_seconds = 5', 21, "is for command lines"),
        ('architecture = "chain"', 'architecture = "chian"', 23, "Did you mean 'chain'"),
        ("seed = 1", "side = [1]", 25, "1 is not allowed"),
    ],
)
def test_a_mistake_in_a_definition_gets_its_line(folder, old, new, line, message):
    with pytest.raises(InputError) as caught:
        plan_of(folder, text=STUDY.replace(old, new, 1))
    assert message in str(caught.value) and caught.value.line == line


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import dataclasses", "1 / 0; import dataclasses", "classy.py:2: ZeroDivisionError"),
        ('kind = "dependency"', "", "Chain.kind is None"),
        ("seed: int = 1", "", "have no seed"),
        ("seed: int = 1", "seed: int", "a default"),
        ("sentences, decoding", "sentences", "parse(self, sentences, decoding)"),
        ("def train", "def fit", "train(self, training)"),
    ],
)
def test_a_class_that_breaks_the_contract_is_refused_in_planning(folder, old, new, message):
    (folder / "classy.py").write_text(CLASS.replace(old, new, 1))
    with pytest.raises(InputError) as caught:
        plan_of(folder, text=STUDY)
    assert message in str(caught.value) and caught.value.line == 20


def test_a_store_is_reported_and_compared_without_running_anything(
    folder, monkeypatch, few_figures
):
    axes = "grid.seed=[1,2]", "grid.rare_threshold=[0,1]", "grid.side={chain=['left','right']}"
    names = "grid.architecture=[chain,transition,classy,flat]"
    _, store = filled_store(folder, names, SMALL, *axes, text=STUDY)
    (folder / "study.toml").unlink()
    seen = calls(folder, monkeypatch)
    monkeypatch.setenv("IMPORTED", str(folder / "imported"))
    for name in [name for name in sys.modules if name.startswith("parsesweep_own_")]:
        monkeypatch.delitem(sys.modules, name)

    assert status(folder / "out").done == 12
    report = report_on(folder / "out")
    systems = report.findings.query("question == 'architecture'")
    pairs = {("transition", "chain"), ("classy", "chain"), ("classy", "transition")}
    assert set(zip(systems.a, systems.b, strict=True)) == pairs
    assert report.findings.difference.notna().all()
    tables = [table for table in report.tables if table.name.startswith("architectures")]
    assert len(tables) == 4 and all(len(table.rows[0]) == 7 for table in tables)
    assert all(entry.value is not None for table in tables for entry in table.rows[0][1:])
    assert table_named(report, "tests-architecture").rows
    assert report.frames["settings"].Value.str.contains("train dependency '{model}'").any()
    for trial in Plan.load(store).trials:
        if trial.axes["architecture"] != "transition":
            assert trial.architecture.settings().seed == trial.axes["seed"]
            with pytest.raises(InputError, match="a store cannot run"):
                run(trial.stored(), store)
            with store.trial(trial.key).local_model() as model:
                for load in (load_model, _load_pyfunc, lambda m: parse(m, folder / "seen")):
                    with pytest.raises(InputError, match="cannot run code by itself"):
                        load(model)
    assert not seen() and not (folder / "imported").exists()


def test_naming_the_study_parses_with_its_commands_and_not_the_models(folder, monkeypatch):
    model, study = one_model(folder), folder / "study.toml"
    (text := folder / "text").write_text("One two\n")
    assert not parse(model, text, folder / "parsed", study=study)
    assert "2\ttwo\t_\t_\t_\t_\t1\tdep" in (folder / "parsed").read_text()
    monkeypatch.setenv(STUDY_VARIABLE, str(study))
    assert _load_pyfunc(model).predict("One two") == [(folder / "parsed").read_text()]

    edit_model(model, definition={"kind": "dependency", "parse": ["touch", str(folder / "ran")]})
    (folder / "fake.py").rename(folder / "moved.py")
    moved = {"architectures": {"chain": {"files": {"script": "moved.py"}}}}
    (note,) = parse(model, text, folder / "parsed", moved, study=study)
    assert "another chain than was trained" in note and not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": {"side": "--eval=1"}}, "would enter a command"),
        ({"files": {"1-side": "../outside"}}, "outside it"),
        ({"files": {"../study/fake.py": "side"}}, "outside it"),
        ({"files": None}, "damaged"),
        ({"architecture": "other"}, r"no table \[architectures.other\]"),
        ({"architecture": "flat", "settings": {}}, "makes constituency trees"),
    ],
)
def test_a_model_that_does_not_fit_the_study_is_refused(folder, change, message):
    edit_model(model := one_model(folder), **change)
    with pytest.raises(InputError, match=message):
        load_model(model, study=folder / "study.toml")


def test_an_entry_point_serves_only_when_named_and_needs_no_study(folder, monkeypatch):
    (site := folder.parent / "site" / "chains-2.0.dist-info").mkdir(parents=True)
    (site / "METADATA").write_text("Metadata-Version: 2.1\nName: chains\nVersion: 2.0\n")
    (site / "entry_points.txt").write_text("[parsesweep.architectures]\nshipped = chains:Chain\n")
    (site.parent / "chains.py").write_text(CLASS)
    monkeypatch.syspath_prepend(site.parent)
    everything = plan_of(folder, text=STUDY.replace('architecture = "chain"', "")).trials
    assert len({trial.axes["architecture"] for trial in everything}) == 6
    assert "chains" not in sys.modules

    model = one_model(folder, "grid.architecture=shipped")
    assert load_model(model).architecture.version == "chains 2.0"
    (text := folder / "text").write_text("One two\n")
    parse(model, text, folder / "parsed")
    train("shipped", folder / "parsed", folder / "parsed", folder / "again")
    by_path = "architectures.classy.python_class=chains:Chain", "grid.architecture=classy"
    assert plan_of(folder, *by_path, text=STUDY).trials
    del sys.modules["chains"]


def test_the_udpipe_example_trains_and_parses(folder):
    pytest.importorskip("ufal.udpipe")
    shutil.copy(ROOT / "examples/udpipe/udpipe_parser.py", folder)
    tiny = [
        "treebanks={toy={generated={sentences=300,authors=40},train_sentences=40}}",
        "parsers.udpipe={iterations=1,hidden_layer=16}",
        *("grid.architecture=udpipe", "grid.seed=[1,2]", "evaluation.test_on=generic"),
    ]
    text = (ROOT / "examples/udpipe/study.toml").read_text()
    plan, store = filled_store(folder, *tiny, text=text)
    a, b = (store.trial(t.key).counts(t.evaluations[0].key)["las"].tolist() for t in plan.trials)
    assert sum(a) and a != b
    assert b"Iteration 1" in store.trial(plan.trials[0].key).get_file("logs/train.log")


def test_the_berkeley_example_plans_once_it_has_a_jar(folder, monkeypatch):
    (folder / "java").touch(0o755)
    monkeypatch.setenv("PATH", str(folder))
    study = ROOT / "examples/berkeley/study.toml"
    toy = "treebanks={toy={generated={sentences=300,authors=40}}}"
    with pytest.raises(InputError, match=r"--set architectures\.berkeley\.files\.jar=PATH"):
        make_plan(load_study(study, [toy, "architectures.berkeley.files.jar=absent.jar"]))
    plan = make_plan(load_study(study, [toy, f"architectures.berkeley.files.jar={folder}/java"]))
    assert {trial.training["settings"]["cycles"] for trial in plan.trials} == {4}
