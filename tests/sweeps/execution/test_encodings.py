import functools
import gzip
import shutil
from pathlib import Path
from unittest import mock

import pytest

from parsesweep.datasets.readers.conll import conll_sentences
from parsesweep.datasets.sampling.packing import unpack
from parsesweep.datasets.sentence import Tally
from parsesweep.infra.cluster.session import ray_session
from parsesweep.infra.errors import InputError
from parsesweep.parsers.encoders.pretrained import shards, transformer
from parsesweep.sweeps.execution import encodings, runner
from parsesweep.sweeps.execution.one_trial import run_trial
from parsesweep.sweeps.execution.scheduling import share_of
from parsesweep.sweeps.plan.results import planned_points, read_results
from parsesweep.sweeps.study.file import Resources
from tests.parsers.encoders.support import Killed, make_encoder
from tests.sweeps.support import cli, filled_store, plan_of, planned_store, write_study

pytestmark = pytest.mark.slow

NETWORK = "hidden_dim = 8\nepochs = 1\ndev_sample = 5\n"
STUDY = f"""
[treebanks.toy]
generated = {{ sentences = 400, authors = 40 }}
min_test_sentences = 10

[grid]
train_on = "female"
architecture = ["biaffine", "span"]
seed = 1

[parsers.biaffine]
{NETWORK}
[parsers.span]
{NETWORK}
"""


def keys(folder, *overrides):
    return [trial.key for trial in plan_of(folder, *overrides, text=STUDY).trials]


def test_a_key_holds_the_encoders_content_and_not_its_name(tmp_path):
    make_encoder(tmp_path / "one")
    shutil.copytree(tmp_path / "one", tmp_path / "copy")
    first = keys(tmp_path, "grid.encoder=one")
    assert first == keys(tmp_path, "grid.encoder=copy", "grid.encoder_layer=2")
    others = keys(tmp_path) + keys(tmp_path, "grid.encoder=one", "grid.encoder_layer=1")
    make_encoder(tmp_path / "one", seed=1)
    assert len({*first, *others, *keys(tmp_path, "grid.encoder=one")}) == 8
    with pytest.raises(InputError, match=r"grid\.encoder.*neither a folder"):
        keys(tmp_path, "grid.encoder=./no/such/folder")


def test_the_estimate_says_when_it_leaves_out_encoding(tmp_path):
    make_encoder(tmp_path / "tiny")
    study = write_study(tmp_path, STUDY)

    def warned(*changes):
        shown = cli("run", study, "--dry-run", "--out", tmp_path / "o", *changes)
        assert "of CPU time" in shown.out
        return "Encoding comes on top" in " ".join(shown.out.split())

    assert warned("--set=grid.encoder=tiny") and not warned()
    assert not warned("--set=grid.encoder=tiny", "--set=grid.finetune=true")


@pytest.fixture(scope="module")
def one_core_and_a_declared_gpu():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_OVERRIDE_RESOURCES", '{"GPU": 1}')
        with ray_session(None, 1):
            yield


@pytest.mark.ray
def test_an_encoding_outlasts_its_driver_its_worker_and_damage_and_trials_need_no_encoder(
    tmp_path, monkeypatch, one_core_and_a_declared_gpu
):
    make_encoder(tmp_path / "tiny")
    plan, store = planned_store(tmp_path, "grid.encoder=tiny", text=STUDY)
    monkeypatch.setattr(encodings, "portions", functools.partial(shards.portions, words=300))
    monkeypatch.setattr(encodings, "_LOG_SECONDS", 0)
    encode = functools.partial(
        encodings.encode_corpora, plan.trials, store, Resources(gpus="never")
    )

    def stored():
        return {path.name: path.read_bytes() for path in store.root.glob("encodings/*/*")}

    def kill_after_a_shard(line):
        if "words encoded" in line:
            raise Killed

    import ray

    said = []

    def lose_the_worker_once(line):
        if "words encoded" in line and not any("words encoded" in one for one in said):
            ray.kill(workers[-1])
        said.append(line)

    workers, start = [], ray.actor.ActorClass._remote
    monkeypatch.setattr(
        ray.actor.ActorClass,
        "_remote",
        lambda *a, **k: workers.append(start(*a, **k)) or workers[-1],
    )
    with pytest.raises(Killed):
        encode(kill_after_a_shard)
    first = stored()
    (path,) = store.root.glob("encodings/*/*")
    path.with_stem("0" * 20).write_bytes(first[path.name][:-2] + b"\1\2")
    encode(lose_the_worker_once)
    encode(pytest.fail)
    assert len(first) == 1 and first.items() < stored().items() and len(workers) == 3

    sentences = encodings._sentences(plan.trials, store)
    portions, whole = (
        list(shards.portions(sentences, 300)),
        transformer.Transformer(tmp_path / "tiny", 2),
    )
    assert said[0].startswith("1 damaged file(s)")
    assert said[1].startswith(f"Encoding {sum(len(s) for p in portions[1:] for s in p):,} words")
    assert stored() == dict(shards.pack_shard(part, whole.encode(part)) for part in portions)

    shutil.rmtree(tmp_path / "tiny")
    for trial in plan.trials:
        run_trial(trial, store, lambda step, metrics: None)
    assert len(read_results(plan, store)) == 6


@pytest.mark.ray
def test_a_trial_that_runs_out_of_memory_gets_more_of_the_card_and_never_the_cpu(
    tmp_path, monkeypatch, one_core_and_a_declared_gpu
):
    """Ray grants the shares; the card itself is pretended."""
    changes = "grid.architecture=biaffine", "grid.seed=[1,2,3,4]"
    (plan, store), tries = planned_store(tmp_path, *changes, text=STUDY), tmp_path / "tries"
    seeds = {trial.key: trial.axes["seed"] for trial in plan.trials}

    def pretending(config):
        from parsesweep.sweeps.execution import devices, one_trial, worker

        seed, share = seeds[config["key"]], config["request"]["gpu"]

        def train(trial, store, report, device, *_):
            with open(tries, "a") as file:
                print(seed, share, device, file=file)
            if seed == 2 or (seed == 1 and share < 1):
                raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")

        faults = {3: "CUDA error: out of memory" if share < 1 else None, 4: "the driver is too old"}
        devices.device_fault, worker.keep_to = lambda _: faults.get(seed), lambda _: None
        one_trial.run_trial = train
        worker.trainable(config)

    monkeypatch.setattr(runner, "trainable", pretending)
    said, listener = [], mock.Mock()
    runner.run_trials(plan.trials, store, Resources(gpu_share=0.5), [listener], said.append)
    assert sorted(tries.read_text().splitlines()) == [
        *("1 0.5 cuda", "1 1.0 cuda", "2 0.5 cuda", "2 1.0 cuda", "3 1.0 cuda", "4 0.5 cpu")
    ]
    failures = [store.trial(trial.key).failure() for trial in plan.trials]
    assert [bool(failure) for failure in failures] == [False, True, False, False]
    assert failures[1]["cause"].startswith("A whole GPU has too little")
    assert listener.ended.call_count == 4
    assert sum("Out of GPU memory" in line for line in said) == 3
    assert sum("the driver is too old), so its CPUs train" in line for line in said) == 1


def test_a_share_of_a_card_follows_its_size_and_the_trials(tmp_path):
    make_encoder(tmp_path / "tiny")
    changes = "grid.architecture=biaffine", "grid.encoder=tiny", "grid.finetune=[false,true]"
    frozen, tuned = plan_of(tmp_path, *changes, text=STUDY).trials
    tuned.training["encoder"] |= {"width": 1024, "layer": 16}  # a large model's

    def shares(gigabytes):
        return [share_of(trial, Resources(gpu_gigabytes=gigabytes)) for trial in (frozen, tuned)]

    assert [shares(size) for size in (8, 24, 80)] == [[0.25, 1], [0.125, 0.5], [0.125, 0.125]]


def test_tagging_is_scored_only_where_the_parser_tags(tmp_path):
    grid = "grid.architecture=biaffine", "grid.gold_tags=[false,true]", "evaluation.test_on=male"
    plan, store = filled_store(tmp_path, *grid, text=STUDY)
    own, gold = read_results(plan, store)
    assert (own.gold_tags, gold.gold_tags) == (False, True)
    assert "upos" not in gold.metrics and "upos" not in gold.exact

    (written,) = Path(store.trial(own.trial).path / "predictions").iterdir()
    lines = gzip.decompress(written.read_bytes()).decode().splitlines()
    expected = unpack(store.get_data(plan.trials[0].evaluations[0].test))
    pairs = zip(expected, conll_sentences(lines, "written", Tally()), strict=True)
    right = [sum(map(str.__eq__, a.tags, b.tags)) for a, b in pairs]
    assert own.counts["upos"].tolist() == right
    assert own.metrics["upos"] == pytest.approx(100 * sum(right) / sum(map(len, expected)))
    assert own.metrics["upos"] == pytest.approx(float(own.exact["upos"])) and max(right) > 0
    assert own.metrics["upos"] < 100


def test_each_score_knows_whether_gold_tags_go_into_it(tmp_path):
    grid = "grid.architecture=[transition,biaffine,pcfgla,span]", "evaluation.tags=[own,gold]"
    plan = plan_of(tmp_path, *grid, "parsers.span.gold_tags=true", text=STUDY)
    points = planned_points(plan)
    assert {(p.axes["architecture"], p.axes.get("tags"), p.gold_tags) for p in points} == {
        ("transition", None, True),
        ("biaffine", None, False),
        ("pcfgla", "own", False),
        ("pcfgla", "gold", True),
        ("span", "gold", True),
    }
    assert [note.partition(":")[0] for note in plan.left_out] == [
        'evaluation.tags = "own" for transition',
        'evaluation.tags = "gold" for biaffine',
        'evaluation.tags = "own" for span',
    ]


def test_tagging_cannot_be_the_metric_where_no_parser_tags(tmp_path):
    assert plan_of(tmp_path, "metric=upos", text=STUDY).metric == ("upos",)
    with pytest.raises(InputError, match="no parser of the study has a score 'upos'"):
        plan_of(tmp_path, "metric=upos", "parsers.biaffine.gold_tags=true", text=STUDY)
