"""The commands that start from a user's corpus or output files."""

from pathlib import Path
from typing import Annotated

import typer

from ....infra.errors import InputError
from .common import (
    AsJson,
    Encoding,
    ScorerOverrides,
    StudyName,
    StudyOverrides,
    print_json,
    settings_from,
)
from .studies import AllFigures, Constructions, NoExamples, NoSlices, Verbose

_SYSTEM_HELP = (
    "A parser's name and a pattern for its output files, as in 'new=out/seed*.conllu'. Repeat it "
    "for each parser, and quote it. The pattern must match one file for each seed and treebank. "
    "With several treebanks, each path must hold its treebank's name, for which {treebank} may "
    "stand."
)


def init(
    files: Annotated[
        list[str], typer.Argument(help="The files, folders or globs that hold your trees.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The study file to write.")] = Path(
        "study.toml"
    ),
    group: Annotated[
        str | None,
        typer.Option(
            metavar="KEY",
            help="The comment or table column whose values make the groups, such as genre. "
            "By default it is one that is named like gender.",
        ),
    ] = None,
    table: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="A CSV or .xlsx table about the authors, documents or sentences. "
            "For several, repeat it or use a glob.",
        ),
    ] = None,
    table_encoding: Annotated[
        str | None,
        typer.Option(help="The encoding of the tables if it is not UTF-8, such as cp1250."),
    ] = None,
    encoding: Encoding = None,
    format: Annotated[
        str | None,
        typer.Option(help="The format of the files, such as conllx. By default it is guessed."),
    ] = None,
    columns: Annotated[
        str,
        typer.Option(
            metavar="ID,FORM,...",
            help="The names of the columns, for CoNLL files in an unusual layout.",
        ),
    ] = "",
) -> None:
    """Draft a study file for your treebanks.

    A study file names treebanks and the models to train on them. This command reads your trees,
    chooses groups, a design and a parser, and says what size of difference the study can detect.
    Each folder with its own split becomes a treebank. No file is ever overwritten.
    """
    from ..init import init as write_study

    said = write_study(
        files,
        out,
        group=group,
        table=table,
        encoding=encoding,
        format=format,
        columns=columns,
        table_encoding=table_encoding,
    )
    print(said)


def compare(
    gold: Annotated[
        list[str], typer.Argument(help="The gold trees, as one file for each treebank.")
    ],
    systems: Annotated[
        list[str],
        typer.Option("--system", metavar="NAME=GLOB", help=_SYSTEM_HELP),
    ],
    out: Annotated[
        str,
        typer.Option(
            metavar="DIR", help="The folder to write to. The report is DIR/report/index.html."
        ),
    ],
    group: Annotated[
        str | None,
        typer.Option(
            metavar="KEY",
            help="Also test for a gap between groups, which this attribute of the gold "
            "sentences names.",
        ),
    ] = None,
    author: Annotated[
        str | None,
        typer.Option(
            metavar="KEY",
            help="The attribute that identifies authors, if it is not named like "
            "author or speaker_id.",
        ),
    ] = None,
    encoding: Encoding = None,
    overrides: ScorerOverrides = None,
    margin: Annotated[
        float | None,
        typer.Option(
            help="The smallest difference that matters to you, in points. "
            "One that is shown to be smaller is called negligible."
        ),
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(
            help="The score to test, such as uas. By default it is LAS, or F1 for brackets."
        ),
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(
            help="The system that the others are tested against. By default it is the first."
        ),
    ] = None,
    constructions: Constructions = None,
    train: Annotated[
        str | None,
        typer.Option(
            metavar="GLOB",
            help="The trees that the systems were trained on. "
            "With them, rare and frequent words are also tested apart.",
        ),
    ] = None,
    no_examples: NoExamples = False,
    no_slices: NoSlices = False,
    all_figures: AllFigures = False,
    verbose: Verbose = False,
) -> None:
    """Test whether parsers differ, from their output files.

    Nothing is trained. To claim a difference, each parser needs the output of at least two runs,
    because two seeds of one parser often differ too.
    """
    from ...plan.constructions import named_patterns
    from .. import terminal
    from ..compare import compare as compare_files

    patterns: dict[str, str] = {}
    for system in systems:
        name, _, pattern = system.partition("=")
        if not name.strip() or not pattern or name in patterns:
            remedy = "Give each system its own name, as in --system 'mine=out/seed*.conllu'."
            raise InputError(f"'{system}' is no new NAME=GLOB", remedy, "--system")
        patterns[name] = pattern
    settings = settings_from(overrides, margin=margin, metric=metric or None, baseline=baseline)
    found = compare_files(
        gold,
        patterns,
        out,
        settings,
        group=group,
        author=author,
        encoding=encoding,
        constructions=named_patterns(constructions or ()),
        train=train,
        examples=False if no_examples else None,
        slices=not no_slices,
        all_figures=all_figures,
    )
    terminal.show_report(found, terminal.plain_console(), verbose)


def fetch(
    name: Annotated[
        str,
        typer.Argument(
            help="A name from the catalog, such as pcm_nsc, or of a UD treebank, such as Wolof-WTB."
        ),
    ],
    release: Annotated[
        str | None, typer.Option(help="The release of Universal Dependencies, such as 2.15.")
    ] = None,
) -> None:
    """Download a treebank, to work offline later.

    A study downloads what it needs by itself. The files go to $PARSESWEEP_DATA, or else to your
    cache.
    """
    from ....datasets import catalog
    from ....datasets.catalog import ud

    if release or ud.NAME.fullmatch(name):
        entry, folder = ud.fetch_ud(name, release or ud.RELEASE)
    else:
        entry = catalog.catalog_entry(name)
        folder = catalog.fetch(entry)
    print(f"{entry.title}\nIn {folder}\nLicence: {entry.licence}\nPlease cite: {entry.citation}")


def check(study: StudyName, as_json: AsJson = False, overrides: StudyOverrides = None) -> None:
    """Check a study and its data, without training.

    It shows the size of every set and what was left out. It flags differences between the groups
    that could pass for an effect, such as in sentence length, and compares how often the groups
    use each construction.
    """
    from ...report.sections.data import data_summary
    from ...study.file import load_study
    from .. import terminal
    from ..check import plan_and_usage, with_usage

    plan, usage = plan_and_usage(load_study(study, overrides or ()))
    if as_json:
        print_json(with_usage(data_summary(plan.treebanks), usage))
    terminal.show_data(plan, terminal.plain_console(stderr=as_json), usage)
