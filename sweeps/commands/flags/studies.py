"""The commands that run a study and read its store."""

import dataclasses
import gc
from typing import Annotated

import typer

from .common import AsJson, Output, StudyName, StudyOverrides, print_json, warn

Verbose = Annotated[
    bool, typer.Option("--verbose", help="Print the tables as well as the summary.")
]
AllFigures = Annotated[
    bool,
    typer.Option(
        "--all-figures",
        help="Draw every figure, and not only the first of each kind. This is slower.",
    ),
]
Constructions = Annotated[
    list[str] | None,
    typer.Option(
        "--construction",
        metavar="NAME=PATTERN",
        help="Also test the words that this Grew pattern matches, as in "
        "'objects=V -[obj]-> N'. May be repeated.",
    ),
]
NoExamples = Annotated[
    bool, typer.Option("--no-examples", help="Leave out the example trees, which quote the corpus.")
]
NoSlices = Annotated[
    bool,
    typer.Option(
        "--no-slices", help="Save time by not testing in which kinds of words the differences lie."
    ),
]


def run(
    study: StudyName,
    out: Annotated[
        str | None,
        typer.Option(
            envvar="PARSESWEEP_OUT",
            metavar="DIR",
            help="The folder, or s3:// or gs:// URI, for the results. "
            "By default it is runs/ and the study's name.",
        ),
    ] = None,
    overrides: StudyOverrides = None,
    address: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Train on this Ray cluster.")
    ] = None,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Train nothing. Print the plan, its cost, and the differences it can detect.",
        ),
    ] = False,
    fresh: Annotated[
        bool,
        typer.Option(
            "--fresh", help="Train everything again, into a new dated folder below --out."
        ),
    ] = False,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="DIR", help="At the end, compare the results with this earlier run's."
        ),
    ] = None,
    verbose: Verbose = False,
) -> None:
    """Train a study's models and write its report.

    Models that are already in --out are not trained again. So you can resume an interrupted run,
    or extend a study, by running the same command again.
    """
    from .. import run as sweep
    from .. import terminal

    console = terminal.plain_console()
    if dry_run:
        source = sweep.load_study(study, overrides or ())
        store = sweep.output_store(source, out)
        store = sweep.dated_store(store) if fresh else store
        plan = sweep.make_plan(source)
        terminal.show_plan(plan, store, console, source.study.resources, verbose)
        for note in sweep.retraining_notes(plan, store):
            console.print(note, style="yellow")
        return
    outcome = sweep.run(
        study,
        out,
        overrides or (),
        address=address,
        fresh=fresh,
        baseline=baseline,
        console=console,
    )
    terminal.show_report(outcome.report, console, verbose)
    counts = terminal.status_line(outcome.status)
    console.print(f"Trained {outcome.trained} model(s) in this run, into {outcome.out}: {counts}.")
    if outcome.diff:
        console.print(f"\n{outcome.diff}")
    if outcome.mlflow_error:
        warn(f"MLflow is behind: {outcome.mlflow_error}")
    differs = outcome.diff is not None and not outcome.diff.replicated
    raise typer.Exit(int(outcome.status.done < outcome.status.planned or differs))


def diff(
    baseline: Annotated[str, typer.Argument(help="The --out of the earlier run.")],
    rerun: Annotated[str, typer.Argument(help="The --out of the later run.")],
    as_json: AsJson = False,
) -> None:
    """Check whether two runs of a study gave the same results.

    It also lists what differed in their data, settings, code and libraries. The exit code is 1 if
    the results changed by more than the seeds explain.
    """
    from ..diff import diff as diff_stores

    found = diff_stores(baseline, rerun)
    if as_json:
        print_json(dataclasses.asdict(found))
    else:
        print(found)
    raise typer.Exit(int(not found.replicated))


def status(out: Output, as_json: AsJson = False) -> None:
    """Show how far a study has got, and why trials failed.

    A trial is one model with its scores. This also shows the CPU and GPU time used so far, and it
    works while the study runs.
    """
    from .. import terminal
    from ..status import status as status_in

    found = status_in(out)
    if as_json:
        print_json(dataclasses.asdict(found))
    else:
        terminal.show_status(found, terminal.plain_console())


def report(
    out: Output,
    verbose: Verbose = False,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FOLDER", help="Write the report to this folder instead of DIR/report."
        ),
    ] = None,
    all_figures: AllFigures = False,
    constructions: Constructions = None,
    no_examples: NoExamples = False,
    no_slices: NoSlices = False,
) -> None:
    """Write a study's report again, without training.

    The report covers the models that are finished, so this also works while the study runs.
    """
    from ...plan.constructions import named_patterns
    from .. import terminal
    from ..report import report as rebuild

    # The results live to the end, and by default the collector walks them again and again.
    gc.set_threshold(100_000)
    added = named_patterns(constructions or ())
    found = rebuild(
        out, to, all_figures, constructions=added, examples=not no_examples, slices=not no_slices
    )
    console = terminal.plain_console()
    if added:
        terminal.show_constructions(found, console)
    terminal.show_report(found, console, verbose)
