"""Holm's correction where some questions count for more than others."""

from collections.abc import Sequence


def weighted_holm(values: Sequence[float], weights: Sequence[float]) -> list[float]:
    """Each p starts with its weight's share of the level. Equal weights give Holm's own."""
    adjusted, highest, remaining = [0.0] * len(values), 0.0, float(sum(weights))
    for index in sorted(range(len(values)), key=lambda index: values[index] / weights[index]):
        highest = max(highest, min(1.0, values[index] * (remaining / weights[index])))
        adjusted[index] = highest
        remaining -= weights[index]
    return adjusted
