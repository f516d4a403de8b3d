import functools
import gzip
import shutil
from pathlib import Path

import pytest

from parsesweep.datasets.readers.conll import conll_sentences
from parsesweep.datasets.sampling.packing import unpack
from parsesweep.datasets.sentence import Tally
from parsesweep.infra.cluster.session import ray_session
from parsesweep.infra.errors import InputError
from parsesweep.parsers.encoders.pretrained import shards, transformer
from parsesweep.sweeps.execution import encodings
from parsesweep.sweeps.execution.one_trial import run_trial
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


@pytest.mark.ray
def test_a_killed_encoding_resumes_and_trials_need_no_encoder(tmp_path, monkeypatch):
    make_encoder(tmp_path / "tiny")
    plan, store = planned_store(tmp_path, "grid.encoder=tiny", text=STUDY)
    monkeypatch.setattr(encodings, "portions", functools.partial(shards.portions, words=300))
    monkeypatch.setattr(encodings, "_LOG_SECONDS", 0)
    encode = functools.partial(encodings.encode_corpora, plan.trials, store, Resources())

    def stored():
        return {path.name: path.read_bytes() for path in store.root.glob("encodings/*/*")}

    def kill_after_a_shard(line):
        if "words encoded" in line:
            raise Killed

    said = []
    with ray_session(None, 1):
        with pytest.raises(Killed):
            encode(kill_after_a_shard)
        first = stored()
        encode(said.append)
        encode(pytest.fail)
    assert len(first) == 1 and first.items() < stored().items()

    sentences = encodings._sentences(plan.trials, store)
    portions, whole = (
        list(shards.portions(sentences, 300)),
        transformer.Transformer(tmp_path / "tiny", 2),
    )
    assert said[0].startswith(f"Encoding {sum(len(s) for p in portions[1:] for s in p):,} words")
    assert stored() == dict(shards.pack_shard(part, whole.encode(part)) for part in portions)

    shutil.rmtree(tmp_path / "tiny")
    for trial in plan.trials:
        run_trial(trial, store, lambda step, metrics: None)
    assert len(read_results(plan, store)) == 6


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
