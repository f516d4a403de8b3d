"""A treebank whose group labels are shuffled, so that they can mean nothing."""

import dataclasses

import numpy as np

from .treebank import Treebank


def with_shuffled_groups(treebank: Treebank, draw: int) -> Treebank:
    """Labels change hands among authors; without authors among documents, or else sentences.

    Each group keeps its number of authors. One whose sentences have several labels counts as
    one author per label.
    """
    owners = [
        (sentence.author or sentence.document or place, sentence.group)
        for place, sentence in enumerate(treebank.sentences)
    ]
    distinct = list(dict.fromkeys(owners))
    order = np.random.default_rng(draw).permutation(len(distinct))
    labels = {owner: distinct[other][1] for owner, other in zip(distinct, order, strict=True)}
    shuffled = {
        id(sentence): dataclasses.replace(sentence, group=labels[owner])
        for sentence, owner in zip(treebank.sentences, owners, strict=True)
    }
    given = treebank.given and {
        part: [shuffled[id(sentence)] for sentence in sentences]
        for part, sentences in treebank.given.items()
    }
    return dataclasses.replace(treebank, sentences=list(shuffled.values()), given=given)
