"""The commands that run a study and read its store."""

import dataclasses
import gc
from typing import Annotated

import typer

from .common import AsJson, Output, Overrides, StudyName, print_json, warn

Verbose = Annotated[bool, typer.Option("--verbose", help="Print the tables too.")]
AllFigures = Annotated[bool, typer.Option("--all-figures", help="Not only the first of each kind.")]
Constructions = Annotated[
    list[str] | None,
    typer.Option("--construction", metavar="NAME=PATTERN", help="A slice, in Grew's language."),
]
NoExamples = Annotated[bool, typer.Option("--no-examples", help="Show no sentence of the corpus.")]
NoSlices = Annotated[bool, typer.Option("--no-slices", help="Do not ask where differences lie.")]


def run(
    study: StudyName,
    out: Annotated[
        str | None,
        typer.Option(envvar="PARSESWEEP_OUT", metavar="DIR", help="By default runs/<name>."),
    ] = None,
    overrides: Overrides = None,
    address: Annotated[str | None, typer.Option(help="A Ray cluster to join.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the plan.")] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Train everything again, in a dated place below DIR.")
    ] = False,
    baseline: Annotated[
        str | None, typer.Option(metavar="DIR", help="End with a diff against this run.")
    ] = None,
    verbose: Verbose = False,
) -> None:
    """Plan a study, train what is missing, record it and report."""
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


def diff(baseline: Output, rerun: Output, as_json: AsJson = False) -> None:
    """Say whether a rerun replicated, and what differed. Exit 1 if it did not."""
    from ..diff import diff as diff_stores

    found = diff_stores(baseline, rerun)
    if as_json:
        print_json(dataclasses.asdict(found))
    else:
        print(found)
    raise typer.Exit(int(not found.replicated))


def status(out: Output, as_json: AsJson = False) -> None:
    """Count the planned, done and failed trials; give their cost and each failure's cause."""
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
        str | None, typer.Option(metavar="FOLDER", help="Write it here, not to DIR/report.")
    ] = None,
    all_figures: AllFigures = False,
    constructions: Constructions = None,
    no_examples: NoExamples = False,
    no_slices: NoSlices = False,
) -> None:
    """Rebuild the report from the finished trials."""
    from ...plan.constructions import named_patterns
    from .. import terminal
    from ..report import report as rebuild

    # The results live to the end, and by default the collector walks them again and again.
    gc.set_threshold(100_000)
    added = named_patterns(constructions or ())
    found = rebuild(
        out, to, all_figures, constructions=added, examples=not no_examples, slices=not no_slices
    )
    terminal.show_report(found, terminal.plain_console(), verbose)
