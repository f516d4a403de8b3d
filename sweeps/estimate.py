"""Rough time and disk for a trial, for the plan and to start long trials first."""

import math
from collections.abc import Mapping
from typing import Any

from .plan import Trial

# Measured with default settings on the machine of docs/performance.md. Per word: the seconds of
# one epoch, of which a share does not shrink with the network.
_EPOCH_SECONDS = {"transition": 8.5e-5, "graph": 1.6e-4}
_FIXED_SHARE = 0.08
_DEFAULT_LAYERS = 256 * (300 + 32 + 256)
_INPUT_WORDS = {"transition": 18, "graph": 10}
_CYCLE_SECONDS = 3e-5
_CYCLE_GROWTH = 1.7
_START_SECONDS = 0.5


def seconds_of(trial: Trial) -> float | None:
    """On one core. None for a user's own parser."""
    name, settings = trial.training["architecture"], trial.training["settings"]
    if name == "pcfgla":
        per_word = _CYCLE_SECONDS * _CYCLE_GROWTH ** settings["cycles"]
        per_word *= 3 if trial.training["function_labels"] else 1
    elif name in _EPOCH_SECONDS:
        size = _FIXED_SHARE + (1 - _FIXED_SHARE) * _layers(settings, 1) / _DEFAULT_LAYERS
        per_word = _EPOCH_SECONDS[name] * size * settings["epochs"]
    else:
        return None
    return float(_START_SECONDS + per_word * trial.words)


def bytes_of(trial: Trial) -> float | None:
    """Of its model. The vocabulary follows Heaps' law."""
    name, settings = trial.training["architecture"], trial.training["settings"]
    vocabulary = 25 * math.sqrt(trial.words)
    if name == "pcfgla":
        return float(vocabulary * 60 * 2 ** settings["cycles"])
    if name not in _INPUT_WORDS:
        return None
    return float(4 * (vocabulary * settings["word_dim"] + _layers(settings, _INPUT_WORDS[name])))


def _layers(settings: Mapping[str, Any], words: int) -> int:
    hidden, inputs = settings["hidden_dim"], words * (settings["word_dim"] + settings["tag_dim"])
    return int(hidden * (inputs + hidden * (settings["hidden_layers"] - 1)))
