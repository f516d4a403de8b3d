"""Every setting, checksum and version that a replicator needs, as data, a table and text."""

import importlib.metadata
import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....infra.digests import digest_json
from ....infra.provenance import provenance
from ...analysis.records.findings import Finding
from ...analysis.study_results import StudyResults, settings_used
from ...plan.results import values_of
from ..formats.table import Table, columns, entries
from ..words.gold_tags import gold_tags_sentence
from ..words.methods import tests_sentences

_ORIGIN = ("language", "generated", "credit", "sha256", "vectors", "labels", "split_by", "trees")
_LIMITS = ("train_sentences", "min_test_sentences")
_DESIGN = ("balance", "data_seed", "fold", "train_on", "train_sentences", "function_labels")
_FILES_NAMED = 3


def methods_of(material: StudyResults) -> dict[str, Any]:
    treebanks = {}
    parsers: dict[str, dict[str, Any]] = {}
    for name, profile in material.treebanks.items():
        trials = [trial for trial in material.trials if trial.axes["treebank"] == name]
        design = settings_used([{n: t.axes[n] for n in _DESIGN if n in t.axes} for t in trials])
        described = {key: profile.get(key) for key in (*_ORIGIN, *_LIMITS)}
        treebanks[name] = {key: value for key, value in described.items() if value} | design
    for name in dict.fromkeys(trial.training["architecture"] for trial in material.trials):
        trials = [trial for trial in material.trials if trial.training["architecture"] == name]
        tables = [{"version": t.training["version"]} | t.training["settings"] for t in trials]
        tables += [e.decoding for trial in trials for e in trial.evaluations if e.decoding]
        parsers[name] = settings_used(tables)
        if definition := trials[0].training.get("definition"):
            parsers[name]["definition"] = _defined(definition)
        if encoders := [found for trial in trials if (found := trial.training.get("encoder"))]:
            parsers[name] |= {f"encoder {k}": v for k, v in settings_used(encoders).items()}
    trained_with = [
        {k: v for k, v in (p | p["libraries"]).items() if k != "libraries"}
        for p in (record["provenance"] for record in material.records.values())
    ]
    return {
        "study": material.study,
        "signature": material.signature,
        "treebanks": treebanks,
        "parsers": parsers,
        "predictions": material.systems,
        "left_out": list(material.left_out),
        "scorer": material.scorer,
        "placebo": max(values_of(material.planned, "placebo"), default=0),
        "questions": list(material.questions),
        "design": {
            "design": material.design,
            **({"repeats": material.repeats} if material.design == "halves" else {}),
            "margin": material.margin,
            "metric": list(material.metric) or None,
            "baseline": material.comparison.baseline,
            "tune": list(material.comparison.tune) or None,
        },
        "gold_tags": gold_tags_sentence(material.planned),
        "trained_with": settings_used(trained_with),
        "analysed_with": {name: provenance()[name] for name in ("parsesweep", "code", "python")}
        | {name: importlib.metadata.version(name) for name in ("numpy", "scipy")},
    }


def methods_paragraphs(methods: Mapping[str, Any], findings: Sequence[Finding]) -> list[str]:
    """The whole record as running text. A paper wants `prose/methods.py` and the table."""
    data = [_treebank(name, described) for name, described in methods["treebanks"].items()]
    systems = [_parser(name, own) for name, own in methods["parsers"].items()]
    systems += [
        f"The predictions of {name} come from {_files(files)}."
        for name, files in methods["predictions"].items()
    ]
    built_in = ["definition" not in own for own in methods["parsers"].values()]
    if any(built_in) and not any("vectors" in one for one in methods["treebanks"].values()):
        whose = "" if all(built_in) else " by the built-in parsers"
        systems.append(f"No file of pretrained word vectors was used{whose}.")
    systems += filter(None, [methods.get("gold_tags")])
    systems += [f"Left out: {reason}." for reason in methods["left_out"]]
    scorer = f", with {_listed(methods['scorer'])}" if methods["scorer"] else ""
    analysis = [
        f"Scores are ratios of counts summed over sentences{scorer}.",
        *tests_sentences(findings),
    ]
    if methods["trained_with"]:
        analysis.append(f"Models were trained with {_listed(methods['trained_with'])}.")
    analysis.append(f"The analysis used {_listed(methods['analysed_with'])}.")
    analysis.append(f"Signature: {methods['signature']}.")
    return [" ".join(sentences) for sentences in (data, systems, analysis)]


def settings_table(methods: Mapping[str, Any]) -> Table:
    """All of `methods_of` that is a setting, a checksum or a version."""
    owners = [("study", methods["design"]), *methods["treebanks"].items()]
    owners += [*methods["parsers"].items(), *methods["predictions"].items()]
    owners += [("scorer", methods["scorer"])]
    owners += [
        (name.replace("_", " "), methods[name]) for name in ("trained_with", "analysed_with")
    ]
    rows = [entries(owner, *row) for owner, settings in owners for row in _flat(settings)]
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


def _parser(name: str, described: Mapping[str, Any]) -> str:
    settings = {key: value for key, value in described.items() if (key, value) != ("version", [""])}
    own = settings.pop("definition", None)
    text = f"{name} was run with {_listed(settings)}."
    if own is None:
        return text
    if "class" in own:
        source = f" (its file has SHA-256 {own['source']})" if own["source"] else ""
        text += f" It is the Python class {own['class']}{source}."
    else:
        order = " on sentences in an order drawn from the seed" if own["shuffle"] else ""
        text += f" It was trained by `{own['train']}`{order}, and given {own['input']} input"
        text += f" by `{own['parse']}`."
    return f"{text} It used the files {_files(own['files'])}." if own["files"] else text


def _treebank(name: str, described: Mapping[str, Any]) -> str:
    rest = dict(described)
    generated, files, credit = (rest.pop(key, None) for key in ("generated", "sha256", "credit"))
    origin = (
        f"is generated data ({_listed(generated)})" if generated else f"is {_files(files or {})}"
    )
    text = f"{name} {origin}."
    if (labels := rest.pop("labels"))["attribute"]:
        values = f" ({_listed(labels['values'])})" if labels["values"] else ""
        text += f" Its groups come from the attribute {labels['attribute']}{values}."
    if unwanted := labels.get("leave_out"):
        text += f" Sentences with {_listed(unwanted)} are left out."
    if vectors := rest.pop("vectors", None):
        text += (
            f" Word vectors come from {vectors['file']} (those used: SHA-256 {vectors['sha256']})."
        )
    trees = rest.pop("trees", {})
    return f"{text} Its settings are {_listed(rest | trees)}. {credit or ''}".strip()


def _files(checksums: Mapping[str, str]) -> str:
    if len(checksums) > _FILES_NAMED:
        return f"{len(checksums)} files (digest {digest_json(checksums)}; see methods.json)"
    named = (f"{name} (SHA-256 {checksum})" for name, checksum in checksums.items())
    return ", ".join(named) or "standard input"


def _listed(settings: Mapping[str, Any]) -> str:
    return "; ".join(f"{name} = {_values(values)}" for name, values in settings.items())


def _values(values: Any) -> str:
    listed: Sequence[Any] = values if isinstance(values, list | tuple) and values else [values]
    return ", ".join(v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in listed)
