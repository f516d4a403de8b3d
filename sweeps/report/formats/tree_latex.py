"""A tree for the packages tikz-dependency and forest. Its look is set by styles in the preamble."""

from collections.abc import Iterator, Sequence

from .table_writer import latex_text
from .tree_layout import ROW, Arc, Cell, Phrase, Text, all_phrases

_POINTS = 0.64
"""To a pixel, so that words have 9 points."""
_LABEL_SCALE = 0.7
"""By which tikz-dependency shrinks a label, and every length inside it."""
LATEX_PREAMBLE = r"""% Example trees. Wrong arcs and brackets are dashed.
\usepackage{graphicx,tikz-dependency,forest}
\definecolor{treemarked}{HTML}{0072B2}
\definecolor{treewrong}{HTML}{D55E00}
\newcommand{\treefont}{\fontsize{9}{10}\selectfont}
% \treefit{width}{text} condenses a text that is too wide.
\newsavebox{\treebox}
\newcommand{\treefit}[2]{\sbox{\treebox}{\strut#2}%
  \ifdim\wd\treebox>#1\resizebox{#1}{\height}{\usebox{\treebox}}\else\usebox{\treebox}\fi}
\newcommand{\treeword}[2]{\makebox[#1]{\treefit{\dimexpr#1-4pt\relax}{#2}}}
\newcommand{\treemarked}[1]{{\setlength{\fboxsep}{1.5pt}%
  \smash{\colorbox{treemarked!20}{\vphantom{Ay}#1}}}}
% \treelabel{shift}{width}{text} is one line of an arc's label.
\newcommand{\treelabel}[3]{\makebox[0pt]{\hspace{#1}\treefit{#2}{#3}\hspace{-#1}}}
\depstyle{tree arcs}{font=\treefont, edge slant=0pt, edge horizontal padding=0pt,
  text style={inner sep=0pt, outer sep=0pt, text height=8pt, text depth=3pt},
  edge style={black!70},
  label style={draw=none, fill=none, anchor=south, inner sep=0pt, text height=, text depth=}}
\depstyle{plain arc}{rounded corners=3pt}
\depstyle{marked arc}{edge style={treemarked, line width=1pt}, label style={text=treemarked}}
\depstyle{wrong arc}{edge style={treewrong, dash pattern=on 2.5pt off 1.5pt, line cap=butt},
  label style={text=treewrong}}
\forestset{
  tree phrases/.style={for tree={font=\treefont, inner sep=0pt, outer sep=0pt, anchor=base,
    parent anchor=south, child anchor=north, edge={black!70}}},
  place/.style 2 args={before drawing tree={x=#1, y=#2}},
  phrase/.style={font=\fontsize{7}{8}\selectfont, inner xsep=1.5pt, inner ysep=0.5pt},
  tag/.style={font=\fontsize{6}{8}\selectfont, text=black!75, for children={edge={black!30}}},
  wrong phrase/.style={text=treewrong, draw=treewrong, dash pattern=on 2pt off 1pt,
    for children={edge={treewrong, dash pattern=on 2.5pt off 1.5pt}}}}"""
_NO_TREE = r"\textit{no tree}"


def arcs_latex(cells: Sequence[Cell], arcs: Sequence[Arc]) -> str:
    lines = [r"\begin{deptext}", " \\&\n".join(map(_word, cells)) + r" \\", r"\end{deptext}"]
    lines += [_arc(arc, cells) for arc in arcs]
    if not arcs:
        lines.append(rf"\node[anchor=south west] at (\matrixref.north west) {{{_NO_TREE}}};")
    return "\n".join([r"\begin{dependency}[tree arcs]", *lines, r"\end{dependency}"]) + "\n"


def _arc(arc: Arc, cells: Sequence[Cell]) -> str:
    options = ["plain arc", *["marked arc"] * arc.marked, *["wrong arc"] * arc.wrong]
    middle = (arc.start + arc.end) / 2
    label = r"\\[-5pt]".join(
        rf"\treelabel{{{_length((line.x - middle) / _LABEL_SCALE)}}}"
        rf"{{{_length((line.width + 2) / _LABEL_SCALE)}}}{{{_text(line.text)}}}"
        for line in arc.lines
    )
    label = rf"\shortstack{{{label}}}" if len(arc.lines) > 1 else label
    if arc.head is None:  # its height counts from the middle of the word
        options.append(f"edge height={_length(arc.height + 5.5 / _POINTS)}")
        return rf"\deproot[{', '.join(options)}]{{{arc.dependent + 1}}}{{{label}}}"
    options += [
        f"edge height={_length(arc.height)}",
        f"edge start x offset={_length(arc.start - cells[arc.head].word.x)}",
        f"edge end x offset={_length(arc.end - cells[arc.dependent].word.x)}",
    ]
    return rf"\depedge[{', '.join(options)}]{{{arc.head + 1}}}{{{arc.dependent + 1}}}{{{label}}}"


def phrases_latex(cells: Sequence[Cell], tops: Sequence[Phrase]) -> str:
    rows = max((phrase.depth + 1 for phrase in all_phrases(tops)), default=0)

    def word(cell: Cell) -> str:
        return f"[{{{_word(cell)}}}, {_place(cell.word.x, 0)}]"

    def lines_of(phrase: Phrase) -> Iterator[str]:
        style = "tag" if phrase.word is not None else "phrase" + ", wrong phrase" * phrase.wrong
        place = _place(phrase.label.x, ROW * (rows - phrase.depth))
        opening = f"{' ' * phrase.depth}[{{{_fitted(phrase.label)}}}, {style}, {place}"
        if phrase.word is not None:
            yield f"{opening} {word(cells[phrase.word])}]"
        else:
            yield opening
            for child in phrase.children:
                yield from lines_of(child)
            yield " " * phrase.depth + "]"

    lines = [line for top in tops for line in lines_of(top)]
    if not tops:
        lines = [f"[{{{_NO_TREE}}}, anchor=base west, {_place(0, ROW * 0.7)}]", *map(word, cells)]
    top = f"[, phantom, {_place(0, 0)}"  # a prediction may have several topmost phrases
    return "\n".join([r"\begin{forest} tree phrases", top, *lines, "]", r"\end{forest}"]) + "\n"


def _place(x: float, y: float) -> str:
    return f"place={{{_length(x)}}}{{{_length(y)}}}"


def _fitted(label: Text) -> str:
    return rf"\treefit{{{_length(label.width + 2)}}}{{{_text(label.text)}}}"


def _word(cell: Cell) -> str:
    text = _text(cell.word.text)
    text = rf"\treemarked{{{text}}}" if cell.marked else text
    return rf"\treeword{{{_length(cell.width)}}}{{{text}}}"


def _text(text: str) -> str:
    r"""In tikz-dependency, `\&` parts the words."""
    return latex_text(text).replace(r"\&", r"\symbol{38}")


def _length(pixels: float) -> str:
    return f"{round(pixels * _POINTS, 1) + 0:g}pt"
