"""Patterns as people type them."""

import contextlib
import dataclasses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsesweep.infra.errors import InputError
from parsesweep.stats.scoring.patterns.language import parse_pattern
from parsesweep.stats.scoring.patterns.regexes import from_ocaml, whole_matches

CLEAN = 'pattern { V -[obj]-> N; N [form="č"] } without { N -> D }'


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace('"č"', "“č”"),
        CLEAN.replace('"č"', "„č“"),
        CLEAN.replace('"č"', "c\u030c"),
        CLEAN.replace("-", "–"),
        CLEAN.replace("->", "→"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace(" ", ""),
        CLEAN.replace(";", "\r\n").replace(" }", "; }"),
        CLEAN.replace("; ", " % the object's form }\r"),
        CLEAN.replace("obj", '"obj"').replace("V", "e: V"),
        CLEAN.replace(";", "} pattern {"),
        "\ufeff" + CLEAN,
        'V -[obj]-> N; N.form = "č" without { N -> D }',
    ],
)
def test_other_spellings_give_the_same_pattern(typed):
    pattern = parse_pattern(typed)
    assert pattern.text == typed
    assert {dataclasses.replace(pattern, text=CLEAN)} == {parse_pattern(CLEAN)}


@pytest.mark.parametrize(
    ("marked", "says"),
    [
        ("pattern { A [] } ¦with { A -> B }", "with is not supported"),
        ("A -> B ¦with { A -> C }", "with is not supported"),
        ("¦global { is_projective }", "global is not supported"),
        ("pattern { ¦global.is_tree }", "global is not supported"),
        ("pattern { A []; ¦meta.speaker = x }", "meta is not supported"),
        ("pattern { A [] } ¦commands { del_node A }", "commands is not supported"),
        ("¦rule r { pattern { A [] } }", "rule is not supported"),
        ("pattern { A ¦->> B }", "->> is not supported"),
        ("pattern { e: A -> B; f: C -> D; e ¦>< f }", ">< is not supported"),
        ("pattern { e: A -> B; f: C -> D; ¦e << f }", "comparing edges is not supported"),
        ("pattern { e: A -> B; f: C -> D; e ¦<> f }", "<> between edges"),
        ("pattern { e: A -> B; f: C -> D; e.¦label = f.label }", "label is not supported"),
        ("pattern { A -> B; ¦delta(A, B) > 2 }", "delta is not supported"),
        ("pattern { A -> B; ¦length(A,B) = 2 }", "length is not supported"),
        ("pattern { A -> B¦$ }", "$ is not supported"),
        ("pattern { A []; A.lemma = ¦lex.verb }", "lexicon is not supported"),
        ("pattern { A []; B []; A.¦__id__ < B.__id__ }", "__id__ is not supported"),
        ("pattern { A []; A.Person ¦< 3 }", "by size is not supported"),
        ("pattern { A -[¦E:nsubj]-> B }", "enhanced dependencies are not supported"),
        ("pattern { A -[¦deprel=obj]-> B }", "Write -[obj]->"),
        ("pattern { A [¦UPOS=NOUN] }", "Write upos"),
        ("pattern { A [¦deprel=obj] }", "on an edge"),
        ("pattern { A [upos=¦noun] }", "Write NOUN"),
        ("pattern { A [upos¦!=NOUN] }", "= or <>"),
        ("pattern { A [Number¦[psor]=Sing] }", "Number__psor"),
        ("pattern { A [form=¦'a'] }", "double quotes"),
        ('pattern { A [form=¦"a] }', "quote is never closed"),
        ("pattern { A [upos=X ¦Case=Nom] }", "a comma or ]"),
        ('pattern { A [form=¦re"a|b"] }', "| as a plain character"),
        (r'pattern { A [form=¦re"\(a\)\1"] }', r"does not support \1"),
        ("pattern { A [form=¦/(?=a)/] }", "Invalid regular expression"),
        ("pattern { A [form=¦/a)(b/] }", "Invalid regular expression"),
        ("pattern { A -[acl¦*]-> B }", "expected ]->"),
        ("pattern { A -[obj¦,iobj]-> B }", "obj|iobj"),
        ("pattern { A ¦-obj-> B }", "-[label]->"),
        ("pattern { A ¦<-[obj]- B }", "from the head"),
        ("pattern { A -> B ¦-> C }", "A -> B; B -> C"),
        ("pattern { A -> B¦, B -> C }", "with ; or a new line"),
        ("pattern { A -> B; ¦a << B }", "no node is called a"),
        ("A [] without { A -> X } without { A < ¦X }", "no node is called X"),
        ("pattern ¦{ A -> B", "never closed"),
        ("pattern ¦{ A -> B without { B -> C }", "never closed"),
        ("pattern { A -> B } ¦}", "closes nothing"),
        ("pattern { A [] } without { ¦}", "empty"),
        ("¦Pattern { A [] }", "expected pattern or without"),
        ("¦without { A [] }", "no pattern block"),
        ("nsubj¦", "but it ends"),
        ("¦", "no pattern block"),
    ],
)
def test_an_error_names_its_cause_and_points_at_it(marked, says):
    with pytest.raises(InputError) as raised:
        parse_pattern(marked.replace("¦", ""))
    assert says in str(raised.value) and raised.value.remedy
    _, line, caret, place = raised.value.cause.split("\n")
    assert place == f"at column {marked.index('¦') + 1} of the pattern"
    assert line[caret.index("^") :].startswith(marked.partition("¦")[2][:20])


def test_the_caret_allows_for_lines_tabs_and_wide_letters():
    with pytest.raises(InputError) as raised:
        parse_pattern('pattern {\n\tA [form="日本", pos=X]\n}')
    assert raised.value.cause.split("\n")[1:] == [
        '     A [form="日本", pos=X]',
        "                     ^",
        "at line 2, column 16 of the pattern",
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [("A [];" * 2001, "10,005 characters"), ("".join(f"N{n} [];" for n in range(21)), "21 nodes")],
    ids=["characters", "nodes"],
)
def test_a_huge_pattern_is_refused(text, says):
    with pytest.raises(InputError, match=says):
        parse_pattern(text)


def test_only_lemmas_and_feats_are_morphology():
    assert not parse_pattern("A -[1=obj]-> B; B [upos=X, form=a, xpos]").needs_morphology
    for clause in ("B [lemma=a]", "B []|[!Case]", "A.form = B.lemma"):
        assert parse_pattern(f"A -> B without {{ {clause} }}").needs_morphology


def test_ocamls_regular_expressions_keep_their_meaning():
    texts = ["ab", "b", "abb", "(", "\\", "a.", "čb"]
    for source, expected in {
        r"\(a\|č\)b": ["ab", "čb"],
        r"a\|b": ["b"],
        r"[(\]": ["(", "\\"],
        r"a\.": ["a."],
        "[^a]?b+": ["b", "čb"],
    }.items():
        matches = whole_matches(from_ocaml(source), texts)
        assert [text for text, match in zip(texts, matches, strict=True) if match] == expected


@settings(max_examples=300)
@given(
    st.integers(0, 90),
    st.integers(0, 3),
    st.text('{}[]()"/\\|*.;:=<>-!^%$\n re1é\udcff', max_size=3),
)
def test_a_slip_of_the_hand_never_gives_a_traceback(at, lost, typed):
    text = 'pattern { e: V -[1=obj]-> N; N [form=re"a.*"]|[lemma=/b/i]; V.Case <> N.Case; V << N }'
    with contextlib.suppress(InputError):
        assert parse_pattern(text[:at] + typed + text[at + lost :]).counted
