"""Holm's correction, which keeps a whole family of tests at its level."""

from collections.abc import Sequence


def holm(values: Sequence[float], weights: Sequence[float] = ()) -> list[float]:
    """Each p starts with its weight's share of the level; by default all weigh the same.

    statsmodels has no weights, and runs a full garbage collection on every call.
    """
    weights = weights or [1.0] * len(values)
    adjusted, highest, remaining = [0.0] * len(values), 0.0, float(sum(weights))
    for index in sorted(range(len(values)), key=lambda index: values[index] / weights[index]):
        highest = max(highest, min(1.0, values[index] * (remaining / weights[index])))
        adjusted[index] = highest
        remaining -= weights[index]
    return adjusted
