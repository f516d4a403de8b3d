import numpy as np
import pytest
import torch

from parsesweep.parsers.feedforward.vocabulary import NULL, ROOT, UNKNOWN
from parsesweep.parsers.graph import kernels, scoring
from parsesweep.parsers.graph import parser as module
from parsesweep.parsers.graph.parser import GraphParser
from parsesweep.parsers.graph.settings import Settings
from tests.parsers.feedforward import plain

SMALL = {"word_dim": 6, "tag_dim": 4, "distance_dim": 3, "hidden_dim": 40, "max_distance": 3}
on_every_path = pytest.mark.parametrize("hardware", plain.PATHS.values(), ids=plain.PATHS)


@pytest.fixture(autouse=True)
def chunks_that_end_inside_sentences(monkeypatch):
    monkeypatch.setattr(scoring, "_CPU_ARCS", 17)
    monkeypatch.setattr(scoring, "_DEVICE_ARCS", 17)


def plain_arc_scores(parser, weights, sentence, masks=None):
    """[heads, modifiers, relations], with -inf where the relation is of the wrong kind."""
    vocabulary, settings, n = parser.vocabulary, parser.settings, len(sentence)

    def padded(items, ids):
        return [NULL, NULL, ROOT, *(ids.get(item, UNKNOWN) for item in items), NULL, NULL]

    def distance(offset):
        size = min(abs(offset), settings.max_distance)
        return settings.max_distance + size * np.sign(offset) if settings.signed_distance else size

    words = padded(sentence.words, vocabulary.word_ids)
    tags = padded(sentence.tags, vocabulary.tag_ids)
    arcs = [(h, m) for h in range(n + 1) for m in range(1, n + 1)]
    features = {
        "word": [words[h : h + 5] + words[m : m + 5] for h, m in arcs],
        "tag": [tags[h : h + 5] + tags[m : m + 5] for h, m in arcs],
        "distance": [[distance(m - h)] for h, m in arcs],
    }
    scores = plain.plain_scores(weights, features, lambda x: torch.tanh(x**3 + x), masks)
    wrong = [[(h == 0) != (name == "root") for name in vocabulary.relations] for h, _ in arcs]
    return scores.masked_fill(torch.tensor(wrong), -torch.inf).view(n + 1, n, -1)


def brute_force(scores, single_root):
    best, relations = scores.max(2)
    words = torch.arange(scores.shape[1])
    trees = torch.tensor(plain.projective_trees(len(words), single_root))
    total, number = best[trees, words].sum(1).max(0)
    return total, tuple(trees[number].tolist()), relations[trees[number], words].tolist()


@on_every_path
@pytest.mark.parametrize(("layers", "rate"), [(2, 0.5), (1, 0), (3, 0.2)])
def test_loss_and_gradient_equal_the_plain_hinge_over_all_trees(hardware, layers, rate):
    sentences = plain.random_sentences([5, 1, 4, 2, 3, 4, 5] + [4, 3] * 20)
    settings = Settings(**SMALL, hidden_layers=layers, dropout=rate)
    parser = plain.untrained(GraphParser, settings, sentences, hardware)
    update = parser.hinge(*plain.encoded(parser, sentences), np.random.default_rng(1))

    weights = plain.plain_weights(parser.network)
    rivals, golds = [], []
    for number, sentence in enumerate(sentences):
        scores = plain_arc_scores(parser, weights, sentence)
        words = list(range(len(sentence)))
        relations = [parser.vocabulary.relations.index(name) for name in sentence.relations]
        costs = torch.ones_like(scores)
        costs[list(sentence.heads), words, relations] = 0
        _, rival_heads, rival_relations = brute_force(scores + costs, single_root=True)
        rivals += zip([number] * len(words), rival_heads, words, rival_relations, strict=True)
        golds += zip([number] * len(words), sentence.heads, words, relations, strict=True)
    wrong = [(rival, gold) for rival, gold in zip(rivals, golds, strict=True) if rival != gold]
    # Masks are drawn for the wrong arcs, then for the gold arcs that are not among those.
    drawn = dict.fromkeys(arc[:3] for arcs in zip(*wrong, strict=True) for arc in arcs)
    assert len(wrong) < len(drawn) < 2 * len(wrong)
    factors = module.dropout_masks((layers, len(drawn), 40), rate, np.random.default_rng(1))
    masks = [np.ones((layers, len(sentence) + 1, len(sentence), 40)) for sentence in sentences]
    for row, (number, head, word) in enumerate(drawn):
        masks[number][:, head, word] = factors[:, row]
    scores = [
        plain_arc_scores(parser, weights, sentence, mask.reshape(layers, -1, 40))
        for sentence, mask in zip(sentences, masks, strict=True)
    ]
    loss = len(wrong) + sum(scores[arc[0]][arc[1:]] for arc in rivals)
    loss = loss - sum(scores[arc[0]][arc[1:]] for arc in golds)
    loss.backward()
    assert float(update.loss) == pytest.approx(loss.item(), rel=1e-5)
    plain.assert_same_gradients(parser.network, update.gradients, weights)


@on_every_path
@pytest.mark.parametrize(("signed", "single_root"), [(True, True), (False, False)])
def test_parses_are_the_best_trees_under_the_plain_network(hardware, signed, single_root):
    settings = Settings(**SMALL, signed_distance=signed, single_root=single_root)
    parser = plain.untrained(GraphParser, settings, plain.random_sentences([30] * 4), hardware)
    parser.parse_batch_words = 12
    sentences = plain.random_sentences([3, 1, 5, 4, 2, 5, 5, 4, 1, 5], seed=1)
    weights = plain.plain_weights(parser.network)
    parsed = parser.parse([sentence.without_tree() for sentence in sentences]).sentences
    for sentence, ours in zip(sentences, parsed, strict=True):
        _, heads, relations = brute_force(plain_arc_scores(parser, weights, sentence), single_root)
        assert ours.heads == heads
        assert ours.relations == tuple(parser.vocabulary.relations[r] for r in relations)


@on_every_path
def test_every_arc_of_a_long_sentence_has_its_plain_score_and_relation(hardware):
    sentences = plain.random_sentences([23, 14])
    parser = plain.untrained(GraphParser, Settings(**SMALL), sentences, hardware)
    tokens, _ = plain.encoded(parser, sentences)
    parts, arcs = parser.parts(tokens), parser.candidates(tokens, None)
    best, chosen = scoring.score_arcs(parser.network, parts, arcs, parser.vocabulary.allowed)
    weights = plain.plain_weights(parser.network)
    scores = torch.cat([plain_arc_scores(parser, weights, s).flatten(0, 1) for s in sentences])
    np.testing.assert_allclose(best, scores.max(1).values.detach(), atol=1e-5)
    assert chosen.tolist() == scores.argmax(1).tolist()


@pytest.mark.parametrize(("lead", "loss"), [(0.25, 0.75), (1.25, 0)])
def test_a_right_tree_is_still_trained_on_until_it_leads_by_the_margin(lead, loss):
    sentences = [
        plain.Sentence(("x",), ("A",), heads=(0,), relations=(name,)) for name in ("one", "two")
    ]
    parser = plain.untrained(GraphParser, Settings(**SMALL), sentences, plain.KERNELS)
    parser.network.parameters["weight.2"].zero_()
    parser.network.parameters["bias.2"].copy_(torch.tensor([9, lead, 0]))
    update = parser.hinge(*plain.encoded(parser, sentences[:1]), np.random.default_rng(0))
    assert float(update.loss) == loss
    assert (update.gradients is None) == (loss == 0)


def test_the_fused_activation_is_tanh_cube_to_single_precision():
    values = np.append(np.linspace(-4, 4, 100_001), [-1e20, 1e20, 1e-20]).astype(np.float32)[None]
    exact = np.tanh(values.astype(float) ** 3 + values)
    kernels.activate(values, np.zeros(values.size, np.float32))
    np.testing.assert_allclose(values, exact, rtol=0, atol=5e-7)
