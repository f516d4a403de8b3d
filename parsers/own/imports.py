"""Which files of its own a user's parser imports, found by reading its code."""

import ast
import functools
import hashlib
import importlib.machinery
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path


def module_files(
    start: Sequence[tuple[Path, Path]], roots: Sequence[Path], is_elsewhere: Callable[[str], bool]
) -> dict[str, str]:
    """The checksums of the `start` files and of all below `roots` that their imports lead to.

    Each of `start` is a file and its root, and the result names a file by its path from there.
    """
    found: dict[str, str] = {}
    waiting = list(start)
    while waiting:
        path, root = waiting.pop()
        if (name := path.relative_to(root).as_posix()) not in found:
            found[name] = file_checksum(path)
            for parts in _imported_by(path, path.relative_to(root).parts[:-1]):
                if not is_elsewhere(parts[0]):
                    waiting += [(file, r) for r in roots for file in _files_of(parts, r)]
    return dict(sorted(found.items()))


def names_in(folder: Path) -> dict[str, Path]:
    """What can be imported from `folder`: its modules, and its packages with an `__init__.py`."""
    suffixes = (".py", *importlib.machinery.EXTENSION_SUFFIXES)
    found = {}
    for path in sorted(folder.glob("*")):
        name = path.name.partition(".")[0]
        is_package = path.name == name and any(path.glob("__init__.py"))
        if is_package or path.name.removeprefix(name) in suffixes:
            found[name] = path
    return {name: path for name, path in found.items() if not name.startswith("__")}


def is_installed(folder: str | Path) -> bool:
    """Whether it belongs to Python or to the packages that an installer has put in place."""
    path = Path(folder).absolute()
    packages = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return packages or path.is_relative_to(sysconfig.get_path("stdlib"))


def file_checksum(path: Path) -> str:
    status = path.stat()
    if not path.is_file():
        raise OSError(0, "neither a file nor a folder", str(path))
    return _read_checksum(path, status.st_size, status.st_ctime_ns)


@functools.lru_cache(maxsize=4096)
def _read_checksum(path: Path, *state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _imported_by(path: Path, package: Sequence[str]) -> Iterator[list[str]]:
    """The dotted names in its import statements, split at the dots."""
    try:
        tree = ast.parse(path.read_bytes() if path.suffix == ".py" else "")
    except (SyntaxError, ValueError):  # Python reports it, if the import is ever reached
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: max(0, len(package) - node.level + 1)] if node.level else ()
            named = [*above, *(node.module.split(".") if node.module else ())]
            yield from ([*named, alias.name] for alias in node.names)


def _files_of(parts: Sequence[str], root: Path) -> Iterator[Path]:
    for size in range(1, len(parts) + 1):
        place = root.joinpath(*parts[:size])
        yield from filter(Path.is_file, (place / "__init__.py", place.with_suffix(".py")))
