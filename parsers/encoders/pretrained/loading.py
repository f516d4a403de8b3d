"""A tokeniser and the first layers of its encoder, from a folder, with nothing made up."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from ....infra.errors import InputError

_SAFELY = {"trust_remote_code": False, "local_files_only": True}
_UNREAD = ("pooler", "decoder")
"""Parts of a model whose output nothing reads, so that their weights may be absent."""


def load_encoder(folder: Path, layer: int) -> tuple[Any, Any]:
    import transformers

    try:
        with quietly():
            config = transformers.AutoConfig.from_pretrained(folder, **_SAFELY)
            _cut_after(layer, config)
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, add_prefix_space=True, split_special_tokens=True, **_SAFELY
            )
            model, loading = transformers.AutoModel.from_pretrained(
                folder,
                config=config,
                use_safetensors=True,
                dtype=torch.float32,
                attn_implementation="eager",
                output_loading_info=True,
                **_SAFELY,
            )
    except Exception as error:  # each family of models fails in its own way
        remedy = "Choose an encoder that transformers reads without code of the model's own."
        if isinstance(error, ImportError):
            remedy = "Install that package, or choose another `encoder`."
        cause = f"the encoder cannot be loaded ({first_line(error)})"
        raise InputError(cause, remedy, folder) from None
    remedy = "Save the whole encoder and its tokeniser with `save_pretrained`."
    # Both would otherwise be made up in silence: random weights, and a tokeniser of no words.
    if lacking := [n for n in loading["missing_keys"] if not any(p in n for p in _UNREAD)]:
        raise InputError(f"the encoder lacks the weights {min(lacking)}", remedy, folder)
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise InputError("the encoder lacks its tokeniser", remedy, folder)
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    has_decoder = config.is_encoder_decoder or {"encoder", "decoder"} <= {*model._modules}
    return tokenizer, (model.get_encoder() if has_decoder else model).eval()


def subword_embeddings(model: Any) -> Any:
    """None for an encoder that hashes characters instead, as CANINE does."""
    try:
        return model.get_input_embeddings()
    except NotImplementedError:
        return None


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _cut_after(layer: int, config: Any) -> None:
    depth = config.num_hidden_layers
    config.num_hidden_layers = layer
    for name in ("attention_window", "layer_types"):  # with a value for each layer
        if isinstance(values := vars(config).get(name), list) and len(values) == depth:
            setattr(config, name, values[:layer])


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """transformers would list each weight of the layers that are left out."""
    from transformers import logging

    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
