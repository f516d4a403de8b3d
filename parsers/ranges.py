"""The ranges that a search draws a built-in parser's settings from, unless a study gives others.

They are written as in a study's `[search.ARCHITECTURE]`, and lie around the defaults. The length
of training is not among them: it follows the size of the data.
"""

from typing import Any

_FEEDFORWARD = {
    "learning_rate": {"low": 0.0005, "high": 0.008, "log": True},
    "dropout": {"low": 0.1, "high": 0.6},
    "word_dropout": {"low": 0.1, "high": 2.0, "log": True},
    "hidden_dim": [128, 256, 384],
}
_LSTM = {
    "learning_rate": {"low": 0.002, "high": 0.012, "log": True},
    "dropout": {"low": 0.1, "high": 0.5},
    "word_dropout": {"low": 0.25, "high": 4.0, "log": True},
    "weight_decay": {"low": 0.05, "high": 1.0, "log": True},
}
_GRAMMAR = {
    "cycles": [3, 4, 5],
    "merge_share": {"low": 0.3, "high": 0.7},
    "rule_smoothing": {"low": 0.01, "high": 0.3, "log": True},
    "lexicon_smoothing": {"low": 0.03, "high": 0.4, "log": True},
}

RANGES: dict[str, dict[str, Any]] = {
    "transition": _FEEDFORWARD,
    "graph": _FEEDFORWARD,
    "biaffine": _LSTM,
    "span": _LSTM,
    "pcfgla": _GRAMMAR,
}
