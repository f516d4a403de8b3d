"""The layout that docs/reference/architecture.md describes, checked on the source's text."""

import ast
import functools
import graphlib
import importlib.util
import itertools
from collections import defaultdict
from pathlib import Path

import pytest

from tests.conftest import ROOT

LOOSE = "*"
"""The modules that lie directly in a folder. They count as one part beside its subfolders."""

# A part imports only from parts that come before it; those joined by `|` not from each other.
# A folder that is not listed may import anything, as long as no circle arises.
ORDER = {
    "": "infra < datasets < parsers | stats < sweeps",
    "infra": "* < store < cluster | tracking",
    "datasets": "* < readers | catalog < corpus < sampling",
    "parsers": "* < feedforward | encoders | decoders"
    " < transition | graph | pcfgla | biaffine | span | own",
    "stats": "scoring | inference",
    "sweeps": "tasks < plan < questions < designs < study | analysis < execution | report"
    " < commands < *",
}
FOLDERS = ("infra", "datasets", "parsers", "stats", "sweeps")
KINDS = {"dependency", "constituency"}
MAY_TELL_KINDS_APART = ("sweeps/tasks/", "datasets/readers/", "parsers/")


@functools.cache
def sources():
    """The syntax nodes of each source file, by its path from the root."""
    return {
        path.relative_to(ROOT): list(ast.walk(ast.parse(path.read_bytes())))
        for folder in FOLDERS
        for path in sorted((ROOT / folder).rglob("*.py"))
    }


@functools.cache
def imports():
    """Each import's file, line and full name, inside functions too."""
    found = []
    for path, nodes in sources().items():
        package = ".".join(["parsesweep", *path.parent.parts])
        for node in nodes:
            if isinstance(node, ast.Import):
                found += [(path, node.lineno, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), package
                )
                found += [(path, node.lineno, f"{module}.{alias.name}") for alias in node.names]
    return found


@functools.cache
def file_of(name):
    """The file that defines a name below `parsesweep`; None if there is none."""
    path = Path(*name.split(".")[1:])
    for file in (Path(f"{path}.py"), path / "__init__.py", Path(f"{path.parent}.py")):
        if file in sources():
            return file
    package = path.parent / "__init__.py"
    names = {getattr(n, key, None) for n in sources().get(package, ()) for key in ("name", "id")}
    return package if path.name in names else None


def own_imports():
    return [found for found in imports() if found[2].startswith("parsesweep.")]


def crossings():
    """Imports between two parts of one folder: that folder, the two parts, and the place."""
    for path, line, name in own_imports():
        if (target := file_of(name)) and target.parent != path.parent:
            a, b = ([*file.parent.parts, LOOSE] for file in (path, target))
            depth = next(depth for depth in range(len(a)) if a[depth] != b[depth])
            yield "/".join(a[:depth]), a[depth], b[depth], f"{path}:{line} imports {target}"


def test_every_import_of_our_own_goes_through_the_package_and_finds_its_file():
    outside = [found for found in imports() if found[2].split(".")[0] in FOLDERS]
    missing = [found for found in own_imports() if not file_of(found[2])]
    refuse(f"{path}:{line} imports {name}" for path, line, name in outside + missing)


def test_imports_run_one_way():
    ranks = {
        (folder, part.strip()): rank
        for folder, order in ORDER.items()
        for rank, parts in enumerate(order.split("<"))
        for part in parts.split("|")
    }
    refuse(
        f"{place}, against: {ORDER[folder]}"
        for folder, a, b, place in crossings()
        if {(folder, a), (folder, b)} <= ranks.keys() and ranks[folder, a] <= ranks[folder, b]
    )


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions and under `TYPE_CHECKING` count too."""
    needs = defaultdict(dict)
    for path, line, name in own_imports():
        if target := file_of(name):
            needs[path][target] = f"{path}:{line} imports {target}"
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1]
        refuse(needs[a][b] for b, a in itertools.pairwise(circle))


def test_only_tasks_readers_and_parsers_branch_on_the_kind_of_tree():
    refuse(
        f"{path}:{node.lineno} compares with {inner.value!r}: ask the task"
        for path, nodes in sources().items()
        if not path.as_posix().startswith(MAY_TELL_KINDS_APART)
        for node in nodes
        if isinstance(node, ast.Compare | ast.MatchValue)
        for inner in ast.walk(node)
        if isinstance(inner, ast.Constant) and inner.value in KINDS
    )


def refuse(faults):
    if listed := "\n".join(dict.fromkeys(faults)):
        pytest.fail(listed, pytrace=False)
