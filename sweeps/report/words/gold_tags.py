"""Which systems were given gold tags, which raises their scores."""

from collections.abc import Iterable, Sequence

from ...plan.axes import Role
from ...plan.results import Point, split_by, values_of
from .names import listed, setting_name


def gold_tags_sentence(points: Iterable[Point]) -> str:
    """Empty if none of these scores had them."""
    given, never = [], []
    for (name,), own in split_by(points, "architecture").items():
        if any(point.gold_tags for point in own):
            given.append(name + _when(own))
        else:
            never.append(name)
    others = f", but not to {listed(never)}" if never else ""
    return f"Gold part-of-speech tags are given to {listed(given)}{others}." if given else ""


def _when(points: Sequence[Point]) -> str:
    """The setting that decides, unless the system always has them."""
    given, others = ([p for p in points if p.gold_tags == gold] for gold in (True, False))
    if not others:
        return ""
    for axis in points[0].axes_with(Role.SYSTEM, Role.EVALUATION):
        if not {*values_of(given, axis)} & {*values_of(others, axis)}:
            return f" (with {listed(setting_name(axis, v) for v in values_of(given, axis))})"
    return " (in some runs)"
