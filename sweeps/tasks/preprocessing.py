"""What happens to sentences on their way into a parser."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ...datasets.sentence import Sentence, Tally
from ...datasets.tree_settings import TreeSettings
from ...infra.errors import InputError
from ...parsers.capabilities import by_field_names
from ...parsers.tagger import guess_tags, learn_tags

_TAG_FIELDS = {"upos": "tags", "xpos": "xpos"}


@dataclass(frozen=True)
class Preprocessing:
    trees: TreeSettings = field(default_factory=TreeSettings)
    function_labels: bool = False
    tag_column: str | None = None
    """The tags that the parser reads, if it was trained to read any."""
    tag_guesses: dict[str, str] = field(default_factory=dict)

    def fitted(self, settings: Any, train: Iterable[Sentence]) -> "Preprocessing":
        """With what a parser of these settings needs for text that has no tags."""
        return self.reading_tags(by_field_names(settings).gold_tags(settings), train)

    def reading_tags(self, column: str | None, train: Iterable[Sentence]) -> "Preprocessing":
        """With guesses for text that lacks the `column` of tags which the parser reads."""
        if column is None:
            return self
        name = _TAG_FIELDS[column]
        tagged = (pair for s in train for pair in zip(s.words, getattr(s, name), strict=True))
        return dataclasses.replace(self, tag_column=column, tag_guesses=learn_tags(tagged))

    def tagged(self, sentence: Sentence, tally: Tally) -> Sentence:
        """With guessed tags, if it lacks those that the parser reads."""
        if self.tag_column is None:
            return sentence
        name = _TAG_FIELDS[self.tag_column]
        if getattr(sentence, name) is not None:
            return sentence
        tally[f"sentences without {self.tag_column}, parsed with guessed tags"] += 1
        guessed: dict[str, Any] = {name: guess_tags(sentence.words, self.tag_guesses)}
        return dataclasses.replace(sentence, **guessed)


def check_tags(sentences: Iterable[Sentence], column: str) -> None:
    for sentence in sentences:
        if getattr(sentence, _TAG_FIELDS[column]) is None:
            remedy = (
                "Fill the column, choose the other with the parser's `tag_column`, "
                'or leave a few such sentences out with `untagged = "skip"`.'
            )
            raise InputError(f"the sentence has no {column}", remedy, sentence.file, sentence.line)
