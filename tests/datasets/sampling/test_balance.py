import statistics
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsesweep.datasets.corpus.spec import TreebankSpec
from parsesweep.datasets.corpus.treebank import Treebank
from parsesweep.datasets.sampling.balance import garimella, length_matched, mixed
from parsesweep.datasets.sampling.splits import make_splits
from parsesweep.datasets.sentence import Sentence

LENGTHS = st.lists(st.integers(1, 45), min_size=1, max_size=40)


def group(name, lengths):
    return [Sentence(("w",) * length, group=name) for length in lengths]


def plain_garimella(smaller, larger):
    unused, pairs = sorted(larger, reverse=True), []
    for length in sorted(smaller, reverse=True):
        near = [other for other in unused if 100 * abs(other - length) <= 15 * length]
        if options := near or [other for other in unused if 5 <= other <= 30]:
            unused.remove(options[0])
            pairs.append((length, options[0]))
    return pairs


@given(LENGTHS, LENGTHS)
def test_garimella_follows_the_papers_steps_whichever_group_is_smaller(female, male):
    found = garimella({"f": group("f", female), "m": group("m", male)}, np.random.default_rng(0))
    order = "fm" if len(female) <= len(male) else "mf"
    pairs = list(zip(*(map(len, found[name]) for name in order), strict=True))
    assert pairs == plain_garimella(*sorted([female, male], key=len))
    assert len({id(s) for name in "fm" for s in found[name]}) == 2 * len(pairs)


@given(LENGTHS, LENGTHS, LENGTHS)
def test_length_matching_keeps_all_that_the_groups_share(a, b, c):
    groups = {"a": group("a", a), "b": group("b", b), "c": group("c", c)}
    found = length_matched(groups, np.random.default_rng(0))
    shared = Counter(a) & Counter(b) & Counter(c)
    for sentences in (*found.values(), mixed(found)):
        assert Counter(map(len, sentences)) == shared


@pytest.mark.parametrize(
    ("balance", "gap", "within"), [("garimella", 3.1, 0.15), ("length-matched", 0, 0.05)]
)
def test_the_papers_finding_on_groups_of_equal_mean_length(balance, gap, within):
    gaps = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        sentences = []
        for name, size in (("female", 7282), ("male", 19399)):
            lengths = rng.gamma((24 / 11) ** 2, 11**2 / 24, size).round().clip(1).astype(int)
            sentences += group(name, lengths)
        spec = TreebankSpec(files=("*",))
        treebank = Treebank("t", spec, sentences, ("female", "male"), "sentence", None, Counter())
        (split,) = make_splits(treebank, balance, seed)
        female, male = (
            statistics.fmean(map(len, split.train[name] + split.dev[name] + split.test[name]))
            for name in treebank.groups
        )
        gaps.append(male - female)
    assert statistics.fmean(gaps) == pytest.approx(gap, abs=within)
