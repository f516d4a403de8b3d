import json
import shutil
import zlib

import numpy as np
import pytest

import parsesweep
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.infra.store.contents import Store
from parsesweep.sweeps.commands.diff import _scores
from parsesweep.sweeps.execution.reruns import baseline_store
from tests.sweeps.analysis.invented import grid, study
from tests.sweeps.support import STUDY, cli, invent_results, planned_store

OWN = STUDY.replace("generated = { sentences = 800, authors = 40 }", 'files = "mine.conllu"')
OWN = OWN.replace('["female", "male"]', '["all"]')
SIX = "grid.seed=[1,2,3,4,5,6]"


def write_corpus(folder, sentences=400):
    corpus = generate(GeneratedSettings(sentences=sentences))
    (folder / "mine.conllu").write_text("".join(map(format_conll, corpus)))


def invented(folder, *changes, luck=0, accuracy=0.8, sentences=400, skip=lambda trial: False):
    def draw(axes, gold):
        rng = np.random.default_rng([luck, zlib.crc32(repr(axes).encode())])
        words = np.array([len(sentence) for sentence in gold])
        return words, words, rng.binomial(words, accuracy)

    folder.mkdir()
    write_corpus(folder, sentences)
    plan, store = planned_store(folder, SIX, *changes, text=OWN)
    invent_results(plan, store, draw, skip)
    return store.root


@pytest.mark.parametrize(
    ("changes", "options", "verdict", "said"),
    [
        ([], {}, "identical", "6 scores are equal"),
        ([], {"luck": 1}, "within seed noise", "6 of 6 differ"),
        ([], {"luck": 1, "accuracy": 0.9}, "changed", "beyond seed noise"),
        ([], {"sentences": 401, "luck": 1}, "changed", "data: toy: SHA-256 of mine.conllu was"),
        (
            ["parsers.transition.epochs=3"],
            {"luck": 1},
            "changed",
            "transition.epochs was 2 and is 3",
        ),
        (["grid.seed=[1,2]"], {}, "changed", "4 scores are only in the baseline"),
        ([], {"skip": lambda trial: trial.axes["seed"] == 1}, "changed", "only 5 of its 6 trials"),
    ],
)
def test_diff_gives_a_verdict_and_names_the_cause(tmp_path, changes, options, verdict, said):
    done = cli("diff", invented(tmp_path / "a"), invented(tmp_path / "b", *changes, **options))
    assert f"The rerun is {verdict}." in done.out and said in done.out
    assert done.code == (verdict == "changed")


def test_a_steady_test_set_does_not_set_the_seed_noise_of_an_unsteady_one():
    def run(scores):
        def score(axes):
            return scores[axes["seed"] - 1] if axes["test_treebank"] == "t" else 100

        return study(grid(score, test_treebank=["t", *"abcdefghij"]))

    assert _scores(run([70, 75, 80]), run([76, 81, 86]))[0] == "within seed noise"
    assert _scores(run([70, 75, 80]), run([30, 35, 40]))[0] == "changed"


def test_diff_names_other_code_and_libraries(tmp_path):
    first, second = invented(tmp_path / "a"), invented(tmp_path / "b")
    for path in second.glob("trials/*/trial.json"):
        record = json.loads(path.read_text())
        record["provenance"] |= {"code": "other"}
        record["provenance"]["libraries"] |= {"torch": "9.9"}
        path.write_text(json.dumps(record))
    found = json.loads(cli("diff", first, second, "--json").out)
    assert (found["verdict"], found["data"], found["settings"]) == ("identical", [], [])
    assert [line.split()[::5] for line in found["code"] + found["libraries"]] == [
        ["code", "other"],
        ["torch", "9.9"],
    ]


def test_the_baseline_is_the_newest_finished_place(tmp_path):
    runs = tmp_path / "runs"
    assert baseline_store(runs, Store(runs), fresh=True) is None
    with pytest.raises(parsesweep.InputError, match="no finished run"):
        baseline_store(tmp_path / "misspelt", Store(runs), fresh=True)
    for day, skip in (("01", False), ("08", False), ("15", True)):
        store = invented(tmp_path / day, skip=lambda trial, skip=skip: skip)
        shutil.copytree(store, runs / f"2030-01-{day}T020000Z")
    assert baseline_store(runs, Store(runs), fresh=True).root.name == "2030-01-08T020000Z"
