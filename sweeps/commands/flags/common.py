"""The flags that several commands have, and how they print values."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

from ....infra.overrides import apply_overrides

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
