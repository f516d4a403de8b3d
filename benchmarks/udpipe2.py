"""`biaffine` after a search of eight candidates, beside UDPipe 2's published scores.

    python -m benchmarks.udpipe2 UD_FOLDER WORK [TREEBANK …]

UD_FOLDER holds clones such as UD_Tamil-TTB. The parser has the settings that `init` drafts, and
runs on one core with three seeds. CPU time is that of all processes, the encoder's among them.
"""

import argparse
import sys
import tomllib
from pathlib import Path

import pandas as pd
import tomlkit

import parsesweep
from benchmarks.process_time import cpu_seconds

_ENCODER = "FacebookAI/xlm-roberta-base"
TREEBANKS = {
    "Vietnamese-VTB": (65.51, {"encoder": _ENCODER, "networks": 1}),
    "Tamil-TTB": (68.63, {"encoder": _ENCODER, "networks": 1}),
    "Turkish-IMST": (73.61, {"encoder": _ENCODER, "networks": 1}),
    "French-Rhapsodie": (85.81, {"encoder": _ENCODER, "networks": 2}),
    "Wolof-WTB": (80.16, {}),
    "Maltese-MUDT": (80.47, {}),
}
"""UDPipe 2's test LAS on UD 2.17 with gold tokens, and where our settings leave the draft's."""


def study_of(clone: Path, settings: dict[str, object], draft: Path) -> dict[str, object]:
    """With the treebank's own split, which `init` gives up where it finds groups of speakers."""
    parsesweep.init([clone], draft)
    drafted = tomllib.loads(draft.read_text(encoding="utf-8"))["parsers"]["biaffine"]
    parts = {part: f"{clone.absolute()}/*-{part}.conllu" for part in ("train", "dev", "test")}
    return {
        "treebanks": {clone.name: parts},
        "grid": {"architecture": "biaffine", "seed": [1, 2, 3]},
        "comparison": {"budget": 8},
        "parsers": {"biaffine": drafted | settings},
        "resources": {"cpus": 1},
    }


def row(name: str, clones: Path, work: Path) -> str:
    theirs, settings = TREEBANKS[name]
    study, out = work / f"{name}.toml", work / name
    values = study_of(clones / f"UD_{name}", settings, study)
    study.write_text(tomlkit.dumps(values), encoding="utf-8")
    seconds = cpu_seconds([sys.executable, "-m", "parsesweep", "run", study, "--out", out])
    scores = pd.read_csv(out / "report/results.csv").query("metric == 'las_universal'").value
    seeds = ", ".join(f"{score:.2f}" for score in scores)
    cells = f"{theirs} | {scores.mean():.2f} | {scores.mean() - theirs:+.2f} | {seeds}"
    return f"| {name} | {cells} | {seconds / 60:.1f} |"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("clones", type=Path)
    arguments.add_argument("work", type=Path)
    arguments.add_argument("treebanks", nargs="*", default=list(TREEBANKS))
    given = arguments.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    rows = [row(name, given.clones, given.work) for name in given.treebanks]
    print("| Treebank | UDPipe 2 | Ours | Difference | By seed | CPU minutes |")
    print("|---" * 6 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main()
