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
    OwnStudy,
    ScorerOverrides,
    Threads,
    print_json,
    print_values,
    set_flag,
    settings_from,
    warn,
)

Format = Annotated[
    str | None,
    typer.Option(
        help="The format of the files, such as conllu, conll2009, brackets or text. "
        "By default it is guessed."
    ),
]


def train(
    arch: Annotated[
        str,
        typer.Option(
            help="The parser: transition, graph or biaffine for dependencies, "
            "pcfgla or span for brackets, or one of your own."
        ),
    ],
    train: Annotated[str, typer.Option(metavar="FILE", help="The trees to train on.")],
    dev: Annotated[
        str, typer.Option(metavar="FILE", help="Other trees, on which progress is measured.")
    ],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The folder to save the model in.")],
    seed: Annotated[int | None, typer.Option(help="The random seed. By default it is 1.")] = None,
    rare_threshold: Annotated[
        int | None, typer.Option(help="A word seen at most this often in training counts as rare.")
    ] = None,
    threads: Threads = 1,
    device: Device = "cpu",
    study: OwnStudy = None,
    encoding: Encoding = None,
    overrides: Annotated[list[str] | None, set_flag("a parser setting", "dropout=0.3")] = None,
    format: Format = None,
) -> None:
    """Train one model, without a study."""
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
    model: Annotated[
        str,
        typer.Argument(
            help="A model's folder, or the --out of a study, whose best model is then used."
        ),
    ],
    source: Annotated[
        str,
        typer.Argument(
            metavar="INPUT",
            help="A file of CoNLL, brackets or tokenised text, or - for standard input.",
        ),
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", help="The file to write, or - for standard output.")
    ] = "-",
    threads: Threads = 1,
    device: Device = "cpu",
    study: OwnStudy = None,
    encoding: Encoding = None,
    overrides: Annotated[list[str] | None, set_flag("a decoding setting", "tags=gold")] = None,
    format: Format = None,
    choose: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AXIS=VALUE",
            help="Among a study's models, consider only those with this value, "
            "as in architecture=graph. May be repeated.",
        ),
    ] = None,
) -> None:
    """Parse a file with a trained model.

    Any trees in INPUT are hidden from the model. Plain text must have one sentence a line, with
    spaces between its words and punctuation marks.
    """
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
    gold: Annotated[str, typer.Argument(help="The file with the correct trees.")],
    pred: Annotated[str, typer.Argument(help="The file with the parser's output.")],
    as_json: AsJson = False,
    preset: Annotated[
        str | None,
        typer.Option(
            help="How brackets are scored. pen, the default, ignores the root and counts unparsed "
            "sentences as wrong. del leaves those sentences out, and standard also scores the "
            "root. pen-spmrl penalises them as the SPMRL scorer does."
        ),
    ] = None,
    functions: Annotated[
        bool,
        typer.Option(
            "--functions", help="For brackets, also require the right function, like SBJ in NP-SBJ."
        ),
    ] = False,
    evalb_params: Annotated[
        Path | None,
        typer.Option(help="Score brackets exactly as EVALB does with this parameter file."),
    ] = None,
    encoding: Encoding = None,
    overrides: ScorerOverrides = None,
    format: Format = None,
) -> None:
    """Score one output file against the gold trees.

    For a language model's output, which may drop or change words, add --set malformed=repair to
    mend what can be mended, or --set malformed=wrong to count each faulty sentence as wrong. For
    output with its own tokens and sentence breaks, add --set align=true.
    """
    from ..score import score as score_files
    from ..score import titled

    settings = settings_from(overrides, preset=preset, functions=functions or None, format=format)
    scores = score_files(gold, pred, settings, evalb_params=evalb_params, encoding=encoding)
    if as_json:
        print_json(scores)
    else:
        print_values(titled(scores))
