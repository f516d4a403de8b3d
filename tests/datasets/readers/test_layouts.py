import dataclasses

import pytest

from parsesweep.datasets.readers.blinding import whole_conllu, without_gold_tree
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.datasets.readers.formats import sentences_from_lines, without_untagged
from parsesweep.datasets.sentence import Sentence, Tally
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError

WORDS = [
    {"n": 1, "form": "owls", "tag": "NOUN", "head": 3, "arc": "nsubj"},
    {"n": 2, "form": "#", "tag": "SYM", "head": 3, "arc": "punct"},
    {"n": 3, "form": "hoot", "tag": "VERB", "head": 0, "arc": "root"},
]
EIGHT = "{n} {form} _ {tag} _ _ {head} {arc}"
LAYOUTS = {
    "eight": ("", EIGHT),
    "empty last": ("", EIGHT + "  "),
    "conllx": ("", EIGHT + " {head} {arc}"),
    "unnamed extras": ("", EIGHT + " {head}:{arc} _" + " *" * 9),
    "corenlp": ("", "{n} {form} _ {tag} O {head} {arc}"),
    "conll2009": ("", "{n} {form} _ _ {tag} _ _ _ {head} {head} {arc} {arc} _ _"),
    "reordered": ("FORM DEPREL MY:A HEAD UPOS SUD:HEAD", "{form} {arc} * {head} {tag} {head}"),
    "cut down": ("ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC MWE", EIGHT + " _ _"),
}
MALT = "owls\tN\t3\tnsubj\n#\tS\t3\tpunct\nhoot\tV\t0\troot\n\n"


def rows(template, words=WORDS):
    return "".join(template.replace(" ", "\t").format(**word) + "\n" for word in words) + "\n"


def written(name, words=WORDS):
    header, template = LAYOUTS[name]
    return f"# global.columns = {header}\n" * bool(header) + rows(template, words) * 2


def read(text, bad_trees="error", **layout):
    lines = text.split("\n")
    return list(sentences_from_lines(lines, "file", TreeSettings(), Tally(), bad_trees, **layout))


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_tree(name):
    for sentence in (*(found := read(written(name))), *read("".join(map(format_conll, found)))):
        assert (sentence.words, sentence.tags) == (("owls", "#", "hoot"), ("NOUN", "SYM", "VERB"))
        assert (sentence.heads, sentence.relations) == ((3, 3, 0), ("nsubj", "punct", "root"))


@pytest.mark.parametrize("name", LAYOUTS)
def test_neither_input_nor_output_depends_on_the_gold_tree(name):
    other = [word | {"head": word["n"] - 1, "arc": "dep"} for word in WORDS]
    one, two = read(written(name))[0], read(written(name, other))[0]
    assert whole_conllu(one, tree=False) == whole_conllu(two, tree=False)
    assert whole_conllu(one) != whole_conllu(two)
    arcs = {"heads": (2, 0, 2), "relations": ("a", "b", "c")}
    outputs = {format_conll(dataclasses.replace(without_gold_tree(s), **arcs)) for s in (one, two)}
    assert [read(output)[0].heads for output in outputs] == [(2, 0, 2)]


def test_a_parser_gets_lemmas_features_tokens_and_text_but_no_trace_of_the_tree():
    text = (
        "# text = Im Wald\n# tree = (PP Im Wald)\n"
        "1-2\tIm\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\tIn\tin\tADP\t_\t_\t3\tcase\t3:case\tCxnElt=3:Place\n"
        "2\tdem\tder\tDET\t_\tCase=Dat\t3\tdet\t3:det\t_\n"
        "2.1\tist\t_\t_\t_\t_\t_\t_\t0:root\t_\n"
        "3\tWald\tWald\tNOUN\t_\t_\t0\troot\t2.1:obl\tFunctor=LOC|SpaceAfter=No\n\n"
    )
    (sentence,) = read(text)
    assert whole_conllu(sentence) == text
    assert whole_conllu(sentence, tree=False) == (
        "# text = Im Wald\n"
        "1-2\tIm\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\tIn\tin\tADP\t_\t_\t_\t_\t_\t_\n"
        "2\tdem\tder\tDET\t_\tCase=Dat\t_\t_\t_\t_\n"
        "3\tWald\tWald\tNOUN\t_\t_\t_\t_\t_\tSpaceAfter=No\n\n"
    )


def test_the_output_keeps_notes_but_none_that_tell_of_the_gold_tree():
    (sentence,) = read(
        "# text = ((a)) b\n# speaker = Ann\n# constituency = (S (A a) (B b))\n"
        "1-2\tab\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n"
        "1\ta\ta\tX\t_\t_\t2\tobl\t2:obl\tCxnElt=2:Place.Cause|NER=B-LOC|Time=12:30\n"
        "1.1\tb\t_\t_\t_\t_\t_\t_\t0:root\tCopyOf=2\n"
        "2\tb\tb\tX\t_\t_\t0\troot\t1.1:conj\tGoldHead=0|Mine=0:root\n\n"
    )
    bare = without_gold_tree(sentence, None, tally := Tally())
    assert format_conll(bare) == (
        "# text = ((a)) b\n# speaker = Ann\n"
        "1-2\tab\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n"
        "1\ta\ta\tX\t_\t_\t_\t_\t_\tNER=B-LOC|Time=12:30\n"
        "2\tb\tb\tX\t_\t_\t_\t_\t_\t_\n\n"
    )
    assert bare.attributes.keys() == {"file", "text", "speaker"} and tally.total() == 5


def test_predicted_tags_and_a_tree_are_written_where_the_input_has_no_place_for_them():
    (sentence,) = read("ice\nmelts\n", "ignore", columns=["FORM"])
    bare = without_gold_tree(sentence, ("N", "V"))
    parsed = dataclasses.replace(bare, heads=(2, 0), relations=("a", "b"))
    assert (
        format_conll(parsed)
        == "1\tice\t_\tN\t_\t_\t2\ta\t_\t_\n2\tmelts\t_\tV\t_\t_\t0\tb\t_\t_\n\n"
    )


def test_two_possible_readings_are_both_named_and_format_decides():
    text = rows(EIGHT + " 0 _ other _ _ _")
    with pytest.raises(InputError, match=r"file:1: .*CoNLL-U .* or CoNLL-2009.*`format`"):
        read(text)
    assert read(text, format="conllu")[0].heads == (3, 3, 0)
    assert read(text, format="conll2009")[0].heads == (0, 0, 0)


def test_columns_name_any_layout():
    assert read(MALT, columns=["word", "pos", "head", "deprel"])[0].xpos == ("N", "S", "V")


@pytest.mark.parametrize(
    ("text", "layout", "message"),
    [
        (MALT, {}, "`columns`"),
        (rows("{n} {form} {head} {arc}"), {}, "found 4 .*`columns`"),
        (MALT, {"columns": ["FORM", "POS", "A", "B"]}, "hold no tree"),
        (MALT, {"columns": ["HEAD"]}, "must name FORM"),
        (MALT, {"format": "conl"}, "Did you mean"),
        ("# global.columns = ID FORM FORM\n", {}, "file:1: global.columns must name FORM only"),
        (rows(EIGHT + " _ _") + "1\tcut\t_\tX\t_\t_\t0\tro", {}, "file:5: found 8"),
    ],
)
def test_a_layout_that_cannot_be_read_says_why(text, layout, message):
    with pytest.raises(InputError, match=message):
        read(text, **layout)


def test_text_that_looks_like_comments_or_brackets():
    assert [s.words for s in read("#one day\n#two", "ignore")] == [("#one", "day"), ("#two",)]
    assert read("# sent_id = 1\n", "ignore") == []
    assert read("((cough)) yes", "ignore", format="text")[0].words == ("((cough))", "yes")


def test_only_the_few_that_lack_a_column_of_tags_are_skipped():
    tagged, untagged, tally = Sentence(("a",), ("X",)), Sentence(("b",)), Tally()
    assert without_untagged([tagged, untagged, tagged], tally) == [tagged, None, tagged]
    assert tally == {"sentences left out: no upos": 1}
