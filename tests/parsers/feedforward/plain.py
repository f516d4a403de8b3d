"""Small treebanks, and the plain versions that the fast code must equal."""

import itertools
import random

import numpy as np
import torch

from parsesweep.datasets.sentence import Sentence
from parsesweep.parsers.feedforward.vocabulary import Vocabulary
from parsesweep.parsers.hardware import Hardware

KERNELS = Hardware.named("cpu")
TENSORS = Hardware(torch.device("cpu"), 1, kernels=False)
"""The code that runs on a GPU, run on the CPU."""
PATHS = {"kernels": KERNELS, "tensors": TENSORS}
if torch.cuda.is_available():
    PATHS["cuda"] = Hardware.named("cuda")


def ancestors(heads, word):
    found = []
    while word and len(found) <= len(heads):
        word = heads[word - 1]
        found.append(word)
    return found


def is_tree(heads):
    return all(ancestors(heads, word)[-1] == 0 for word in range(1, len(heads) + 1))


def has_crossing(heads):
    spans = [sorted(arc) for arc in enumerate(heads, 1)]
    return any(a < c < b < d for a, b in spans for c, d in spans)


def all_trees(length):
    return filter(is_tree, itertools.product(range(length + 1), repeat=length))


def projective_trees(length, single_root):
    trees = (heads for heads in all_trees(length) if not has_crossing(heads))
    return [heads for heads in trees if heads.count(0) == 1 or not single_root]


def random_sentence(length, rng):
    """A random projective tree over random words."""
    heads = [0] * length
    spans = [(1, length, 0)]
    while spans:
        first, last, head = spans.pop()
        if first > last:
            continue
        end = rng.randint(first, last) if head else last
        word = rng.randint(first, end)
        heads[word - 1] = head
        spans += [(first, word - 1, word), (word + 1, end, word), (end + 1, last, head)]
    return Sentence(
        words=tuple(f"w{rng.randrange(150)}" for _ in heads),
        tags=tuple(rng.choice("ABCDE") for _ in heads),
        heads=tuple(heads),
        relations=tuple(rng.choice(["a", "b", "c:d", "e"]) if h else "root" for h in heads),
    )


def random_sentences(lengths, seed=0):
    rng = random.Random(seed)
    return [random_sentence(length, rng) for length in lengths]


def learnable_sentences(count, seed):
    """(determiner) noun verb (determiner) noun. Only the verb's form gives the last relation."""
    rng, sentences = random.Random(seed), []
    for _ in range(count):
        before, after, kind = rng.randrange(2), rng.randrange(2), rng.randrange(2)
        verb = before + 2
        rows = [("the", "DET", verb - 1, "det")] * before
        rows += [(f"n{rng.randrange(30)}", "NOUN", verb, "nsubj"), (f"v{kind}", "VERB", 0, "root")]
        rows += [("the", "DET", verb + 2, "det")] * after
        rows += [(f"n{rng.randrange(30)}", "NOUN", verb, ("obj", "obl")[kind])]
        words, tags, heads, relations = zip(*rows, strict=True)
        sentences.append(Sentence(words, tags, heads=heads, relations=relations))
    return sentences


def untrained(kind, settings, sentences, hardware):
    """A parser whose every parameter, biases too, is random and large enough to matter."""
    parser = kind(settings, Vocabulary.of(sentences, settings), hardware)
    rng = np.random.default_rng(5)
    for name, tensor in parser.network.parameters.items():
        scale = 0.08 if name.startswith("weight.0") else 0.3
        tensor.copy_(torch.from_numpy(rng.normal(0, scale, tuple(tensor.shape))))
    return parser


def encoded(parser, sentences):
    return parser.vocabulary.tokens(sentences, "upos"), parser.vocabulary.arcs(sentences)


def plain_weights(network):
    return {k: v.detach().cpu().double().requires_grad_() for k, v in network.parameters.items()}


def plain_scores(weights, features, activation, masks=None):
    """The network as the papers write it: concatenate the embeddings, then layer after layer."""
    values = torch.cat(
        [weights[f"embedding.{k}"][torch.tensor(ids)].flatten(1) for k, ids in features.items()], 1
    )
    first = torch.cat([weights[f"weight.0.{name}"].flatten(0, 1) for name in features])
    values = values @ first + weights["bias.0"]
    for number in range(1, sum(name.startswith("bias") for name in weights)):
        values = activation(values)
        if masks is not None:
            values = values * torch.as_tensor(masks[number - 1])
        values = values @ weights[f"weight.{number}"] + weights[f"bias.{number}"]
    return values


def assert_same_gradients(network, gradients, weights):
    """Reads ours by writing them over the network's parameters."""
    for name, (rows, values) in gradients.items():
        network.storage[name].zero_()[torch.from_numpy(rows)] = values
    for name, weight in weights.items():
        ours = network.parameters[name].cpu().double()
        torch.testing.assert_close(ours, weight.grad, rtol=1e-4, atol=1e-4)
        assert weight.grad.abs().max() > 0.01
