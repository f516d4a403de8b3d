"""Tables of the data, and of all that was left out or changed in it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ....datasets.corpus.spec import ALL, PARTS
from ....stats.inference.audit import mean_length
from ..render.table import MISSING, Table, columns, entries, extent, number

Profiles = Mapping[str, Mapping[str, Any]]
"""By treebank, as `datasets.profile` makes them."""

_SIZES = ("sentences", "tokens")


def by_balance(profile: Mapping[str, Any]) -> dict[str, list[Mapping[str, Any]]]:
    splits: dict[str, list[Mapping[str, Any]]] = {}
    for split in profile["splits"]:
        splits.setdefault(split["balance"], []).append(split)
    return splits


def data_summary(treebanks: Profiles) -> dict[str, Any]:
    """Treebank, then `raw` or a balance method (its first split), then group, then sizes.

    Beside them, `expected` compares the counts that the study gives with those found.
    """
    summary: dict[str, Any] = {}
    for name, profile in treebanks.items():
        summary[name] = {"raw": profile["raw"]}
        if "expected" in profile:
            summary[name]["expected"] = profile["expected"]
        for balance, (split, *_) in by_balance(profile).items():
            summary[name][balance] = {
                group: {size: sum(split[part][group][size] for part in PARTS) for size in _SIZES}
                | {part: split[part][group] for part in PARTS}
                for group in profile["raw"]
            }
    return summary


def data_table(treebanks: Profiles) -> Table:
    rows, notes = [], []
    for name, profile in treebanks.items():
        for group, raw in profile["raw"].items():
            length = number(raw["tokens"] / raw["sentences"])
            authors = extent([raw["authors"]] if raw["authors"] else [])
            rows.append([*entries(name, "raw", group, raw["sentences"]), length, authors])
            rows[-1] += [MISSING] * 4
        for balance, splits in by_balance(profile).items():
            groups = [
                group for group in splits[0]["train"] if group != ALL or not profile["groups"]
            ]
            rows += [entries(name, balance, group) + _sizes(splits, group) for group in groups]
        origin = "Generated data." if profile["generated"] else profile["credit"] or ""
        if profile["splits"]:
            notes.append(f"{name} is split by {profile['split_by']}. {origin}".strip())
        if "expected" in profile:
            notes.append(_against_expected(name, profile["expected"]))
        if any(splits[1:] for splits in by_balance(profile).values()):
            notes.append(f"Ranges span the splits of {name}.")
    header = columns("treebank", "balance", "group", "sentences", "mean length", "authors", *PARTS)
    return Table("data", "Data", [*header, ("", "test authors")], rows, 3, notes)


def _against_expected(treebank: str, expected: Mapping[str, Mapping[str, Any]]) -> str:
    counts = ", ".join(
        f"{name} {one['found']:,}" + ("" if one["matches"] else f" (expected {one['sentences']:,})")
        for name, one in expected.items()
    )
    if all(one["matches"] for one in expected.values()):
        return f"{treebank} has the expected numbers of sentences: {counts}."
    return f"{treebank} does NOT have the expected numbers of sentences: {counts}."


def _sizes(splits: Sequence[Mapping[str, Any]], group: str) -> list[Any]:
    sizes = [[split[part][group]["sentences"] for part in PARTS] for split in splits]
    return [
        extent(list(map(sum, sizes))),
        extent([mean_length(split, group) for split in splits], ".2f"),
        MISSING,
        *map(extent, zip(*sizes, strict=True)),
        extent([n for split in splits if (n := split["test"][group]["authors"])]),
    ]


def treebank_table(treebanks: Profiles) -> Table:
    """Table 1 of Dakota and Kübler (2017)."""
    rows, notes = [], ["Tags are counted without function labels, over the whole treebank."]
    for name, profile in treebanks.items():
        if "tags" in profile and profile["splits"] and not profile["groups"]:
            train, _, test = (profile["splits"][0][part][ALL]["sentences"] for part in PARTS)
            rows.append(entries(name, train, test, profile["tags"], profile["functions"]))
            if train < (asked := profile["train_sentences"] or 0):
                notes.append(
                    f"{name} has only {train:,} training trees of the {asked:,} asked for."
                )
    header = columns("treebank", "training trees", "test trees", "tags", "function labels")
    return Table("treebanks", "Treebanks", header, rows, 1, notes, True)


def preprocessing_table(treebanks: Profiles) -> Table:
    profiles = {name: profile for name, profile in treebanks.items() if "trees" in profile}
    steps = [p["trees"] | {"train_sentences": p["train_sentences"]} for p in profiles.values()]
    rows = [
        entries(name, *(json.dumps(own[name], ensure_ascii=False) for own in steps))
        for name in (steps[0] if steps else ())
    ]
    header = columns("setting", *profiles)
    return Table("preprocessing", "Preprocessing of constituency trees", header, rows, len(header))


def data_tally_table(treebanks: Profiles) -> Table:
    rows = []
    for name, profile in treebanks.items():
        rows += [entries(name, "reading", *item) for item in profile["tally"].items()]
        for balance, splits in by_balance(profile).items():
            for what in dict.fromkeys(what for split in splits for what in split["tally"]):
                counts = [split["tally"].get(what, 0) for split in splits]
                rows.append([*entries(name, balance, what), extent(counts)])
    header = columns("treebank", "step", "what", "count")
    return Table("data-counts", "Left out or changed in the data", header, rows, 3)
