"""How often studies without any effect claim one, and how often a planted effect is found.

    python -m benchmarks.verdicts FOLDER [--studies 200] [--planted 30] [--pud FILES] [PATH …]

Each path is a way in which users bring their data; docs/reference/measurements.md has them. All go
through `init`, `run` and `compare`. To save hours, no figure is drawn, and trials run in this
process, without Ray and MLflow, which change no score. Findings are kept in FOLDER, so a second
call runs only what is missing. FILES are the test files of some PUD treebanks.
"""

import argparse
import functools
import gc
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from unittest import mock

import pandas as pd

from benchmarks.verdicts import compared, trained
from benchmarks.verdicts.corpus import Corpus
from parsesweep.datasets.catalog import catalog_entry
from parsesweep.datasets.corpus.spec import TreebankSpec
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.infra.settings import build
from parsesweep.sweeps.report.formats.figure_writer import Drawn

Study = Callable[..., pd.DataFrame]
_BOTH = ("newdoc id", "speaker_id")
_HALVES = {"design": "halves", "repeats": 1}
COMPARED: dict[str, tuple[str, Study]] = {
    "groups-naija": ("pcm_nsc", compared.groups),
    "groups-slovenian": ("sl_rog", compared.groups),
    "recordings": ("sl_rog", functools.partial(compared.groups, by="document")),
    "one-output": ("pcm_nsc", compared.seeds),
    "two-outputs": ("pcm_nsc", functools.partial(compared.seeds, runs=2)),
    "no-ids": ("pcm_nsc", functools.partial(compared.seeds, runs=2, ids=())),
    "no-ids-unlike": ("pcm_nsc", compared.no_ids),
    "at-the-margin": ("pcm_nsc", compared.at_the_margin),
    "translations": ("pud", compared.translations),
}
TRAINED: dict[str, tuple[str, Study]] = {
    "init": ("pcm_nsc", trained.drafted),
    "one-split": (
        "pcm_nsc",
        functools.partial(trained.written, speakers=80, ids=_BOTH, min_test_sentences=250),
    ),
    "search-and-stages": ("pcm_nsc", trained.searched),
    "halves-in-stages": (
        "pcm_nsc",
        functools.partial(trained.written, speakers=12, ids=_BOTH, design="halves", repeats="auto"),
    ),
    "groups-without-ids": (
        "pcm_nsc",
        functools.partial(trained.written, speakers=12, ids=["sent_id"], **_HALVES),
    ),
    "three-speakers": (
        "pcm_nsc",
        functools.partial(
            trained.written, speakers=6, ids=["speaker_id"], split_by="sentence", **_HALVES
        ),
    ),
}


def study_of(path: str, corpus: object, number: int, planted: bool) -> pd.DataFrame:
    """The primary findings of one study, which depend on its path and number alone."""
    undrawn = mock.patch("parsesweep.sweeps.report.build.draw", return_value=Drawn(b"", b""))
    with tempfile.TemporaryDirectory() as folder, undrawn:
        study = (COMPARED | TRAINED)[path][1]
        return study(corpus, Path(folder), random.Random(f"{path} {number} {planted}"), planted)


def claims(path: str, findings: pd.DataFrame) -> pd.Series:
    return findings.reading == ("negligible" if path == "at-the-margin" else "difference")


@functools.cache
def _corpus(name: str, pud: tuple[Path, ...]) -> Corpus | Mapping[str, Corpus]:
    if name == "pud":
        specs = {file.name[:2]: build(TreebankSpec, {"files": str(file)}) for file in pud}
        return {n: Corpus(load_treebank(n, spec).sentences) for n, spec in specs.items()}
    spec = build(TreebankSpec, catalog_entry(name).treebank | {"catalog": name})
    return Corpus(load_treebank(name, spec).sentences)


def _studies(path: str, options: argparse.Namespace, planted: bool) -> list[pd.DataFrame]:
    found = []
    for number in range(options.planted if planted else options.studies):
        file = options.folder / f"{path}-{'planted' if planted else 'null'}-{number}.csv"
        if not file.exists():
            corpus = _corpus((COMPARED | TRAINED)[path][0], tuple(options.pud))
            gc.freeze()  # or each collection walks the whole corpus
            study_of(path, corpus, number, planted).to_csv(file, index=False)
        found.append(pd.read_csv(file))
    return found


def _summary(path: str, null: list[pd.DataFrame], planted: list[pd.DataFrame]) -> str:
    rate = sum(claims(path, findings).any() for findings in null) / len(null)
    error = (rate * (1 - rate) / len(null)) ** 0.5
    lines = [f"{path}: false claims in {rate:.1%} (SE {error:.1%}) of {len(null)} studies"]
    if "trials" in null[0]:
        means = (pd.Series([own.trials[0] for own in kind]).mean() for kind in (null, planted))
        lines.append("  trials: {:.1f} a study, and {:.1f} with the effect".format(*means))
    rows = pd.concat(planted)
    for (across, question), own in rows.groupby([rows.treebank == "(all)", "question"]):
        readings = ", ".join(f"{n} {name}" for name, n in Counter(own.reading).most_common())
        lines.append(
            f"  {question}{' across treebanks' * across}, planted {own.difference.mean():+.1f}: "
            f"found in {claims(path, own).mean():.0%} ({readings})"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("paths", nargs="*", help=f"of {', '.join(COMPARED | TRAINED)}")
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--planted", type=int, default=30)
    parser.add_argument("--pud", type=Path, nargs="+", default=[])
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    usual = [path for path in COMPARED | TRAINED if options.pud or path != "translations"]
    for path in options.paths or usual:
        found = (_studies(path, options, planted) for planted in (False, True))
        print(_summary(path, *found), flush=True)


if __name__ == "__main__":
    main()
