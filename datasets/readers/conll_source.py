"""The CoNLL lines that a sentence was read from, opened to be changed and written again."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..sentence import Sentence, Tally
from .conll_rows import COLUMNS_COMMENT, NUMBERS, RowReader, is_comment, word_position
from .layouts import CONLL_U, Columns, places_of

Row = list[str]


@dataclass
class SourceRows:
    columns: Columns
    lines: list[str | Row]
    """Comments as text, and the rest as cells."""
    words: list[Row]
    """Those of the rows that are no multiword range and no empty node."""

    @classmethod
    def of(cls, sentence: Sentence) -> "SourceRows":
        assert sentence.source is not None
        texts = sentence.source.split("\n")
        columns = sentence.columns or next(RowReader("", Tally(), None, ()).blocks(texts)).columns
        place = places_of(columns).id
        rows = cls(columns, [], [])
        for text in texts:
            if is_comment(text, columns):
                rows.lines.append(text)
                continue
            row = text.rstrip(" \t").split("\t")  # MISC may end in a no-break space
            row += ["_"] * (len(columns) - len(row))
            rows.lines.append(row)
            if place is None or row[place] in NUMBERS or word_position(row[place]) is not None:
                rows.words.append(row)
        return rows

    @property
    def rows(self) -> list[Row]:
        return [line for line in self.lines if isinstance(line, list)]

    def column(self, name: str) -> list[str]:
        """The words' cells in the column of CoNLL-U that is named."""
        place = places_of(self.columns)[CONLL_U.index(name)]
        return ["_" if place is None else row[place] for row in self.words]

    def ranges(self) -> list[tuple[int, int, str]]:
        """Each multiword token's first word, last word and form."""
        place, form = places_of(self.columns)[:2]
        if place is None:
            return []
        found = ((row[place].rpartition("_")[2].partition("-"), row[form]) for row in self.rows)
        return [(int(first), int(last), text) for (first, _, last), text in found if last]

    def fill(self, column: str, cells: Iterable[str]) -> None:
        """Gives each word a new cell in the column of CoNLL-U that is named, if there is one."""
        place = places_of(self.columns)[CONLL_U.index(column)]
        if place is not None:
            for row, cell in zip(self.words, cells, strict=True):
                row[place] = cell

    def in_columns(self, columns: Columns) -> "SourceRows":
        """With only these of CoNLL-U's columns, and the words numbered from 1."""
        places = [places_of(self.columns)[CONLL_U.index(name)] for name in columns]
        numbers = {id(row): number for number, row in enumerate(self.words, 1)}
        moved = SourceRows(columns, [], [])
        for line in self.lines:
            if isinstance(line, str):
                moved.lines += [] if COLUMNS_COMMENT.match(line) else [line]
                continue
            moved.lines.append(row := ["_" if p is None else line[p] or "_" for p in places])
            if id(line) in numbers:
                moved.words.append(row)
        moved.fill("ID", map(str, range(1, len(moved.words) + 1)))
        return moved

    def text(self) -> str:
        return "\n".join(line if isinstance(line, str) else "\t".join(line) for line in self.lines)
