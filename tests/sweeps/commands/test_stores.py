"""`parse DIR`, `export` and `clean`."""

import gzip
import re
import shutil
import sys
import zipfile

import numpy as np
import pytest

import parsesweep
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll, read_conll
from parsesweep.datasets.sampling.packing import unpack
from parsesweep.datasets.sentence import Sentence
from parsesweep.infra.store.contents import Store
from parsesweep.infra.store.places import Folder
from parsesweep.infra.tracking.client import import_mlflow
from parsesweep.stats.inference.units import units_of
from parsesweep.sweeps.plan.completion import missing_trials
from parsesweep.sweeps.plan.plan import Plan
from parsesweep.sweeps.plan.results import read_results
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.planner import make_plan
from tests.release.archive import STORED, unpack_store
from tests.sweeps.support import cli, filled_store

pytestmark = pytest.mark.slow

SECRET = "qzx"
"""In every word, author id, sentence id and file name of the corpus."""
PARSER = """
import dataclasses, random

class Noisy:
    kind = "dependency"

    @dataclasses.dataclass(frozen=True)
    class Settings:
        seed: int = 1
        reach: int = 1

    def __init__(self, settings, place):
        self.settings, self.place = settings, place

    def train(self, training):
        (self.place.model / "words").write_text(training.train[0].words[0])
        training.report(1, {"dev_las": 10 * self.settings.reach + self.settings.seed % 2})
        return {"first word": training.train[0].words[0]}

    def parse(self, sentences):
        rng = random.Random(self.settings.seed)
        for s in sentences:
            steps = (rng.randint(1, self.settings.reach) for _ in s.words)
            heads = [(n + step) * (n + step <= len(s)) for n, step in enumerate(steps, 1)]
            relations = [s.words[0], *["det"] * (len(s) - 1)]
            yield dataclasses.replace(s, heads=heads, relations=relations)
"""
STUDY = f"""name = "licensed"

[treebanks.talk]
files = "*.conllu"
group = "sex"
author = "speaker"
groups = {{ female = "F", male = "M" }}
leave_out = {{ speaker = ["{SECRET}1"] }}
min_test_sentences = 10

[architectures.noisy]
python_class = "noisy.py:Noisy"

[grid]
architecture = "noisy"
train_on = "generic"
balance = "none"
reach = [1, 2]
seed = [1, 2]
"""


@pytest.fixture(scope="module")
def licensed(tmp_path_factory):
    """A finished store, never written to."""
    folder = tmp_path_factory.mktemp("licensed")
    sentences = generate(GeneratedSettings(sentences=900, authors=240, mean_length=5))
    authors = list(dict.fromkeys(s.attributes["author"] for s in sentences))
    for number, s in enumerate(sentences):
        author = f"{SECRET}{authors.index(s.attributes['author'])}"
        sex = author if number == 9 else s.attributes["gender"][0].upper()
        comments = {"sent_id": f"{SECRET}-{number}", "speaker": author, "sex": sex}
        words = tuple(SECRET + word for word in s.words)
        with (folder / f"{SECRET}{number % 2}.conllu").open("a") as file:
            file.write(
                format_conll(Sentence(words, s.tags, None, s.heads, s.relations, None, comments))
            )
    (folder / "noisy.py").write_text(PARSER)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", sys.path[:])
        plan, store = filled_store(folder, text=STUDY)
        store.trial(plan.trials[0].key).fail(f"no tree of '{SECRET}word'", SECRET)
        yield folder


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def unpacked(path):
    if path.suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def parsed(licensed, tmp_path, text, *flags):
    (tmp_path / "in.txt").write_text(text, encoding="utf-8")
    files = tmp_path / "in.txt", "-o", tmp_path / "out.conllu", "--study", licensed / "study.toml"
    return cli("parse", licensed / "out", *files, *flags)


@pytest.mark.parametrize(
    ("choices", "named"),
    [
        ([], r"reach=2 seed=1 .*best of 4 by dev LAS with subtypes, 21.00"),
        (["reach=1"], r"reach=1 seed=1 .*best of 2 .* 11.00"),
        (["reach=1", "seed=2"], r"reach=1 seed=2 "),
    ],
)
def test_parse_takes_the_best_model_and_says_which(licensed, tmp_path, choices, named):
    done = parsed(licensed, tmp_path, "a b c d e f g .\n", *(f"--choose={one}" for one in choices))
    assert done.code == 0 and "untokenised" not in done.err
    axes, _, rest = named.partition(" .*")
    assert all(axis in done.err for axis in axes.split()) and re.search(rest, done.err)
    model = licensed / "out" / re.search(r"trials/\w+/model", done.err)[0]
    parsesweep.parse(model, tmp_path / "in.txt", tmp_path / "own", study=licensed / "study.toml")
    assert (tmp_path / "own").read_text() == (tmp_path / "out.conllu").read_text()


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("raech=1", "Did you mean 'reach'"),
        ("reach=7", "Choose from: 1, 2"),
        ("reach", "AXIS=VALUE"),
    ],
)
def test_a_wrong_choice_is_refused(licensed, tmp_path, choice, message):
    done = parsed(licensed, tmp_path, "a .\n", "--choose", choice)
    assert done.code == 2 and message in done.err


@pytest.mark.parametrize(
    ("text", "noticed"),
    [
        ("The dog barks.", True),
        ("Well, it does", True),
        ("狗在叫。", True),
        ("Dr. No paid 1,000.50 in the U.S. ...", False),
        ("狗 在 叫 。", False),
    ],
)
def test_untokenised_input_gets_a_notice(licensed, tmp_path, text, noticed):
    assert ("look untokenised" in parsed(licensed, tmp_path, text).err) == noticed


def test_a_moved_export_gives_the_same_findings_and_holds_no_word(licensed, tmp_path, few_figures):
    assert cli("export", licensed / "out", "--to", tmp_path / "export").code == 0
    moved = (tmp_path / "export").rename(tmp_path / "moved")
    for path in filter(lambda path: path.is_file(), moved.rglob("*")):
        assert SECRET not in str(path) and SECRET.encode() not in unpacked(path), path
    assert SECRET in (licensed / "out/plan.json").read_text()
    report = parsesweep.report(licensed / "out", tmp_path / "report")
    assert report.findings.p.notna().any()
    parsesweep.report(moved)
    for name in ("findings.csv", "results.csv", "tests.csv"):
        assert (moved / "report" / name).read_bytes() == (tmp_path / "report" / name).read_bytes()


def test_exported_units_say_nothing_of_names_or_words(licensed, tmp_path):
    """They are the same for a corpus whose authors and words are all called otherwise."""
    other = tmp_path / "other"
    shutil.copytree(licensed / "out", other)
    store, plan = Store(other), (other / "plan.json").read_text()
    renamed = {}
    for test in {e.test for trial in Plan.load(store).trials for e in trial.evaluations}:
        renamed[test] = store.put_data(store.get_data(test).replace(SECRET.encode(), b"other"))
        plan = plan.replace(test, renamed[test])
        before, after = (units_of([unpack(store.get_data(d))])[0] for d in (test, renamed[test]))
        assert not np.isin(before.numbers, after.numbers).any()
    (other / "plan.json").write_text(plan)
    for source, name in ((licensed / "out", "first"), (other, "second")):
        parsesweep.export(source, tmp_path / name)
    for test, twin in renamed.items():
        first, second = tmp_path / f"first/units/{test}.npz", tmp_path / f"second/units/{twin}.npz"
        assert unpacked(first) == unpacked(second)


def test_flags_add_predictions_and_models_by_name(licensed, tmp_path):
    done = parsesweep.export(licensed / "out", tmp_path, predictions=True, models=True)
    assert (done.predictions, done.models, done.notes) == (12, 2, [])
    model = next(tmp_path.glob("models/talk.none.generic.noisy.*reach-2*"))
    assert "seed-1" in model.name
    assert (
        parsesweep.load_model(model, study=licensed / "study.toml").parse("a b").sentences[0].heads
    )
    gold = {s.attributes["sent_id"]: s for p in licensed.glob("*.conllu") for s in read_conll(p)}
    found = list(read_conll(tmp_path / "predictions" / model.name / "test_on-female.conllu"))
    assert found and all(gold[s.attributes["sent_id"]].words == s.words for s in found)
    assert {gold[s.attributes["sent_id"]].attributes["sex"] for s in found} == {"F"}


def test_export_leaves_a_folder_that_holds_something(licensed, tmp_path):
    (tmp_path / "paper.tex").write_text("mine")
    done = cli("export", licensed / "out", "--to", tmp_path)
    assert done.code == 2 and [path.name for path in tmp_path.iterdir()] == ["paper.tex"]


def test_export_refuses_groups_that_are_authors(licensed, tmp_path):
    store = Store(shutil.copytree(licensed / "out", tmp_path / "store"))
    plan = Plan.load(store)
    test = plan.trials[0].evaluations[0].test
    own = re.sub(
        rb'"group":"\w+","author":("\w+")', rb'"group":\1,"author":\1', store.get_data(test)
    )
    (store.root / "plan.json").write_text(
        (store.root / "plan.json").read_text().replace(test, store.put_data(own))
    )
    done = cli("export", store.root, "--to", tmp_path / "export")
    assert done.code == 2 and "author's id" in done.err and not (tmp_path / "export").exists()


def replan(store, study, overrides):
    make_plan(load_study(study, overrides), store.put_data).save(store)


def narrowed(licensed, tmp_path):
    """A copy whose latest plan has fewer trials and test sets."""
    store = Store(shutil.copytree(licensed / "out", tmp_path / "store"))
    replan(store, licensed / "study.toml", ["grid.reach=2", "evaluation.test_on=generic"])
    return store


def test_clean_frees_what_it_says_and_spares_the_users_files(licensed, tmp_path):
    store = narrowed(licensed, tmp_path)
    planned = {trial.key for trial in Plan.load(store).trials}
    first, linked = (p for p in (store.root / "trials").iterdir() if p.name not in planned)
    linked.symlink_to(elsewhere := linked.rename(tmp_path / "elsewhere"))
    mine = [first / "notes.txt", first / "model/notes.txt", store.root / "data/mine.gz"]
    mine += [first / "evaluations/mine.json", store.root / "trials/mine/trial.json"]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("{}")
    before, outside = contents(store.root), contents(elsewhere)
    dry = parsesweep.clean(store.root, dry_run=True)
    assert contents(store.root) == before
    assert parsesweep.clean(store.root) == dry and dry.trials == 1 and len(dry.kinds) == 3
    after = contents(store.root)
    assert sum(len(before[name]) for name in before.keys() - after.keys()) == dry.bytes > 0
    assert {path for path in first.rglob("*") if path.is_file()} == {*mine[:2], mine[3]}
    assert all(path.exists() for path in mine) and contents(elsewhere) == outside
    assert "Nothing to remove" in cli("clean", store.root).out
    assert parsesweep.export(store.root, tmp_path / "export", predictions=True).notes == []


def test_clean_keeps_encodings_only_while_the_plan_has_their_encoder(tmp_path):
    store = Store(unpack_store(tmp_path, "neural"))
    (store.root / "mlflow.db").unlink()
    plan, shards = Plan.load(store), list(store.root.glob("encodings/*/*"))
    assert shards and parsesweep.clean(store.root).files == 0
    plan.trials[:] = [trial for trial in plan.trials if "encoder" not in trial.training]
    plan.save(store)
    size = sum(path.stat().st_size for path in shards)
    assert parsesweep.clean(store.root).kinds["encodings"] == size
    assert not any(store.root.glob("encodings/*"))


def test_clean_refuses_while_a_sweep_runs(licensed, tmp_path):
    store = narrowed(licensed, tmp_path)
    before = contents(store.root)
    with store.driving():
        done = cli("clean", store.root)
    assert done.code == 2 and "another parsesweep" in done.err and contents(store.root) == before


def test_clean_can_be_killed_after_any_file(licensed, tmp_path, monkeypatch):
    whole, store = narrowed(licensed, tmp_path / "whole"), narrowed(licensed, tmp_path)
    steps = parsesweep.clean(whole.root).files
    latest, earlier, remove = Plan.load(store), Plan.load(Store(licensed / "out")), Folder.remove

    def remove_and_die(place, name):
        remove(place, name)
        raise KeyboardInterrupt

    monkeypatch.setattr(Folder, "remove", remove_and_die)
    for _ in range(steps):
        with pytest.raises(KeyboardInterrupt):
            parsesweep.clean(store.root)
        assert not missing_trials(latest, store) and len(read_results(latest, store)) == 2
        for trial in earlier.trials:  # were its plan to come back, what counts as there is there
            folder = store.trial(trial.key)
            for evaluation in trial.evaluations:
                if record := folder.evaluation(evaluation.key):
                    assert folder.counts(evaluation.key)
                    assert folder.get_file(f"predictions/{record['predictions']}")
    assert contents(store.root) == contents(whole.root)


def test_after_clean_nothing_is_trained_and_registered_models_load(tmp_path, few_figures):
    store, mlflow = unpack_store(tmp_path / "store"), import_mlflow()
    uri = f"sqlite:///{store}/mlflow.db"
    one_seed = ["grid.seed=1", "grid.architecture=['transition']", "register=true"]
    replan(Store(store), STORED / "study.toml", one_seed)
    assert parsesweep.sync(store) is None
    other_seed = ["grid.seed=2", "grid.architecture=['transition']", "grid.train_on=['generic']"]
    replan(Store(store), STORED / "study.toml", other_seed)
    size = disk_use(store)
    done = parsesweep.clean(store)
    assert (done.registered, done.trials) == (3, 14) and size - disk_use(store) == done.bytes
    again = parsesweep.run(STORED / "study.toml", store, other_seed)
    assert (again.trained, again.status.done, again.mlflow_error) == (0, 1, None)
    mlflow.set_tracking_uri(uri)
    try:
        names = [model.name for model in mlflow.search_registered_models()]
        assert len(names) == 3
        for name in names:
            assert (
                "\troot\t" in mlflow.pyfunc.load_model(f"models:/{name}@best").predict(["a b"])[0]
            )
    finally:
        mlflow.set_tracking_uri(None)


def disk_use(folder):
    files = (path.stat() for path in folder.rglob("*") if path.is_file())
    return sum({facts.st_ino: facts.st_size for facts in files}.values())
