"""MLflow never disagrees with the store: real MLflow on SQLite, and trials run without Ray."""

import contextlib
import csv
import dataclasses
import errno
import fcntl
import gzip
import io
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import zipfile

import alembic.command
import pandas as pd
import pytest

import parsesweep
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.sampling.packing import unpack
from parsesweep.infra.store.contents import Store
from parsesweep.infra.tracking import views
from parsesweep.infra.tracking.client import experiment_name, import_mlflow
from parsesweep.infra.tracking.database import move_artifacts, tracking_uri
from parsesweep.infra.tracking.tracker import Tracker
from parsesweep.infra.tracking.ui import trials_view
from parsesweep.sweeps.analysis.stages import plan_so_far
from parsesweep.sweeps.analysis.study_results import read_study_results
from parsesweep.sweeps.plan.plan import Plan
from parsesweep.sweeps.plan.results import read_results
from parsesweep.sweeps.report.frames import results_frame, to_csv
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.planner import make_plan
from parsesweep.sweeps.tasks.kinds import TASKS
from tests.release.archive import unpack_store
from tests.sweeps.execution.linked_views import assert_means_agree
from tests.sweeps.support import NETWORK, cli, invent_results, train_without_ray

pytestmark = pytest.mark.slow
mlflow = import_mlflow()

# Pairs of groups, each with its name in a metric.
GROUPS = [
    {"<30": "less-than-sign-30", ">30": "greater-than-sign-30"},
    {"कि": "क-devanagari-vowel-sign-i", "की": "क-devanagari-vowel-sign-ii"},
    {"18–25": "18_25", "it's 26+": "it_s 26_"},
    {"a/b": "a-solidus-b", "a_b": "a_b"},
]
SHAPES = [
    "[evaluation]\npunctuation = [true, false]",
    "[comparison]\ntune = ['rare_threshold']",
    "folds = 2",
    "design = 'halves'\nrepeats = 1",
]
FOLDERS = ["why?x", "50%25 a", "ü#1", "it's"]


class Study:
    """Two treebanks that share all but their test files, in a store that things happen to."""

    def __init__(self, folder, shape="", groups=GROUPS[0], name="odd", out="out"):
        self.folder, self.shape, self.groups, self.name = folder, shape, groups, name
        self.out, self.treebanks, self.seeds = folder / out, ["news", "web 2.0"], [1]
        self.left_behind = {}
        self.sentences = list(generate(GeneratedSettings(sentences=400)))
        for number, part in enumerate(("train", "dev", "test0", "test1")):
            self.write(part, 80 * number)

    def write(self, part, start):
        with (self.folder / f"{part}.conllu").open("w", encoding="utf-8") as file:
            for number, sentence in enumerate(self.sentences[start : start + 80], start):
                file.write(f"# age = {list(self.groups)[number % 2]}\n")
                rows = TASKS["dependency"].format(sentence).splitlines(keepends=True)
                file.writelines(row for row in rows if not row.startswith("#"))

    def run(self):
        text = f"name = {json.dumps(self.name)}\nregister = true\n{self.shape}\n"
        for number, name in enumerate(self.treebanks):
            text += f"[treebanks.'{name}']\ngroup = 'age'\n"
            if self.shape.startswith(("folds", "design")):
                text += "files = ['train.conllu', 'dev.conllu', 'test0.conllu']\n"
            else:
                text += (
                    f"train = 'train.conllu'\ndev = 'dev.conllu'\ntest = 'test{number}.conllu'\n"
                )
                text += f"test_treebanks = ['{self.treebanks[1 - number]}']\n" * ("tune" in text)
        text += f"[grid]\narchitecture = 'transition'\nbalance = 'none'\nseed = {self.seeds}\n"
        if "tune" in text:
            text += "rare_threshold = [0, 1]\ntrain_sentences = [30]\ntrain_on = 'all'\n"
        else:
            text += f"train_on = {json.dumps(list(self.groups))}\n"
        (self.folder / "study.toml").write_text(f"{text}[parsers.transition]\n{NETWORK}")
        train_without_ray(self.folder / "study.toml", self.out)
        return self

    def runs(self, query="tags.in_plan = 'true'"):
        self.client = mlflow.MlflowClient(uri := tracking_uri(Store(self.out)), uri)
        self.experiment = self.client.get_experiment_by_name(experiment_name(self.name, uri))
        return self.client.search_runs([self.experiment.experiment_id], query)

    def rename_a_treebank(self):
        self.treebanks[0] += "é"
        self.run()

    def change_a_test_set(self):
        self.write("test0", 320)
        self.run()

    def take_another_seed(self):
        self.seeds = [self.seeds[0] + 1]
        self.run()

    def move(self):
        self.left_behind[self.out] = {}
        self.out = self.out.rename(f"{self.out} moved")

    def copy(self):
        self.left_behind[self.out] = files_below(self.out)
        self.out = shutil.copytree(self.out, self.out.with_name(f"{self.out.name}%2F"))

    def delete_the_artifacts(self):
        shutil.rmtree(self.out / "mlartifacts")

    def delete_the_experiment(self):
        self.runs()
        self.client.delete_experiment(self.experiment.experiment_id)

    def tamper_with_runs(self):
        first, second, *_ = self.runs("tags.in_plan = 'true' and tags.score_of != ''")
        self.client.delete_run(first.info.run_id)
        self.client.log_metric(second.info.run_id, second.data.tags["score_of"], 99.0)

    def lose_an_evaluation(self):
        trial = plan_so_far(Plan.load(store := Store(self.out)), store).tested[0]
        (self.out / f"trials/{trial.key}/evaluations/{trial.evaluations[0].key}.npy").unlink()


EVENTS = [
    *(Study.rename_a_treebank, Study.change_a_test_set, Study.take_another_seed, Study.move),
    *(Study.copy, Study.delete_the_artifacts, Study.delete_the_experiment, Study.tamper_with_runs),
]


def files_below(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def room_taken(*folders):
    files = [path.stat() for folder in folders for path in folder.rglob("*") if path.is_file()]
    return sum({facts.st_ino: facts.st_size for facts in files}.values())


def model_at(study, address):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", tracking_uri(Store(study.out)))
        return mlflow.pyfunc.load_model(address, suppress_warnings=True)


def results_csv(out):
    """Without the rest of the report."""
    results = read_study_results(Plan.load(store := Store(out)), store).results
    return io.StringIO(to_csv(results_frame(results)))


def assert_agreement(study):
    assert parsesweep.sync(study.out) is None
    assert_means_agree(study.out, results_csv(study.out), study.groups)
    store = Store(study.out)
    plan, runs = plan_so_far(Plan.load(store), store), study.runs()
    expected = {run.info.run_id: {} for run in runs}
    for part in ("test", "dev"):
        for result in read_results(plan, store, part):
            axes = dict(result.axes)
            group, abroad = axes.pop("test_on"), axes.pop("test_treebank", axes["treebank"])
            ending = "" if axes.pop("punctuation", True) else ".punctuation-False"
            ending += "" if abroad == axes["treebank"] else f".test_treebank-{abroad}"
            params = {name: str(value) for name, value in axes.items()} | {"trial": result.trial}
            (run,) = (run for run in runs if params.items() <= run.data.params.items())
            assert run.info.run_name.startswith(f"{axes['treebank']} ")
            for metric, value in result.metrics.items():
                name = f"{part}_{study.groups.get(group, group)}_{metric}{ending}"
                expected[run.info.run_id][name] = value
    assert any(expected.values())
    assert {run.data.params["treebank"] for run in runs} == set(study.treebanks)
    assert sum(run.data.params.get("fold") != "all" for run in runs) == len(plan.trials)
    for run in runs:
        metrics, wanted = dict(run.data.metrics), expected[run.info.run_id]
        if run.data.params.get("fold") != "all":
            spent = store.trial(run.data.params["trial"]).spent()
            assert {name: metrics.pop(name) for name in spent} == pytest.approx(spent)
            assert metrics.pop("parameters") > 0
        if run.data.tags.get("purpose") == "search":
            assert wanted.items() <= metrics.items() and "score" not in metrics
            continue
        main = run.data.tags["score_of"]
        assert main.startswith("test_") and main.endswith("_las_universal")
        assert metrics.pop("score") == metrics[main]
        if run.data.params.get("fold", "all") == "all":  # one fold's scores are in no table
            curves = ("loss", "dev_uas", "dev_las", "dev_las_universal")
            assert {name: v for name, v in metrics.items() if name not in curves} == wanted
            assert len(study.client.get_metric_history(run.info.run_id, main)) == 1

    addresses = {
        f"runs:/{run.info.run_id}/model": run.data.params["trial"]
        for run in study.runs("params.seed != ''")
        if run.data.params.get("fold") != "all"
    }
    best = set()
    for registered in study.client.search_registered_models():
        run = study.client.get_model_version_by_alias(registered.name, "best").run_id
        addresses[f"models:/{registered.name}@best"] = study.client.get_run(run).data.params[
            "trial"
        ]
        best.add(run)
    trained = (run for run in runs if run.data.params.get("fold") != "all")
    finished = [run for run in trained if run.info.status == "FINISHED"]
    finished = [run for run in finished if run.data.tags["purpose"] != "search"]
    # With one seed each run is its cell's best, but for halves, which are runs of one cell.
    assert best >= {run.info.run_id for run in finished if "data_half" not in run.data.params}
    assert best or not finished
    probe = study.sentences[:5]
    for address, key in addresses.items():
        own = parsesweep.load_model(store.trial(key).model).parse(probe).sentences
        texts = list(map(TASKS["dependency"].format, probe))
        found = model_at(study, address).predict(texts)
        assert list(map(arcs, found)) == [arcs(TASKS["dependency"].format(s)) for s in own]

    shared = room_taken(study.out / "mlartifacts/shared")
    extra = room_taken(study.out / "trials", study.out / "mlartifacts") - shared
    assert extra - room_taken(study.out / "trials") < 10_000 or study.left_behind
    assert all(files_below(folder) == files for folder, files in study.left_behind.items())
    known = {study.out, *(folder for folder, files in study.left_behind.items() if files)}
    assert {p for p in study.folder.iterdir() if p.suffix not in (".conllu", ".toml")} == known


def arcs(text):
    return [row.split("\t")[6:8] for row in text.splitlines() if "\t" in row]


@pytest.fixture(autouse=True)
def no_progress_bars(monkeypatch):
    monkeypatch.setenv("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")


@pytest.fixture(scope="module")
def empty_database(tmp_path_factory):
    """Making one takes seconds."""
    store = Store(tmp_path_factory.mktemp("empty"))
    with store.driving():
        Tracker(store, "another study")
    return store.root / "mlflow.db"


@pytest.fixture
def study(tmp_path, empty_database):
    made = Study(tmp_path).run()
    shutil.copy(empty_database, made.out)
    return made


@pytest.mark.parametrize("seed", range(int(os.environ.get("MIRROR_SEEDS", 4))))
def test_whatever_happens_to_a_store_mlflow_has_its_scores_and_models(
    tmp_path, monkeypatch, empty_database, seed
):
    """Any four seeds in a row have each shape, pair of groups and folder; two have each event."""
    monkeypatch.chdir(tmp_path)

    def drawn(choices, count=1):
        rounds, place = divmod(seed * count, len(choices))
        order = random.Random(f"{rounds} {len(str(choices[0]))}" if count == 1 else rounds)
        return order.sample(choices, len(choices))[place : place + count]

    names = ["odd", "Default", "a/b: 'c'", "long " * 120]
    study = Study(tmp_path, *drawn(SHAPES), *drawn(GROUPS), *drawn(names), *drawn(FOLDERS)).run()
    shutil.copy(empty_database, study.out)
    assert parsesweep.sync(study.out) is None
    for number, event in enumerate(drawn(EVENTS, 4)):
        event(study)
        if number % 2:
            assert_agreement(study)
        else:
            assert parsesweep.sync(study.out) is None


def invented(out, *changes):
    """A synced store of several seeds, whose models all score differently."""
    out.mkdir(exist_ok=True)
    (out / "study.toml").write_text(
        "name = 'views'\n[treebanks.toy]\ngenerated = { sentences = 160, authors = 80 }\n"
        "[grid]\narchitecture = 'transition'\ntrain_on = ['female', 'male']\nseed = [1, 2]\n"
        "balance = 'random'"
    )
    store, rng = Store(out), random.Random(str(changes))

    def draw(axes, sentences):
        right = [rng.randint(0, len(sentence)) for sentence in sentences]
        return list(map(len, sentences)), right, right

    with store.driving():
        plan = make_plan(load_study(out / "study.toml", changes), store.put_data)
        plan.save(store)
        for trial in plan.distinct_trials():
            folder = store.trial(trial.key)
            known = [e for e in trial.evaluations if folder.evaluations([e.key])[0]]
            invent_results(dataclasses.replace(plan, trials=[trial] * (not known)), store, draw)
    assert parsesweep.sync(out) is None
    return out


@pytest.fixture
def shared_database(tmp_path, monkeypatch, empty_database):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{shutil.copy(empty_database, tmp_path)}")


def test_no_other_store_earlier_seed_or_placebo_run_enters_a_mean(tmp_path, shared_database):
    other = invented(tmp_path / "other", "grid.seed=4", "metric=[uas,las]")
    invented(tmp_path / "out", "grid.seed=3")
    out = invented(tmp_path / "out", "placebo=1")
    assert pd.read_csv(results_csv(out)).placebo.any()
    assert_means_agree(out, results_csv(out))
    assert_means_agree(other, results_csv(other), metrics=["uas", "las"])


def test_a_study_of_more_runs_than_the_ui_loads_gets_pages_of_whole_cells(
    tmp_path, monkeypatch, shared_database
):
    monkeypatch.setattr(views, "LOADED_AT_ONCE", 5)
    out = invented(tmp_path / "out", "grid.data_seed=[1,2]")
    assert_means_agree(out, results_csv(out), loaded=5)
    links = trials_view(Store(out), "views", [], 5000).splitlines()
    assert len(links) == 4 and links[2].startswith("Page 2 of 2, toy random male transition")


def test_a_score_that_the_store_has_lost_leaves_mlflow_until_it_is_back(study):
    assert parsesweep.sync(study.out) is None
    before = {run.info.run_id for run in study.runs()}
    study.lose_an_evaluation()
    assert_agreement(study)
    assert sorted(run.info.status for run in study.runs()) == [*["FINISHED"] * 3, "KILLED"]
    assert_agreement(study.run())
    assert len(before & {run.info.run_id for run in study.runs()}) == 3


def test_wrong_records_of_the_release_are_replaced(study):
    """It kept one run per model, with the last treebank's scores under confusable names."""
    store = Store(study.out)
    tracker = Tracker(store, study.name)
    for trial in Plan.load(store).distinct_trials():
        tracker.open(trial.key, trial.name, trial.axes | {"trial": trial.key})
        (run,) = study.runs(f"params.trial = '{trial.key}'")
        study.client.log_metric(run.info.run_id, "test__30_las", 28.38)
        study.client.set_tag(run.info.run_id, "parsesweep.state", "1:2")
        study.client.set_terminated(run.info.run_id)
        tracker.log_model(trial.key, store.trial(trial.key).model, "parsesweep.sweeps.pyfunc")
    name = "odd.news.transition.none.<30.rare_threshold-0.data_seed-1"
    tracker.register(trial.key, name)
    assert parsesweep.sync(study.out) is None
    study.runs()
    assert not study.client.get_registered_model(name.replace("<", "_")).aliases
    study.client.delete_registered_model(name.replace("<", "_"))
    assert_agreement(study)


def test_a_damaged_database_is_kept_and_made_anew_though_mlflow_has_it_open(study, caplog):
    Tracker(Store(study.out), "another study")
    (study.out / "mlflow.db").write_text("This is no database, though it has the name of one.")
    assert_agreement(study)
    assert "mlflow.damaged-1" in caplog.text and (study.out / "mlflow.damaged-1").exists()
    assert sql(study.out / "mlflow.db", "SELECT COUNT(*) FROM runs") == [(5,)]


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_a_database_that_is_behind_is_backed_up_and_upgraded(study, caplog):
    from mlflow.store.db.utils import _get_alembic_config

    def kept(path):
        runs = sql(path, "SELECT run_uuid FROM runs ORDER BY 1")
        return runs, sql(path, "SELECT name, version, run_id FROM model_versions ORDER BY 1, 2")

    assert parsesweep.sync(study.out) is None
    study.move()
    path = study.out / "mlflow.db"
    before, current = kept(path), sql(path, "SELECT * FROM alembic_version")
    alembic.command.downgrade(_get_alembic_config(f"sqlite:///{path}"), "-1")
    assert sql(path, "SELECT * FROM alembic_version") != current
    behind = path.read_bytes()

    assert_agreement(study)
    assert all(before) and kept(path) == before
    assert sql(path, "SELECT * FROM alembic_version") == current
    assert [backup.read_bytes() for backup in study.out.glob("mlflow.backup-*")] == [behind]
    assert "mlflow.backup-1" in caplog.text


def test_a_database_of_a_later_mlflow_is_left_as_it_is(study):
    sql(path := study.out / "mlflow.db", "UPDATE alembic_version SET version_num = 'later'")
    before = path.read_bytes()
    assert "If a later MLflow has written to it" in parsesweep.sync(study.out)
    assert [file.read_bytes() for file in study.out.glob("mlflow.*")] == [before]


def test_paths_that_mlflow_keeps_in_another_way_cost_only_a_warning(tmp_path, caplog):
    sql(path := tmp_path / "mlflow.db", "CREATE TABLE runs AS SELECT 'file:/a/1' AS artifact_uri")
    move_artifacts(f"sqlite:///{path}", "file:/a/", "file:/b/")
    assert sql(path, "SELECT * FROM runs") == [("file:/b/1",)]
    assert "no such table: model_versions" in caplog.text


def test_sync_does_not_take_mlflows_word(study, monkeypatch):
    monkeypatch.setattr(mlflow.MlflowClient, "log_batch", lambda *arguments, **named: None)
    done = cli("sync", study.out)
    assert done.code == 1 and "does not keep" in done.err and "move" in done.err


def test_a_database_elsewhere_gets_each_stores_models_from_that_store(
    study, tmp_path_factory, monkeypatch, empty_database
):
    elsewhere = shutil.copy(empty_database, tmp_path_factory.mktemp("shared"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{elsewhere}")
    assert parsesweep.sync(study.out) is None
    study.move()
    assert_agreement(study)


def test_a_read_only_store_is_mirrored_in_the_cache(study, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    shutil.copy(study.out / "mlflow.db", _made(Store(study.out).cache_folder))
    before = files_below(study.out)
    monkeypatch.setattr(os, "access", lambda path, mode, **named: path != study.out)
    assert parsesweep.sync(study.out) is None
    assert files_below(study.out) == before
    model = model_at(study, f"runs:/{study.runs()[0].info.run_id}/model")
    assert "\troot\t" in model.predict(["a b ."])[0]


def _made(folder):
    folder.mkdir(parents=True)
    return folder


def test_without_locks_or_links_it_still_agrees(study, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.chdir(study.folder)
    monkeypatch.setattr(fcntl, "flock", refuse)
    monkeypatch.setattr(os, "link", refuse)
    study.left_behind[study.folder / "copies take room"] = {}
    with contextlib.closing(sqlite3.connect(study.out / "mlflow.db")) as other:
        other.execute("BEGIN EXCLUSIVE")  # any lock that MLflow asked for would be refused
        assert_agreement(study)


def test_databricks_gets_a_path_and_a_server_a_name_that_fits():
    assert experiment_name("gender", "databricks://lab") == "/Shared/gender"
    assert experiment_name("/Users/me/gender", "databricks") == "/Users/me/gender"
    assert len({experiment_name("x" * 300 + end, "http://lab")[:256] for end in "ab"}) == 2


@pytest.fixture(scope="module")
def repaired(tmp_path_factory):
    """The released store, copied from elsewhere, after `sync`."""
    folder = tmp_path_factory.mktemp("repaired")
    study = Study(folder)
    first = unpack_store(folder / "first")
    study.left_behind[first] = files_below(first)
    shutil.copytree(first, study.out)
    study.name = Plan.load(Store(study.out)).study
    (study.out / "report/summary.txt").write_text("<b>A</b> beats B_1.\n")
    (study.out / "report/figures").mkdir(exist_ok=True)
    (study.out / "report/figures/forest.png").write_bytes(b"a plot")
    (study.out / f"report/.index.html.{'0' * 32}").touch()
    assert parsesweep.sync(study.out) is None
    return study


def test_a_released_store_is_repaired_where_it_lies(repaired):
    assert all(files_below(folder) == files for folder, files in repaired.left_behind.items())
    runs = {run.data.params["trial"]: run for run in repaired.runs()}
    deleted = mlflow.entities.ViewType.DELETED_ONLY
    assert not repaired.client.search_runs([repaired.experiment.experiment_id], "", deleted)
    with (repaired.out / "report/results.csv").open() as file:
        for row in csv.DictReader(file):
            start = f"test_{row['test_on']}_{row['metric']}"
            found = runs[row["trial"]].data.metrics.items()
            assert float(row["value"]) in [
                pytest.approx(value) for name, value in found if name.partition(".")[0] == start
            ]
    for key, run in runs.items():
        assert run.info.artifact_uri.startswith(repaired.out.as_uri())
        linked = repaired.out / "mlartifacts" / run.info.run_id / "artifacts/model/data/model"
        assert all(p.samefile(linked / p.name) for p in repaired.out.glob(f"trials/{key}/model/*"))


def test_a_released_store_gets_a_view_with_the_means_that_it_reported(repaired):
    assert_means_agree(repaired.out)


def test_the_parent_run_has_the_findings_and_the_plot(repaired):
    (parent,) = repaired.runs("tags.`parsesweep.trial` = 'study'")
    assert parent.data.tags["mlflow.note.content"].startswith(r"\<b\>A\</b\> beats B\_1.")
    listed = {a.path for a in repaired.client.list_artifacts(parent.info.run_id)}
    assert listed == {"findings.csv", "forest.png", "report"}
    assert not list(repaired.out.glob("mlartifacts/*/artifacts/report/.*"))
    repaired.client.set_tag(parent.info.run_id, "mlflow.note.content", "My own words.")
    assert parsesweep.sync(repaired.out) is None
    assert "My own words." in repaired.client.get_run(parent.info.run_id).data.tags.values()


def test_the_params_of_predict_reach_the_parser(repaired):
    store = Store(repaired.out)
    trial = next(t for t in Plan.load(store).trials if t.axes["architecture"] == "pcfgla")
    (run,) = repaired.runs(f"params.trial = '{trial.key}'")
    model = model_at(repaired, f"runs:/{run.info.run_id}/model")
    gold = unpack(
        gzip.decompress((store.root / f"data/{trial.evaluations[0].test}.gz").read_bytes())
    )
    write, own = TASKS[trial.kind].format, parsesweep.load_model(store.trial(trial.key).model)
    found = []
    for params in (None, {"tags": "gold"}, {"max_length": 3}):
        found += model.predict(["".join(map(write, gold))], params=params)
        assert found[-1] == "".join(map(write, own.parse(gold, params).sentences))
    assert found[0] != found[2]


def test_a_model_parses_with_nothing_but_its_requirements(repaired, tmp_path):
    run = repaired.runs("params.architecture = 'transition'")[0]
    model = repaired.out / "mlartifacts" / run.info.run_id / "artifacts/model"
    *pinned, wheel = (model / "requirements.txt").read_text().split()
    assert all("==" in line and "parsesweep" not in line for line in pinned)
    zipfile.ZipFile(model / wheel).extractall(tmp_path)
    script = """
import importlib.metadata as known, sys
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name as plain
needed, left = set(), list(map(Requirement, sys.argv[2:]))
while left:
    if (name := plain(left.pop().name)) not in needed:
        needed.add(name)
        asked = map(Requirement, known.requires(name) or ())
        left += [one for one in asked if not one.marker or one.marker.evaluate({"extra": ""})]
for module, owners in known.packages_distributions().items():
    if module != "parsesweep" and not needed & set(map(plain, owners)):
        sys.modules.setdefault(module, None)
from parsesweep.sweeps import pyfunc
print(pyfunc.__file__, pyfunc._load_pyfunc(sys.argv[1]).predict("a b .")[0])
"""
    paths = os.pathsep.join([str(tmp_path), sysconfig.get_path("purelib")])
    done = subprocess.run(
        [sys.executable, "-S", "-c", script, model / "data/model", *pinned],
        env=os.environ | {"PYTHONPATH": paths},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith(str(tmp_path)) and "\troot\t" in done.stdout, done.stderr
