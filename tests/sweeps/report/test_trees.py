"""Example trees, as SVG and in LaTeX."""

import dataclasses
import itertools
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsesweep.datasets.sentence import Bracket, Sentence
from parsesweep.sweeps.report.formats.trees import LATEX_PREAMBLE, DrawnTree, tree_latex, tree_svg
from tests.conftest import unavailable

KINDS = ("dependency", "constituency")
GOLD = Sentence(
    ("the", "dog", "barks"),
    ("D", "N", "V"),
    heads=(2, 3, 0),
    relations=("det", "nsubj", "root"),
    brackets=(Bracket("S", 0, 3), Bracket("NP", 0, 2), Bracket("VP", 2, 3)),
)
SIGNS = ("#", "&", "\\&", "]", ",", "=", "%", "<b>", "[x", "a_b^~$", "{", "|", '"č"', "\\\\", "")
NASTY = Sentence(
    SIGNS,
    SIGNS[::-1],
    heads=(2, 1, 3, 99, 0, 0, 5, 5, 6, 7, -1, 9, 12, 13, 14),
    relations=("discourse:filler", "parataxis:discourse", *SIGNS[:12], "\x00\x7f"),
    brackets=tuple(
        map(
            Bracket,
            ("S&#", "", "NP-SBJ-LONG", "]", ",=", "[%"),
            (0, 0, 0, 0, 2, 13),
            (9, 9, 1, 1, 5, 15),
        )
    ),
)


def elements(tree, name):
    return ElementTree.fromstring(tree_svg(tree)).findall(f"{{*}}{name}")


def words_of(tree):
    return [
        (e.text or "", float(e.get("x"))) for e in elements(tree, "text") if not e.get("font-size")
    ]


def labels_of(tree):
    return [e for e in elements(tree, "text") if e.get("font-size")]


def word_at(tree, x):
    return min(words_of(tree), key=lambda word: abs(word[1] - x))[0]


def arcs_drawn(tree):
    """Read back from the picture: the words at each arc's two ends, and whether it is dashed."""
    found = set()
    for path in (e for e in elements(tree, "path") if e.get("stroke")):
        end = re.match(r"M(\S+)", path.get("d"))[1]
        start = re.search(r"(\S+) \S+V0$", path.get("d"))
        head = start and word_at(tree, float(start[1]))
        found.add((head, word_at(tree, float(end)), "stroke-dasharray" in path.attrib))
    return found


@st.composite
def predictions(draw):
    """Any heads at all, and any well-nested brackets, with labels of every length."""
    size = draw(st.integers(1, 12))
    names = st.sampled_from(["obj", "reparandum", "parataxis:discourse", "NP-SBJ-TMP", "W" * 60])

    def column(cells):
        return tuple(draw(st.lists(cells, min_size=size, max_size=size)))

    spans = []
    for a, b in draw(st.lists(st.tuples(st.integers(0, size), st.integers(0, size)), max_size=20)):
        a, b = sorted((a, b))
        if a < b and not any(a < c < b < d or c < a < d < b for c, d in spans):
            spans.append((a, b))
    spans.sort(key=lambda span: (span[0], -span[1]))
    return Sentence(
        tuple(
            f"{stem}{n}" for n, stem in enumerate(column(st.sampled_from(["", "word", "日本語"])))
        ),
        column(names),
        heads=column(st.integers(-1, size + 1)),
        relations=column(names),
        brackets=tuple(Bracket(draw(names), *span) for span in spans),
    )


def box_of(label):
    x, y, size = (float(label.get(name)) for name in ("x", "y", "font-size"))
    half = float(label.get("textLength", size)) / 2
    return x - half, x + half, y - 0.75 * size, y + 0.2 * size


@given(predictions(), st.sampled_from(KINDS))
def test_labels_stay_apart_and_inside_and_words_stay_in_place(sentence, kind):
    tree = DrawnTree("a", sentence, kind, frozenset({0}), frozenset({0, 2}))
    boxes = [box_of(label) for label in labels_of(tree)]
    for a, b in itertools.combinations(boxes, 2):
        assert a[1] <= b[0] or b[1] <= a[0] or a[3] <= b[2] or b[3] <= a[2]
    _, top, width, _ = map(float, ElementTree.fromstring(tree_svg(tree)).get("viewBox").split())
    assert all(left >= 0 and right <= width and high >= top for left, right, high, _ in boxes)
    assert words_of(tree) == words_of(DrawnTree("b", Sentence(sentence.words), kind))


@given(predictions())
def test_each_word_gets_one_arc_from_its_head_and_only_wrong_ones_are_dashed(sentence):
    heads = dict(enumerate(sentence.words, 1))
    assert arcs_drawn(DrawnTree("a", sentence, "dependency", wrong=frozenset({1}))) == {
        (heads.get(head) if head != n + 1 else None, word, n == 1)
        for n, (word, head) in enumerate(zip(sentence.words, sentence.heads, strict=True))
    }


def test_a_missing_head_is_told_from_a_root():
    tree = DrawnTree("a", dataclasses.replace(GOLD, heads=(1, 9, 0)), "dependency")
    assert [label.text for label in labels_of(tree)] == ["? det", "? nsubj", "root"]


def test_right_to_left_words_are_drawn_from_the_right():
    hebrew = dataclasses.replace(GOLD, words=("א", "ב", "ג"))
    arcs, phrases = (DrawnTree("a", hebrew, k, frozenset({0}), frozenset({1})) for k in KINDS)
    assert arcs_drawn(arcs) == {("ב", "א", False), ("ג", "ב", True), (None, "ג", False)}
    for tree in (arcs, phrases):
        assert [word for word, _ in words_of(tree)] == ["ג", "ב", "א"]
        assert [word_at(tree, float(e.get("x"))) for e in elements(tree, "rect")] == ["א"]
    assert [label.text for label in labels_of(phrases)] == ["S", "VP", "V", "NP", "N", "D"]
    assert re.findall(r"(\w+)}}, phrase, wrong", tree_latex(phrases)) == ["NP"]


@pytest.mark.parametrize("kind", KINDS)
def test_users_text_stays_text_in_the_svg(kind):
    tree = DrawnTree('"><script>\x01', NASTY, kind)
    svg = ElementTree.fromstring(tree_svg(tree))
    assert svg.get("role") == "img" and svg.get("aria-label").startswith('"><script>')
    assert {e.tag.partition("}")[2] for e in svg.iter()} == {"svg", "path", "text"}
    assert not any("id" in e.attrib for e in svg.iter())
    assert tuple(word for word, _ in words_of(tree)) == SIGNS


def test_latex_has_the_arcs_and_the_brackets():
    arcs, phrases = (
        tree_latex(DrawnTree("a", GOLD, kind, frozenset({0}), frozenset({1}))) for kind in KINDS
    )
    assert re.findall(
        r"\\dep(?:edge|root)\[.*?(\w+) arc, edge h.*\]((?:{\d})+).*{(\w+)}}", arcs
    ) == [
        ("marked", "{2}{1}", "det"),
        ("wrong", "{3}{2}", "nsubj"),
        ("plain", "{3}", "root"),
    ]
    nesting = re.findall(r"[\[\]]|(?<={)[A-Za-z]+(?=}})|wrong", phrases)
    assert "".join(nesting) == "[[S[NPwrong[D[the]][N[dog]]][VP[V[barks]]]]]"


@pytest.mark.slow
def test_any_tree_compiles_and_those_of_one_sentence_are_equally_wide(tmp_path):
    packages = ["kpsewhich", "tikz-dependency.sty", "forest.sty", "environ.sty"]
    if not shutil.which("pdflatex") or subprocess.run(packages, capture_output=True).returncode:
        unavailable("needs pdflatex with tikz-dependency and forest")
    some = frozenset({0, 1, 2, 14})
    trees = [
        DrawnTree("a", sentence, kind, marks, marks)
        for kind in KINDS
        for sentence, marks in [(NASTY, some), (Sentence(SIGNS), frozenset())]
    ]
    measured = r"\sbox0{%s}\typeout{width=\the\wd0}\usebox0\par"
    body = "\n".join(measured % tree_latex(tree).strip() for tree in trees)
    lines = [r"\documentclass{article}", LATEX_PREAMBLE, r"\begin{document}", body]
    (tmp_path / "trees.tex").write_text("\n".join([*lines, r"\end{document}"]), encoding="utf-8")
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "-draftmode", "trees"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    log = (tmp_path / "trees.log").read_text(errors="replace")
    assert done.returncode == 0 and "Missing character" not in log, log[-2000:]
    widths = [float(width) for width in re.findall(r"width=([\d.]+)pt", log)]
    assert widths[0::2] == pytest.approx(widths[1::2], abs=1) and len(widths) == 4
