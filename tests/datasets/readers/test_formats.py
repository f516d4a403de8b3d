import pytest

from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.sentence import Tally
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError

TEXT = "1 café is open .\n# 2 ( or \\ )\n"
WORDS = [("1", "café", "is", "open", "."), ("#", "2", "(", "or", "\\", ")")]


def words_of(tmp_path, content, tally=None):
    path = tmp_path / "text"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    found = read_sentences(
        path, TreeSettings(), Tally() if tally is None else tally, bad_trees="ignore"
    )
    return [sentence.words for sentence in found]


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", " \n \n"),
        TEXT.replace(" ", "  ").rstrip(),
        TEXT.encode("utf-16"),
    ],
    ids=range(5),
)
def test_tokenised_text_is_the_same_however_it_was_saved(tmp_path, content):
    assert words_of(tmp_path, content) == WORDS


def test_a_no_break_space_separates_no_words_and_is_counted(tmp_path):
    tally = Tally()
    assert words_of(tmp_path, "26\xa0000 cows", tally) == [("26\xa0000", "cows")]
    assert tally == {"words kept whole that hold a no-break space": 1}


def test_a_text_without_line_breaks_is_refused(tmp_path):
    with pytest.raises(InputError, match=r":2: .*5,000 words"):
        words_of(tmp_path, "a\n" + "word " * 5001)
