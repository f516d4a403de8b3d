"""Finds an encoder's files, and names them by their content. Loads neither torch nor a model."""

import functools
import hashlib
import importlib.util
import json
from pathlib import Path

from ....infra.digests import digest_json
from ....infra.errors import InputError
from ...capabilities import EncoderIdentity

_WEIGHTS = "model*.safetensors"
_FILES = (
    _WEIGHTS,
    "model.safetensors.index.json",
    "config.json",
    "tokenizer*",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab*",
    "merges.txt",
    "*.model",
)
"""All that is downloaded and digested: no code, and no pickle."""


def located(name: str, base: Path = Path()) -> str:
    """A folder by its full path, where `base` has one of this name; else the name on the hub."""
    path = base / Path(name).expanduser()
    return str(path.resolve()) if path.is_dir() else name


def identify(name: str, layer: int = 0) -> EncoderIdentity:
    """Downloads the encoder if need be. Layer 0 stands for two thirds of its depth."""
    folder = folder_of(name)
    try:
        config = json.loads((folder / "config.json").read_bytes())
        depth = _first_of(config, "num_hidden_layers", "n_layers", "num_layers", "n_layer")
        width = _first_of(config, "hidden_size", "dim", "d_model", "n_embd", "emb_dim")
    except (ValueError, TypeError):
        cause = "does not give the layers and width of a text encoder"
        raise InputError(cause, "Choose another `encoder`.", folder / "config.json") from None
    if layer > depth:
        raise InputError(f"the encoder '{name}' has {depth} layers", "Lower `encoder_layer`.")
    files = {path for pattern in _FILES for path in folder.glob(pattern) if path.is_file()}
    digests = {f.name: _sha256(f, f.stat().st_size, f.stat().st_mtime_ns) for f in files}
    return EncoderIdentity(digest_json(digests), layer or max(1, round(2 * depth / 3)), width)


def folder_of(name: str) -> Path:
    """The folder itself, or the hub's model in the Hugging Face cache."""
    if importlib.util.find_spec("transformers") is None:
        remedy = "Install it with: pip install 'parsesweep[transformers]'"
        raise InputError(f"the encoder '{name}' needs the package transformers", remedy)
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _from_hub(name)
    if not _is_whole(folder):
        cause = f"the encoder '{name}' lacks config.json or model.safetensors"
        remedy = "Pickled weights are never read: save them anew with `save_pretrained`."
        raise InputError(cause, remedy)
    return folder


def _from_hub(name: str) -> Path:
    """A copy in the cache is used as it is, so that a new upload changes no study."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError

    fetch = functools.partial(snapshot_download, name, allow_patterns=list(_FILES))
    try:
        if _is_whole(cached := Path(fetch(local_files_only=True))):
            return cached
    except HFValidationError:
        cause = f"the encoder '{name}' is neither a folder nor a name on the Hugging Face hub"
        raise InputError(cause, "Check the path.") from None
    except LocalEntryNotFoundError:
        pass
    try:
        return Path(fetch())
    except Exception as error:  # the hub's errors and its HTTP library's share no class
        reason = str(error).partition("\n")[0]
        remedy = (
            f"Check the name. Without a network, run `hf download {name} --local-dir FOLDER` "
            "on a machine that has one, copy the folder, and give it as `encoder`."
        )
        cause = f"the encoder '{name}' is no folder, and cannot be downloaded ({reason})"
        raise InputError(cause, remedy) from None


def _is_whole(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob(_WEIGHTS))


def _first_of(config: dict[str, int], *names: str) -> int:
    for name in names:
        if name in config:
            return int(config[name])
    raise ValueError(names[0])


@functools.cache
def _sha256(path: Path, size: int, modified: int) -> str:
    """Size and time are there so that a changed file is read again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
