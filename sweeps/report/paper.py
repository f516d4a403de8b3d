"""`report/paper/`: the findings' tables and figures, the methods, and a main.tex that sets them."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from .contents import Section
from .first_screen import FirstScreen
from .formats.figure import COLUMN_WIDTH, Figure
from .formats.figure_writer import Drawn
from .formats.table import Table
from .formats.table_writer import (
    frame_as_latex,
    latex_float,
    latex_name,
    latex_text,
    pages_of,
    to_latex,
)
from .formats.trees import LATEX_PREAMBLE, tree_latex
from .sections.examples import TreeFigure

FOLDER = "paper"
_LONGEST_WORD, _WORDS_A_COLUMN = 24, 7
_IF_TREES = r"\IfFileExists{tikz-dependency.sty}{\IfFileExists{forest.sty}{%s}{}}{}"
_FITTED = r"""% \fitted{tree} shrinks a tree that is too wide or too high for its float.
\newsavebox{\fitbox}
\newcommand{\fitted}[1]{\sbox{\fitbox}{#1}%
  \ifdim\wd\fitbox>\linewidth\sbox{\fitbox}{\resizebox{\linewidth}{!}{\usebox{\fitbox}}}\fi
  \ifdim\dimexpr\ht\fitbox+\dp\fitbox>0.25\textheight
  \resizebox*{!}{0.25\textheight}{\usebox{\fitbox}}\else\usebox{\fitbox}\fi}"""
_PREAMBLE = r"""% Compile with pdflatex, or with lualatex for names outside the Latin script.
% With acl.sty beside it, this is set in the ACL's style; without, on a page of the same size.
\documentclass[11pt,twocolumn]{article}
\usepackage{iftex}
\IfFileExists{acl.sty}{\usepackage{times}\usepackage{acl}}{%
  \usepackage[a4paper,margin=2.5cm,columnsep=0.6cm]{geometry}}
\usepackage{array,booktabs,graphicx,longtable}
\renewcommand{\dbltopfraction}{0.9}
\setcounter{dbltopnumber}{4}
\makeatletter
\setlength{\@fptop}{0pt}\setlength{\@fpsep}{16pt}
\setlength{\@dblfptop}{0pt}\setlength{\@dblfpsep}{16pt}
\makeatother
\emergencystretch=3em"""
_MORE_LETTERS = r"""% pdflatex stops at a letter that it lacks, so each gets a stand-in.
\DeclareTextAccentDefault{\k}{T1}
\makeatletter
\@tfor\letter:=\dh\DH\th\TH\dj\DJ\ng\NG\guillemetleft\guillemetright\guilsinglleft\guilsinglright
  \quotedblbase\quotesinglbase\do{\expandafter\DeclareTextSymbolDefault\letter{T1}}
\newcommand{\standin}[2]{\ifPDFTeX
  \@ifundefined{u8:\detokenize{#1}}{\DeclareUnicodeCharacter{#2}{[U+#2]}}{}\fi}
\makeatother"""


def paper_files(
    screen: FirstScreen,
    exhibits: Sequence[Table | Figure],
    methods: Sequence[str],
    settings: Table,
    drawn: Mapping[str, Drawn],
    trees: Sequence[TreeFigure] = (),
    cost: Section | None = None,
) -> dict[str, bytes]:
    """By their paths in the report's folder. `drawn` holds the figures by name."""
    floats: dict[str, str] = {}
    pictures = {}
    for item in exhibits:
        if isinstance(item, Table):
            floats |= {stem_of(page): to_latex(page) for page in pages_of(item)}
        else:
            name = stem_of(item)
            floats[name], pictures[f"{name}.pdf"] = figure_latex(item), drawn[item.name].pdf
    pointer = r" Table~\ref{tab:settings} gives every setting."
    signature = rf"\footnote{{{latex_text(settings.signature)}}}"
    texts = floats | {
        "methods": "\n\n".join(map(latex_text, methods)) + pointer + signature + "\n",
        "results": _results(screen),
        "settings": _settings(settings),
    }
    if trees:
        texts["examples"] = "\n".join(examples_latex(one, n) for n, one in enumerate(trees, 1))
        texts["examples-preamble"] = f"{LATEX_PREAMBLE}\n{_FITTED}\n"
    if cost:
        texts["cost"] = _cost(cost)
    texts["main"] = _main(screen.title, list(floats), texts)
    files = {f"{name}.tex": text.encode() for name, text in texts.items()} | pictures
    return {f"{FOLDER}/{name}": content for name, content in files.items()}


def _main(title: str, floats: Sequence[str], texts: Mapping[str, str]) -> str:
    all_text, has_trees = "".join(texts.values()), "examples" in texts
    stand_ins = [
        rf"\standin{{{letter}}}{{{ord(letter):04X}}}"
        for letter in sorted({*title, *all_text})
        if not letter.isascii()
    ]
    lines = [_PREAMBLE, *([_MORE_LETTERS, *stand_ins] if stand_ins else [])]
    lines += [_IF_TREES % r"\input{examples-preamble}"] * has_trees
    lines += [rf"\title{{{latex_text(title)}}}", r"\author{}", r"\date{}", ""]
    lines += [r"\begin{document}", r"\maketitle", r"\section{Methods}", r"\input{methods}"]
    lines += [r"\section{Results}", r"\input{results}", *(rf"\input{{{name}}}" for name in floats)]
    lines += [_IF_TREES % r"\input{examples}"] * has_trees
    lines += [r"\onecolumn", r"\appendix", r"\section{Settings}", r"\input{settings}"]
    lines += [r"\section{Search and cost}", r"\input{cost}"] * ("cost" in texts)
    return "\n".join([*lines, r"\end{document}"]) + "\n"


def _results(screen: FirstScreen) -> str:
    lines = [r"Figure~\ref{fig:forest} shows the findings."] if screen.forest else []
    lines += [latex_text(sentence.text) for sentence in screen.answers]
    lines += [latex_text(screen.chosen)] if screen.chosen else []
    if screen.warnings:
        lines += ["", r"\paragraph{Limitations}"]
        lines += [latex_text(warning.text.replace("`", "")) for warning in screen.warnings]
    return "\n".join(lines) + "\n"


def _cost(section: Section) -> str:
    tables = (item for item in section.items if isinstance(item, Table))
    return "\n\n".join([*map(latex_text, section.remarks), *map(to_latex, tables)]) + "\n"


def stem_of(item: Table | Figure) -> str:
    """Of its files in a paper, in letters that LaTeX takes."""
    return f"{'table' if isinstance(item, Table) else 'figure'}-{latex_name(item.name)[:120]}"


def figure_latex(figure: Figure) -> str:
    """The float that includes its PDF."""
    body = [rf"\includegraphics{{{stem_of(figure)}.pdf}}"]
    caption = latex_text(f"{figure.title}. {figure.caption}")
    return latex_float("figure", body, caption, figure.name, figure.width > COLUMN_WIDTH)


def examples_latex(figure: TreeFigure, number: int) -> str:
    """A float for each sentence, so that an author can take one. `number` is for their labels."""
    floats = []
    for place, trees in enumerate(figure.sentences, 1):
        body = [
            rf"\fitted{{{tree_latex(tree).strip()}}}"
            rf"\par{{\small {latex_text(tree.title)}}}\par\medskip"
            for tree in trees
        ]
        caption = figure.title + (f". {figure.caption}" if place == 1 else ", continued.")
        name, wide = f"example-{number}-{place}", len(trees[0].sentence) > _WORDS_A_COLUMN
        floats.append(latex_float("figure", body, latex_text(caption), name, wide))
    return "\n".join(floats)


def _settings(table: Table) -> str:
    """A part's settings run on in one cell, so that the appendix stays short."""
    parts: dict[str, list[str]] = {}
    for part, name, value in table.rows:
        parts.setdefault(part.text, []).append(f"{name.text} = {value.text}")
    rows = [
        (rf"\addlinespace {_breakable(part)}", _breakable("; ".join(own)))
        for part, own in parts.items()
    ]
    widths = (rf">{{\raggedright\arraybackslash}}p{{{share}\linewidth}}" for share in (0.17, 0.77))
    longtable = frame_as_latex(
        pd.DataFrame(rows, columns=["Part", "Settings"]),
        longtable=True,
        column_format="".join(widths),
        caption=f"{latex_text(table.title)}.",
        label="tab:settings",
    )
    return f"% {table.signature}\n{{\\small\n{longtable}}}\n"


def _breakable(text: str) -> str:
    """A checksum or a path may break."""
    pieces = re.findall(rf"(?s).*?\S{{{_LONGEST_WORD}}}|.+", text)
    return r"\allowbreak{}".join(map(latex_text, pieces))
