"""What `mlflow.pyfunc.load_model` calls to open one of our models."""

import logging
import os
from collections.abc import Mapping
from typing import Any

from ..datasets.readers.formats import sentences_from_lines
from ..datasets.sentence import Tally
from .study.saved_models import STUDY_VARIABLE, load_model
from .tasks.kinds import TASKS

_LOG = logging.getLogger("parsesweep")


class _Parser:
    def __init__(self, folder: str) -> None:
        # Not from `model_config` or `params`: a logged model can bring its own values for those.
        self._model = load_model(folder, study=os.environ.get(STUDY_VARIABLE) or None)

    def predict(self, model_input: Any, params: Mapping[str, Any] | None = None) -> list[str]:
        """From texts (CoNLL, brackets or tokenised) to as many texts of CoNLL-U or brackets.

        Takes one string, a list of them, or a frame whose first column holds them.
        """
        if hasattr(model_input, "columns"):
            model_input = model_input.iloc[:, 0]
        texts = [model_input] if isinstance(model_input, str) else list(model_input)
        trees, write = (
            self._model.preprocessing.trees,
            TASKS[self._model.architecture.kind].format,
        )
        tally, parsed = Tally(), []
        for number, text in enumerate(texts, 1):
            lines = text.replace("\r\n", "\n").rstrip("\n").split("\n")
            sentences = list(sentences_from_lines(lines, f"input {number}", trees, tally, "ignore"))
            parses = self._model.parse(sentences, params)
            tally += parses.tally
            parsed.append("".join(map(write, parses.sentences)))
        for note, count in tally.items():
            _LOG.warning("%s: %d", note, count)
        return parsed


def _load_pyfunc(data_path: str) -> _Parser:
    return _Parser(data_path)
