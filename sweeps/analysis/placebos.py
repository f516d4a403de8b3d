"""When placebo runs may stop: once further draws can change no verdict."""

from ...stats.inference.judge import is_settled
from .aims import Aims
from .hypotheses import primary_hypotheses
from .measure import measure


def settled(aims: Aims) -> dict[str, bool]:
    """For each treebank with placebo runs, whether its remaining draws can be left out.

    That is so when its real runs are done, and so many draws have reached the real value of each
    primary finding that none could be a difference, even if no further draw did.
    """
    drawn = aims.scores.keep(lambda point: point.axes.get("placebo")).values("treebank")
    if not drawn:
        return {}
    real = aims.scores.real().by("treebank")
    tested = [one for one in primary_hypotheses(aims) if one.draws]
    return {
        name: len(real[name,].finished()) == len(real[name,])
        and all(is_settled(measure(one).evidence) for one in tested if one.treebank == name)
        for name in drawn
    }
