import hashlib
import statistics
from collections import Counter

import nltk
import pytest
from scipy import stats

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.projectivity import is_projective
from parsesweep.datasets.readers.conll import conll_sentences, format_conll
from parsesweep.datasets.readers.trees import format_tree
from parsesweep.datasets.sampling.packing import pack, unpack

LANGUAGES = ["head-initial", "head-final"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_both_trees_are_well_formed_and_agree(language):
    for sentence in generate(GeneratedSettings(language, sentences=200)):
        (read,) = conll_sentences(format_conll(sentence).split("\n"), "generated")
        assert read.heads.count(0) == 1 and is_projective(read.heads)
        assert nltk.Tree.fromstring(format_tree(sentence)).leaves() == list(sentence.words)
        for _, start, end in sentence.brackets:
            assert sum(not start < head <= end for head in sentence.heads[start:end]) == 1


def test_it_is_seeded_and_has_one_woman_to_three_men():
    sentences = generate(GeneratedSettings(sentences=400))
    assert sentences == generate(GeneratedSettings(sentences=400))
    assert sentences != generate(GeneratedSettings(sentences=400, seed=2))
    assert Counter(s.attributes["gender"] for s in sentences) == {"F": 100, "M": 300}


@pytest.mark.parametrize(("effect", "differs"), [(0, False), (0.5, True)])
def test_gender_matters_only_where_an_effect_is_planted(effect, differs):
    lengths = {"F": {}, "M": {}}
    for sentence in generate(GeneratedSettings(sentences=4000, effect=effect)):
        arcs = lengths[sentence.attributes["gender"]].setdefault(sentence.attributes["author"], [])
        arcs += [abs(word - head) for word, head in enumerate(sentence.heads, 1) if head]
    female, male = ([statistics.fmean(arcs) for arcs in by.values()] for by in lengths.values())
    assert (stats.ttest_ind(female, male).pvalue < 0.01) == differs


@pytest.mark.parametrize(("relations", "differs"), [({"obl"}, True), ({"obj", "det"}, False)])
def test_an_effect_in_a_construction_changes_its_attachment(relations, differs):
    settings = GeneratedSettings(sentences=2000, effect=0.7, effect_in="adpositional_phrase")
    uses = {"F": [], "M": []}
    for sentence in generate(settings):
        uses[sentence.attributes["gender"]].append(sum(r in relations for r in sentence.relations))
    assert (stats.ttest_ind(*uses.values()).pvalue < 0.01) == differs


@pytest.mark.parametrize(("effect_in", "differs"), [("all", True), ("adpositional_phrase", False)])
def test_an_effect_in_adpositional_phrases_leaves_clauses_alone(effect_in, differs):
    """In sentences without an adposition, where no earlier phrase has changed the open heads."""
    on_verb = {"F": [], "M": []}
    for sentence in generate(GeneratedSettings(sentences=8000, effect=1, effect_in=effect_in)):
        if "ADP" not in sentence.tags:
            clauses = [name == "advcl" for name in sentence.relations if name in ("acl", "advcl")]
            on_verb[sentence.attributes["gender"]] += clauses
    assert (stats.ttest_ind(*on_verb.values()).pvalue < 0.01) == differs


def test_released_settings_give_the_released_text():
    """Trial keys rest on it."""
    sentences = generate(GeneratedSettings("head-final", sentences=200, effect=0.3))
    text = "".join(format_conll(sentence) + format_tree(sentence) for sentence in sentences)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "74ed796ea004dc9c"


def test_packing_keeps_the_tree_of_its_kind_only():
    sentences = generate(GeneratedSettings(sentences=80))
    dependency, constituency = (unpack(pack(sentences, k)) for k in ("dependency", "constituency"))
    for sentence, arcs, phrases in zip(sentences, dependency, constituency, strict=True):
        assert (arcs.words, arcs.heads, arcs.brackets) == (sentence.words, sentence.heads, None)
        assert (phrases.tags, phrases.brackets, phrases.heads) == (
            sentence.tags,
            sentence.brackets,
            None,
        )
