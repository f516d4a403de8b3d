"""The commands for one model and its output."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from ....infra.errors import InputError
from .common import (
    AsJson,
    Device,
    Encoding,
    Overrides,
    OwnStudy,
    Threads,
    print_json,
    print_values,
    settings_from,
    warn,
)

Format = Annotated[
    str | None,
    typer.Option(help="Overrides the guess: conllu, conll2009, brackets, text, and others."),
]


def train(
    arch: Annotated[
        str, typer.Option(help="transition, graph, biaffine, pcfgla, span, or your own.")
    ],
    train: Annotated[str, typer.Option(metavar="FILE", help="Training trees.")],
    dev: Annotated[str, typer.Option(metavar="FILE", help="Dev trees.")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The folder to write.")],
    seed: int | None = None,
    rare_threshold: int | None = None,
    threads: Threads = 1,
    device: Device = "cpu",
    study: OwnStudy = None,
    encoding: Encoding = None,
    overrides: Overrides = None,
    format: Format = None,
) -> None:
    """Train one model, without Ray."""
    from ..train import curve_line
    from ..train import train as train_model

    def show(step: int, metrics: Mapping[str, float]) -> None:
        print(curve_line(step, metrics), flush=True)

    settings = settings_from(
        overrides, seed=seed, rare_threshold=rare_threshold, encoding=encoding, format=format
    )
    trained = train_model(
        arch,
        train,
        dev,
        out,
        settings,
        threads=threads,
        device=device,
        study=study,
        report=show,
        say=print,
    )
    print_values(trained.facts | dict(trained.tally))
    print(f"Saved in {out}")


def parse(
    model: Annotated[str, typer.Argument(help="A model's folder, or the --out of a run.")],
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="CoNLL, brackets or tokenised text; - is stdin.")
    ],
    output: Annotated[str, typer.Option("--output", "-o", help="A file; - is stdout.")] = "-",
    threads: Threads = 1,
    device: Device = "cpu",
    study: OwnStudy = None,
    encoding: Encoding = None,
    overrides: Overrides = None,
    format: Format = None,
    choose: Annotated[
        list[str] | None,
        typer.Option(metavar="AXIS=VALUE", help="Of a run, take only such models."),
    ] = None,
) -> None:
    """Parse with a model, or with a run's best. Any trees in INPUT are hidden from it."""
    from ..parse import parse as parse_files

    tally = parse_files(
        model,
        source,
        output,
        settings_from(overrides),
        threads=threads,
        device=device,
        study=study,
        encoding=encoding,
        format=cast(Any, format),  # checked with the other settings
        choose=_choices(choose or ()),
    )
    for note, count in tally.items():
        warn(f"{note}: {count}")


def _choices(given: Sequence[str]) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for text in given:
        name, sign, value = map(str.strip, text.partition("="))
        if not sign or name in chosen:
            remedy = "Name each axis once, as in --choose architecture=graph."
            raise InputError(f"--choose {text} is not a new AXIS=VALUE", remedy)
        chosen[name] = value
    return chosen


def score(
    gold: str,
    pred: str,
    as_json: AsJson = False,
    preset: Annotated[
        str | None, typer.Option(help="Brackets: standard, del, pen (the default) or pen-spmrl.")
    ] = None,
    functions: Annotated[bool, typer.Option("--functions", help="Score function labels.")] = False,
    evalb_params: Annotated[
        Path | None, typer.Option(help="Count as EVALB with this file.")
    ] = None,
    encoding: Encoding = None,
    overrides: Overrides = None,
    format: Format = None,
) -> None:
    """Score predicted dependency or constituency trees."""
    from ..score import score as score_files
    from ..score import titled

    settings = settings_from(overrides, preset=preset, functions=functions or None, format=format)
    scores = score_files(gold, pred, settings, evalb_params=evalb_params, encoding=encoding)
    if as_json:
        print_json(scores)
    else:
        print_values(titled(scores))
