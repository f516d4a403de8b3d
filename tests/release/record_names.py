"""Writes `names.toml` and `commands.toml` from the parsesweep on the path; see README.md."""

import importlib
import json
from pathlib import Path

from surface import commands_of, public_names

import parsesweep
from parsesweep.sweeps.cli import app


def write(name, tables):
    lines = []
    for title, table in tables.items():
        lines.append(f"[{json.dumps(title)}]")
        for key, value in table.items():
            lines.append(f"{json.dumps(key) if '.' in key else key} = {json.dumps(value)}")
    Path(__file__).with_name(name).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    root = Path(parsesweep.__path__[0])
    modules = sorted(
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        for folder in ("infra", "datasets", "parsers", "stats", "sweeps")
        for path in (root / folder).rglob("*.py")
    )
    loaded = {name: importlib.import_module(f"parsesweep.{name}") for name in modules}
    write("names.toml", {name: public_names(module) for name, module in loaded.items()})
    write("commands.toml", commands_of(app))
