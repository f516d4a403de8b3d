"""From words to the windows of subwords that an encoder reads."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Words = Sequence[str]

_LONGEST_WINDOW = 512


class Window(NamedTuple):
    """Subwords that the encoder reads at once, and those of them whose vectors are kept."""

    ids: list[int]
    kept: slice


class Subwords:
    def __init__(self, tokenizer: Any, positions: int | None, spaced: bool) -> None:
        """`positions` is the model's limit, if it has one. `spaced` is as in `EncoderIdentity`."""
        self.tokenizer, self.spaced = tokenizer, spaced
        probe = tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        self._before = ids[: special.index(0)]
        self._after = ids[len(ids) - special[::-1].index(0) :]
        self._some_piece = ids[special.index(0)]
        # RoBERTa and its kin count their positions from 2. XLNet says -1 for no limit.
        limits = (tokenizer.model_max_length, (positions or 0) - 2, _LONGEST_WINDOW)
        self.room = min(limit for limit in limits if limit > 0) - len(self._before + self._after)
        if self.room < 1:
            raise ValueError("it has no room for a subword")

    def of(self, forms: Sequence[str]) -> list[list[int]]:
        """Each form's subwords, as they are after a space in running text."""
        given = [f" {form}" if self.spaced else [form] for form in forms]
        found = self.tokenizer(given, is_split_into_words=not self.spaced, add_special_tokens=False)
        unknown = self.tokenizer.unk_token_id
        if unknown is None or not (unknown or self.spaced):  # stored vectors have no subword 0
            unknown = self._some_piece
        marks = set(self.tokenizer.all_special_ids)  # a word may well be "<s>" or "<pad>"
        return [
            [unknown if n in marks else n for n in ids] or [unknown] for ids in found["input_ids"]
        ]

    def windows(self, sentences: Sequence[Words]) -> tuple[list[Window], list[int]]:
        """The sentences' windows in order, and the number of subwords of each word."""
        forms = list(dict.fromkeys(itertools.chain.from_iterable(sentences)))
        subwords = dict(zip(forms, self.of(forms), strict=True))
        windows = [
            window
            for words in sentences
            for window in self.cut([piece for word in words for piece in subwords[word]])
        ]
        return windows, [len(subwords[word]) for words in sentences for word in words]

    def cut(self, ids: list[int]) -> Iterator[Window]:
        """A sentence that is too long is read in overlapping windows. A subword takes its vector
        from one in which it has a quarter of a window as context on each side."""
        done, margin = 0, self.room // 4
        while done < len(ids):
            start = max(0, min(done - margin, len(ids) - self.room))
            end = min(start + self.room, len(ids))
            until = end if end == len(ids) else end - margin
            shift = len(self._before) - start
            whole = [*self._before, *ids[start:end], *self._after]
            yield Window(whole, slice(done + shift, until + shift))
            done = until
