"""The state of training between two cycles, as bytes."""

import dataclasses
import hashlib
import json

import numpy as np
import safetensors.numpy

from .corpus import Corpus
from .kernels.grammar import Grammar
from .model import grammar_arrays, grammar_from
from .settings import Settings

Curve = list[dict[str, float]]


def run_digest(settings: Settings, corpus: Corpus) -> bytes:
    """Tells this run's checkpoints from any other's."""
    digest = hashlib.sha256(json.dumps(dataclasses.asdict(settings)).encode())
    for array in (corpus.rules, corpus.node_rules, corpus.blocks):
        digest.update(array.tobytes())
    return digest.digest()


def pack(run: bytes, grammar: Grammar, curve: Curve) -> bytes:
    arrays = grammar_arrays(grammar)
    arrays["curve"] = np.frombuffer(json.dumps(curve).encode(), np.uint8)
    data = safetensors.numpy.save(arrays)
    return hashlib.sha256(run + data).digest() + data


def unpack(run: bytes, state: bytes) -> tuple[Grammar, Curve] | None:
    """None if the state is damaged or another run's."""
    digest, data = state[:32], state[32:]
    if digest != hashlib.sha256(run + data).digest():
        return None
    arrays = safetensors.numpy.load(data)
    return grammar_from(arrays), json.loads(arrays["curve"].tobytes())
