"""What MLflow needs beside a model's own files: `MLmodel`, requirements, and our code."""

import importlib.metadata
import os
import platform
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..digests import digest_json
from ..files import remove_path, replacing, write_atomically
from ..provenance import provenance
from .artifacts import files_in, link_file

MODEL_DATA = "data/model"
_SOURCE_FOLDERS = ("infra", "datasets", "parsers", "stats", "sweeps")
_LIBRARIES = (
    *("mlflow", "torch", "numpy", "numba", "safetensors", "conllu"),
    *("filelock", "pooch", "psutil", "pydantic", "rich", "tomlkit"),
    *("beautifulsoup4", "xopen"),
)
_PARAM_TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}


class Wrappers:
    """Keeps these files once in `folder`, for all the models that can share them."""

    def __init__(self, mlflow: Any, folder: Path) -> None:
        self._mlflow = mlflow
        self._folder = folder / digest_json([provenance(), mlflow.__version__])
        for outdated in set(folder.glob("*")) - {self._folder}:
            remove_path(outdated)

    def files(
        self, loader: str, params: Mapping[str, object], libraries: Sequence[str]
    ) -> dict[str, Path]:
        """`params` are those of `predict`, with their defaults; `libraries` come beside ours."""
        folder = self._folder / digest_json([loader, repr(params), libraries])
        if not folder.exists():
            with replacing(folder) as partial:
                partial.mkdir()
                self._describe(partial, loader, params)
                self._require(partial, libraries)
        return files_in(folder)

    def _describe(self, folder: Path, loader: str, params: Mapping[str, object]) -> None:
        models, types = self._mlflow.models, self._mlflow.types
        specs = [
            types.ParamSpec(name, _PARAM_TYPES[type(default)], default)
            for name, default in params.items()
            if type(default) in _PARAM_TYPES
        ]
        # MLflow drops the params that a signature does not name.
        signature = models.ModelSignature(params=types.ParamSchema(specs)) if specs else None
        model = models.Model(signature=signature, model_uuid=None)
        environments = {"conda_env": "conda.yaml", "python_env": "python_env.yaml"}
        self._mlflow.pyfunc.add_to_model(model, loader, data=MODEL_DATA, **environments)
        model.save(str(folder / "MLmodel"))

    def _require(self, folder: Path, libraries: Sequence[str]) -> None:
        """Our own package goes by a path: an index may have another's under its name."""
        import yaml

        wheel = self._folder / f"parsesweep-{provenance()['parsesweep']}-py3-none-any.whl"
        if not wheel.exists():
            write_atomically(wheel, _wheel())
        link_file(wheel, folder / "wheels" / wheel.name)
        pinned = [*filter(None, map(_pinned, (*_LIBRARIES, *libraries))), f"wheels/{wheel.name}"]
        python = platform.python_version()
        conda = [f"python={python}", "pip", {"pip": pinned}]
        environments = {
            "conda.yaml": {
                "name": "mlflow-env",
                "channels": ["conda-forge"],
                "dependencies": conda,
            },
            "python_env.yaml": {
                "python": python,
                "build_dependencies": ["pip"],
                "dependencies": ["-r requirements.txt"],
            },
        }
        (folder / "requirements.txt").write_text("\n".join(pinned) + "\n")
        for name, environment in environments.items():
            (folder / name).write_text(yaml.safe_dump(environment))


def _pinned(library: str) -> str | None:
    try:
        return f"{library}=={importlib.metadata.version(library).partition('+')[0]}"
    except importlib.metadata.PackageNotFoundError:
        return None


def _wheel() -> bytes:
    """Of the code that is running, which may lie in a checkout, a Ray job's folder or a wheel."""
    from distlib.wheel import Wheel

    package, version = importlib.import_module("parsesweep"), provenance()["parsesweep"]
    start = Path(os.path.realpath(str(package.__file__)))
    files = {"parsesweep/__init__.py": start.read_bytes()}
    for source in _SOURCE_FOLDERS:
        for name, path in files_in(start.parent / source, f"parsesweep/{source}/").items():
            if path.suffix in (".py", ".toml") and "/studies/" not in name:
                files[name] = path.read_bytes()
    metadata = f"Metadata-Version: 2.1\nName: parsesweep\nVersion: {version}\n"
    files[f"parsesweep-{version}.dist-info/METADATA"] = metadata.encode()
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            (path := Path(folder, "site", name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        wheel = Wheel()
        wheel.name, wheel.version, wheel.dirname = "parsesweep", version, folder
        built = wheel.build({"purelib": os.path.join(folder, "site")}, {"pyver": ["py3"]})
        return Path(built).read_bytes()
