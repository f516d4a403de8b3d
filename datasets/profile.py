"""What a treebank and its splits hold, as plain values for the plan and the report."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from .catalog import catalog_entry
from .labels import function_labels, strip_functions
from .partition import PARTS
from .sentence import Sentence, Tally
from .splits import Split
from .treebank import Treebank
from .treebank_spec import ALL


def profile_treebank(treebank: Treebank, tally: Tally) -> dict[str, Any]:
    spec, sentences = treebank.spec, treebank.sentences
    groups = {name: [s for s in sentences if s.group == name] for name in treebank.groups}
    entry = catalog_entry(spec.catalog) if spec.catalog else None
    profile = {
        "language": treebank.language,
        "kinds": treebank.kinds,
        "generated": spec.generated is not None,
        "credit": entry and f"{entry.citation} Licence: {entry.licence}.",
        "groups": treebank.groups,
        "split_by": "the given files" if treebank.given else treebank.split_by,
        "train_sentences": spec.train_sentences,
        "tally": dict(treebank.tally + tally),
        "raw": {name: _sizes(found) for name, found in (groups or {ALL: sentences}).items()},
        "splits": [],
    }
    if "constituency" in treebank.kinds:
        stripped = (strip_functions(sentence, spec.trees) for sentence in sentences)
        profile["tags"] = len({tag for sentence in stripped for tag in sentence.tags or ()})
        profile["functions"] = len(function_labels(sentences, spec.trees))
        profile["trees"] = dataclasses.asdict(spec.trees)
    return profile


def profile_split(split: Split) -> dict[str, Any]:
    sizes = {p: {name: _sizes(found) for name, found in getattr(split, p).items()} for p in PARTS}
    return sizes | {"tally": dict(split.tally)}


def _sizes(sentences: Sequence[Sentence]) -> dict[str, int]:
    return {
        "sentences": len(sentences),
        "tokens": sum(map(len, sentences)),
        "authors": len({sentence.author for sentence in sentences} - {None}),
    }
