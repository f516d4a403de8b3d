"""Null studies through `init` and `run`, each with models of its own. `planted` adds effects."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from unittest import mock

import pandas as pd
import tomlkit

import parsesweep
from benchmarks.verdicts import counting_parser
from benchmarks.verdicts.corpus import Corpus, labelled, relabelled, write
from parsesweep.datasets.sentence import Sentence
from parsesweep.infra.store.contents import Store
from parsesweep.sweeps.analysis.stages import Results, next_trials
from parsesweep.sweeps.commands import run
from parsesweep.sweeps.execution.one_trial import run_trial
from parsesweep.sweeps.plan.plan import Plan
from parsesweep.sweeps.plan.trial import Trial
from parsesweep.sweeps.report.build import Report

_SPOILT = 0.12
"""The share of one group's gold relations that a planted gap makes unpredictable."""
_WORSE = 0.03
"""The share of its relations that a planted difference costs one of two parsers."""
_OWN_RELATION = "mark"
"""A planted own-group advantage: one group's annotation gives this relation another name."""
_PARSER = {
    "architectures": {"counting": {"python_class": f"{counting_parser.__file__}:CountingParser"}}
}


def drafted(corpus: Corpus, folder: Path, rng: random.Random, planted: bool) -> pd.DataFrame:
    """The study that `init` drafts, with our parser and half as many repeats."""
    sentences = _sentences(corpus, 24, rng, planted)
    gold = write(folder / "gold.conllu", sentences, ("newdoc id", "speaker_id"))
    parsesweep.init([gold], folder / "study.toml", group="label")
    study = tomlkit.parse((folder / "study.toml").read_text(encoding="utf-8")).unwrap()
    study["grid"]["architecture"] = "counting"
    study["repeats"] = 2
    del study["parsers"]
    return _run(study, folder)


def written(
    corpus: Corpus,
    folder: Path,
    rng: random.Random,
    planted: bool,
    speakers: int,
    ids: Collection[str],
    min_test_sentences: int = 0,
    **keys: object,
) -> pd.DataFrame:
    """A study as a user might write it, with these `keys`."""
    write(folder / "gold.conllu", _sentences(corpus, speakers, rng, planted), ids)
    treebank = {"files": "gold.conllu", "group": "label", "min_test_sentences": min_test_sentences}
    grid = {"architecture": "counting", "train_on": ["a", "b"], "balance": "random", "seed": 1}
    return _run({"treebanks": {"gold": treebank}, "grid": grid, **keys}, folder)


def searched(corpus: Corpus, folder: Path, rng: random.Random, planted: bool) -> pd.DataFrame:
    """One parser on both sides, with seeds in stages. Only one side is searched."""
    write(folder / "gold.conllu", _sentences(corpus, 20, rng, False), ("newdoc id", "speaker_id"))
    parser = {"python_class": f"{counting_parser.__file__}:SearchedParser"}
    study = {
        "margin": 2.0,
        "treebanks": {"gold": {"files": "gold.conllu", "min_test_sentences": 400}},
        "architectures": {"fixed": parser, "searched": parser},
        "parsers": {"fixed": {"variant": 0, "spoilt": planted * _WORSE}},
        "grid": {"architecture": ["fixed", "searched"], "seed": "auto"},
        "comparison": {"budget": 8},
    }
    return _run(study, folder)


def _sentences(corpus: Corpus, speakers: int, rng: random.Random, planted: bool) -> list[Sentence]:
    """At most 50 sentences of each of so many speakers."""
    everyone = list(dict.fromkeys(sentence.author for sentence in corpus.sentences))
    room = Counter(dict.fromkeys(rng.sample(everyone, min(speakers, len(everyone))), 50))
    chosen = []
    for sentence in corpus.sentences:
        if room[sentence.author] > 0:
            room[sentence.author] -= 1
            chosen.append(sentence)
    sentences = labelled(chosen, rng)
    return _with_effects(sentences, rng) if planted else sentences


def _with_effects(sentences: Sequence[Sentence], rng: random.Random) -> list[Sentence]:
    def wrong(relation: str) -> bool:
        return relation == _OWN_RELATION or (relation != "root" and rng.random() < _SPOILT)

    return [relabelled(s, wrong) if s.group == "b" else s for s in sentences]


def _run(study: dict[str, object], folder: Path) -> pd.DataFrame:
    report = run_here(study, folder)
    return report.findings.query("primary").assign(trials=report.status.done)


def run_here(study: dict[str, object], folder: Path) -> Report:
    """With the parser `counting`, and without Ray and MLflow."""
    (folder / "run.toml").write_text(tomlkit.dumps(_PARSER | study), encoding="utf-8")
    return run_without_ray(folder / "run.toml", folder / "out")


def run_without_ray(study: str | Path, out: Path, overrides: Sequence[str] = ()) -> Report:
    """`run` in this process alone, and with nothing told to MLflow."""
    with mock.patch.multiple(run, _train=_train_here, Mirror=mock.DEFAULT):
        return parsesweep.run(study, out, overrides).report


def _train_here(plan: Plan, trials: Sequence[Trial], store: Store, *_: object) -> None:
    results = Results(store)
    while due := next_trials(plan, results):
        for trial in due:
            run_trial(trial, store, lambda *point: None)
