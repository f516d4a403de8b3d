"""Measuring a treebank and its splits: the one place where a profile is filled in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from ...datasets import shapes
from ...datasets.corpus.spec import ALL, PARTS
from ...datasets.corpus.treebank import Treebank
from ...datasets.projectivity import is_projective
from ...datasets.readers.vectors import WordVectors
from ...datasets.sampling.balance import Groups
from ...datasets.sampling.records import SetSizes, SplitProfile, TreebankProfile
from ...datasets.sampling.splits import Split
from ...datasets.sentence import Sentence, Tally
from ...datasets.translations import sampled_ids
from ...infra.settings import key_values
from ...stats.inference.units import units_of
from ..tasks.kinds import TASKS


def profile_treebank(
    treebank: Treebank, tally: Tally, vectors: WordVectors | None = None
) -> TreebankProfile:
    spec = treebank.spec
    profile: TreebankProfile = {
        "language": treebank.language,
        "kinds": treebank.kinds,
        "generated": key_values(spec.generated) if spec.generated else None,
        "credit": treebank.credit,
        "sha256": treebank.sha256,
        "groups": treebank.groups,
        "labels": {"attribute": spec.group, "values": spec.groups},
        "split_by": "the given files" if treebank.given else treebank.split_by,
        "train_sentences": spec.train_sentences,
        "min_test_sentences": spec.min_test_sentences,
        "tally": dict(treebank.tally + tally),
        "raw": {name: _sizes(found) for name, found in _raw(treebank).items()},
        "shapes": {"raw": {name: _shapes(found) for name, found in _raw(treebank).items()}},
        "splits": [],
        "ids": sampled_ids(treebank.sentences),
    }
    if spec.expected:
        sizes = treebank.sizes()
        profile["expected"] = {
            name: {"sentences": count, "found": sizes[name], "matches": sizes[name] == count}
            for name, count in spec.expected.items()
        }
    if spec.leave_out:
        profile["labels"]["leave_out"] = spec.leave_out
    for kind in treebank.kinds:
        profile.update(cast(TreebankProfile, TASKS[kind].describe(treebank)))
    if vectors is not None and spec.vectors is not None:
        profile["vectors"] = {"file": Path(spec.vectors).name, "sha256": vectors.digest()}
    return profile


def add_split(
    profile: TreebankProfile,
    treebank: Treebank,
    place: dict[str, Any],
    split: Split,
    train_on: Sequence[str] = (),
    abroad: Mapping[str, Sequence[Sentence]] | None = None,
) -> None:
    """`place` holds the split's axes, and `abroad` the test sets of other treebanks."""
    raw = _raw(treebank)
    used = {name: [s for part in PARTS for s in getattr(split, part)[name]] for name in raw}
    if place["balance"] not in profile["shapes"]:
        profile["shapes"][place["balance"]] = {name: _shapes(used[name]) for name in raw}
    train, test = split.train[ALL], split.test[ALL]
    seen = {sentence.words for sentence in train}
    sizes = {p: {name: _sizes(found) for name, found in getattr(split, p).items()} for p in PARTS}
    tally = split.tally.copy()
    for name, sentences in (abroad or {}).items():
        known = sum(sentence.words in seen for sentence in sentences)
        tally[f"test sentences of {name} with the same words as a training sentence"] += known
    trained = dict.fromkeys([*raw, *train_on])
    described = {
        "tally": dict(+tally),
        "raw_length": {name: sum(map(len, found)) / len(found) for name, found in raw.items()},
        "shared": {
            "authors": len({s.author for s in train} & {s.author for s in test} - {None}),
            "documents": len({s.document for s in train} & {s.document for s in test} - {None}),
            "sentences": sum(sentence.words in seen for sentence in test),
        },
        "unknown_words": {name: _unknown(split.train[name], split, list(raw)) for name in trained},
        "nonprojective": {name: _nonprojective(split.train[name]) for name in trained},
    }
    profile["splits"].append(cast(SplitProfile, place | sizes | described))


def add_units(profile: TreebankProfile, treebank: Treebank, tests: Sequence[Groups]) -> None:
    """A unit that is in several of these test sets counts with the most words that it has."""
    sets = [(name, test[name]) for name in treebank.groups or [ALL] for test in tests]
    most: dict[str, Counter[int]] = {name: Counter() for name, _ in sets}
    units = units_of([sentences for _, sentences in sets])
    for (name, sentences), own in zip(sets, units, strict=True):
        numbers, places = own.distinct
        words = np.bincount(places, list(map(len, sentences))).astype(int)
        most[name] |= Counter(dict(zip(numbers.tolist(), words.tolist(), strict=True)))
    profile["unit_words"] = {name: sorted(own.values(), reverse=True) for name, own in most.items()}
    if units:
        profile["unit"], profile["named"] = units[0].kind, all(own.named for own in units)


def _raw(treebank: Treebank) -> dict[str, list[Sentence]]:
    groups = {name: [s for s in treebank.sentences if s.group == name] for name in treebank.groups}
    return groups or {ALL: treebank.sentences}


def _sizes(sentences: Sequence[Sentence]) -> SetSizes:
    words: Counter[str] = Counter()
    for sentence in sentences:
        if sentence.author is not None:
            words[sentence.author] += len(sentence)
    tokens = sum(map(len, sentences))
    return {
        "sentences": len(sentences),
        "tokens": tokens,
        "authors": len(words),
        "two_largest_authors_share": sum(count for _, count in words.most_common(2)) / tokens,
    }


def _unknown(train: Sequence[Sentence], split: Split, names: Sequence[str]) -> dict[str, float]:
    known = {word for sentence in train for word in sentence.words}
    words = {name: [w for sentence in split.test[name] for w in sentence.words] for name in names}
    return {name: 1 - sum(map(known.__contains__, w)) / len(w) for name, w in words.items()}


def _nonprojective(sentences: Sequence[Sentence]) -> float | None:
    trees = [sentence.heads for sentence in sentences if sentence.heads]
    return 1 - sum(map(is_projective, trees)) / len(trees) if trees else None


def _shapes(sentences: Sequence[Sentence]) -> dict[str, dict[str, int]]:
    trees = [sentence.heads for sentence in sentences if sentence.heads]
    values = {
        shapes.SENTENCE_LENGTH: Counter(map(len, sentences)),
        shapes.DISTANCE_TO_ROOT: Counter(d for t in trees for d in shapes.distances_to_root(t)),
        shapes.DEPENDENCY_LENGTH: Counter(
            n for t in trees for n in shapes.dependency_lengths(t) if n
        ),
    }
    histograms = {name: dict.fromkeys(shapes.bins_of(name), 0) for name in values if values[name]}
    for name, histogram in histograms.items():
        for value, count in values[name].items():
            histogram[shapes.bin_of(name, value)] += count
    return histograms
