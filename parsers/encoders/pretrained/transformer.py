"""A Hugging Face encoder, cut after one layer. A word's vector is the mean of its subwords'."""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError

from ....infra.errors import InputError
from ...hardware import Hardware

Words = Sequence[str]

_CPU = Hardware.named()
_LONGEST_WINDOW = 512
_BATCH_SUBWORDS = {"cpu": 1024, "cuda": 16384}
_FEWEST_SUBWORDS = 8
"""A product with fewer rows takes another path through the library, and rounds otherwise."""


class Window(NamedTuple):
    """Subwords that the encoder reads at once, and those of them whose vectors are kept."""

    ids: list[int]
    kept: slice


class Transformer(torch.nn.Module):
    def __init__(self, folder: Path, layer: int, hardware: Hardware = _CPU) -> None:
        super().__init__()
        self._tokenizer, model = _load(folder, layer)
        self.model, self._hardware = model.to(hardware.device), hardware
        probe = self._tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        self._before = ids[: special.index(0)]
        self._after = ids[len(ids) - special[::-1].index(0) :]
        self._unknown = self._tokenizer.unk_token_id or ids[special.index(0)]
        # RoBERTa and its kin count their positions from 2.
        positions = getattr(self.model.config, "max_position_embeddings", 0) or _LONGEST_WINDOW + 2
        longest = min(self._tokenizer.model_max_length, positions - 2, _LONGEST_WINDOW)
        self._room = longest - len(self._before) - len(self._after)

    def forward(self, sentences: Sequence[Words]) -> torch.Tensor:
        """[words, width] for sentences of like length, in one padded batch; for fine-tuning."""
        windows, sizes = self.windows(sentences)
        states = self._states([window.ids for window in windows])
        return _means([rows[w.kept] for rows, w in zip(states, windows, strict=True)], sizes)

    @torch.no_grad()
    def encode(self, sentences: Sequence[Words]) -> np.ndarray:
        """[words, width] in half precision. Only windows of one length share a batch, so that no
        work goes into padding, and no vector depends on the other sentences."""
        windows, sizes = self.windows(sentences)
        by_length = defaultdict(list)
        for number, window in enumerate(windows):
            by_length[len(window.ids)].append(number)
        kept = {}
        for length, numbers in by_length.items():
            room = _BATCH_SUBWORDS["cpu" if self._hardware.kernels else "cuda"]
            for batch in np.array_split(numbers, -(-len(numbers) // (room // length))):
                rows = [windows[number].ids for number in batch]
                rows *= -(-_FEWEST_SUBWORDS // (len(rows) * length))
                fetched = torch.from_numpy(self._hardware.fetch(self._states(rows)))
                for number, states in zip(batch, fetched, strict=False):
                    kept[number] = states[windows[number].kept]
        return _means([kept[number] for number in range(len(windows))], sizes).half().numpy()

    def windows(self, sentences: Sequence[Words]) -> tuple[list[Window], list[int]]:
        """The sentences' windows in order, and the number of subwords of each word."""
        forms = list(dict.fromkeys(itertools.chain.from_iterable(sentences)))
        found = self._tokenizer(
            [[form] for form in forms], is_split_into_words=True, add_special_tokens=False
        )
        marks = set(self._tokenizer.all_special_ids)  # a word may well be "<s>" or "<pad>"
        subwords = {
            form: [self._unknown if one in marks else one for one in ids] or [self._unknown]
            for form, ids in zip(forms, found["input_ids"], strict=True)
        }
        windows = [
            window
            for words in sentences
            for window in self._cut([piece for word in words for piece in subwords[word]])
        ]
        return windows, [len(subwords[word]) for words in sentences for word in words]

    def _cut(self, ids: list[int]) -> Iterator[Window]:
        """A sentence that is too long is read in overlapping windows. A subword takes its vector
        from one in which it has a quarter of a window as context on each side."""
        done, margin = 0, self._room // 4
        while done < len(ids):
            start = max(0, min(done - margin, len(ids) - self._room))
            end = min(start + self._room, len(ids))
            until = end if end == len(ids) else end - margin
            shift = len(self._before) - start
            whole = [*self._before, *ids[start:end], *self._after]
            yield Window(whole, slice(done + shift, until + shift))
            done = until

    def _states(self, rows: Sequence[list[int]]) -> torch.Tensor:
        longest, padding = max(map(len, rows)), self._tokenizer.pad_token_id or 0
        ids = [row + [padding] * (longest - len(row)) for row in rows]
        mask = [[1] * len(row) + [0] * (longest - len(row)) for row in rows]
        inputs = {"input_ids": ids, "attention_mask": mask}
        placed = {name: self._hardware.put(np.array(v, np.int64)) for name, v in inputs.items()}
        return self.model(**placed).last_hidden_state


def _means(parts: list[torch.Tensor], sizes: list[int]) -> torch.Tensor:
    subwords = torch.cat(parts)
    counts = torch.tensor(sizes)
    words = torch.repeat_interleave(counts).to(subwords.device)
    sums = subwords.new_zeros(len(sizes), subwords.shape[1]).index_add(0, words, subwords)
    return sums / counts.to(subwords.device)[:, None]


def _load(folder: Path, layer: int) -> tuple[Any, Any]:
    import transformers

    safely = {"trust_remote_code": False, "local_files_only": True}
    try:
        with _quietly(transformers.logging):
            config = transformers.AutoConfig.from_pretrained(folder, **safely)
            config.num_hidden_layers = layer
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, add_prefix_space=True, split_special_tokens=True, **safely
            )
            model, loading = transformers.AutoModel.from_pretrained(
                folder,
                config=config,
                use_safetensors=True,
                dtype=torch.float32,
                attn_implementation="eager",
                output_loading_info=True,
                **safely,
            )
    except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
        reason = str(error).strip().partition("\n")[0]
        remedy = "Choose an encoder that transformers reads without code of the model's own."
        raise InputError(f"the encoder cannot be loaded ({reason})", remedy, folder) from None
    remedy = "Save the whole encoder and its tokeniser with `save_pretrained`."
    # Both would otherwise be made up in silence: random weights, and a tokeniser of no words.
    if lacking := [name for name in loading["missing_keys"] if "pooler" not in name]:
        raise InputError(f"the encoder lacks the weights {min(lacking)}", remedy, folder)
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise InputError("the encoder lacks its tokeniser", remedy, folder)
    if getattr(model, "pooler", None) is not None:
        model.pooler = None  # nothing reads its output, and its weights may be random
    return tokenizer, (model.get_encoder() if config.is_encoder_decoder else model).eval()


@contextlib.contextmanager
def _quietly(logging: Any) -> Iterator[None]:
    """transformers would list each weight of the layers that are left out."""
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
