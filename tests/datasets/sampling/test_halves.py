import dataclasses
from collections import Counter

import pytest

from parsesweep.datasets.corpus.spec import TreebankSpec
from parsesweep.datasets.corpus.treebank import Treebank
from parsesweep.datasets.sampling.halves import make_halves
from parsesweep.datasets.sentence import Sentence, Tally
from parsesweep.infra.errors import InputError


def treebank(authors=40, document=lambda author: None, split_by="author", groups=("a", "b")):
    """Each sentence's first word names its true author; group a's sentences are the longer."""
    sentences = [
        Sentence(
            (f"w{author}", str(number), *["x"] * ((number * 7 + author) % 9 + 4 * (not group))),
            group=groups[group] if groups else None,
            author=f"w{author}",
            document=document(author),
        )
        for author in range(authors)
        for group in [min(author % 3, 1)]
        for number in range(8 + author * 5 % 23)
    ]
    return Treebank("toy", TreebankSpec(files=("x",)), sentences, groups, split_by, None, Tally())


def writers(sentences):
    return {sentence.words[0] for sentence in sentences}


def words(sentences):
    return sum(map(len, sentences))


def test_a_model_is_tested_once_on_every_author_outside_its_groups_half():
    corpus = treebank()
    halves = make_halves(corpus, "random", 1, 3)
    assert [(h.repeat, h.half) for h in halves] == [(r, h) for r in (1, 2, 3) for h in (1, 2)]
    everyone = writers(corpus.sentences)
    for half in halves:
        for name in ("a", "b", "generic", "all"):
            learnt = writers(half.split.train[name] + half.split.dev[name])
            assert not learnt & writers(half.unseen[name]["all"])
        for own, other in ("ab", "ba"):
            whole = [s.words for s in corpus.sentences if s.group == other]
            assert [s.words for s in half.unseen[own][other]] == whole
    for first, second in zip(halves[::2], halves[1::2], strict=True):
        tested = Counter(s.words for h in (first, second) for g in "ab" for s in h.unseen[g][g])
        assert tested == Counter(s.words for s in corpus.sentences)
    deals = {frozenset(writers(half.split.test["all"])) for half in halves}
    assert len(deals) == 6 and all(deal < everyone for deal in deals)


@pytest.mark.parametrize("balance", ["random", "length-matched"])
def test_all_training_sets_have_the_same_words_and_what_is_cut_is_counted(balance):
    corpus = treebank()
    halves = make_halves(corpus, balance, 1, 3)
    sizes = [words(half.split.train[name]) for half in halves for name in ("a", "b", "generic")]
    assert max(sizes) - min(sizes) < 2 * 14
    for half, name in ((half, name) for half in halves for name in "ab"):
        used = sum(len(getattr(half.split, part)[name]) for part in ("train", "dev", "test"))
        unused = half.split.tally[f"sentences not trained on: balancing the halves ({name})"]
        assert used + unused == sum(s.group == name for s in corpus.sentences)


def test_authors_of_one_document_stay_together_and_are_one_unit():
    for half in make_halves(treebank(document=lambda author: f"d{author // 2}"), "none", 1, 2):
        for name in "ab":
            trained = {s.document for s in half.split.train[name]}
            assert not trained & {s.document for s in half.unseen[name]["all"]}
        test = half.split.test["all"]
        assert len({s.author for s in test}) == len({s.document for s in test})


def test_one_document_for_everybody_links_nobody_and_is_counted():
    (half, _) = make_halves(treebank(document=lambda author: "d"), "random", 1, 1)
    assert 15 < len({s.author for s in half.split.test["all"]}) < 25
    assert [count for note, count in half.split.tally.items() if "dealt apart" in note] == [40]


def test_a_smaller_training_sample_lies_within_a_larger_one():
    corpus = treebank(groups=())
    samples = []
    for size in (20, 50):
        spec = dataclasses.replace(corpus.spec, train_sentences=size)
        (half, _) = make_halves(dataclasses.replace(corpus, spec=spec), "none", 1, 1)
        samples.append({s.words for s in half.split.train["all"]})
    assert list(map(len, samples)) == [20, 50] and samples[0] < samples[1]


def test_a_group_of_one_author_and_garimella_are_refused():
    with pytest.raises(InputError, match="group 'a' has 1 author"):
        make_halves(treebank(authors=3), "random", 1, 2)
    with pytest.raises(InputError, match="garimella drops test sentences"):
        make_halves(treebank(), "garimella", 1, 2)
