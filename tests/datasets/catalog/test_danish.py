"""The settings of `da_cdt` and of the studies that use it, on generated files in its layout."""

import dataclasses

import pytest

from parsesweep.datasets.catalog import catalog_entry
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.datasets.sampling.packing import pack
from parsesweep.datasets.text import file_checksums
from parsesweep.sweeps.study.file import load_study
from tests.datasets.readers.test_dtag import LOST, write_document

FOLDER = "releases/cdt1+2/da"
AUTHORS = [
    "<author gender=f born=1958>Zzø, Første</author>",
    "<author gender=m born=1957>Aaø, Anden Mellem</author>",
    "<author gender=m>Aaø, Anden M.</author>",
    "<author gender=m>Aaø, Anden</author>",
    "<author>UNKNOWN</author>",
    "<author gender=m born=1950>Bbø, Tredje</author>\n<author>Ccø, Fjerde</author>",
]


@pytest.fixture
def load(tmp_path, monkeypatch):
    folder = tmp_path / "da_cdt" / FOLDER
    folder.mkdir(parents=True)
    for number, authors in enumerate(AUTHORS):
        header = f"<date>1998-06-02</date>\n{authors}\n<creation>1992-12</creation>"
        write_document(folder / f"{number}-da.conll", [LOST], header)
    pinned = {f"{FOLDER}/{name}": sha for name, sha in file_checksums(folder.iterdir()).items()}
    (folder / "0-da.tag.tag").write_bytes(b"\xff stray")
    entry = dataclasses.replace(catalog_entry("da_cdt"), sha256=pinned)
    monkeypatch.setattr("parsesweep.datasets.corpus.treebank.catalog_entry", lambda name: entry)
    monkeypatch.setenv("PARSESWEEP_DATA", str(tmp_path))
    return lambda *study: load_treebank("da_cdt", load_study(*study).study.treebanks["da_cdt"])


def test_documents_with_one_labelled_author_are_kept_under_a_number(load):
    treebank = load("gender-constructions")
    assert [(s.document, s.author, s.group) for s in treebank.sentences] == [
        ("0-da", "author-1", "female"),
        ("1-da", "author-2", "male"),
        ("2-da", "author-2", "male"),
        ("3-da", "author-3", "male"),
    ]
    assert treebank.tally == {
        "words moved from the root to their head in the .tag file": 12,
        "sentences left out: no group label": 1,
        "sentences left out: the table gives two different labels": 1,
    }
    assert treebank.spec.expected == {"female": 1250, "male": 3172}
    stored = pack(treebank.sentences, "dependency", origins=True, lines=True).decode()
    assert "lobj" in stored
    assert "Anden" not in stored + repr(treebank)


def test_age_is_that_in_the_texts_year(load):
    treebank = load("age-constructions")
    assert [(s.document, s.group) for s in treebank.sentences] == [
        ("0-da", "younger"),
        ("1-da", "older"),
    ]


def test_the_entrys_counts_are_not_expected_of_other_groups_but_a_studys_own_are(load):
    assert not load("age-constructions").spec.expected
    own = load("age-constructions", ["treebanks.da_cdt.expected.older=1"])
    assert own.spec.expected == {"older": 1}


def test_each_file_of_trees_is_pinned_with_its_header():
    entry = catalog_entry("da_cdt")
    stems = {name.rpartition(".")[0] for name in entry.sha256}
    assert entry.sha256.keys() == {stem + end for stem in stems for end in (".conll", ".tag")}
    assert len(stems) == 536
