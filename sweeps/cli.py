"""The command line. Each command imports what it needs, so that `--help` and `score` are quick."""

import contextlib
import dataclasses
import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ..infra.errors import InputError, Stopped, is_disk_full
from ..infra.overrides import apply_overrides

app = typer.Typer(
    help="Find out whether a difference between parsers is real.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
data = typer.Typer(help="Download and check treebanks.", no_args_is_help=True)
app.add_typer(data, name="data")

StudyName = Annotated[
    str, typer.Argument(help="A TOML file, or a built-in study such as demo or gender.")
]
Output = Annotated[str, typer.Argument(metavar="DIR", help="The --out of a run.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Threads = Annotated[int, typer.Option(min=1, help="CPU threads.")]
Device = Annotated[str, typer.Option(help="cpu or cuda.")]
OwnStudy = Annotated[str | None, typer.Option(metavar="FILE", help="Defines a parser of your own.")]
Encoding = Annotated[str | None, typer.Option(help="Of files that are not UTF-8.")]


@app.command()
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
) -> None:
    """Plan a study, train what is missing, record it and report."""
    from . import sweep
    from .report import terminal

    console = terminal.plain_console()
    if dry_run:
        source = sweep.load_study(study, overrides or ())
        store = sweep.output_store(source, out)
        store = sweep.dated_store(store) if fresh else store
        terminal.show_plan(sweep.make_plan(source), store, console, source.study.resources)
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
    terminal.show_report(outcome.report, console)
    console.print(f"Trained {outcome.trained} model(s) in this run, into {outcome.out}.")
    if outcome.diff:
        console.print(f"\n{outcome.diff}")
    if outcome.mlflow_error:
        _warn(f"MLflow is behind ({outcome.mlflow_error}). Nothing is lost: run `parsesweep sync`.")
    differs = outcome.diff is not None and not outcome.diff.replicated
    raise typer.Exit(int(outcome.status.done < outcome.status.planned or differs))


@app.command()
def init(
    files: list[str],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The study file to write.")] = Path(
        "study.toml"
    ),
    group: Annotated[str | None, typer.Option(metavar="KEY", help="Group by this.")] = None,
    table: Annotated[str | None, typer.Option(metavar="FILE", help="A table to join.")] = None,
    encoding: Encoding = None,
) -> None:
    """Look at a corpus, and write a study file for it."""
    from .init import init as write_study

    print(write_study(files, out, group=group, table=table, encoding=encoding))


@app.command()
def diff(baseline: Output, rerun: Output, as_json: AsJson = False) -> None:
    """Say whether a rerun replicated, and what differed. Exit 1 if it did not."""
    from .diff import diff as diff_stores

    found = diff_stores(baseline, rerun)
    if as_json:
        _print_json(dataclasses.asdict(found))
    else:
        print(found)
    raise typer.Exit(int(not found.replicated))


@app.command()
def head(
    out: Annotated[
        str | None, typer.Option(envvar="PARSESWEEP_OUT", metavar="DIR", help="For the jobs.")
    ] = None,
    study: Annotated[str | None, typer.Option(help="What sweeps/full.py runs.")] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="For other nodes.")] = 6379,
    jobs_port: Annotated[int, typer.Option(min=1, max=65535, help="For jobs.")] = 8265,
    cpus: Annotated[int | None, typer.Option(min=0, help="0 leaves training to others.")] = None,
    listen: Annotated[
        str | None, typer.Option(metavar="IP", help="Let other machines join at this address.")
    ] = None,
) -> None:
    """Start a Ray head for `ray job submit`, until Ctrl-C."""
    from ..infra.head import serve_head
    from ..infra.store import Store

    variables = {"PARSESWEEP_OUT": Store(out).location} if out else {}
    variables |= {"PARSESWEEP_STUDY": study} if study else {}
    raise typer.Exit(serve_head(port, jobs_port, cpus, listen, variables))


@app.command()
def status(out: Output, as_json: AsJson = False) -> None:
    """Count the planned, done and failed trials, and give each failure's cause."""
    from . import plan
    from .report import terminal

    found = plan.status(out)
    if as_json:
        _print_json(dataclasses.asdict(found))
    else:
        terminal.show_status(found, terminal.plain_console())


@app.command()
def report(out: Output) -> None:
    """Rebuild the report from the finished trials."""
    from . import sweep
    from .report import terminal

    terminal.show_report(sweep.report(out), terminal.plain_console())


@app.command()
def sync(out: Output) -> None:
    """Bring MLflow up to date with the store."""
    from . import sweep

    if error := sweep.sync(out):
        _warn(f"MLflow is still behind ({error}).")
        raise typer.Exit(1)
    print("MLflow is up to date.")


@app.command()
def ui(out: Output, port: Annotated[int, typer.Option(min=1, max=65535)] = 5000) -> None:
    """Open the MLflow UI on loopback, until Ctrl-C."""
    from ..infra.locks import Taken
    from ..infra.serving import check_port
    from ..infra.store import Store
    from ..infra.ui import serve_ui
    from . import sweep

    store = Store.open(out)
    check_port(port)
    if (server := os.environ.get("MLFLOW_TRACKING_URI", "")).startswith("http"):
        from ..infra.tracking import without_credentials

        remedy = f"Open {without_credentials(server)} in a browser, or unset the variable."
        raise InputError("MLFLOW_TRACKING_URI names a server, which has its own UI", remedy)
    with contextlib.suppress(Taken):  # the running sweep keeps it up to date
        if error := sweep.sync(out):
            _warn(f"MLflow is behind ({error}).")
    print(f"The MLflow UI is starting at http://127.0.0.1:{port}; Ctrl-C ends it.", flush=True)
    raise typer.Exit(serve_ui(store, port))


@app.command()
def train(
    arch: Annotated[str, typer.Option(help="transition, graph, pcfgla, or your own.")],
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
) -> None:
    """Train one model, without Ray."""
    from . import single

    def show(step: int, metrics: Mapping[str, float]) -> None:
        print(f"{step}: " + ", ".join(f"{k} {v:.2f}" for k, v in metrics.items()), flush=True)

    settings = _settings(overrides, seed=seed, rare_threshold=rare_threshold, encoding=encoding)
    trained = single.train(
        arch, train, dev, out, settings, threads=threads, device=device, study=study, report=show
    )
    _print_values(trained.facts | dict(trained.tally))
    print(f"Saved in {out}")


@app.command()
def parse(
    model: Path,
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="CoNLL, brackets or tokenised text; - is stdin.")
    ],
    output: Annotated[str, typer.Option("--output", "-o", help="A file; - is stdout.")] = "-",
    threads: Threads = 1,
    device: Device = "cpu",
    study: OwnStudy = None,
    encoding: Encoding = None,
    overrides: Overrides = None,
) -> None:
    """Parse with a model. Any trees in INPUT are hidden from it."""
    from . import single

    tally = single.parse(
        model,
        source,
        output,
        _settings(overrides),
        threads=threads,
        device=device,
        study=study,
        encoding=encoding,
    )
    for note, count in tally.items():
        _warn(f"{note}: {count}")


@app.command()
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
) -> None:
    """Score predicted dependency or constituency trees."""
    from . import scoring

    settings = _settings(overrides, preset=preset, functions=functions or None)
    scores = scoring.score(gold, pred, settings, evalb_params=evalb_params, encoding=encoding)
    if as_json:
        _print_json(scores)
    else:
        _print_values(scores)


@app.command()
def compare(
    gold: str,
    systems: Annotated[
        list[str],
        typer.Option("--system", metavar="NAME=GLOB", help="One file per seed. Quote the pattern."),
    ],
    out: Annotated[str, typer.Option(metavar="DIR", help="Gets report/.")],
    group: Annotated[str | None, typer.Option(metavar="KEY", help="Test sets by this.")] = None,
    author: Annotated[str | None, typer.Option(metavar="KEY", help="Names the authors.")] = None,
    encoding: Encoding = None,
    overrides: Overrides = None,
) -> None:
    """Test and report on any parsers' output files."""
    from .compare import compare as compare_files
    from .report import terminal

    patterns: dict[str, str] = {}
    for system in systems:
        name, _, pattern = system.partition("=")
        if not name.strip() or not pattern or name in patterns:
            remedy = "Give each system its own name, as in --system 'mine=out/seed*.conllu'."
            raise InputError(f"'{system}' is no new NAME=GLOB", remedy, "--system")
        patterns[name] = pattern
    settings = _settings(overrides)
    found = compare_files(
        gold, patterns, out, settings, group=group, author=author, encoding=encoding
    )
    terminal.show_report(found, terminal.plain_console())


@data.command()
def fetch(name: str) -> None:
    """Download a treebank of the catalog, and check its files."""
    from ..datasets import catalog

    entry = catalog.catalog_entry(name)
    folder = catalog.fetch(entry)
    print(f"{entry.title}\nIn {folder}\nLicence: {entry.licence}\nPlease cite: {entry.citation}")


@data.command()
def check(study: StudyName, as_json: AsJson = False, overrides: Overrides = None) -> None:
    """Validate a study and its data, show the size of every set, and audit them."""
    from .planner import make_plan
    from .report import terminal
    from .report.data import data_summary
    from .study import load_study

    plan = make_plan(load_study(study, overrides or ()))
    if as_json:
        _print_json(data_summary(plan.treebanks))
    terminal.show_data(plan, terminal.plain_console(stderr=as_json), audit=True)


def _settings(overrides: Sequence[str] | None, **flags: Any) -> dict[str, Any]:
    values = {name: value for name, value in flags.items() if value is not None}
    apply_overrides(values, overrides or ())
    return values


def _print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False))


def _print_values(values: Mapping[str, Any], indent: str = "") -> None:
    for name, value in values.items():
        if not isinstance(value, dict):
            print(f"{indent}{name}: {f'{value:.2f}' if isinstance(value, float) else value}")
        elif value:
            print(f"{indent}{name}:")
            _print_values(value, indent + "  ")


def _warn(message: str) -> None:
    print(message, file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="parsesweep")
    except InputError as error:
        _warn(f"Error: {error}")
        sys.exit(2)
    except Stopped as error:
        _warn(f"Stopped. {error}")
        sys.exit(1)
    except OSError as error:
        if is_disk_full(error):
            _warn(f"Stopped. {Stopped.by_full_disk()}")
            sys.exit(1)
        if error.filename is None:
            raise
        _warn(f"Error: {error.filename}: {error.strerror}. Check the path and its permissions.")
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == 130:
            _warn("Interrupted. Whatever was finished is kept.")
        raise
