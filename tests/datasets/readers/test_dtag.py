"""Arcs that DTAG's export lost, on generated files in its layout."""

import pytest

from parsesweep.datasets.readers.conll import conll_sentences, read_conll
from parsesweep.datasets.readers.dtag import with_restored_arcs
from parsesweep.datasets.sentence import Tally
from parsesweep.infra.errors import InputError

# Each word's arcs in the .tag file, then its head and relation as exported.
LOST = [
    ("1:subj|2:[subj]", 2, "subj"),
    ("", 0, "ROOT"),
    ("-2:[mod]|-2:ref|-1:lobj", 0, "ROOT"),
    ("-1:&lt;subj&3a;pobj&gt;", 0, "ROOT"),
]


def write_document(path, sentences, header=""):
    tagged, exported, name = [header], [], 40
    for sentence in sentences:
        for position, (arcs, head, relation) in enumerate(sentence, 1):
            name += 1
            tagged.append(f'<W id="{name}" lemma="ø" msd="NC" in="{arcs}" out="">ø{name}</W>')
            cells = (position, f"ø{name}", "ø", "NC", "NC", f"case=gen|id={name}", head, relation)
            exported.append("\t".join(map(str, cells)) + "\t_\t_")
        exported.append("")
    path.write_text("\n".join(exported) + "\n", encoding="utf-8")
    path.with_suffix(".tag").write_text("\n".join(tagged), encoding="utf-8")
    return path


def restored(path):
    tally = Tally()
    return list(with_restored_arcs(read_conll(path, tally), path, None, tally)), +tally


def test_a_word_at_the_root_gets_its_primary_arc_also_in_the_source(tmp_path):
    (sentence,), tally = restored(write_document(tmp_path / "a.conll", [LOST]))
    assert sentence.heads == (2, 0, 2, 3)
    assert sentence.relations == ("subj", "ROOT", "lobj", "<subj:pobj>")
    assert tally == {"words moved from the root to their head in the .tag file": 2}
    (again,) = conll_sentences(sentence.source.split("\n"), "a.conll")
    assert (again.heads, again.relations) == (sentence.heads, sentence.relations)


def test_arcs_that_make_no_tree_are_counted_and_not_restored(tmp_path):
    cut_off, cycle = [("-3:list", 0, "ROOT")], [("1:lobj", 0, "ROOT"), ("-1:nobj", 1, "nobj")]
    two = [("", 0, "ROOT"), ("-1:ref", 0, "ROOT")]
    sentences, tally = restored(write_document(tmp_path / "a.conll", [two, cycle, cut_off]))
    assert [sentence.heads for sentence in sentences] == [(0, 0), (0, 1), (0,)]
    assert tally == {
        "trees with several roots": 1,
        "words left at the root: their arc would close a cycle": 1,
        "words left at the root: their head is in another sentence": 1,
    }


@pytest.mark.parametrize(
    ("suffix", "old", "new", "said"),
    [
        (".tag", '"1:subj', '"2:subj', "word 1 has another head"),
        (".tag", 'id="43"', 'id="99"', "no `id=`"),
        (".conll", "|id=42", "", "no `id=`"),
    ],
)
def test_files_that_do_not_belong_together_are_refused(tmp_path, suffix, old, new, said):
    path = write_document(tmp_path / "a.conll", [LOST])
    changed = path.with_suffix(suffix)
    changed.write_text(changed.read_text("utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=said) as caught:
        restored(path)
    assert caught.value.line == 1


def test_the_tag_file_must_be_there(tmp_path):
    path = write_document(tmp_path / "a.conll", [LOST])
    path.with_suffix(".tag").unlink()
    with pytest.raises(InputError, match=r"a\.tag"):
        restored(path)
