"""The primary findings: a study's claims, as one family."""

from collections.abc import Sequence

from .across import Pool
from .findings import Finding, judged
from .hypotheses import across_treebanks
from .measure import Measured
from .shared_text import SharedText


def primary_findings(
    measured: Sequence[Measured], shared: SharedText, margin: float | None
) -> list[Finding]:
    """Those across treebanks come first. One of them that is secondary stands alone."""
    across = across_treebanks([one.hypothesis for one in measured])
    pools = [Pool(asked, [measured[n] for n in members], shared) for asked, members in across]
    means = [pool.measured() for pool in pools]
    weights = [weight_of(len(members)) for asked, members in across if asked.primary]
    claims = [mean for mean in means if mean.hypothesis.primary]
    found = judged([*claims, *measured], margin, [*weights, *(1.0 for _ in measured)])
    claimed, own = iter(found[: len(claims)]), found[len(claims) :]
    over_treebanks = [
        pool.completed(
            next(claimed) if asked.primary else judged([mean], margin)[0], [own[n] for n in members]
        )
        for pool, mean, (asked, members) in zip(pools, means, across, strict=True)
    ]
    return over_treebanks + own


def weight_of(treebanks: int) -> float:
    """Of a finding across so many: it keeps a quarter of its question's level, however many."""
    return max(1.0, treebanks / 3)
