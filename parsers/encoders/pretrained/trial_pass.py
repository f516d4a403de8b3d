"""One short pass through an encoder, before anything is planned with it."""

import itertools
from pathlib import Path

import numpy as np

from ....infra.errors import InputError
from .loading import first_line, quietly, subword_embeddings
from .subwords import Subwords
from .transformer import Transformer

_TEXT = "so we are now here with 12 unflappable Parsers , že , да ☃ ."
_ANOTHER = "Choose another `encoder`."


def trial_pass(folder: Path, layer: int) -> tuple[int, bool]:
    """The width of its vectors, and whether each word must be given a space; see `Subwords`."""
    try:
        with quietly():
            return _tried(Transformer(folder, layer), folder)
    except InputError:
        raise
    except Exception as error:  # each family of models fails in its own way
        cause = f"the encoder cannot read plain text ({first_line(error)})"
        remedy = _ANOTHER
        if "language" in cause:
            remedy = f"Name its `default_language` in config.json. Or else: {_ANOTHER.lower()}"
        raise InputError(cause, remedy, folder) from None


def _tried(transformer: Transformer, folder: Path) -> tuple[int, bool]:
    subwords, words = transformer.subwords, _TEXT.split()
    if (rows := getattr(subword_embeddings(transformer.model), "num_embeddings", None)) is not None:
        marks = set(subwords.tokenizer.all_special_ids)
        if (needed := max(set(subwords.tokenizer.get_vocab().values()) - marks) + 1) > rows:
            cause = f"the tokeniser has {needed:,} subwords, but the encoder embeds {rows:,}"
            raise InputError(
                cause, "Save the encoder with the tokeniser that it was trained with.", folder
            )
    if not _gives_natural_pieces(subwords):
        subwords.spaced = True
    if not _gives_natural_pieces(subwords):
        cause = "the tokeniser does not split running text at its words, so a word has no vector"
        raise InputError(cause, _ANOTHER, folder)
    sizes = list(map(len, subwords.of(words)))
    repeated = zip(itertools.cycle(words), itertools.accumulate(itertools.cycle(sizes)))
    full = [word for word, _ in itertools.takewhile(lambda p: p[1] <= subwords.room, repeated)]
    sentences = [["a"], words, *([full] if full else [])]
    vectors = transformer.encode(sentences)
    if len(vectors) != sum(map(len, sentences)) or not np.isfinite(vectors).all():
        cause = "the encoder does not give each word a vector in half precision"
        raise InputError(cause, "Choose another `encoder_layer` or `encoder`.", folder)
    return vectors.shape[1], subwords.spaced


def _gives_natural_pieces(subwords: Subwords) -> bool:
    """Whether words one by one give the pieces of their text. The first has no space before it."""
    tokenizer = subwords.tokenizer
    ids, marks = tokenizer(_TEXT, add_special_tokens=False)["input_ids"], tokenizer.all_special_ids
    natural = [tokenizer.unk_token_id if piece in marks else piece for piece in ids]
    read = [word for word in _TEXT.split()[1:] if tokenizer.tokenize(f" {word}")]
    pieces = [piece for ids in subwords.of(read) for piece in ids]
    return bool(pieces) and natural[-len(pieces) :] == pieces
