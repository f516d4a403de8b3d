"""The commands that start from a user's corpus or output files."""

from pathlib import Path
from typing import Annotated

import typer

from ....infra.errors import InputError
from .common import AsJson, Encoding, Overrides, StudyName, print_json, settings_from
from .studies import AllFigures, Constructions, NoExamples, NoSlices, Verbose

_SYSTEM_HELP = (
    "One file per seed and treebank. Quote the pattern. With several treebanks, each path must "
    "hold its treebank's name, for which {treebank} may stand."
)


def init(
    files: list[str],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The study file to write.")] = Path(
        "study.toml"
    ),
    group: Annotated[str | None, typer.Option(metavar="KEY", help="Group by this.")] = None,
    table: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="A table to join; repeat, or use a glob."),
    ] = None,
    table_encoding: Annotated[str | None, typer.Option(help="Such as cp1250.")] = None,
    encoding: Encoding = None,
    format: Annotated[str | None, typer.Option(help="Such as conllx; default: guessed.")] = None,
    columns: Annotated[str, typer.Option(metavar="ID,FORM,...", help="A CoNLL layout.")] = "",
) -> None:
    """Look at corpora, and write a study file with one treebank for each folder."""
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
    gold: Annotated[list[str], typer.Argument(help="One file per treebank.")],
    systems: Annotated[
        list[str],
        typer.Option("--system", metavar="NAME=GLOB", help=_SYSTEM_HELP),
    ],
    out: Annotated[str, typer.Option(metavar="DIR", help="Gets report/.")],
    group: Annotated[str | None, typer.Option(metavar="KEY", help="Test sets by this.")] = None,
    author: Annotated[str | None, typer.Option(metavar="KEY", help="Names the authors.")] = None,
    encoding: Encoding = None,
    overrides: Overrides = None,
    margin: Annotated[float | None, typer.Option(help="The least difference that matters.")] = None,
    metric: Annotated[list[str] | None, typer.Option(help="What the findings rest on.")] = None,
    baseline: Annotated[str | None, typer.Option(help="A system; default: the first.")] = None,
    constructions: Constructions = None,
    train: Annotated[
        str | None, typer.Option(metavar="GLOB", help="Training trees, to slice by word frequency.")
    ] = None,
    no_examples: NoExamples = False,
    no_slices: NoSlices = False,
    all_figures: AllFigures = False,
    verbose: Verbose = False,
) -> None:
    """Test and report on any parsers' output files."""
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
    name: str,
    release: Annotated[str | None, typer.Option(help="Of Universal Dependencies.")] = None,
) -> None:
    """Download a treebank of the catalog, or of Universal Dependencies (such as Wolof-WTB)."""
    from ....datasets import catalog
    from ....datasets.catalog import ud

    if release or ud.NAME.fullmatch(name):
        entry, folder = ud.fetch_ud(name, release or ud.RELEASE)
    else:
        entry = catalog.catalog_entry(name)
        folder = catalog.fetch(entry)
    print(f"{entry.title}\nIn {folder}\nLicence: {entry.licence}\nPlease cite: {entry.citation}")


def check(study: StudyName, as_json: AsJson = False, overrides: Overrides = None) -> None:
    """Validate a study and its data, audit every set, and compare what the groups use."""
    from ...report.sections.data import data_summary
    from ...study.file import load_study
    from .. import terminal
    from ..check import plan_and_usage, with_usage

    plan, usage = plan_and_usage(load_study(study, overrides or ()))
    if as_json:
        print_json(with_usage(data_summary(plan.treebanks), usage))
    terminal.show_data(plan, terminal.plain_console(stderr=as_json), usage)
