"""Finding architectures. Code comes from a study that the user names or from an installed
package; a model or a store only ever gives a name to look for there."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ...infra.errors import InputError
from ...infra.settings import build, suggestion
from ..registry import ARCHITECTURES, Architecture
from .architecture import OwnArchitecture, defined, entry_points, installed
from .spec import ArchitectureSpec

Specs = Mapping[str, ArchitectureSpec]


def architectures_for(specs: Specs, base: Path, named: Collection[str]) -> dict[str, Architecture]:
    """The built-in ones, those of a study, and the installed ones among `named`."""
    found: dict[str, Architecture] = dict(ARCHITECTURES)
    found |= {name: defined(name, spec, base) for name, spec in specs.items()}
    if others := [name for name in named if name not in found]:
        points = entry_points()
        found |= {name: installed(points[name]) for name in others if name in points}
    return found


def find_architecture(name: str, specs: Specs, base: Path) -> Architecture:
    own = {name: specs[name]} if name in specs else {}
    found = architectures_for(own, base, [name])
    if name not in found:
        known = [*ARCHITECTURES, *specs, *entry_points()]
        raise InputError(f"unknown architecture '{name}'", suggestion(name, known))
    return found[name]


def launched(name: str, launch: Mapping[str, Any], training: Mapping[str, Any]) -> OwnArchitecture:
    """In a worker: the architecture that the driver planned with, if it is still the same."""
    specs = {name: build(ArchitectureSpec, launch["spec"])} if launch["spec"] else {}
    found = find_architecture(name, specs, Path(launch["base"]))
    assert isinstance(found, OwnArchitecture)
    if changed := changes(found, training["version"], training["definition"]):
        remedy = "Run the study again; on a cluster, every node needs the same files."
        raise InputError(f"{name} is not as it was planned ({', '.join(changed)})", remedy)
    return found


def changes(architecture: OwnArchitecture, version: Any, definition: Any) -> list[str]:
    """The parts of a recorded definition that are different now."""
    before = dict(definition if isinstance(definition, dict) else {}) | {"version": version}
    now = architecture.definition | {"version": architecture.version}
    return [part for part in now | before if now.get(part) != before.get(part)]
