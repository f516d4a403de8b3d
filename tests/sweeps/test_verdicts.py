"""With no option set, what a corpus cannot show is not claimed, and what is said of it is true."""

import dataclasses
import random
import re
import shutil

import numpy as np
import pytest

import parsesweep
from benchmarks.verdicts.__main__ import claims, study_of
from benchmarks.verdicts.corpus import Corpus, labelled, write
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.sampling.packing import pack, unpack
from parsesweep.infra.errors import InputError
from parsesweep.sweeps.analysis.forecast import forecast
from tests.sweeps.support import invent_results, planned_store

pytestmark = pytest.mark.usefixtures("few_figures")

STUDY = '[treebanks.t]\nfiles = "t.conllu"\ngroup = "label"\n[grid]\narchitecture = "transition"\n'
HALVES = "design=halves", "repeats=1"
QUESTIONS = ["test-gap", "own-group-advantage", "training-group"]


@pytest.fixture(scope="module")
def corpus():
    """Generated: 40 speakers, two to a recording."""
    sentences = generate(GeneratedSettings(sentences=400, authors=40))
    return Corpus(
        [
            dataclasses.replace(s, author=f"s{n // 10}", document=f"d{n // 20:02}")
            for n, s in enumerate(sentences)
        ]
    )


def planned(folder, corpus, ids, *changes, size=400):
    write(folder / "t.conllu", labelled(corpus.sentences[:size], random.Random(1)), ids)
    return planned_store(folder, *changes, text=STUDY)


def reported(plan, store):
    rng = np.random.default_rng(0)

    def draw(axes, sentences):
        words = np.array(list(map(len, sentences)))
        right = rng.binomial(words, 0.6 + 0.2 * (axes["train_on"] == axes["test_on"]))
        return words, right, right

    invent_results(plan, store, draw)
    return parsesweep.report(store.root)


@pytest.mark.parametrize(
    ("ids", "changes", "causes"),
    [
        (["speaker_id"], [], [None] * 3),
        (["sent_id"], [], ["no ids"] * 3),
        (["speaker_id"], ["split_by=sentence"], [None, "dealt finer", "dealt finer"]),
    ],
)
def test_the_plan_and_the_report_decline_alike(tmp_path, corpus, ids, changes, causes):
    plan, store = planned(tmp_path, corpus, ids, *HALVES, *changes)
    findings = reported(plan, store).analysis.primary
    assert [finding.question.name for finding in findings] == QUESTIONS
    assert [finding.declined and finding.declined.cause for finding in findings] == causes
    assert [prospect.cause for prospect in forecast(plan).prospects] == causes
    assert findings[1].difference == pytest.approx(20, abs=3)
    assert (findings[1].reading == "difference") == (causes[1] is None)


def test_found_authors_that_cannot_fill_a_split_are_still_the_unit(tmp_path, corpus):
    plan, store = planned(tmp_path, corpus, ["speaker_id"], "grid.balance=random", size=40)
    assert plan.treebanks["t"]["tally"] == {
        "sentences whose author is taken from 'speaker_id'": 40,
        "sentences dealt by sentence: too few authors to keep each whole": 40,
    }
    assert set(reported(plan, store).findings.reading) == {"declined"}


def test_halves_that_were_stored_without_their_authors_claim_nothing(tmp_path, corpus):
    """As version 0.1.0 stored those that it dealt by document."""
    plan, store = planned(tmp_path, corpus, ["speaker_id", "newdoc id"], *HALVES)
    del plan.treebanks["t"]["unit"]
    for evaluations in (trial.evaluations for trial in plan.trials):
        for place, one in enumerate(evaluations):
            erased = [dataclasses.replace(s, author=None) for s in unpack(store.get_data(one.test))]
            test = store.put_data(pack(erased, "dependency", origins=True))
            evaluations[place] = dataclasses.replace(one, test=test)
    plan.save(store)
    assert reported(plan, store).findings.reason.str.contains("run the study again").all()


@pytest.mark.parametrize(
    "changes",
    [
        [*HALVES, "treebanks.t.train_sentences=30", "grid.rare_threshold=[0,1]"],
        ["grid.seed=[1,2]", "grid.data_seed=[1,2]", "treebanks.t.min_test_sentences=40"],
    ],
    ids=["halves", "splits"],
)
def test_the_methods_and_tables_are_true_of_the_plan(tmp_path, corpus, changes):
    plan, store = planned(tmp_path, corpus, ["speaker_id"], "margin=5", *changes)
    report = reported(plan, store)
    methods = (report.page.parent / "methods.md").read_text()
    sizes = [len(unpack(store.get_data(trial.training["train"]))) for trial in plan.trials]
    stated = re.search(r"trained on (\d+)(?: to (\d+))? sentences", methods)
    assert (int(stated[1]), int(stated[2] or stated[1])) == (min(sizes), max(sizes))
    primary = report.findings.query("primary")
    assert f"over {len(primary)} primary findings" in methods
    assert len(report.frames["primary-findings"]) == len(primary)
    primary = primary.dropna(subset="bound")
    assert len(primary) > 1
    assert list(primary.bound) == list(np.maximum(-primary.low, primary.high))
    for score in report.analysis.group_scores:
        own = report.results.query("metric == 'las_universal' and test_on == @score.test_on")
        own = own.query("train_on == @score.train_on") if score.train_on else own
        assert (score.score.runs, score.score.deviation) == pytest.approx(
            (len(own), own.value.std())
        )


def test_a_file_belongs_to_the_system_that_names_it(tmp_path, shared):
    cases = shared / "cases/files"
    systems = {"base": cases / "06-out/base.conllu", "new": cases / "06-out/*.conllu"}
    report = parsesweep.compare(cases / "06-gold.conllu", systems, tmp_path / "out")
    assert report.findings.difference[0] == pytest.approx(12.33, abs=0.005)
    assert "files left out of new: they are those of base" in report.page.read_text()
    with pytest.raises(InputError, match="one system only"):
        parsesweep.compare(cases / "06-gold.conllu", dict.fromkeys("ab", systems["new"]), tmp_path)


def test_three_sentences_are_declined(tmp_path, shared):
    cases = shared / "cases/files"
    systems = {name: cases / f"07-{name}.conllu" for name in "ab"}
    (finding,) = parsesweep.compare(cases / "07-gold.conllu", systems, tmp_path).analysis.primary
    assert finding.reading == "declined" and "30 sentences are needed" in finding.declined.reason


def test_copies_of_one_output_are_one_run(tmp_path, corpus):
    for system, lexical in (("a", True), ("b", False)):
        first = write(tmp_path / f"{system}1.conllu", list(corpus.output(lexical, 1).values()))
        shutil.copy(first, tmp_path / f"{system}2.conllu")
    gold = write(tmp_path / "gold.conllu", corpus.test, ["newdoc id"])
    report = parsesweep.compare(
        gold, {n: tmp_path / f"{n}?.conllu" for n in "ab"}, tmp_path / "out"
    )
    assert list(report.findings.reading) == ["unreplicated"]


@pytest.mark.slow
@pytest.mark.parametrize("path", ["groups-naija", "recordings", "two-outputs", "no-ids"])
def test_null_studies_seldom_claim(corpus, path):
    found = [study_of(path, corpus, number, planted=False) for number in range(6)]
    assert all(findings.p.notna().all() for findings in found)
    assert sum(claims(path, findings).any() for findings in found) <= 1


@pytest.mark.slow
def test_a_planted_gap_is_found(corpus):
    found = [study_of("groups-naija", corpus, number, planted=True) for number in range(4)]
    assert sum(claims("groups-naija", findings).any() for findings in found) >= 2
