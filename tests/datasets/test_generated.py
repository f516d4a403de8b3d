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
