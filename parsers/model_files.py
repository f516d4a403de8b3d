"""Writing a network's model folder."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .protocol import MODEL_FILE, MODEL_FORMAT


def write_model_files(folder: Path, files: Mapping[str, bytes], facts: Mapping[str, Any]) -> None:
    """The files, then `MODEL_FILE` with `facts` and each file's checksum."""
    for name, content in files.items():
        (folder / name).write_bytes(content)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    description = {"format": MODEL_FORMAT, **facts, "sha256": checksums}
    (folder / MODEL_FILE).write_bytes(json.dumps(description, indent=2).encode() + b"\n")
