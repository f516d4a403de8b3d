"""What a result was computed with."""

import functools
import importlib.metadata
import platform
from pathlib import Path
from typing import TypedDict

from .digests import digest

_SOURCE_FOLDERS = ("infra", "datasets", "parsers", "stats", "sweeps")
_LIBRARIES = ("torch", "numpy", "numba", "safetensors", "conllu", "ray")


class Provenance(TypedDict):
    parsesweep: str
    code: str
    """The digest of the source files."""
    python: str
    platform: str
    libraries: dict[str, str]


@functools.cache
def provenance() -> Provenance:
    root = Path(__file__).resolve().parent.parent
    sources = sorted(path for name in _SOURCE_FOLDERS for path in (root / name).rglob("*.py"))
    return {
        "parsesweep": importlib.import_module("parsesweep").__version__,
        "code": digest(b"".join(path.read_bytes() for path in sources)),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "libraries": {name: importlib.metadata.version(name) for name in _LIBRARIES},
    }
