"""Null studies through `compare`, on the built-in parsers' output. `planted` adds the effects."""

import dataclasses
import random
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import parsesweep
from benchmarks.verdicts.corpus import labelled, some_documents, write
from benchmarks.where.outputs import SEEDS, Outputs
from parsesweep.datasets.readers.trees import format_tree
from parsesweep.datasets.sentence import Sentence
from parsesweep.sweeps.report.build import Report

POOLED = ("sl_rog", "pcm_nsc", "fr_rhapsodie", "da_cdt")
SPOILT, RENAMED = ("obj", "dobj", "object", "IP"), ("advmod", "mod", "modifier", "PP")
"""The relations, the construction and the label in which an effect is planted."""
LOSS, GAP, LESS_USED = 0.3, 0.3, 0.4
"""A system, or a group, gets so many of the SPOILT wrong. A group lacks so many of the RENAMED."""
NAMED = {
    "object": "pattern { V -[1=obj|dobj]-> O }",
    "modifier": "pattern { V -[1=advmod|mod]-> A }",
    "adnominal_clause": "pattern { N -[1=acl|rel]-> V }",
    "coordination": "pattern { H -[1=conj|cc|coord]-> X }",
    "pronoun_subject": "pattern { V -[1=nsubj|subj]-> S; S [upos=PRON|PP] }",
}
_RUNS = 3
_BRACKET_IDS = {
    "trees": {"id_label": "ID"},
    "derive": {
        "text": {"from": "sent_id", "pattern": "@(.*)@"},
        "label": {"from": "sent_id", "pattern": "^(.*?)@"},
    },
    "document": "text",
}


def systems(
    outputs: Outputs,
    folder: Path,
    rng: random.Random,
    planted: bool,
    treebanks: Sequence[str],
    size: int = 1200,
    unlike: bool = False,
    runs: int = _RUNS,
    parser: str = "",
    ids: bool = True,
) -> Report:
    """Some seeds of one parser against as many others.

    If `unlike`, two parsers change sides at random from document to document.
    """
    for name in treebanks:
        gold = some_documents(outputs.parts(name)[1], size, rng)
        seeds = rng.sample(SEEDS, 2 * runs)
        swapped = {text: rng.random() < 0.5 for text in sorted({s.document for s in gold})}
        _write(folder / "gold" / name, gold, ids)
        for place, seed in enumerate(seeds):
            side, found = "ab"[place >= runs], []
            for s in gold:
                other = unlike and swapped[s.document] == (side == "a")
                parse = outputs.parses(name, "graph" if other else parser or _parser(s), seed)[
                    id(s)
                ]
                found.append(changed(parse, SPOILT, LOSS * (planted and side == "b"), rng.random))
            _write(folder / side / name / str(seed), found)
    return _compare(folder, "ab", gold)


def groups(
    outputs: Outputs,
    folder: Path,
    rng: random.Random,
    planted: bool,
    treebanks: Sequence[str],
    size: int = 2500,
    unequal: bool = False,
    more: str = "",
) -> Report:
    """Labels are dealt at random to the documents, and three seeds of one parser are scored.

    If `unequal`, one group has only half of its documents, and the first 8 sentences of each.
    The group a is dealt again among itself and the `more`.
    """
    for name in treebanks:
        chosen = some_documents(outputs.parts(name)[1], size, rng)
        pairs = list(zip(chosen, labelled(chosen, rng, "document"), strict=True))
        if unequal:
            texts = list(dict.fromkeys(own.document for _, own in pairs if own.group == "b"))
            room = dict.fromkeys(texts[::2], 8)
            pairs = [p for p in pairs if p[1].group == "a" or _take(room, p[1].document)]
        if more:
            dealt = {s.document: rng.choice("a" + more) for s in chosen}
            pairs = [
                (s, own if own.group == "b" else dataclasses.replace(own, group=dealt[s.document]))
                for s, own in pairs
            ]
        draws = {id(s): rng.random() for s, _ in pairs}

        def used(tree: Sentence, s: Sentence, own: Sentence, draws: Mapping = draws) -> Sentence:
            share = LESS_USED * (planted and own.group == "b")
            return changed(tree, RENAMED, share, lambda: draws[id(s)])

        gold = [used(own, s, own) for s, own in pairs]
        _write(folder / "gold" / name, gold, ids=True)
        for seed in rng.sample(SEEDS, _RUNS):
            parses = outputs.parses(name, _parser(chosen[0]), seed)
            found = [
                changed(used(parses[id(s)], s, own), SPOILT, share, rng.random)
                for s, own in pairs
                for share in [GAP * (planted and own.group == "b")]
            ]
            _write(folder / "a" / name / str(seed), found)
    return _compare(folder, "a", gold, group="label")


def changed(
    tree: Sentence, names: Sequence[str], share: float, draw: Callable[[], float]
) -> Sentence:
    """With another relation or label for this share of those that have one of these."""

    def label(name: str) -> str:
        base = name.partition(":")[0]
        return f"{base}x" if base in names and draw() < share else name

    if not share:
        return tree
    if tree.brackets:
        brackets = tuple(one._replace(label=label(one.label)) for one in tree.brackets)
        return dataclasses.replace(tree, brackets=brackets)
    return dataclasses.replace(tree, relations=tree.relations and tuple(map(label, tree.relations)))


def _take(room: dict[str, int], document: str) -> bool:
    room[document] = room.get(document, 0) - 1
    return room[document] >= 0


def _parser(gold: Sentence) -> str:
    return "pcfgla" if gold.brackets else "transition"


def _write(stem: Path, trees: Sequence[Sentence], ids: bool = False) -> None:
    if trees[0].heads:
        write(stem.with_suffix(".conllu"), trees, ["newdoc id"] if ids else [])
        return
    lines = [format_tree(tree) for tree in trees]
    if ids:
        names = (f"{tree.group}@{tree.document}@{n}" for n, tree in enumerate(trees))
        lines = [f"{line[:-1]} (ID {name}))" for line, name in zip(lines, names, strict=True)]
    stem.parent.mkdir(parents=True, exist_ok=True)
    stem.with_suffix(".mrg").write_text("\n".join(lines) + "\n", encoding="utf-8")


def _compare(folder: Path, sides: str, gold: Sequence[Sentence], **terms: str) -> Report:
    files = sorted((folder / "gold").iterdir())
    found = {name: folder / name / ("{treebank}" if files[1:] else "*") / "*" for name in sides}
    settings = _BRACKET_IDS if gold[0].brackets else {"constructions": NAMED}
    return parsesweep.compare(files, found, folder / "out", settings, examples=False, **terms)
