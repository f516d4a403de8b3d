"""`train`: one model, without Ray."""

import contextlib
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ...datasets.corpus.treebank import tree_kinds
from ...datasets.readers.folders import data_files
from ...datasets.readers.formats import FileLayout, read_sentences, take_layout, without_untagged
from ...datasets.readers.vectors import read_vectors
from ...datasets.sentence import Sentence, Tally
from ...datasets.tree_settings import TreeSettings
from ...infra.errors import InputError
from ...infra.files import replacing
from ...infra.processes import terminable
from ...infra.settings import build
from ...parsers.devices import check_device
from ...parsers.own.architecture import OwnArchitecture
from ...parsers.own.lookup import find_architecture
from ...parsers.protocol import MODEL_FILE, CurveReporter, Trained
from ...parsers.registry import Architecture
from ...stats.scoring.titles import metric_title
from ..study.saved_models import defining_study
from ..tasks.fitting import fit
from ..tasks.kinds import TASKS
from ..tasks.preprocessing import Preprocessing, check_tags


@dataclass(frozen=True)
class _Inputs:
    """The settings of `train` that a study would give under its treebank or grid."""

    encoding: str | None = None
    bad_trees: Literal["error", "skip"] = "error"
    trees: TreeSettings = field(default_factory=TreeSettings)
    function_labels: bool = False
    vectors: str | None = None
    untagged: Literal["keep", "skip"] = "keep"


def train(
    arch: str,
    train: str | Path,
    dev: str | Path,
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    threads: int = 1,
    device: str = "cpu",
    report: CurveReporter = lambda step, metrics: None,
    study: str | Path | None = None,
    say: Callable[[str], None] = lambda message: None,
) -> Trained:
    """Trains one model and saves it in the folder `out`, which may hold an older model.

    `study` gives the definition of a user's own architecture, and nothing else. `say` is told
    what the dev scores that `report` gets are measured on.
    """
    values, out = dict(settings or {}), Path(out)
    source = defining_study(study, values)
    with source.located() if source else contextlib.nullcontext():
        specs, base = (source.study.architectures, source.base) if source else ({}, Path())
        architecture = find_architecture(arch, specs, base)
        _ = architecture.implementation  # a missing jar or program is reported at its line
    inputs = build(
        _Inputs, {k: values.pop(k) for k in list(values) if k in _Inputs.__annotations__}
    )
    layout = build(FileLayout, take_layout(values, architecture.settings))
    chosen = build(architecture.settings, values)
    if out.exists() and not (out / MODEL_FILE).exists() and (out.is_file() or any(out.iterdir())):
        raise InputError("exists and is not a model", "Choose another --out.", out)
    check_device(device)
    tally = Tally()
    task, steps = TASKS[architecture.kind], Preprocessing(inputs.trees, inputs.function_labels)
    sets = [
        task.training_trees(_read_treebank(part, architecture, inputs, layout, tally), steps)
        for part in (train, dev)
    ]
    if column := architecture.capabilities.gold_tags(chosen):
        check_tags(itertools.chain(*sets), column)
    vectors = None
    if inputs.vectors is not None:
        if not architecture.takes_vectors:
            raise InputError(f"{arch} uses no word vectors", "Leave `vectors` out.")
        vectors = read_vectors(inputs.vectors, {w for s in sets[0] for w in s.words}, tally)
    say(_dev_note(architecture, chosen, len(sets[1])))
    with terminable(), replacing(out) as folder:
        folder.mkdir()
        model, trained = fit(
            architecture,
            chosen,
            steps,
            *sets,
            report=report,
            vectors=vectors,
            device=device,
            threads=threads,
        )
        model.save(folder)
    trained.tally.update(tally)
    return trained


def curve_line(step: int, metrics: Mapping[str, float]) -> str:
    """A point of the learning curve, with each dev score under the name that reports give it."""

    def title(name: str) -> str:
        metric = name.removeprefix("dev_")
        return name if metric == name else f"dev {metric_title(metric)}"

    return f"{step}: " + ", ".join(f"{title(name)} {value:.2f}" for name, value in metrics.items())


def _dev_note(architecture: Architecture, settings: Any, sentences: int) -> str:
    whole = f"all {sentences:,} dev sentences"
    if isinstance(architecture, OwnArchitecture):
        return f"Dev scores are measured on {whole}, unless {architecture.name} reports its own."
    sample = getattr(settings, "dev_sample", sentences)
    if not sample:
        return "No dev score is measured, as `dev_sample` is 0."
    if sample >= sentences:
        return f"Dev scores are measured on {whole}."
    return (
        f"Dev scores are measured on {sample:,} of the {sentences:,} dev sentences, evenly spaced. "
        f"`--set dev_sample={sentences}` takes all."
    )


def _read_treebank(
    source: str | Path,
    architecture: Architecture,
    inputs: _Inputs,
    layout: FileLayout,
    tally: Tally,
) -> list[Sentence]:
    reading = {"encoding": inputs.encoding, **vars(layout)}
    found = data_files([source], **reading)
    tally.update(found.notes())
    sentences = [
        sentence
        for path in found.at_least_one()
        for sentence in read_sentences(
            path, inputs.trees, tally, bad_trees=inputs.bad_trees, **reading
        )
    ]
    if inputs.untagged == "skip":
        sentences = [s for s in without_untagged(sentences, tally) if s is not None]
    if not sentences:
        raise InputError("holds no sentence", "Check the file.", source)
    for sentence in sentences:
        if architecture.kind not in tree_kinds(sentence):
            cause = f"{architecture.name} needs {architecture.kind} trees"
            raise InputError(cause, "Choose another --arch.", sentence.file, sentence.line)
    return sentences
