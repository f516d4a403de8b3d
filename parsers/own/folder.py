"""Whatever a user's parser wrote, as a flat model folder and back."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from ...infra.errors import InputError


def flatten(source: Path, model: Path) -> dict[str, str]:
    """Copies the files below `source`; gives the path that each of the new names stands for."""
    walk = os.walk(source, followlinks=True)
    paths = sorted(Path(folder, name) for folder, _, names in walk for name in names)
    listing = {}
    for number, path in enumerate(filter(Path.is_file, paths), 1):
        name = f"{number}-{re.sub(r'[^A-Za-z0-9._-]', '_', path.name)[-100:]}"
        shutil.copyfile(path, model / name)
        listing[name] = path.relative_to(source).as_posix()
    return listing


def restore(model: Path, listing: Mapping[str, str], target: Path) -> None:
    """As copies, so that a parser cannot change the stored model."""
    for name, original in listing.items():
        path = PurePosixPath(str(original))
        if Path(name).name != name or path.is_absolute() or ".." in path.parts or not path.parts:
            cause = f"the model lists '{name}' as '{original}', which is outside it"
            raise InputError(cause, "Copy the model again.", model)
        if not (model / name).is_file():
            raise InputError("missing from the model", "Copy the model again.", model / name)
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(model / name, target / path)
