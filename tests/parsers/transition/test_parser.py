import numpy as np
import pytest
import torch

from parsesweep.parsers.transition import parser as module
from parsesweep.parsers.transition.parser import TransitionParser
from parsesweep.parsers.transition.settings import Settings
from parsesweep.parsers.transition.system import oracle
from tests.parsers.feedforward import plain
from tests.parsers.transition.plain import Configuration

SMALL = {"word_dim": 6, "tag_dim": 4, "relation_dim": 3, "hidden_dim": 20}
on_every_path = pytest.mark.parametrize("hardware", plain.PATHS.values(), ids=plain.PATHS)


@on_every_path
@pytest.mark.parametrize(("layers", "lengths"), [(2, [40, 1, 9, 60, 2, 25]), (1, [7]), (3, [5, 8])])
def test_loss_and_gradient_equal_those_of_the_plain_network(monkeypatch, hardware, layers, lengths):
    sentences = plain.random_sentences(lengths)
    settings = Settings(**SMALL, hidden_layers=layers, batch_transitions=1000)
    parser = plain.untrained(TransitionParser, settings, sentences, hardware)
    tokens, gold = plain.encoded(parser, sentences)
    actions = oracle(tokens, gold, len(parser.vocabulary.relations))[1]
    masks = np.random.default_rng(1).integers(2, size=(layers, len(actions), 20)).astype("f4") * 2
    monkeypatch.setattr(module, "dropout_masks", lambda *_: masks)

    class Unshuffled:
        permutation = staticmethod(np.arange)

    (update,) = parser.epoch(tokens, gold, Unshuffled())

    examples, steps = [], iter(actions)
    for sentence in sentences:
        configuration = Configuration(sentence, parser.vocabulary)
        while not configuration.done():
            examples.append(configuration.features())
            configuration.apply(next(steps))
    features = {name: [example[name] for example in examples] for name in examples[0]}
    weights = plain.plain_weights(parser.network)
    scores = plain.plain_scores(weights, features, torch.relu, masks)
    loss = torch.nn.functional.cross_entropy(scores, torch.tensor(actions), reduction="sum")
    loss.backward()
    assert float(update.loss) == pytest.approx(loss.item(), rel=1e-5)
    plain.assert_same_gradients(parser.network, update.gradients, weights)


@on_every_path
@pytest.mark.parametrize("single_root", [True, False])
def test_parses_equal_those_of_a_plain_greedy_parser(monkeypatch, hardware, single_root):
    monkeypatch.setattr(module, "_CACHED_SENTENCES", 5)
    settings = Settings(**SMALL, single_root=single_root)
    parser = plain.untrained(TransitionParser, settings, plain.random_sentences([30] * 4), hardware)
    parser.parse_batch_words = 120
    # Without this, random weights would hardly ever shift before they must.
    parser.network.parameters["bias.2"][0] += 0.7
    sentences = plain.random_sentences([3, 1, 35, 12, 2, 12, 7, 20, 1, 5, 9, 16, 28], seed=1)
    weights = plain.plain_weights(parser.network)
    parsed = parser.parse([sentence.without_tree() for sentence in sentences]).sentences
    for sentence, ours in zip(sentences, parsed, strict=True):
        configuration = Configuration(sentence, parser.vocabulary)
        while not configuration.done():
            features = {name: [ids] for name, ids in configuration.features().items()}
            scores = plain.plain_scores(weights, features, torch.relu)[0].tolist()
            configuration.apply(max(configuration.legal(single_root), key=scores.__getitem__))
        assert (ours.heads, ours.relations) == configuration.tree()


def test_the_default_network_has_the_papers_6360_inputs():
    sentences = plain.random_sentences([5])
    design = TransitionParser.design(Settings(), plain.Vocabulary.of(sentences, Settings()))
    assert sum(part.slots * part.dim for part in design.inputs) == 6360
    assert design.widths[:-1] == (256, 256)
