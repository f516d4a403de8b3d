"""Whether the demo names its planted construction on newly generated text, and nothing false.

    python -m benchmarks.demo FOLDER [DATA_SEED …]

The data seeds are 1 to 5 unless you give others. Each is the study of
`parsesweep run demo --set grid.data_seed=N`, but trained without Ray and MLflow.
"""

import argparse
from pathlib import Path

from benchmarks.verdicts.trained import run_without_ray
from parsesweep.sweeps.report.build import Report

PLANTED = ("head_final", "own-group-advantage", "adpositional_phrase")
CONTROL = "head_initial"
_ABOUT_GROUPS = "question == 'own-group-advantage'"


def names_it(report: Report) -> bool:
    """Whether the planted construction is the slice that the first screen names."""
    apart = report.analysis.where.apart
    return any(
        (s.finding.treebank, s.finding.question.name, s.slice.name) == PLANTED for s in apart[:1]
    )


def false_claims(report: Report) -> list[str]:
    """About the groups, as the truth about parsers and thresholds is not known.

    Where the effect is planted, slices that overlap with the construction truly differ too.
    """
    findings = report.findings.query(f"primary and {_ABOUT_GROUPS}")
    slices, uses = report.where.query(_ABOUT_GROUPS), report.usage
    wrong = {CONTROL: "difference", PLANTED[0]: "negligible"}
    claims = [
        f"{f.treebank}: {f.reading}"
        for f in findings.itertuples()
        if f.reading == wrong[f.treebank]
    ]
    claimed = f"treebank == '{CONTROL}' and reading in ['difference', 'stands out']"
    for name, rows in (("slice", slices), ("use of", uses)):
        claims += [f"{CONTROL}: {name} {r.by} {r.slice}" for r in rows.query(claimed).itertuples()]
    decoys = slices.query(f"named and reading == 'stands out' and slice != '{PLANTED[2]}'")
    return claims + [f"{row.treebank}: {row.slice} stands out" for row in decoys.itertuples()]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("seeds", nargs="*", type=int, default=[1, 2, 3, 4, 5])
    given, named = arguments.parse_args(), 0
    for seed in given.seeds:
        report = run_without_ray("demo", given.folder / str(seed), [f"grid.data_seed={seed}"])
        named += names_it(report)
        print(f"Data seed {seed}: {report.screen.where}")
        for row in report.findings.query("primary").itertuples():
            print(f"  {row.question} on {row.treebank}: {row.difference:+.2f}, {row.reading}")
        print(f"  False claims: {'; '.join(false_claims(report)) or 'none'}")
        print(f"  Warnings: {'; '.join(report.warnings) or 'none'}", flush=True)
    print(f"The planted construction is named for {named} of {len(given.seeds)} data seeds.")


if __name__ == "__main__":
    main()
