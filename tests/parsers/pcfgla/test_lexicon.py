import numpy as np
import pytest

from parsesweep.parsers.pcfgla.lexicon import Lexicon
from parsesweep.parsers.pcfgla.word_classes import shape

from .treebanks import random_treebank, trained_on, tree


def lexicon_of(tagged, **settings):
    pairs = (token.split("/") for token in tagged.split())
    sentences = [tree(f"(S (X x) ({tag} {word}))") for word, tag in pairs]
    return Lexicon(trained_on(sentences, cycles=0, **settings).parser.model)


def likeliest_tag(lexicon, word, initial=False):
    return list(lexicon.tags)[lexicon.distribution(word, initial).argmax()]


@pytest.mark.parametrize(
    ("tagged", "unknown"),
    [
        ("walked/V talked/V asked/V kindness/N illness/N fitness/N", "barked/V madness/N"),
        ("читать/V писать/V играть/V книгой/N рукой/N водой/N", "думать/V ногой/N"),
        ("テレビ/F ラジオ/F パン/F 学校/N 先生/N 電車/N 12/D 345/D 6/D", "カメラ/F 病院/N ７８/D"),
        ("Þór/P Óli/P Ása/P hús/N bók/N ást/N", "Ægir/P æði/N"),
        ("المدرسة/F الجامعة/F الحديقة/F يكتبون/V يلعبون/V يدرسون/V", "المدينة/F يعملون/V"),
    ],
)
def test_unknown_words_take_the_tag_of_their_class_in_any_script(tagged, unknown):
    lexicon = lexicon_of(tagged, rare_threshold=1)
    for word, tag in (token.split("/") for token in unknown.split()):
        assert likeliest_tag(lexicon, word) == tag


def test_a_known_word_leans_on_its_class_by_the_stated_formula():
    lexicon = lexicon_of("a/N a/N a/V 1/N 2/V 3/V", rare_threshold=1, word_prior=0.5)
    # No rare word has the shape of `a`, so its class is all rare words: one N and two V.
    expected = [(2 + 0.5 / 3) / 3.5, (1 + 0.5 * 2 / 3) / 3.5, 0]
    assert np.allclose(lexicon.distribution("a", False), expected, atol=1e-5)


@pytest.mark.parametrize(("threshold", "tag"), [(0, "N"), (1, "N"), (2, "V")])
def test_the_threshold_picks_the_words_that_teach_the_classes(threshold, tag):
    lexicon = lexicon_of("a/N b/V b/V c/V c/V", rare_threshold=threshold)
    assert likeliest_tag(lexicon, "z") == tag


def test_a_capital_at_the_start_may_hide_a_known_word():
    lexicon = lexicon_of("run/V run/V Ann/P Bob/P Cy/P dog/N cat/N", rare_threshold=1)
    assert likeliest_tag(lexicon, "Run", initial=True) == "V"
    assert likeliest_tag(lexicon, "Run") == "P"


def test_rare_words_share_one_division_among_substates():
    sentences = random_treebank(200)
    for threshold, tied in ((1000, True), (0, False)):
        settings = {"rare_threshold": threshold, "word_prior": 1e-6, "merge_share": 0}
        lexicon = Lexicon(trained_on(sentences, cycles=2, **settings).parser.model)
        nouns = lexicon.tag_of_state == lexicon.tags["N"]
        a, b = (lexicon.distribution(word, False)[nouns] for word in ("cat", "kindness"))
        assert np.allclose(a / a.sum(), b / b.sum(), atol=1e-4) == tied


def test_scores_are_smoothed_towards_the_other_substates_on_the_same_side():
    model = trained_on(random_treebank(100), cycles=2, merge_share=0).parser.model
    lexicon = Lexicon(model)
    raw = (lexicon.distribution("saw", True) / lexicon.shares).reshape(-1, 2)
    assert np.allclose(lexicon.scores(["saw"])[0], (0.9 * raw + 0.1 * raw[:, ::-1]).ravel())


@pytest.mark.parametrize("word", ["", " ", "\u0301", "\ud800", "😀", "İ", "x" * 10_000])
def test_any_string_has_a_shape_and_a_score_under_every_tag(word):
    assert isinstance(shape(word, True), str)
    scores = lexicon_of("a/N b/V").scores([word, word])
    assert np.isfinite(scores).all() and (scores > 0).all()
