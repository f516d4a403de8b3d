"""How often slices and usage claim what is not there, and how often they find what was planted.

    python -m benchmarks.where FOLDER [--studies N] [--planted N] [--draw NAME] [PATH …]

docs/reference/measurements.md describes the paths. All go through `compare` or `run`, but write no
page, and train without Ray and MLflow. FOLDER keeps the parsers' output and each study's claims, so
a second call runs only what is missing. Another NAME draws other studies.
"""

import argparse
import functools
import gc
import json
import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from benchmarks.where import compared, trained
from benchmarks.where.outputs import Outputs
from parsesweep.sweeps.analysis.analyse import Analysis
from parsesweep.sweeps.analysis.study_results import StudyResults
from parsesweep.sweeps.report.build import Report
from parsesweep.sweeps.report.frames import usage_frame, where_frame

PATHS: dict[str, Callable[..., Report]] = {
    "systems": functools.partial(compared.systems, treebanks=["sl_rog"]),
    "unlike-systems": functools.partial(compared.systems, treebanks=["pcm_nsc"], unlike=True),
    "calm-seeds": functools.partial(compared.systems, treebanks=["pcm_nsc"], parser="graph"),
    "two-seeds": functools.partial(compared.systems, treebanks=["pcm_nsc"], runs=2),
    "no-ids": functools.partial(compared.systems, treebanks=["pcm_nsc"], unlike=True, ids=False),
    "groups": functools.partial(compared.groups, treebanks=["pcm_nsc"]),
    "unequal-groups": functools.partial(compared.groups, treebanks=["sl_rog"], unequal=True),
    "four-groups": functools.partial(compared.groups, treebanks=["sl_rog"], more="cd"),
    "brackets": functools.partial(compared.systems, treebanks=["ja_keyaki"]),
    "bracket-groups": functools.partial(compared.groups, treebanks=["ja_keyaki"]),
    "pooled-systems": functools.partial(compared.systems, treebanks=compared.POOLED, size=400),
    "pooled-groups": functools.partial(compared.groups, treebanks=compared.POOLED, size=800),
    "halves": trained.halves,
    "placebo": trained.placebo,
}
_USUAL_SIZES, _SIZES = (100, 20), {"halves": (80, 15), "placebo": (20, 4)}
"""The null and the planted studies."""
_CLAIMS = ("stands out", "difference")


def outcome_of(report: Report) -> dict[str, dict]:
    """By family: the claims that it makes, and whether it names what is planted."""
    found = {}
    for kind, frame, hit, planted in (
        ("slices", report.where, "stands out", compared.SPOILT),
        ("usage", report.usage, "difference", compared.RENAMED),
    ):
        for named, own in frame[frame.low.notna()].groupby("named"):
            claims = own[own.reading.isin(_CLAIMS)]
            hits = claims[(claims.reading == hit) & claims["slice"].isin(planted)]
            found[f"named {kind}" if named else kind] = {
                "tests": len(own),
                "claims": claims.to_dict("records"),
                "found": len(hits) > 0,
            }
    if parts := [part for gap in report.analysis.where.gaps for part in (gap.mix, gap.rate)]:
        claimed = [part.difference for part in parts if part.reading == "difference"]
        own = found.setdefault("slices", {"tests": 0, "claims": [], "found": False})
        own |= {"tests": own["tests"] + len(parts), "claims": own["claims"] + claimed}
    return found


def _unwritten(given: StudyResults, *_: object) -> SimpleNamespace:
    """The parts of a report that are measured. The others take most of its time."""
    analysis = Analysis(given)
    where, usage = where_frame(analysis.where), usage_frame(analysis.usage)
    return SimpleNamespace(status=given.status, analysis=analysis, where=where, usage=usage)


def _studies(path: str, options: argparse.Namespace, outputs: Outputs, planted: bool) -> list[dict]:
    found = []
    sizes = _SIZES.get(path, _USUAL_SIZES)
    for number in range((options.planted if planted else options.studies) or sizes[planted]):
        name = f"{options.draw}-{path}-{'planted' if planted else 'null'}-{number}"
        if not (file := options.folder / f"{name}.json").exists():
            with (
                tempfile.TemporaryDirectory() as folder,
                mock.patch("parsesweep.sweeps.report.build.write_report", _unwritten),
                mock.patch("parsesweep.sweeps.commands.compare.write_report", _unwritten),
            ):
                report = PATHS[path](outputs, Path(folder), random.Random(name), planted)
            file.write_text(json.dumps(outcome_of(report), default=str))
            if not number:
                gc.freeze()  # or each collection walks the whole corpus
        found.append(json.loads(file.read_text()))
    return found


def _summary(path: str, null: list[dict], planted: list[dict]) -> str:
    lines = [f"{path}: {len(null)} null and {len(planted)} planted studies"]
    for family in dict.fromkeys(name for study in null for name in study):
        own = [study[family] for study in null if family in study]
        rate = sum(bool(one["claims"]) for one in own) / len(null)
        tests = sum(one["tests"] for one in own) / len(own)
        found = sum(study[family]["found"] for study in planted if family in study)
        lines.append(
            f"  {family}, {tests:.0f} tests: false claims in {rate:.1%} "
            f"(SE {(rate * (1 - rate) / len(null)) ** 0.5:.1%}), "
            f"found in {found / max(1, len(planted)):.0%}"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("paths", nargs="*", help=f"of {', '.join(PATHS)}")
    parser.add_argument("--studies", type=int)
    parser.add_argument("--planted", type=int)
    parser.add_argument("--draw", default="test")
    options = parser.parse_intermixed_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    outputs = Outputs(options.folder)
    for path in options.paths or PATHS:
        found = (_studies(path, options, outputs, planted) for planted in (False, True))
        print(_summary(path, *found), flush=True)


if __name__ == "__main__":
    main()
