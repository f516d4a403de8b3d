"""Our figures beside the papers', where a study repeats one of their experiments."""

import functools
import itertools
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ....datasets.corpus.spec import ALL, GENERIC
from ....stats.inference.samples import SAMPLES
from ....stats.scoring.titles import metric_title
from ...analysis.resampling import AS_IN_SECTION_5, Resampled
from ...analysis.selection import on_mixed_test
from ...plan.results import Result
from ...plan.scores import USUAL, Scores
from ..formats.table import (
    Entry,
    Table,
    columns,
    described,
    entries,
    number,
    over_seeds,
    shared_axes,
)
from .bracket_settings import FUNCTION_MODES, FUNCTION_SCORING

Profiles = Mapping[str, Mapping[str, Any]]

_SETS = ("female", "male", GENERIC)
_METRICS = ("uas", "las")
_PRESETS = ("standard", "del", "pen")
_CAUTION = "Where the data differ, compare patterns and not levels."


@functools.cache
def _published() -> dict[str, list[dict[str, Any]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def published_tables(
    results: Scores[Result], resampled: Sequence[Resampled], treebanks: Profiles
) -> list[Table]:
    trees = results.where(architecture="pcfgla", train_on=ALL)
    of_trees = [one for one in resampled if one.seeds.where(architecture="pcfgla", train_on=ALL)]
    return [
        *(_groups(results, architecture, treebanks) for architecture in ("transition", "graph")),
        _function_labels(trees, treebanks),
        _samples(of_trees, treebanks),
        _scorer(trees, treebanks),
    ]


def _mean(results: Scores[Result], metric: str, **axes: Any) -> Entry:
    return over_seeds([result.metrics[metric] for result in results.where(**axes)], spread=False)


def _ours(used: Sequence[Scores[Result]]) -> str:
    """The settings that the rows do not name."""
    parts = (
        described(shared_axes(own, "seed"))
        for own in Scores.of(itertools.chain(*used)).by("treebank").values()
    )
    return f"Ours: {'; '.join(parts)}."


def _source(paper: Mapping[str, Any], treebanks: Profiles) -> list[Entry]:
    def is_same(profile: Mapping[str, Any]) -> bool:
        if profile["language"] != paper["language"]:
            return False
        if "sentences" in paper:
            return {g: raw["sentences"] for g, raw in profile["raw"].items()} == paper["sentences"]
        return profile["splits"][0]["test"][ALL]["sentences"] == paper["test_sentences"]

    same = any(map(is_same, treebanks.values()))
    return entries(paper["name"], "published, same corpus" if same else "published, other data")


def _groups(results: Scores[Result], architecture: str, treebanks: Profiles) -> Table:
    rows, used = [], []
    own = results.where(architecture=architecture)
    for (treebank, balance), members in own.by("treebank", "balance").items():
        chosen = members.narrowed(
            "train_on", "test_on", "seed", prefer=USUAL | {"rare_threshold": 0}
        )
        if all({*_SETS[:2]} <= {*chosen.values(axis)} for axis in ("train_on", "test_on")):
            used.append(chosen)
            rows += [
                entries(f"{treebank}, {balance}", "ours", test)
                + [
                    _mean(chosen, m, train_on=train, test_on=test)
                    for train in _SETS
                    for m in _METRICS
                ]
                for test in _SETS
                if chosen.where(test_on=test)
            ]
    ours = {name: treebanks[name] for own in used for name in own.values("treebank")}
    for paper in _published()["groups"] if rows else ():
        if paper["architecture"] == architecture:
            source = _source(paper, ours)
            rows += [[*source, Entry(t), *map(number, row)] for t, row in paper["scores"].items()]
    header = columns("treebank", "source", "test")
    header += [
        (f"trained on {train}", metric_title(metric)) for train in _SETS for metric in _METRICS
    ]
    notes = [f"Means over seeds. {_CAUTION} {_ours(used)}"]
    title = f"Beside Go and Falenska (2024), tables 1b and 2: {architecture}"
    return Table(f"published-{architecture}", title, header, rows, 3, notes)


def _function_labels(results: Scores[Result], treebanks: Profiles) -> Table:
    ours, used, free = {}, [], ("seed", "tags", "function_labels", "functions")
    for (treebank,), members in results.by("treebank").items():
        if labelled := members.where(function_labels=True):
            prefer = USUAL | {"rare_threshold": labelled[0].axes["rare_threshold"]}
            chosen = on_mixed_test(members).narrowed(*free, prefer=prefer)
            used.append(chosen)
            ours[treebank] = [
                _mean(chosen, "f1", tags=tags, function_labels=trained, functions=scored)
                for tags in ("gold", "own")
                for trained, scored in FUNCTION_MODES.values()
            ]
    header = [(f"{tags} tags", mode) for tags in ("gold", "own") for mode in FUNCTION_MODES]
    return _beside("functions", "table 2: function labels", header, ours, used, treebanks)


def _samples(resampled: Sequence[Resampled], treebanks: Profiles) -> Table:
    ours = {
        one.seeds[0].axes["treebank"]: list(map(number, (*one.scores[:SAMPLES], one.largest[0])))
        for one in resampled
        if one.seeds[0].axes["functions"]
    }
    header = [*(("sample", str(n)) for n in range(1, SAMPLES + 1)), ("", "largest difference")]
    used = [one.seeds for one in resampled if one.seeds[0].axes["treebank"] in ours]
    return _beside("samples", "table 3: test samples", header, ours, used, treebanks)


def _scorer(results: Scores[Result], treebanks: Profiles) -> Table:
    ours, used = {}, []
    for (treebank,), members in results.where(function_labels=True).by("treebank").items():
        mixed = on_mixed_test(members)
        chosen = mixed.narrowed("seed", "preset", "functions", prefer=AS_IN_SECTION_5)
        if len(chosen.values("preset")) > 1:
            used.append(chosen)
            ours[treebank] = [
                _mean(chosen, "f1", functions=f, preset=p)
                for f in FUNCTION_SCORING
                for p in _PRESETS
            ]
    header = [(name, preset) for name in FUNCTION_SCORING.values() for preset in _PRESETS]
    return _beside("scorer", "table 4: scorer settings", header, ours, used, treebanks)


def _disagreements() -> list[str]:
    """Own tags under +PEN are one experiment, which the paper prints in two tables."""
    cases = []
    for paper in _published()["choices"]:
        both = zip(("mixed", "allGF"), paper["functions"][4:], paper["scorer"][2::3], strict=True)
        if found := [f"{a:.2f} against {b:.2f} for {mode}" for mode, a, b in both if a != b]:
            cases.append(f"{paper['name']} ({', '.join(found)})")
    return [
        "The paper's tables 2 and 4 should agree for its own tags under +PEN, and do not for "
        f"{' and '.join(cases)}. Both stand here as printed."
    ]


def _beside(
    key: str,
    title: str,
    header: Sequence[tuple[str, str]],
    ours: Mapping[str, Sequence[Entry]],
    used: Sequence[Scores[Result]],
    treebanks: Profiles,
) -> Table:
    rows = [[*entries(name, "ours"), *scores] for name, scores in ours.items()]
    for paper in _published()["choices"] if rows else ():
        source = _source(paper, {name: treebanks[name] for name in ours})
        rows.append([*source, *map(number, paper[key])])
    title = f"Beside Dakota and Kübler (2017), {title}"
    notes = [f"F1; the paper used the Berkeley parser. {_CAUTION} {_ours(used)}"]
    notes += _disagreements() if key in ("functions", "scorer") else []
    return Table(
        f"published-{key}", title, [*columns("treebank", "source"), *header], rows, 2, notes
    )
