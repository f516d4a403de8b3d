"""A treebank whose group labels are shuffled, so that they can mean nothing."""

import dataclasses
from collections import defaultdict

import numpy as np

from ..corpus.treebank import Treebank
from ..units import Links


def with_shuffled_groups(treebank: Treebank, draw: int) -> Treebank:
    """Labels change hands among linked authors, else among documents, else among sentences.

    Each group keeps its number of authors, and where the study gives the split, in each part too.
    One whose sentences have several labels counts as one author per label.
    """
    links = Links(treebank.sentences)
    owners = {id(s): (links.unit(s) or id(s), s.group) for s in treebank.sentences}
    parts: dict[tuple[object, str | None], set[str]] = {owner: set() for owner in owners.values()}
    for part, sentences in (treebank.given or {}).items():
        for sentence in sentences:
            parts[owners[id(sentence)]].add(part)
    peers = defaultdict(list)
    for owner, found_in in parts.items():
        peers[frozenset(found_in)].append(owner)

    rng = np.random.default_rng(draw)
    labels = {
        owner: members[other][1]
        for members in peers.values()
        for owner, other in zip(members, rng.permutation(len(members)), strict=True)
    }
    shuffled = {
        id(sentence): dataclasses.replace(sentence, group=labels[owners[id(sentence)]])
        for sentence in treebank.sentences
    }
    given = treebank.given and {
        part: [shuffled[id(sentence)] for sentence in sentences]
        for part, sentences in treebank.given.items()
    }
    return dataclasses.replace(treebank, sentences=list(shuffled.values()), given=given)
