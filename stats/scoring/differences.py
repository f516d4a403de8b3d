"""Saying how predictions differ from gold, where the eye or the score would not show it."""

import unicodedata
from collections.abc import Collection, Mapping

from ...datasets.sentence import Tally
from ...infra.errors import InputError

_LABELS_NAMED = 5


def unseen_difference(found: str, gold: str) -> str:
    """A remark in parentheses, with a space before it; empty if the two look different anyway."""
    for text, other, side in ((found, gold, "the prediction"), (gold, found, "gold")):
        for character in text:
            if unicodedata.category(character)[0] in "CZ" and character not in other:
                return f" ({side} holds the invisible {_named(character)})"
    pairs = [pair for pair in zip(found, gold, strict=False) if pair[0] != pair[1]]
    if len(found) == len(gold) and len(pairs) == 1 and not "".join(pairs[0]).isascii():
        return f" ({_named(pairs[0][0])}, but {_named(pairs[0][1])} in gold)"
    return ""


def _named(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()


def ending_early(missing: InputError, file: str | None) -> InputError:
    """Lays an error about the first gold sentence without a prediction on the predictions' file."""
    place = f", before {missing.file}:{missing.line}" if missing.file else ""
    return InputError(
        f"{missing.cause} (the predictions end too early{place})", missing.remedy, file
    )


def label_notes(predicted: Mapping[str, int], gold: Collection[str], things: str) -> Tally:
    """Signs that a low score is an accident, from how often each label was predicted."""
    spelling = {label.casefold(): label for label in gold}
    absent = Tally({label: count for label, count in predicted.items() if label not in gold})
    notes = Tally()
    recased = [label for label, _ in absent.most_common() if label.casefold() in spelling]
    for place, label in enumerate(recased):
        known = f"'{label}' for '{spelling[label.casefold()]}'"
        which = known if place < _LABELS_NAMED else "others"
        notes[f"{things} whose label is absent from gold and differs only in case ({which})"] += (
            absent.pop(label)
        )
    if 2 * absent.total() > sum(predicted.values()):
        notes[f"{things} whose label is absent from gold, as if of another scheme"] = absent.total()
    return notes
