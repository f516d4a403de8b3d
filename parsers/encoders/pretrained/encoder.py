"""A parser's pretrained encoder: stored vectors where there are any, and else the model itself."""

import dataclasses
import functools
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch

from ....infra.errors import InputError
from ...capabilities import EncoderIdentity, EncoderUse
from ...hardware import Hardware
from ...protocol import MODEL_FILE, Encodings
from .loading import subword_embeddings
from .shards import Shards, Words, pack_shard, portions
from .source import digests_of, folder_of
from .transformer import Transformer


class Encoder:
    def __init__(self, use: EncoderUse, identity: EncoderIdentity, hardware: Hardware) -> None:
        self.identity, self._use, self._hardware = identity, use, hardware
        self._shards: Shards | None = None

    @functools.cached_property
    def transformer(self) -> Transformer:
        """Loaded when it is first needed: a trial on stored vectors never does."""
        name, identity = self._use.name, self.identity
        if Path(name).is_absolute() and not Path(name).is_dir():
            remedy = f"If it has moved, give its new path as `encoder` in the model's {MODEL_FILE}."
            raise InputError(f"the encoder's folder {name} is not there", remedy)
        folder = folder_of(name)
        if identity.digest not in (found := digests_of(folder)):
            raise self._another(found[0])
        transformer = Transformer(folder, identity.layer, self._hardware, identity.spaced)
        # The subword embeddings are most of a multilingual encoder, and a treebank has few of them.
        if (embeddings := subword_embeddings(transformer.model)) is not None:
            embeddings.requires_grad_(False)
        return transformer

    def use(self, encodings: Encodings) -> None:
        self._use = dataclasses.replace(self._use, name=encodings.name)
        if encodings.identity != self.identity:
            raise self._another(encodings.identity.digest)
        self._shards = Shards(encodings.folder) if encodings.folder else None

    def forget_shards(self) -> None:
        self._shards = None

    def tuned_weights(self) -> dict[str, torch.nn.Parameter]:
        named = () if self._use.frozen else self.transformer.named_parameters()
        return {name: weights for name, weights in named if weights.requires_grad}

    def vectors(self, sentences: Sequence[Words]) -> torch.Tensor:
        """[words, width], on the device."""
        if not self._use.frozen:
            return self.transformer(sentences)
        if self._shards is None or self._shards.lacking(sentences):
            return self._hardware.put(self.transformer.encode(sentences))
        return self._hardware.put(np.concatenate([self._shards[words] for words in sentences]))

    def shard(self, sentences: Sequence[Words]) -> tuple[str, bytes]:
        """The name and content of a file with these sentences' vectors."""
        with self._hardware.working():
            return pack_shard(sentences, self.transformer.encode(sentences))

    def encode_into(self, folder: Path, sentences: Iterable[Words]) -> None:
        """Encodes those that `folder` lacks, and reads from there from now on."""
        shards = self._shards = Shards(folder)
        for portion in portions(shards.lacking(sentences)):
            name, content = self.shard(portion)
            (folder / name).write_bytes(content)
            shards.add(folder / name)

    def _another(self, digest: str) -> InputError:
        cause = (
            f"the encoder '{self._use.name}' has the digest {digest}, "
            f"but the model needs {self.identity.digest}"
        )
        remedy = f"Give a folder with that one as `encoder` in {MODEL_FILE}, or train anew."
        return InputError(cause, remedy)
