"""Which systems were given gold tags, which raises their scores."""

from ...plan.axes import Role
from ...plan.results import Point
from ...plan.scores import Scores
from .names import listed, setting_name


def gold_tags_sentence(points: Scores[Point]) -> str:
    """Empty if none of these scores had them."""
    given, never = [], []
    for (name,), own in points.by("architecture").items():
        if any(point.gold_tags for point in own):
            given.append(name + _when(own))
        else:
            never.append(name)
    others = f", but not to {listed(never)}" if never else ""
    return f"Gold part-of-speech tags are given to {listed(given)}{others}." if given else ""


def _when(points: Scores[Point]) -> str:
    """The setting that decides, unless the system always has them."""
    given, others = points.keep(lambda p: p.gold_tags), points.keep(lambda p: not p.gold_tags)
    if not others:
        return ""
    for axis in points[0].axes_with(Role.SYSTEM, Role.EVALUATION):
        if not {*given.values(axis)} & {*others.values(axis)}:
            return f" (with {listed(setting_name(axis, v) for v in given.values(axis))})"
    return " (in some runs)"
