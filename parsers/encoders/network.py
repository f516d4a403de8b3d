"""The network: embeddings, BiLSTM layers, and scores for tags, word pairs and their labels."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..hardware import Hardware
from .batches import Batch
from .lstm import both_ways
from .settings import StackSettings
from .vocabulary import RESERVED, Vocabulary

Dropout = Callable[[Tensor], Tensor]

_FARTHEST = 15
"""Greater distances share this one's bias."""
_DISTANCES = 2 * _FARTHEST + 1
_EMBEDDING_SCALE, _TAG_SCALE, _VECTOR_SCALE = 0.1, 0.3, 0.3
"""How large each kind of input is at first."""
_MASK_POOL = 1 << 19


def no_dropout(values: Tensor) -> Tensor:
    return values


def dropout(rate: float, random: np.random.Generator, hardware: Hardware) -> Dropout:
    """Cuts each mask from one long row at a random place: drawing them anew would take a tenth of
    the training time. The masks are the same on every device."""
    pool = hardware.put((random.random(2 * _MASK_POOL) >= rate) / np.float32(1 - rate))

    def drop(values: Tensor) -> Tensor:
        start, size = int(random.integers(_MASK_POOL)), values.numel()
        row = pool if size <= _MASK_POOL else pool.repeat(size // _MASK_POOL + 1)
        return values * row[start : start + size].view(values.shape)

    return drop if rate else no_dropout


class Network(nn.Module):
    vector_mean: Tensor
    vector_scale: Tensor

    def __init__(
        self, settings: StackSettings, vocabulary: Vocabulary, vector_width: int, hardware: Hardware
    ) -> None:
        """`vector_width` is that of the pretrained encoder, or 0 without one."""
        super().__init__()
        half, width, tags = settings.hidden_dim, 2 * settings.hidden_dim, len(vocabulary.tags)
        self._hardware, self._put = hardware, hardware.put
        self.words = _embedding(RESERVED + len(vocabulary.words), half)
        self.cues = _embedding(RESERVED + len(vocabulary.cues), half)
        self.tags = _embedding(1 + tags, width, _TAG_SCALE) if settings.gold_tags else None
        self.projection = nn.Linear(vector_width, width) if vector_width else None
        self.register_buffer("vector_mean", torch.zeros(vector_width))
        self.register_buffer("vector_scale", torch.ones(vector_width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(settings.hidden_layers + 1))
        self.forwards = nn.ModuleList(nn.LSTM(width, half) for _ in range(settings.hidden_layers))
        self.backwards = nn.ModuleList(nn.LSTM(width, half) for _ in range(settings.hidden_layers))
        self.tagger = nn.Linear(width, tags) if tags and not settings.gold_tags else None
        self.pair_roles = nn.Linear(width, 2 * half)
        self.pair_form = nn.Linear(half, half + _DISTANCES)
        nn.init.zeros_(self.pair_form.weight)
        self.label_first, self.label_second = nn.Linear(width, half), nn.Linear(width, half)
        self.labeller = nn.Linear(3 * half, len(vocabulary.labels))
        self.label_distances = _embedding(_DISTANCES, half)
        self.early = _EarlyTagger(width, tags) if settings.early_tags and self.tagger else None
        self.sides = nn.ModuleList(nn.Linear(width, 1 + len(own)) for own in vocabulary.side_labels)

    def forward(
        self, batch: Batch, vectors: Tensor | None, drop: Dropout = no_dropout
    ) -> tuple[Tensor, Tensor | None]:
        """States [sentences, positions, width], and the early tagger's scores if there is one.
        `vectors` [words, any width] are the encoder's."""
        states, early = self._embedded(batch, vectors, drop).transpose(0, 1).contiguous(), None
        for norm, ahead, back in zip(self.norms, self.forwards, self.backwards, strict=False):
            inputs = drop(norm(states))
            states = states + both_ways(ahead, back, inputs, batch.lengths, self._hardware)
            if self.early is not None and early is None:
                states, early = self.early(states, drop)
        return drop(self.norms[-1](states).transpose(0, 1).contiguous()), early

    def _embedded(self, batch: Batch, vectors: Tensor | None, drop: Dropout) -> Tensor:
        spellings = self._put(batch.spellings)
        cues = self.cues(spellings[..., 1:]).mean(-2)
        states = torch.cat([self.words(spellings[..., 0]), 2 * cues], -1)
        if self.tags is not None:
            states = states + self.tags(self._put(batch.tags + 1))
        if self.projection is not None and vectors is not None:
            standard = (vectors.float() - self.vector_mean) * self.vector_scale
            places = self._put(np.flatnonzero(batch.is_word))
            projected = _VECTOR_SCALE * self.projection(drop(standard))
            states = states.flatten(0, 1).index_add(0, places, projected).view(states.shape)
        return states

    def pair_scores(self, states: Tensor, drop: Dropout = no_dropout) -> Tensor:
        """[sentences, first, second]: a biaffine form, plus a bias that the first word predicts
        for each signed distance."""
        first, second = drop(functional.gelu(self.pair_roles(states))).chunk(2, -1)
        query, biases = self.pair_form(first).split([second.shape[-1], _DISTANCES], -1)
        positions = torch.arange(states.shape[1], device=states.device)
        distances = _distance_ids(positions[:, None], positions).expand(len(states), -1, -1)
        query = query * (2 / second.shape[-1] ** 0.5)
        return query @ second.transpose(1, 2) + biases.gather(2, distances)

    def label_scores(self, states: Tensor, pairs: np.ndarray, drop: Dropout = no_dropout) -> Tensor:
        """[pairs, labels] for `pairs` [pairs, 3]: a sentence and two of its positions."""
        sentences, firsts, seconds = self._put(pairs).unbind(1)
        rows, starts = states.flatten(0, 1), sentences * states.shape[1]
        first = self.label_first(rows.index_select(0, starts + firsts))
        first = first + self.label_distances(_distance_ids(firsts, seconds))
        second = self.label_second(rows.index_select(0, starts + seconds))
        first, second = functional.gelu(first), functional.gelu(second)
        return self.labeller(drop(torch.cat([first, second, first * second], -1)))


class _EarlyTagger(nn.Module):
    def __init__(self, width: int, tags: int) -> None:
        super().__init__()
        self.norm, self.scorer = nn.LayerNorm(width), nn.Linear(width, tags)
        self.tags = _embedding(tags, width, _TAG_SCALE)

    def forward(self, states: Tensor, drop: Dropout) -> tuple[Tensor, Tensor]:
        """`states` [positions, sentences, width] with the expected tag's embedding added, and the
        scores [sentences, positions, tags]. Only the tagging loss trains the scores."""
        scores = self.scorer(drop(self.norm(states)))
        return states + scores.detach().softmax(-1) @ self.tags.weight, scores.transpose(0, 1)


def _distance_ids(first: Tensor, second: Tensor) -> Tensor:
    return (second - first).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST


def _embedding(rows: int, width: int, scale: float = _EMBEDDING_SCALE) -> nn.Embedding:
    return nn.Embedding.from_pretrained(scale * torch.randn(rows, width), freeze=False)
