"""`data check`: a study's plan and its groups' usage, with nothing trained or stored."""

import json
import zlib
from typing import Any

from ...infra.digests import digest
from ..analysis.usage import Usage, usage_of
from ..plan.constructions import slicing_of
from ..plan.corpus import Corpus, SlicedCorpus, Uses
from ..plan.plan import Plan
from ..report.frames import usage_frame
from ..study.file import StudyFile
from ..study.planner import make_plan


def plan_and_usage(source: StudyFile) -> tuple[Plan, Usage]:
    """The usage is the same as in the study's report."""
    kept: dict[str, bytes] = {}

    def keep(content: bytes) -> str:
        kept[name := digest(content)] = zlib.compress(content, 1)
        return name

    plan, counts = make_plan(source, keep), dict[str, Uses]()
    for treebank, kind in {trial.axes["treebank"]: trial.kind for trial in plan.trials}.items():
        if plan.treebanks[treebank]["groups"]:
            corpus = Corpus.load(
                kind, plan.corpora[treebank][kind], lambda name: zlib.decompress(kept[name])
            )
            if uses := SlicedCorpus(corpus, slicing_of(plan)).uses():
                counts[treebank] = uses
    return plan, usage_of(counts, plan.constructions, plan.constructions)


def with_usage(summary: dict[str, Any], usage: Usage) -> dict[str, Any]:
    """Each treebank's part of `data check --json`, with its rows of usage.csv."""
    for row in json.loads(usage_frame(usage).to_json(orient="records")):
        summary[row.pop("treebank")].setdefault("usage", []).append(row)
    return summary
