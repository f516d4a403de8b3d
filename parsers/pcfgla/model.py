"""A trained model, and its folder."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from ...infra.errors import InputError
from ..protocol import MODEL_FILE, MODEL_FORMAT
from .binarise import Symbol
from .kernels.grammar import FLOOR, Grammar, Substates
from .settings import Settings

ARRAYS_FILE = "grammar.safetensors"


@dataclass(frozen=True)
class LearntGrammar:
    settings: Settings
    cycles: int
    """Cycles done: fewer than the settings say while training goes on."""
    symbols: list[Symbol]
    grammar: Grammar
    """Without lexical rules."""
    frequencies: np.ndarray
    """(states,) expected counts in the training trees."""
    chains: list[tuple[int, ...]]
    """As in `Corpus`."""
    words: list[str]
    entries: np.ndarray
    """(entries, 4) word, tag, 1 at the start of a sentence, and tokens; sorted."""
    entry_counts: np.ndarray
    """(entries, most substates) those tokens by substate, rare words not yet tied."""


def write_model(model: LearntGrammar, folder: Path) -> None:
    arrays = {
        **grammar_arrays(model.grammar),
        "frequencies": model.frequencies,
        "entries": model.entries,
        "entry_counts": model.entry_counts,
    }
    data = safetensors.numpy.save({key: np.ascontiguousarray(a) for key, a in arrays.items()})
    description = {
        "format": MODEL_FORMAT,
        "architecture": "pcfgla",
        "settings": dataclasses.asdict(model.settings),
        "cycles": model.cycles,
        "symbols": model.symbols,
        "chains": model.chains,
        "words": model.words,
    }
    description["sha256"] = _digest(description, data)
    (folder / ARRAYS_FILE).write_bytes(data)
    (folder / MODEL_FILE).write_text(json.dumps(description) + "\n", encoding="ascii")


def read_model(folder: Path) -> LearntGrammar:
    """The kernels check no bounds, so nothing reaches them but what `write_model` wrote."""
    try:
        description = json.loads((folder / MODEL_FILE).read_bytes())
        if (description["architecture"], description["format"]) != ("pcfgla", MODEL_FORMAT):
            remedy = "Give a folder that `parsesweep train --arch pcfgla` wrote."
            raise InputError(f"not a pcfgla model of format {MODEL_FORMAT}", remedy, folder)
        data = (folder / ARRAYS_FILE).read_bytes()
        if description["sha256"] != _digest(description, data):
            raise ValueError("its files do not match their checksum")
        arrays = safetensors.numpy.load(data)
        return LearntGrammar(
            settings=Settings(**description["settings"]),
            cycles=description["cycles"],
            symbols=[Symbol(*symbol) for symbol in description["symbols"]],
            grammar=grammar_from(arrays),
            frequencies=arrays["frequencies"],
            chains=[tuple(chain) for chain in description["chains"]],
            words=description["words"],
            entries=arrays["entries"],
            entry_counts=arrays["entry_counts"],
        )
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        remedy = "Copy the folder again, or train the model again."
        raise InputError(f"the model is damaged ({error})", remedy, folder) from None


def grammar_arrays(grammar: Grammar) -> dict[str, np.ndarray]:
    stored = grammar.weights != np.float32(FLOOR)
    return {
        "sizes": grammar.substates.sizes,
        "paths": grammar.substates.paths,
        "rules": grammar.rules,
        "stored": np.packbits(stored),
        "weights": grammar.weights[stored],
    }


def grammar_from(arrays: dict[str, np.ndarray]) -> Grammar:
    substates = Substates(arrays["sizes"].copy(), arrays["paths"].copy())
    grammar = Grammar.zeros(substates, arrays["rules"].copy())
    stored = np.unpackbits(arrays["stored"], count=len(grammar.weights)).view(bool)
    grammar.weights[:] = FLOOR
    grammar.weights[stored] = arrays["weights"]
    return grammar


def _digest(description: dict[str, Any], data: bytes) -> str:
    content = {key: value for key, value in description.items() if key != "sha256"}
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode())
    digest.update(data)
    return digest.hexdigest()
