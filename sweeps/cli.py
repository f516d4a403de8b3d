"""The command line: its commands, and the exit code and message for each kind of error."""

import io
import sys
from collections.abc import Sequence

import typer

from ..infra.errors import InputError, Stopped, is_disk_full
from .commands.flags import corpora, models, servers, stores, studies
from .commands.flags.common import warn

app = typer.Typer(
    help="""Find out whether a difference between parsers is real.

    To see an example, try `parsesweep run demo`. For your own treebank, `parsesweep init FOLDER`
    drafts a study, and `parsesweep run study.toml` runs it. If you already have the parsers'
    output, use `compare`. Each command has its own --help.
    """,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
data = typer.Typer(help="Download a treebank, or check a study's data.", no_args_is_help=True)
app.add_typer(data, name="data")
for command in (
    *(corpora.init, studies.run, studies.status, studies.report, corpora.compare),
    *(models.score, models.train, models.parse, stores.export, stores.clean),
    *(studies.diff, servers.ui, servers.sync, servers.head),
):
    app.command()(command)
data.command()(corpora.fetch)
data.command()(corpora.check)


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a treebank's letters
        sys.stdout.reconfigure(errors="replace")
    try:
        app(arguments, prog_name="parsesweep")
    except InputError as error:
        warn(f"Error: {error}")
        sys.exit(2)
    except Stopped as error:
        warn(f"Stopped. {error}")
        sys.exit(1)
    except OSError as error:
        if is_disk_full(error):
            warn(f"Stopped. {Stopped.by_full_disk()}")
            sys.exit(1)
        if error.filename is None:
            raise
        warn(f"Error: {error.filename}: {error.strerror}. Check the path and its permissions.")
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == 130:
            warn("Interrupted. Whatever was finished is kept.")
        raise
