"""Every setting, checksum and version that a replicator needs, as data and as a table."""

import importlib.metadata
import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....infra.digests import digest_json
from ....infra.provenance import provenance
from ...analysis.study_results import StudyResults, settings_used
from ..formats.table import Table, columns, entries
from ..words.gold_tags import gold_tags_sentence

_ORIGIN = ("language", "generated", "credit", "sha256", "vectors", "labels", "split_by", "trees")
_LIMITS = ("train_sentences", "min_test_sentences")
_DESIGN = ("balance", "data_seed", "fold", "train_on", "train_sentences", "function_labels")
_FILES_NAMED = 3


def methods_of(study: StudyResults) -> dict[str, Any]:
    treebanks = {}
    parsers: dict[str, dict[str, Any]] = {}
    for name, profile in study.plan.treebanks.items():
        trials = [trial for trial in study.plan.tested if trial.axes["treebank"] == name]
        design = settings_used([{n: t.axes[n] for n in _DESIGN if n in t.axes} for t in trials])
        described = {key: profile.get(key) for key in (*_ORIGIN, *_LIMITS)}
        treebanks[name] = {key: value for key, value in described.items() if value} | design
    for name in dict.fromkeys(trial.training["architecture"] for trial in study.plan.tested):
        trials = [trial for trial in study.plan.tested if trial.training["architecture"] == name]
        tables = [{"version": t.training["version"]} | t.training["settings"] for t in trials]
        tables += [e.decoding for trial in trials for e in trial.evaluations if e.decoding]
        parsers[name] = settings_used(tables)
        if definition := trials[0].training.get("definition"):
            parsers[name]["definition"] = _defined(definition)
        if encoders := [found for trial in trials if (found := trial.training.get("encoder"))]:
            parsers[name] |= {f"encoder {k}": v for k, v in settings_used(encoders).items()}
    trained_with = [
        {k: v for k, v in (p | p["libraries"]).items() if k != "libraries"}
        for p in (record["provenance"] for record in study.records.values())
    ]
    return {
        "study": study.plan.study,
        "signature": study.signature,
        "treebanks": treebanks,
        "parsers": parsers,
        "predictions": study.systems,
        "left_out": list(study.plan.left_out),
        "scorer": study.scorer,
        "placebo": max(study.scores.values("placebo"), default=0),
        "questions": list(study.plan.questions),
        "design": {
            "design": study.design.name,
            **({"repeats": study.plan.repeats} if study.design.repeated else {}),
            "margin": study.plan.margin,
            "metric": list(study.plan.metric) or None,
            "baseline": study.plan.comparison.baseline,
            "tune": list(study.plan.comparison.tune) or None,
            **({"budget": study.plan.comparison.budget} if study.plan.searches else {}),
            **{f"search {name}": own["ranges"] for name, own in study.plan.searches.items()},
            **({"auto": study.plan.staged} if study.plan.staged else {}),
        },
        "constructions": _constructions(study),
        "gold_tags": gold_tags_sentence(study.scores),
        "trained_with": settings_used(trained_with),
        "analysed_with": {name: provenance()[name] for name in ("parsesweep", "code", "python")}
        | {name: importlib.metadata.version(name) for name in ("numpy", "scipy")},
    }


def _constructions(study: StudyResults) -> dict[str, str]:
    """The user's own; docs/where.md has ours."""
    items = study.items
    return {name: items.slicing.constructions[name].text for name in items.own} if items else {}


def settings_table(methods: Mapping[str, Any]) -> Table:
    """All of `methods_of` that is a setting, a checksum or a version."""
    owners = [("study", methods["design"]), *methods["treebanks"].items()]
    owners += [*methods["parsers"].items(), *methods["predictions"].items()]
    owners += [("scorer", methods["scorer"])]
    owners += [
        (name.replace("_", " "), methods[name]) for name in ("trained_with", "analysed_with")
    ]
    rows = [entries(owner, *row) for owner, settings in owners for row in _flat(settings)]
    rows += [entries("constructions", *item) for item in methods["constructions"].items()]
    rows += [entries("plan", "left out", reason) for reason in methods["left_out"]]
    header = columns("Part", "Setting", "Value")
    return Table("settings", "Every setting, checksum and version", header, rows, 3)


def _flat(settings: Mapping[str, Any], start: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if name == "sha256" and isinstance(value, Mapping) and len(value) > _FILES_NAMED:
            yield start + name, _files(value)
        elif isinstance(value, Mapping):
            yield from _flat(value, f"{start}{name}: ")
        elif value not in (None, [""]):
            yield start + name, _values(value)


def _defined(definition: Mapping[str, Any]) -> dict[str, Any]:
    lines = {
        step: shlex.join(definition[step]) for step in ("train", "parse") if step in definition
    }
    return {**definition, **lines}


def _files(checksums: Mapping[str, str]) -> str:
    if len(checksums) > _FILES_NAMED:
        return f"{len(checksums)} files (digest {digest_json(checksums)}; see methods.json)"
    named = (f"{name} (SHA-256 {checksum})" for name, checksum in checksums.items())
    return ", ".join(named) or "standard input"


def _values(values: Any) -> str:
    listed: Sequence[Any] = values if isinstance(values, list | tuple) and values else [values]
    return ", ".join(v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in listed)
