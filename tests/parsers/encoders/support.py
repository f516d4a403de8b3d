"""Small data, small networks and a small encoder."""

import functools

import pytest

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.parsers.protocol import Training
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.tasks.kinds import TASKS

REAL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL = {"hidden_dim": 16, "epochs": 2, "batch_words": 200, "learning_rate": 0.02}
PARTS = {"span": {"early_tags": True, "label_smoothing": 0.05, "spelling_dropout": 2.0}}
PARTS["biaffine"] = PARTS["span"] | {"side_tasks": True}
on_both = pytest.mark.parametrize("name", ["biaffine", "span"])


@functools.cache
def corpus():
    return generate(GeneratedSettings(sentences=360, authors=12))


def held_out():
    return corpus()[::6]


def to_learn():
    return [sentence for number, sentence in enumerate(corpus()) if number % 6]


def bare(sentences):
    return [sentence.without_tree() for sentence in sentences]


def scorer(name):
    return functools.partial(TASKS[ARCHITECTURES[name].kind].scores, trees=TreeSettings())


def train(name, sentences=None, training=None, **settings):
    architecture = ARCHITECTURES[name]
    sentences = to_learn()[:60] if sentences is None else sentences
    inputs = Training(sentences, held_out()[:5], scorer(name), **training or {})
    return architecture.implementation.train(architecture.settings(**SMALL | settings), inputs)


def files_of(parser, folder):
    folder.mkdir()
    parser.save(folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class Killed(Exception):
    pass


class KillingCheckpoint:
    """Ends the first run after its first epoch."""

    state = None

    def load(self):
        return self.state

    def save(self, state):
        if self.state is None:
            self.state = state()
            raise Killed


def make_encoder(folder, seed=0):
    """A BERT with random weights that reads letters, at most 24 at once."""
    import torch
    import transformers

    letters = "abcdefghijklmnopqrstuvwxyz."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    tokenizer = transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)})
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=28,
    )
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        transformers.BertModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
