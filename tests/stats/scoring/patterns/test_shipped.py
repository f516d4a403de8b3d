"""The shipped constructions, and the manual's page on patterns."""

import re

import pytest

from parsesweep.datasets.readers.words import Words
from parsesweep.datasets.sentence import Sentence
from parsesweep.stats.scoring.patterns.language import parse_pattern
from parsesweep.stats.scoring.patterns.matching import Matcher
from parsesweep.stats.scoring.patterns.shipped import UD_CONSTRUCTIONS
from tests.conftest import ROOT

TREES = """
dogs/NOUN/0/root that/PRON/3/nsubj bark/VERB/1/acl:relcl
psi/NOUN/0/root ki/SCONJ/3/mark lajajo/VERB/1/acl
time/NOUN/0/root to/PART/3/mark go/VERB/1/acl
if/SCONJ/2/mark asked/VERB/3/advcl try/VERB/0/root singing/VERB/3/xcomp smiling/VERB/3/advcl
it/PRON/3/nsubj is/AUX/3/cop red/ADJ/0/root and/CCONJ/5/cc big/ADJ/3/conj
he/PRON/3/nsubj:pass was/AUX/3/aux:pass seen/VERB/0/root in/ADP/5/case Rome/PROPN/3/obl
fish/NOUN/3/obj li-/X/3/reparandum likes/VERB/0/root Kim/PROPN/3/nsubj today/NOUN/3/obl
"""
EXPECTED = {
    "relative_clause": "bark lajajo",
    "complement_clause": "singing",
    "fronted_adverbial_clause": "asked",
    "copular_clause": "is red",
    "passive": "he was",
    "inverted_subject": "Kim",
    "fronted_object": "fish",
    "adpositional_phrase": "Rome",
    "coordination": "and big",
    "disfluency": "li-",
}


def sentence(line):
    forms, tags, heads, relations = zip(*(word.split("/") for word in line.split()), strict=True)
    return Sentence(forms, tags, heads=tuple(map(int, heads)), relations=relations)


@pytest.mark.parametrize("name", UD_CONSTRUCTIONS)
def test_a_construction_finds_its_words_and_no_others_without_morphology(name):
    words = Words.of(map(sentence, TREES.strip().splitlines()), details=True)
    pattern = parse_pattern(UD_CONSTRUCTIONS[name])
    found = Matcher(words).words_of(pattern).nonzero()[0]
    assert " ".join(words.forms[place] for place in found) == EXPECTED[name]
    assert not pattern.needs_morphology


def test_the_manual_names_each_construction_and_its_examples_are_valid():
    page = (ROOT / "docs/where.md").read_text(encoding="utf-8")
    assert all(f"| `{name}` |" in page for name in UD_CONSTRUCTIONS)
    examples = re.findall(r"(?ms)^```grew\n(.*?)^```$", page)
    assert [parse_pattern(text).counted for text in examples] == [("N",), ("S",)]
