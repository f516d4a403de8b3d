"""Finds an encoder's files, names them by their content, and makes sure that they work."""

import functools
import hashlib
import importlib.util
import json
from collections.abc import Sequence
from pathlib import Path

from ....infra.digests import digest_json
from ....infra.errors import InputError
from ...capabilities import EncoderIdentity
from .hub import snapshot

_WEIGHTS = "model*.safetensors"
_VOCABULARIES = ("tokenizer.json", "vocab*", "*.model", "*.spm", "*.tokenizer", "tekken.json")
_USUAL_FILES = (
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
"""The models that version 0.1 saved hold a digest of these alone."""
_FILES = (
    *_USUAL_FILES,
    *_VOCABULARIES,
    *("bpe.codes", "dict.txt", "byte_maps.json", "emoji.json", "*_vocab.json", "word_*.json"),
)
"""All that is downloaded and digested: no code, and no pickle."""
_WITHOUT_VOCABULARY = ("ByT5Tokenizer", "CanineTokenizer", "PerceiverTokenizer", "MyT5Tokenizer")
_DEPTHS = ("encoder_layers", "num_hidden_layers", "n_layers", "num_layers", "n_layer")


def located(name: str, base: Path = Path()) -> str:
    """A folder by its full path, where `base` has one of this name; else `NAME@COMMIT` on the hub,
    so that every node and every later use of the model gets the same files."""
    path = base / Path(name).expanduser()
    if path.is_dir():
        return str(path.resolve())
    return f"{name.partition('@')[0]}@{_from_hub(name).name}"


def commit_of(name: str) -> str | None:
    """Of a name that `located` gave; None for a folder."""
    return None if Path(name).is_absolute() else name.partition("@")[2] or None


def identify(name: str, layer: int = 0) -> EncoderIdentity:
    """Downloads the encoder if need be, and tries it. Layer 0 means two thirds of its depth."""
    folder = folder_of(name)
    try:
        config = json.loads((folder / "config.json").read_bytes())
        depth = int(next(config[key] for key in _DEPTHS if key in config))
    except (ValueError, TypeError, StopIteration):
        cause = "does not give the layers of a text encoder"
        raise InputError(cause, "Choose another `encoder`.", folder / "config.json") from None
    if layer > depth:
        raise InputError(f"the encoder '{name}' has {depth} layers", "Lower `encoder_layer`.")
    return _tried(folder, _digest(folder, _FILES), layer or max(1, round(2 * depth / 3)))


def digests_of(folder: Path) -> tuple[str, str]:
    """Its digest, and the one that version 0.1 gave it."""
    return _digest(folder, _FILES), _digest(folder, _USUAL_FILES)


def folder_of(name: str) -> Path:
    """The folder itself, or the hub's model in the Hugging Face cache."""
    _require_transformers(name)
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _from_hub(name)
    if not _has_model(folder):
        cause = f"the encoder '{name}' lacks config.json or model.safetensors"
        remedy = "Pickled weights are never read: save them anew with `save_pretrained`."
        raise InputError(cause, remedy)
    return folder


@functools.cache
def _tried(folder: Path, digest: str, layer: int) -> EncoderIdentity:
    from .trial_pass import trial_pass  # late, as it loads torch

    return EncoderIdentity(digest, layer, *trial_pass(folder, layer))


def _require_transformers(name: str) -> None:
    if importlib.util.find_spec("transformers") is None:
        remedy = "Install it with: pip install 'parsesweep[transformers]'"
        raise InputError(f"the encoder '{name}' needs the package transformers", remedy)


def _from_hub(name: str) -> Path:
    _require_transformers(name)
    return snapshot(name, _FILES, lambda folder: _has_model(folder) and _has_tokeniser(folder))


def _has_model(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob(_WEIGHTS))


def _has_tokeniser(folder: Path) -> bool:
    """A program that needed only the weights leaves a copy without one in the cache."""
    files = [folder / name for name in ("config.json", "tokenizer_config.json")]
    settings = "".join(path.read_text(errors="replace") for path in files if path.is_file())
    for kinds, needed in ((("Phobert", "Bertweet"), "bpe.codes"), (("Bartpho",), "dict.txt")):
        if any(f'"{kind}Tokenizer"' in settings for kind in kinds):
            return (folder / needed).is_file()
    return bool(_matching(folder, _VOCABULARIES)) or any(n in settings for n in _WITHOUT_VOCABULARY)


def _matching(folder: Path, patterns: Sequence[str]) -> set[Path]:
    return {path for pattern in patterns for path in folder.glob(pattern) if path.is_file()}


def _digest(folder: Path, patterns: Sequence[str]) -> str:
    files = _matching(folder, patterns)
    return digest_json({f.name: _sha256(f, f.stat().st_size, f.stat().st_mtime_ns) for f in files})


@functools.cache
def _sha256(path: Path, size: int, modified: int) -> str:
    """Size and time are there so that a changed file is read again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
