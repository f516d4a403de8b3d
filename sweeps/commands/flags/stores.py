"""The commands that take things out of a store."""

from typing import Annotated

import typer

from .common import Output, warn


def export(
    out: Output,
    to: Annotated[
        str, typer.Option(metavar="FOLDER", help="The folder to write, which must be new or empty.")
    ],
    predictions: Annotated[
        bool,
        typer.Option(
            "--predictions", help="Add the parsed test sets. They hold the corpus's text."
        ),
    ] = False,
    models: Annotated[
        bool,
        typer.Option(
            "--models",
            help="Add the best model of each configuration. Models hold words of the corpus.",
        ),
    ] = False,
) -> None:
    """Write a study's results as a supplement for a paper.

    The supplement has no text of the corpus and no author's name, so you can share it even if the
    corpus is licensed. From it, `parsesweep report` gives anyone the same findings.
    """
    from ..stores.export import export as export_store

    done = export_store(out, to, predictions=predictions, models=models)
    parts = [f"{done.status.done} of {done.status.planned} trials"]
    parts += [f"{done.predictions} file(s) of predictions"] * predictions
    parts += [f"{done.models} model(s)"] * models
    print(f"Exported {', '.join(parts)} to {done.folder} ({_size(done.bytes)}).")
    if done.predictions or done.models:
        print("It holds words of the corpus, whose licence applies.")
    else:
        print("It holds no text of the corpus, and no author's name or id.")
    for note in done.notes:
        warn(note)


def clean(
    out: Output,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Remove nothing, and only say what would be removed.")
    ] = False,
) -> None:
    """Free disk by removing what a study no longer needs.

    This removes the models and data that the study's latest run does not use, such as those of
    settings that you have since taken out of the grid.
    """
    from ..stores.clean import clean as clean_store

    done = clean_store(out, dry_run=dry_run)
    if done.files:
        removed, frees = ("Would remove", "would free") if dry_run else ("Removed", "freed")
        print(
            f"{removed} {done.files:,} file(s), with {done.trials:,} trial(s), "
            f"which {frees} {_size(done.bytes)}:"
        )
        for kind, size in done.kinds.items():
            print(f"  {kind}: {_size(size)}")
    else:
        print("Nothing to remove (0 bytes): the latest plan needs all that parsesweep wrote here.")
    if done.registered:
        print(f"Kept {done.registered} trial(s) of earlier plans, whose models are registered.")


def _size(count: int) -> str:
    from rich.filesize import decimal

    return decimal(count)
