import pytest

from parsesweep.datasets.readers.folders import data_files
from parsesweep.datasets.text import encoding_of, spreadsheet_encoding
from parsesweep.infra.errors import InputError

ROW = "1\tcafé\t_\tX\t_\t_\t0\troot\t_\t_\n"


def chosen(folder, files, *patterns, **options):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "latin-1")
    found = data_files(patterns or ["."], folder, **options)
    assert not set(found.files) & set(found.passed_over)
    return [path.relative_to(folder).as_posix() for path in found.files], found


def test_of_a_ud_repository_only_the_released_files_are_data(tmp_path):
    released = ["A/a_x-ud-test.conllu", "A/a_x-ud-train-a.conllu", "B/b_y-ud-test.conllu"]
    others = ["A/not-to-release/news-test.conllu", "A/parsed.conllu"]
    files = dict.fromkeys(released + others, ROW)
    names, found = chosen(tmp_path, files)
    assert names == released and "(news-test.conllu, parsed.conllu)" in "".join(found.notes())
    assert len(chosen(tmp_path, files, "**/*.conllu")[0]) == 5
    assert chosen(tmp_path, files, "A/not-to-release")[0] == others[:1]


def test_files_without_trees_are_passed_over_but_a_damaged_treebank_is_not(tmp_path):
    data = {"empty.conllu": "", "latin": ROW, "tiger.xml": '<?xml version="1.0"?>\n<corpus>'}
    others = {
        "README": "Use:\n# global.columns = ID FORM\n",
        "authors.tsv": "1\tF\n",
        "logo.png": "\0PNG",
        "stats.xml": '<?xml version="1.0"?>\n<treebank><size/></treebank>',
    }
    names, found = chosen(tmp_path, data | others)
    assert names == list(data) and [path.name for path in found.passed_over] == list(others)
    assert chosen(tmp_path, {}, "README")[0] == ["README"]


def test_text_is_data_only_where_it_is_welcome(tmp_path):
    files = {"README.md": "About it.", "a.txt": "It rains ."}
    assert chosen(tmp_path, files, text=True)[0] == ["a.txt"]
    with pytest.raises(InputError, match=r"README\.md: holds no trees"):
        chosen(tmp_path, files)[1].at_least_one()


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("é".encode("latin-1"), {}, "utf-8"),
        ("\ufeffé".encode("utf-16-be"), {"named": "latin-1"}, "utf-16be"),
        (b"<?xml version='1.0'\n encoding = 'ISO-8859-2'?>", {}, "iso-8859-2"),
        (b'<?xml version="1.0" encoding="UTF-16"?>', {}, "utf-8"),
        (b'<?xml version="1.0"?><source encoding="KOI8-R"/><?page?>', {}, "utf-8"),
    ],
)
def test_an_encoding_is_never_guessed_from_the_letters(content, options, expected, caplog):
    assert (encoding_of(content, **options), caplog.text) == (expected, "")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("é".encode("latin-1"), "cp1252"),
        ("Příliš žluťoučký kůň".encode("cp1250"), "cp1252"),
        ("é".encode(), "utf-8"),
        (b"", "utf-8"),
        ("\ufeff".encode(), "utf-8"),
    ],
)
def test_a_table_is_unicode_or_else_windows_1252(tmp_path, content, expected, caplog):
    (tmp_path / "table").write_bytes(content)
    assert (spreadsheet_encoding(tmp_path / "table"), caplog.text) == (expected, "")
