"""Penn brackets and their preprocessing."""

import gzip
import io
import random
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsesweep.datasets.labels import function_labels, strip_functions
from parsesweep.datasets.readers.trees import format_tree, read_trees, tree_format, trees_from_lines
from parsesweep.datasets.sentence import Bracket, Sentence
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError
from parsesweep.infra.settings import build

TREE = "(ROOT (S (NP-SBJ (DT the) (NN dog)) (VP (VBZ barks))))"


def read(text, tally=None, predictions=False, expected=None, **settings):
    lines = text.split("\n")
    options = {"file": "f.mrg", "predictions": predictions, "expected": expected}
    return list(trees_from_lines(lines, TreeSettings(**settings), tally, **options))


def cleaned(text, tally=None, **settings):
    return "\n".join(format_tree(sentence) for sentence in read(text, tally, **settings))


def test_a_tree_becomes_words_tags_and_brackets_in_opening_order():
    (sentence,) = read("\n" + TREE)
    assert sentence.words == ("the", "dog", "barks")
    assert sentence.tags == ("DT", "NN", "VBZ")
    assert sentence.brackets == (("ROOT", 0, 3), ("S", 0, 3), ("NP-SBJ", 0, 2), ("VP", 2, 3))
    assert sentence.attributes == {"sent_id": "1", "file": "f"}
    assert (sentence.file, sentence.line) == ("f.mrg", 2)


def test_real_trees_equal_nltks(shared):
    from nltk import Tree

    path = shared / "benchmark" / "constituency" / "test.mrg"
    for sentence, line in zip(read_trees(path), path.read_text().splitlines(), strict=True):
        tree = Tree.fromstring(line)
        leaves = tree.treepositions("leaves")
        brackets = []
        for place in tree.treepositions():
            if place not in leaves and tree[place].height() > 2:
                below = [i for i, leaf in enumerate(leaves) if leaf[: len(place)] == place]
                brackets.append((tree[place].label(), below[0], below[-1] + 1))
        assert list(sentence.brackets) == brackets
        assert sentence.tags == tuple(tag for _, tag in tree.pos())
        assert format_tree(sentence) == line


@pytest.mark.parametrize(
    "text",
    [
        f"{TREE}\n{TREE}",
        f"{TREE}{TREE}",
        f"{TREE}\r\n \r\n\r\n{TREE}\r\n",
        f"*x* a banner (c) *x*\n<S ID=1>\n  {TREE}\n</S>\n# note :)\n{TREE}",
        f"{TREE} {TREE}".replace(" ", "\n\n\t"),
        f"{TREE}\n{TREE}".replace(" (", "\n("),
        f"{TREE}\n{TREE}".replace(")", " )").replace(" (", "("),
    ],
)
def test_layout_makes_no_difference(text):
    assert cleaned(text) == f"{TREE}\n{TREE}"


def test_trees_that_share_a_line_know_where_they_begin():
    assert [s.line for s in read("(A\n (B b)) (C\n (D d)) (E (F f))\n(G g)")] == [1, 2, 3, 4]


@pytest.mark.parametrize("root", ["ROOT", "TOP", "VROOT", ""])
@pytest.mark.parametrize("children", ["(S (NN a))", "(NP (NN a)) (. .)", "(UH a)"])
def test_every_root_becomes_root(root, children):
    assert cleaned(f"({root} {children} )") == f"(ROOT {children})"


def test_a_missing_root_is_added_or_named_and_a_double_one_merged():
    assert cleaned("(S (NN a))") == "(ROOT (S (NN a)))"
    assert cleaned("(S (NN a))", virtual_root="rename") == "(ROOT (NN a))"
    assert cleaned("(NN a)", virtual_root="rename") == "(ROOT (NN a))"
    assert cleaned("( (TOP (S (NN a))))") == "(ROOT (S (NN a)))"


def test_traces_go_with_their_emptied_parents_and_are_counted():
    text = "(ROOT (S-1 (SBAR (NP-SBJ-1 (-NONE- *))) (NP=2 (CD 0)) (NP-OB1-3 (NN a))))"
    tally = Counter()
    assert cleaned(text, tally) == "(ROOT (S (NP (CD 0)) (NP-OB1 (NN a))))"
    assert tally == {"traces removed": 1, "indices removed": 4, "phrases removed: no words left": 2}
    assert cleaned(text, remove_traces=False, remove_indices=False) == text


def test_a_tree_without_words_is_left_out_and_counted():
    tally = Counter()
    assert cleaned(f"( (NP (-NONE- *)))\n(())\n{TREE}", tally) == TREE
    assert tally["trees left out: no words"] == 2


def test_stripping_spares_labels_that_begin_with_a_hyphen():
    settings = TreeSettings()
    text = "(ROOT (NP-SBJ-TMP=2 (-LRB- -LRB-) (NN-HD a) (-NONE- *)))"
    (sentence,) = read(text, remove_traces=False, remove_indices=False)
    stripped = strip_functions(sentence, settings)
    assert format_tree(stripped) == "(ROOT (NP (-LRB- -LRB-) (NN a) (-NONE- *)))"
    assert function_labels([sentence], settings) == {"SBJ", "TMP", "HD"}
    assert strip_functions(sentence.without_tree(), settings).tags == stripped.tags


def test_stripping_follows_the_treebanks_conventions():
    (sentence,) = read("(ROOT (R-SIMPX:ON (N:A a)))")
    settings = TreeSettings(function_separator=":", tags_carry_functions=False)
    assert format_tree(strip_functions(sentence, settings)) == "(ROOT (R-SIMPX (N:A a)))"
    assert function_labels([sentence], settings) == {"ON"}


def test_feature_lists_are_removed():
    assert cleaned("(ROOT (NP-SB (NN-HD##lem=a-b|n=1## a)))") == "(ROOT (NP-SB (NN-HD a)))"


@pytest.mark.parametrize(
    "word", ["\\", "a\\", "26\xa0000", "\u3000", "26  000", "a\tb", "(", ")", ":-)", "Ä(E)hre", "#"]
)
@pytest.mark.parametrize("tag", ["NN", "$(", "$(-PUNC", "-LRB-", "N(soort,ev)"])
def test_awkward_words_and_tags_survive_a_round_trip(word, tag):
    sentence = Sentence((word,), (tag,), brackets=(Bracket("ROOT", 0, 1),))
    (again,) = read(format_tree(sentence))
    assert (again.words, again.tags, again.brackets) == ((word,), (tag,), sentence.brackets)


def test_long_and_deep_trees_are_read_and_written():
    for text in (
        "(ROOT " + "(S (NN a) " * 499 + "(NN a)" + ")" * 500,
        "(ROOT " + "(S " * 9_999 + "(NN a)" + ")" * 10_000,
    ):
        assert cleaned(text) == text
    with pytest.raises(InputError, match="limit is 5,000"):
        read("(ROOT " + "(NN a)" * 5001 + ")")


@pytest.mark.parametrize("failure", ["(())", "()", "", "(ROOT)", "( ( ) )"])
def test_an_unparsed_prediction_is_kept(failure):
    sentences = read(f"{TREE}\n{failure}\n{TREE}", predictions=True)
    assert [s.brackets is None for s in sentences] == [False, True, False]
    assert (sentences[1].words, sentences[1].line, format_tree(sentences[1])) == ((), 2, "(())")


def test_empty_lines_that_are_layout_are_not_unparsed_sentences():
    spread = TREE.replace(" (", "\n (")
    assert len(read(f"{spread}\n\n{spread}\n", predictions=True)) == 2
    assert len(read(f"{TREE}\n\n{TREE}\n", predictions=True, expected=2)) == 2
    assert len(read(f"{TREE}\n\n{TREE}\n\n", predictions=True, expected=3)) == 3


@pytest.mark.parametrize(
    "broken",
    [
        TREE[:-1],
        TREE + ")",
        f"{TREE[:-1]}\n{TREE})",
        "(ROOT\n  (S\n    (NN a)\n    (NN b))",
        "(ROOT\n  (S\n    (NN a)))\n    (NN b)\n    (NN c)))",
        "(ROOT\n  (NN a b))",
        "(ROOT (NN a) b)",
        "(ROOT (NN a (NN b)))",
        "(ROOT (NN a) (b))",
        "(ROOT (-LRB- () (NN a) (-RRB- )))",
        "(ROOT (NN a) ((NN b)))",
        "the dog barks",
    ],
)
def test_a_broken_tree_is_an_error_at_the_line_where_it_began(broken):
    with pytest.raises(InputError) as caught:
        read(f"{TREE}\n\n{broken}\n{TREE}")
    assert (caught.value.file, caught.value.line) == ("f.mrg", 3)
    assert caught.value.remedy


def test_leaf_quirks_are_settings_and_spare_predictions():
    settings = {
        "id_label": "ID",
        "drop_labels": ("CODE", "META"),
        "trace_words": r"0|\*.*",
        "lemma_separator": "-",
        "word_rewrites": (("<dash/>", "-"),),
        "tag_rewrites": (("2[12]$", ""),),
    }
    (sentence,) = read(
        "( (IP (CODE x) (C 0) (NUM 0-0) (N21 a<dash/>b-ab) (N c-d-c-d) (, -) (, ---)"
        " (NP (NP *T*-1) (META (NP (N e-e))))) (ID t,.1))",
        **settings,
    )
    text = "(ROOT (IP (NUM 0) (N a-b) (N c-d) (, -) (, -)))"
    assert (format_tree(sentence), sentence.attributes["sent_id"]) == (text, "t,.1")
    assert cleaned(text, predictions=True, **settings) == text


def test_a_marker_gives_its_function_only_to_the_sister_just_before_it():
    settings = {"function_markers": r"NP-\S+ \*", "trace_words": r"\*.*"}
    for before, after in {
        "(PP (NP (N a))) (NP-SBJ *)": "(PP-SBJ (NP (N a)))",
        "(PP (N a)) (NP-SBJ *pro*)": "(PP (N a))",
        "(PP (N a)) (N b) (NP-SBJ *)": "(PP (N a)) (N b)",
        "(PP (N a)) (IP (NP-SBJ *) (N b))": "(PP (N a)) (IP (N b))",
    }.items():
        assert cleaned(f"(ROOT {before})", **settings) == f"(ROOT {after})"


def test_unaries_collapse_below_the_root_and_above_the_tags():
    text = "(ROOT (S-ADV (VP (NP-SBJ (NP-TMP (NP a))))))"
    assert cleaned(text, collapse_unaries="same") == "(ROOT (S-ADV (VP (NP-SBJ-TMP (NP a)))))"
    assert cleaned(text, collapse_unaries="all") == "(ROOT (S+VP+NP-ADV-SBJ-TMP (NP a)))"


@pytest.mark.parametrize("mode", ["same", "all"])
@given(
    tree=st.recursive(
        st.just("(N-HD a)"),
        lambda inner: st.builds(
            lambda label, children: f"({label} {' '.join(children)})",
            st.sampled_from(["NP", "NP-A", "NP-B", "S", "S-A"]),
            st.lists(inner, min_size=1, max_size=2),
        ),
        max_leaves=8,
    )
)
def test_collapsing_commutes_with_stripping(tree, mode):
    bare = tree.replace("-A", "").replace("-B", "").replace("-HD", "")
    (sentence,) = read(tree, collapse_unaries=mode)
    assert [strip_functions(sentence, TreeSettings())] == read(bare, collapse_unaries=mode)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"\n# note\n{TREE}", "brackets"),
        ("(\n (S", "brackets"),
        ("(())", "brackets"),
        ("(UH oh)", "brackets"),
        ('<?xml version="1.0"?>', "tiger-xml"),
        ("<!-- note -->\n<corpus>", "tiger-xml"),
        ("%% note\n#BOS 1", "negra"),
        ("# text = (a (b\n1\t(\t_", None),
        ("( see above ) .", None),
        ("(see above) .", None),
        ("", None),
    ],
)
def test_formats_are_told_apart(text, expected):
    assert tree_format(text.split("\n")) == expected


def test_packed_files_and_standard_input_are_read(tmp_path, monkeypatch):
    packed = gzip.compress(TREE.encode("utf-16"))
    (tmp_path / "f.mrg.gz").write_bytes(packed)
    assert list(read_trees(tmp_path / "f.mrg.gz")) == read(TREE)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
    assert [format_tree(sentence) for sentence in read_trees("-")] == [TREE]


@pytest.mark.parametrize(
    "values",
    [
        {"function_separator": ""},
        {"trace_words": "("},
        {"tag_rewrites": [["a", r"\2"]]},
        {"word_rewrites": [["a"]]},
    ],
)
def test_faulty_settings_are_refused_by_name(values):
    with pytest.raises(InputError, match=next(iter(values))):
        build(TreeSettings, values)


def test_damaged_brackets_give_sound_trees_or_an_input_error():
    rng = random.Random(1)
    source = f"( (S (NP-1 (-NONE- *))\n (META (N m)) (VP (VP (V a-b)))) (ID 1))\n{TREE}"
    settings = {"drop_labels": ("META",), "id_label": "ID", "collapse_unaries": "all"}
    for _ in range(3000):
        text = list(source)
        for _ in range(rng.randint(1, 4)):
            text[rng.randrange(len(text))] = rng.choice(["", "(", ")", "()", " ", "\n", "-", "x"])
        try:
            sentences = read("".join(text), predictions=rng.random() < 0.5, **settings)
        except InputError:
            continue
        for sentence in filter(len, sentences):
            (again,) = read(format_tree(sentence), remove_indices=False)
            assert (again.words, again.brackets) == (sentence.words, sentence.brackets)
