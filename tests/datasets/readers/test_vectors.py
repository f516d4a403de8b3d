import bz2
import gzip
import random
import struct
import sys

import numpy as np
import pytest

from parsesweep.datasets.readers.vectors import WordVectors, read_vectors
from parsesweep.datasets.sentence import Tally
from parsesweep.infra.errors import InputError

ROWS = {"the": [1, -2.5], "\u00a0": [0, 1e-3], "a\u2028b\u0085": [3, 4], "7": [5, 6], "č": [7, 8]}
BODY = "".join(f"{word} {x} {y}\n" for word, (x, y) in ROWS.items())
CLEAN = f"5 2\n{BODY}"


def read(tmp_path, content, words=ROWS, tally=None, name="words.vec"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_vectors(tmp_path / name, words, tally)


def as_dict(vectors):
    return dict(zip(vectors.words, vectors.matrix.tolist(), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        BODY,
        CLEAN.replace("\n", " \n"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "  "),
        CLEAN.rstrip("\n"),
        f"\ufeff{CLEAN}\n\n",
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=lambda _: "",
)
def test_every_spelling_of_a_text_file_gives_the_same_vectors(tmp_path, content):
    vectors = read(tmp_path, content)
    assert vectors.matrix.dtype == np.float32
    assert as_dict(vectors) == {word: np.float32(row).tolist() for word, row in ROWS.items()}


def test_only_the_words_asked_for_are_kept_and_the_rest_is_counted(tmp_path):
    tally = Tally()
    vectors = read(tmp_path, BODY + "the 9 9\n", ["the", "absent", "the"], tally)
    assert as_dict(vectors) == {"the": [1, -2.5]}
    assert list(tally.values()) == [1, 1]
    assert read(tmp_path, CLEAN, []).matrix.shape == (0, 2)


@pytest.mark.parametrize("word", ["\ufeff", " "])
def test_a_row_whose_word_cannot_be_seen_is_counted(tmp_path, word):
    tally = Tally()
    vectors = read(tmp_path, f"6 2\n{word} 9 9\n{BODY}", tally=tally)
    assert vectors.digest() == read(tmp_path, CLEAN).digest()
    assert tally == {"word vectors left out: a row without a word": 1}


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (CLEAN[:-3], 6, "1 numbers, not 2"),
        (f"6 2\n{BODY}", 6, "promises 6"),
        (f"5 3\n{BODY}", 2, "2 numbers, not 3"),
        (BODY + "unwanted 1 2 3\n", 6, "3 numbers, not 2"),
        (CLEAN.replace("-2.5", "nan"), 2, "finite"),
        (CLEAN.replace("-2.5", "1e99"), 2, "finite"),
        (CLEAN.replace("-2.5", "-2,5"), 2, "decimal points"),
        (b"caf\xe9 1 2\n", 1, r"text\. Save it as UTF-8"),
        ("<html>\n", 1, "numbers"),
        ("", None, "no word vectors"),
    ],
)
def test_a_damaged_text_file_is_an_error_at_its_line(tmp_path, content, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read(tmp_path, content)
    assert (raised.value.file, raised.value.line) == (str(tmp_path / "words.vec"), line)


def test_the_digest_depends_on_words_and_values_but_not_on_order():
    matrix = np.arange(6, dtype=np.float32).reshape(3, 2)
    vectors = WordVectors(("b", "a", "c"), matrix)
    assert as_dict(vectors.subset(["c", "b", "z"])) == {"b": [0, 1], "c": [4, 5]}
    assert vectors.subset([]).matrix.shape == (0, 2)
    assert vectors.subset("abc").digest() == vectors.digest()
    others = WordVectors(("a", "b", "c"), matrix), WordVectors(vectors.words, matrix + 1)
    assert len({v.digest() for v in (vectors, vectors.subset("ab"), *others)}) == 4


def test_fasttexts_two_files_of_one_model_agree_and_subwords_serve_unseen_words(shared):
    stem, tally = shared / "cases/vectors/crime-and-punishment", Tally()
    lines = stem.with_suffix(".vec").read_bytes().splitlines()[1:]
    words = [line.split(b" ")[0].decode() for line in lines]
    text = read_vectors(stem.with_suffix(".vec"), [*words, "landladies"])
    binary = read_vectors(stem.with_suffix(".bin"), [*words, "landladies"], tally)
    assert len(text.words) == 291
    np.testing.assert_allclose(binary.subset(words).matrix, text.matrix, atol=1e-4)
    assert binary.subset(["landladies"]).matrix.any()
    assert tally == {"word vectors built from subwords": 1}


def test_a_file_of_format_version_11_and_its_text_relative_are_read(shared):
    for name in ("lee_fasttext.vec", "lee_fasttext_new.bin"):
        vectors = read_vectors(shared / "cases/vectors" / name, ["the", "hundred"])
        assert vectors.matrix.shape == (2, 10) and vectors.matrix.all()


def test_a_binary_file_may_be_of_the_first_format_but_not_packed(shared, tmp_path):
    whole = (shared / "cases/vectors/crime-and-punishment.bin").read_bytes()
    words = ["landlady", "landladies"]
    expected = as_dict(read(tmp_path, whole, words, name="words.bin"))
    flag = whole.index(struct.pack("<2q", 391, 5)) - 1
    first = whole[8:84] + whole[92:flag] + whole[flag + 1 :]
    assert as_dict(read(tmp_path, first, words, name="words.bin")) == expected
    for packed, name in [(gzip.compress(whole), "w.bin.gz"), (bz2.compress(whole), "w.bin.bz2")]:
        with pytest.raises(InputError, match="Unpack it"):
            read(tmp_path, packed, name=name)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_damaged_binary_file_gives_vectors_or_our_own_error(shared, tmp_path):
    whole = (shared / "cases/vectors/crime-and-punishment.bin").read_bytes()
    rng, outcomes = random.Random(1), set()
    for _ in range(100):
        content = bytearray(whole)
        content[rng.randrange(rng.choice([100, len(whole)]))] = rng.choice([0, 1, 127, 255])
        try:
            vectors = read(tmp_path, bytes(content), ["landlady", "landladies"], name="words.bin")
            assert np.isfinite(vectors.matrix).all()
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("share", [0, 0.002, 0.01, 0.3, 0.5])
def test_a_binary_file_cut_short_is_an_error(shared, tmp_path, share):
    whole = (shared / "cases/vectors/crime-and-punishment.bin").read_bytes()
    with pytest.raises(InputError, match="not a whole fastText model"):
        read(tmp_path, whole[: int(share * len(whole))], name="words.bin")


def test_without_gensim_the_error_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models.fasttext", None)
    with pytest.raises(InputError, match="pip install"):
        read(tmp_path, b"", name="words.bin")


def test_a_word_may_hold_a_space_but_a_row_with_a_number_too_many_is_an_error(tmp_path):
    path = tmp_path / "spaces.vec"
    path.write_text("tea 1 2\nat sea 3 4\n")
    found = read_vectors(path, ["at", "at sea"])
    assert (found.words, found.matrix.tolist()) == (("at sea",), [[3, 4]])
    path.write_text("tea 1 2\nsea 3 4 5\n")
    with pytest.raises(InputError, match=r":2: .*has 3 numbers, not 2. If its word holds a space"):
        read_vectors(path, ["tea"])
