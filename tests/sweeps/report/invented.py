"""Reports of studies whose scores are drawn at random around known accuracies."""

import dataclasses
import html
import io
import re

import numpy as np
from rich.console import Console

import parsesweep
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.sweeps.commands.terminal import show_report
from tests.sweeps.support import invent_results, planned_store

GROUPS = """name = "groups"
margin = 1.0
design = "halves"
repeats = 2
[treebanks.toy]
generated = { sentences = 400, authors = 80 }
[grid]
architecture = "transition"
"""
SETTINGS = """name = "settings"
margin = 0.5
[grid]
architecture = "transition"
seed = [1, 2, 3]
"""


def write_treebanks(folder, count, genres=0, sentences=120):
    """Without gender. Returns their tables for a study file."""
    for number in range(1, count + 1):
        trees = []
        settings = GeneratedSettings(sentences=sentences, authors=sentences // 2, seed=number)
        for place, sentence in enumerate(generate(settings)):
            known = {"author": sentence.attributes["author"]}
            known |= {"genre": f"genre{place // 2 % genres}"} if genres else {}
            trees.append(format_conll(dataclasses.replace(sentence, attributes=known)))
        (folder / f"{number}.conllu").write_text("".join(trees))
    group = 'author = "author"\n' + ('group = "genre"\n' if genres else "")
    return "".join(f'[treebanks.t{n}]\nfiles = "{n}.conllu"\n{group}' for n in range(1, count + 1))


def store_of(folder, text, accuracy, *changes, skip=lambda trial: False):
    """Each word counts a hundred times, so that small sets give sharp answers."""
    rng = np.random.default_rng(0)

    def draw(axes, sentences):
        words = np.array(list(map(len, sentences)))
        return 100 * words, 100 * words, rng.binomial(100 * words, accuracy(axes, words))

    plan, store = planned_store(folder, *changes, text=text)
    invent_results(plan, store, draw, skip)
    return plan, store


def report_of(*arguments, **options):
    _, store = store_of(*arguments, **options)
    return parsesweep.report(store.root)


def printed(report, width=160, **options):
    console = Console(file=io.StringIO(), width=width, markup=False, soft_wrap=True)
    show_report(report, console, **options)
    return console.file.getvalue()


def first_screen(report):
    """The page's text above its folded sections."""
    header = re.search(r"(?s)<header>(.*)</header>", report.page.read_text())[1]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", header)).split())
