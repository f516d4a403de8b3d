"""Opening a saved model. One of a user's own parser gives only a name: a study gives its code."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...infra.errors import InputError
from ...parsers.own.architecture import OwnArchitecture, defined, entry_points, installed
from ...parsers.own.command_source import CommandSource
from ...parsers.own.lookup import changes
from ...parsers.registry import ARCHITECTURES, description_of
from ..tasks.models import Model, open_model
from .file import Study, StudyFile, load_study
from .grid import variants_of

STUDY_VARIABLE = "PARSESWEEP_PARSER_STUDY"
_STUDY_TABLES = ("architectures", "parsers", "grid")


def architecture_for(
    model: Path, description: Mapping[str, Any], study: str | Path | StudyFile | None
) -> tuple[OwnArchitecture, list[str]]:
    """With a note for the user if its definition has changed since the model was trained."""
    name, trained = description["architecture"], description.get("definition")
    if not isinstance(trained, dict):
        raise InputError(f"unknown architecture '{name}'", "Upgrade parsesweep.", model)
    source = study if study is None or isinstance(study, StudyFile) else load_study(study)
    if source and name in source.study.architectures:
        with source.located():
            architecture = defined(name, source.study.architectures[name], source.base)
            _check_texts(model, description, architecture, source.study)
            changed = changes(architecture, description.get("version"), trained)
    elif (point := entry_points().get(name)) and f"{point.module}:{point.attr}" == trained.get(
        "class"
    ):
        architecture = installed(point)
        changed = changes(architecture, description.get("version"), trained)
    elif source:
        remedy = "Name the study that trained the model."
        raise InputError(f"has no table [architectures.{name}]", remedy, source.path)
    else:
        raise InputError(
            f"'{name}' is not a built-in parser, and a model cannot run code by itself",
            f"Name the study that defines it with --study, study= or, for MLflow, "
            f"{STUDY_VARIABLE}; or install the package that offers it.",
            model,
        )
    if trained.get("kind") != architecture.kind:
        cause = f"was not trained by this {name}, which makes {architecture.kind} trees"
        raise InputError(cause, "Name the study that trained it.", model)
    note = f"sentences parsed by another {name} than was trained (in {', '.join(changed)})"
    return architecture, [note] if changed else []


def _check_texts(
    model: Path, description: Mapping[str, Any], architecture: OwnArchitecture, study: Study
) -> None:
    """An argument can be code, so a model's text enters a command only if the study has it too."""
    values = description.get("settings")
    if not isinstance(architecture.source, CommandSource) or not isinstance(values, dict):
        return
    planned = [architecture.settings(), *(v.settings for v in variants_of(study, architecture))]
    for name in architecture.source.free_texts(values):
        allowed = {json.dumps(dataclasses.asdict(settings).get(name)) for settings in planned}
        if (value := json.dumps(values[name])) not in allowed:
            cause = f"its setting {name} = {value} would enter a command, but is not in the study"
            raise InputError(cause, "If you trust it, add it to the study's grid.", model)


def load_model(
    folder: str | Path,
    *,
    device: str = "cpu",
    threads: int = 1,
    study: str | Path | StudyFile | None = None,
) -> Model:
    """A model of a user's own parser needs the `study` that defines it, or its entry point."""
    folder = Path(folder)
    description = description_of(folder)
    if description["architecture"] in ARCHITECTURES:
        return open_model(folder, ARCHITECTURES[description["architecture"]], device, threads)
    architecture, notes = architecture_for(folder, description, study)
    return dataclasses.replace(open_model(folder, architecture, device, threads), notes=notes)


def defining_study(study: str | Path | None, settings: dict[str, Any]) -> StudyFile | None:
    """The study of `--study`. It takes out of `settings` what is its own, such as a jar's path."""
    if study is None:
        return None
    tables = [key for key in _STUDY_TABLES if isinstance(settings.get(key), dict)]
    return load_study(study, {key: settings.pop(key) for key in tables})
