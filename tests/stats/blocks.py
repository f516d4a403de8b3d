"""Small blocks to test with."""

import dataclasses

import numpy as np

from parsesweep.stats.inference.contrasts import Block


def block(part, whole, units=None, *, system="a", test_on="x", split=1, seeds=None, lengths=None):
    part = np.atleast_2d(part)
    whole = np.broadcast_to(whole, part.shape)
    units = np.arange(part.shape[1]) if units is None else np.asarray(units)
    seeds = tuple(range(len(part)) if seeds is None else seeds)
    lengths = whole[0] if lengths is None else np.asarray(lengths)
    return Block(system, test_on, split, seeds, part, whole, units, lengths)


def scored(scores, **fields):
    """Equally large units with these scores, as (units,) or (seeds, units)."""
    return block(np.asarray(scores), 100, **fields)


def runs(scores, **fields):
    """One unit, with one score per seed."""
    return scored(np.asarray(scores)[:, None], **fields)


def parsed(rng, accuracies, *, authors=8, sentences=60, seeds=3, first_author=0, **fields):
    """One block per system in `accuracies`, all on the same random sentences."""
    lengths = rng.integers(1, 30, sentences)
    units = first_author + rng.permutation(np.arange(sentences) % authors)
    whole = np.tile(lengths, (seeds, 1))
    return [
        block(rng.binomial(whole, accuracy), whole, units, system=system, **fields)
        for system, accuracy in accuracies.items()
    ]


def only(found, kept):
    return dataclasses.replace(
        found,
        part=found.part[:, kept],
        whole=found.whole[:, kept],
        units=found.units[kept],
        lengths=found.lengths[kept],
    )


def plain_score(found):
    pairs = zip(found.part.tolist(), found.whole.tolist(), strict=True)
    return np.mean([100 * sum(part) / sum(whole) for part, whole in pairs])
