"""A Hugging Face encoder, cut after one layer. A word's vector is the mean of its subwords'."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from ...hardware import Hardware
from .loading import load_encoder, quietly
from .subwords import Subwords, Window, Words

_CPU = Hardware.named()
_SUBWORDS_ON_A_CPU, _SUBWORDS_ON_A_GPU = 1024, 16384
_FEWEST_SUBWORDS = 8
"""A product with fewer rows takes another path through the library, and rounds otherwise."""


class Transformer(torch.nn.Module):
    def __init__(
        self, folder: Path, layer: int, hardware: Hardware = _CPU, spaced: bool = False
    ) -> None:
        super().__init__()
        tokenizer, self.model = load_encoder(folder, layer)
        positions = getattr(self.model.config, "max_position_embeddings", None)
        self.subwords = Subwords(tokenizer, positions, spaced)
        # A tokeniser's own mark for padding may have been added to it later, with no embedding.
        padding = tokenizer.pad_token_id or 0
        self._padding = padding if padding < getattr(self.model.config, "vocab_size", 1) else 0
        self._ignores_padding = self._try_padding()
        self.model, self._hardware = self.model.to(hardware.device), hardware

    def forward(self, sentences: Sequence[Words]) -> torch.Tensor:
        """[words, width] for sentences of like length, in one padded batch; for fine-tuning."""
        windows, sizes = self.subwords.windows(sentences)
        whole = [list(range(len(windows)))]
        kept: dict[int, torch.Tensor] = {}
        for batch in (
            whole if self._ignores_padding else _of_one_length(windows, _SUBWORDS_ON_A_GPU)
        ):
            states = self._states([windows[number].ids for number in batch], self._hardware)
            kept |= {n: rows[windows[n].kept] for n, rows in zip(batch, states, strict=True)}
        return _means([kept[number] for number in range(len(windows))], sizes, self._hardware)

    @torch.no_grad()
    def encode(self, sentences: Sequence[Words]) -> np.ndarray:
        """[words, width] in half precision."""
        windows, sizes = self.subwords.windows(sentences)
        kept = {}
        for batch in self.passes(windows):
            rows = [windows[number].ids for number in batch]
            rows *= -(-_FEWEST_SUBWORDS // sum(map(len, rows)))
            fetched = torch.from_numpy(self._hardware.fetch(self._states(rows, self._hardware)))
            for number, states in zip(batch, fetched, strict=False):
                kept[number] = states[windows[number].kept]
        return _means([kept[number] for number in range(len(windows))], sizes, _CPU).half().numpy()

    def passes(self, windows: Sequence[Window]) -> Iterator[list[int]]:
        """The numbers of the windows that are read together.

        A CPU pays for each subword, so it gets no padding. A GPU pays for each pass.
        """
        if self._hardware.kernels:
            return _of_one_length(windows, _SUBWORDS_ON_A_CPU)
        return (_filled if self._ignores_padding else _of_one_length)(windows, _SUBWORDS_ON_A_GPU)

    @torch.no_grad()
    def _try_padding(self) -> bool:
        """Encoders with convolutions or Fourier transforms read the padding despite its mask."""
        short, long = (self.subwords.windows([["a", "b"] * n])[0][0].ids for n in (1, 5))
        with quietly():
            alone, padded = (self._states(rows, _CPU)[0] for rows in ([short], [short, long]))
        return bool((alone - padded[: len(short)]).abs().max() <= 1e-4 * alone.abs().max())

    def _states(self, rows: Sequence[list[int]], hardware: Hardware) -> torch.Tensor:
        longest = max(map(len, rows))
        ids = [row + [self._padding] * (longest - len(row)) for row in rows]
        mask = [[1] * len(row) + [0] * (longest - len(row)) for row in rows]
        inputs = {"input_ids": ids, "attention_mask": mask}
        placed = {name: hardware.put(np.array(values, np.int64)) for name, values in inputs.items()}
        return self.model(**placed).last_hidden_state


def _of_one_length(windows: Sequence[Window], room: int) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for number, window in enumerate(windows):
        by_length[len(window.ids)].append(number)
    for length, numbers in by_length.items():
        for batch in np.array_split(numbers, -(-len(numbers) // (room // length))):
            yield batch.tolist()


def _filled(windows: Sequence[Window], room: int) -> Iterator[list[int]]:
    """Longest first, as many as fit into `room` with their padding."""
    waiting = sorted(range(len(windows)), key=lambda number: -len(windows[number].ids))
    while waiting:
        size = room // len(windows[waiting[0]].ids)
        yield waiting[:size]
        waiting = waiting[size:]


def _means(parts: list[torch.Tensor], sizes: list[int], hardware: Hardware) -> torch.Tensor:
    subwords, counts = torch.cat(parts), np.array(sizes, np.int64)
    words = np.repeat(np.arange(len(sizes)), counts)
    put = torch.from_numpy if subwords.is_cpu else hardware.put
    sums = subwords.new_zeros(len(sizes), subwords.shape[1]).index_add(0, put(words), subwords)
    return sums / put(counts)[:, None]
