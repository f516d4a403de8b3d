"""The flags that several commands have, and how they print values."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

from ....infra.overrides import apply_overrides

StudyName = Annotated[
    str, typer.Argument(help="A study file (TOML), or the name of a built-in study, such as demo.")
]
Output = Annotated[
    str, typer.Argument(metavar="DIR", help="The folder or URI with a study's results: its --out.")
]
AsJson = Annotated[
    bool, typer.Option("--json", help="Print the result as JSON, for a program to read.")
]
Threads = Annotated[int, typer.Option(min=1, help="How many CPU threads to use.")]
Device = Annotated[str, typer.Option(help="Where to compute: cpu, or cuda for a GPU.")]
OwnStudy = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="For a parser of your own, the study file that defines it."),
]
Encoding = Annotated[
    str | None, typer.Option(help="The encoding of the files if it is not UTF-8, such as latin-1.")
]


def set_flag(what: str, example: str) -> Any:
    """The flag --set, whose help says what it changes in this command."""
    text = f"Change {what}, as in --set {example}. May be repeated."
    return typer.Option("--set", metavar="KEY=VALUE", help=text)


StudyOverrides = Annotated[list[str] | None, set_flag("a key of the study", "grid.seed=1")]
ScorerOverrides = Annotated[list[str] | None, set_flag("a scorer setting", "malformed=wrong")]


def settings_from(overrides: Sequence[str] | None, **flags: Any) -> dict[str, Any]:
    values = {name: value for name, value in flags.items() if value is not None}
    apply_overrides(values, overrides or ())
    return values


def print_json(value: Any) -> None:
    """JSON is UTF-8, so where the output is not, other letters are escaped."""
    print(json.dumps(value, indent=2, ensure_ascii=sys.stdout.encoding not in ("utf-8", None)))


def print_values(values: Mapping[str, Any], indent: str = "") -> None:
    for name, value in values.items():
        if not isinstance(value, dict):
            print(f"{indent}{name}: {f'{value:.2f}' if isinstance(value, float) else value}")
        elif value:
            print(f"{indent}{name}:")
            print_values(value, indent + "  ")


def warn(message: str) -> None:
    print(message, file=sys.stderr)
