"""What a planned parser reads besides words: a pretrained encoder's vectors, and gold tags."""

import dataclasses
import functools
from pathlib import Path
from typing import Any

from ...infra.digests import digest_json
from ...infra.errors import InputError
from ...infra.settings import setting_error
from ...infra.store.records import TrainingInputs
from ...parsers.encoders.pretrained.source import identify, located
from ...parsers.registry import Architecture
from ..plan.plan import Plan
from ..plan.tags import reads_gold_tags
from ..plan.trial import Evaluation, OwnTrial, Trial
from ..tasks.kinds import TASKS
from .file import Study


class TrialKeys:
    def __init__(self, study: Study, base: Path) -> None:
        self._study, self._base = study, base
        self._located, self._identify = functools.cache(located), functools.cache(identify)

    def key(self, training: TrainingInputs, architecture: Architecture, settings: Any) -> str:
        """Adds to `training` the encoder, if there is one. Its digest stands in the key for its
        name: a folder may move, and a name may come to mean other weights."""
        if (use := architecture.capabilities.encoder(settings)) is None:
            return digest_json(training)
        try:
            name = training["settings"]["encoder"] = self._located(use.name, self._base)
            training["encoder"] = self._identify(name, use.layer).as_json()
        except InputError as error:
            if error.file is not None:
                raise
            table = "grid" if "encoder" in self._study.grid else f"parsers.{architecture.name}"
            raise setting_error(f"{table}.encoder", error.cause, error.remedy) from None
        unnamed = training["settings"] | {"encoder": None, "encoder_layer": None}
        return digest_json({**training, "settings": unnamed})


def with_tags_axis(trial: Trial) -> Trial:
    """Where a task's results always say whose tags they rest on, so do those of a parser that
    settled this in training. As an axis of the grid, `gold_tags` says it already."""
    if "tags" not in TASKS[trial.kind].always_shown or "gold_tags" in trial.axes:
        return trial

    def labelled(evaluation: Evaluation) -> Evaluation:
        tags = "gold" if reads_gold_tags(trial, evaluation) else "own"
        return dataclasses.replace(evaluation, axes={"tags": tags} | evaluation.axes)

    return dataclasses.replace(trial, evaluations=list(map(labelled, trial.evaluations)))


def check_tagging_metric(plan: Plan) -> None:
    """A parser that is given its tags has no `upos` score, and nor has one of the user's own."""
    if "upos" in plan.metric and not any(
        "upos" in TASKS[trial.kind].testable and not reads_gold_tags(trial, trial.evaluations[0])
        for trial in plan.trials
        if not isinstance(trial, OwnTrial)
    ):
        remedy = (
            "Only a parser that predicts tags has one. "
            "Add `biaffine` to `architecture`, without `gold_tags`."
        )
        raise setting_error("metric", "no parser of the study has a score 'upos'", remedy)


def unheeded_tags(study: Study, trials: list[Trial]) -> list[str]:
    """A note for each value of `evaluation.tags` that an architecture's trials cannot honour."""
    asked = study.evaluation.get("tags", [])
    given: dict[str, set[str]] = {}
    for trial in trials if asked else ():
        used = ("gold" if reads_gold_tags(trial, e) else "own" for e in trial.evaluations)
        given.setdefault(trial.axes["architecture"], set()).update(used)
    reasons = {
        "own": "it reads gold tags; biaffine and span tag by themselves unless `gold_tags` is set",
        "gold": "it was not trained to read them; biaffine and span are with `gold_tags = true`",
    }
    return [
        f'evaluation.tags = "{tags}" for {name}: {reasons[tags]}'
        for name, used in given.items()
        for tags in (asked if isinstance(asked, list) else [asked])
        if tags in reasons and tags not in used
    ]
