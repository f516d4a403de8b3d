"""The primary findings: a study's claims, as one family."""

from collections.abc import Sequence

from ...plan.results import Result
from ..asking.topics import across_topics, weight_of
from ..records.findings import Finding, Topic
from .across import Pool, SharedText
from .counts import Finished
from .groups import measure_groups
from .judging import judge
from .measurement import Measurement
from .settings import measure_setting


def measure(topic: Topic, finished: Finished) -> Measurement:
    return (measure_groups if topic.question.about_groups else measure_setting)(topic, finished)


def primary_findings(
    topics: Sequence[Topic], results: Sequence[Result], margin: float | None = None
) -> list[Finding]:
    """Those across treebanks come first. One that `across_topics` calls secondary stands alone."""
    finished, across = Finished(results), across_topics(topics)
    measured = [measure(topic, finished) for topic in topics]
    shared = SharedText(results if across else ())
    pools = [Pool(topic, [measured[n] for n in members], shared) for topic, members in across]
    means = [pool.measurement() for pool in pools]
    weights = [weight_of(len(members)) for topic, members in across if topic.primary]
    claims = [mean for mean in means if mean.topic.primary]
    found = judge([*claims, *measured], margin, [*weights, *(1.0 for _ in measured)])
    judged, own = iter(found[: len(claims)]), found[len(claims) :]
    over_treebanks = [
        pool.completed(
            next(judged) if mean.topic.primary else judge([mean], margin)[0],
            [own[n] for n in members],
        )
        for pool, mean, (_, members) in zip(pools, means, across, strict=True)
    ]
    return over_treebanks + own
