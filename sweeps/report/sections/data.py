"""Tables of the data, and of all that was left out or changed in it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ....datasets.corpus.spec import ALL, GENERIC, PARTS
from ...plan.trial import Trial
from ..formats.table import MISSING, Table, columns, entries, extent, number

Profiles = Mapping[str, Mapping[str, Any]]
"""By treebank, as `study/profiling.py` makes them."""

_SIZES = ("sentences", "tokens")


def as_trained(treebanks: Profiles, trials: Sequence[Trial]) -> Profiles:
    """With `train_on` as the trials have it, after every exclusion."""
    sets: dict[str, dict[str, None]] = {}
    for trial in trials:
        sets.setdefault(trial.axes["treebank"], {})[trial.axes["train_on"]] = None
    return {
        name: {**profile, "train_on": list(sets[name])} if name in sets else profile
        for name, profile in treebanks.items()
    }


def trained_sets(profile: Mapping[str, Any]) -> Sequence[str]:
    """The sets that models were trained on; if that is not recorded, the usual ones."""
    usual = [*profile["groups"], GENERIC] if profile["groups"] else [ALL]
    return profile.get("train_on") or usual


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
            rows[-1] += [MISSING] * 5
        for balance, splits in by_balance(profile).items():
            trained = trained_sets(profile)
            rows += [
                entries(name, balance, group) + _sizes(splits, group, group in trained)
                for group in splits[0]["train"]
                if group in trained or group in profile["groups"]
            ]
        origin = "Generated data." if profile["generated"] else profile["credit"] or ""
        if profile["splits"]:
            how = "dealt into halves" if "data_half" in profile["splits"][0] else "split"
            notes.append(f"{name} is {how} by {profile['split_by']}. {origin}".strip())
        if "expected" in profile:
            notes.append(_against_expected(name, profile["expected"]))
    every_split = [by_balance(profile).values() for profile in treebanks.values()]
    if any(splits[1:] for balances in every_split for splits in balances):
        notes.append("Ranges span the splits, halves and training sizes.")
    if any("data_half" in split for one in treebanks.values() for split in one["splits"]):
        notes.append(
            "With halves, the column test counts the half that a model was not trained on. A "
            "group's model is also tested on the other groups' authors from both halves."
        )
    header = columns("treebank", "balance", "group", "sentences", "mean length", "authors", *PARTS)
    header += columns("test authors", "training words")
    return Table("data", "Data", header, rows, 3, notes)


def _against_expected(treebank: str, expected: Mapping[str, Mapping[str, Any]]) -> str:
    counts = ", ".join(
        f"{name} {one['found']:,}" + ("" if one["matches"] else f" (expected {one['sentences']:,})")
        for name, one in expected.items()
    )
    if all(one["matches"] for one in expected.values()):
        return f"{treebank} has the expected numbers of sentences: {counts}."
    return f"{treebank} does NOT have the expected numbers of sentences: {counts}."


def _sizes(splits: Sequence[Mapping[str, Any]], group: str, trained: bool) -> list[Any]:
    """Of a group that no model was trained on, only the test set counts."""
    parts = PARTS if trained else ("test",)
    sentences, words = (
        [sum(split[part][group][size] for part in parts) for split in splits] for size in _SIZES
    )
    return [
        extent(sentences),
        extent([w / n for w, n in zip(words, sentences, strict=True) if n], ".2f"),
        MISSING,
        *(extent([s[part][group]["sentences"] for s in splits if part in parts]) for part in PARTS),
        extent([n for split in splits if (n := split["test"][group]["authors"])]),
        extent([split["train"][group]["tokens"] for split in splits if trained]),
    ]


def treebank_table(treebanks: Profiles) -> Table:
    """Table 1 of Dakota and Kübler (2017)."""
    rows, notes = [], ["Tags are counted without function labels, over the whole treebank."]
    for name, profile in treebanks.items():
        if "tags" in profile and profile["splits"] and not profile["groups"]:
            largest = max(profile["splits"], key=lambda split: split.get("train_sentences", 0))
            train, _, test = (largest[part][ALL]["sentences"] for part in PARTS)
            rows.append(entries(name, train, test, profile["tags"], profile["functions"]))
            if train < (asked := profile["train_sentences"] or 0):
                notes.append(
                    f"{name} has only {train:,} training trees of the {asked:,} asked for."
                )
    header = columns("treebank", "training trees", "test trees", "tags", "function labels")
    return Table("treebanks", "Treebanks", header, rows, 1, notes, True)


def preprocessing_table(treebanks: Profiles, trials: Sequence[Trial]) -> Table:
    """Empty unless brackets are parsed, though a treebank may have both kinds of trees."""
    parsed = any("trees" in trial.training for trial in trials)
    profiles = {name: own for name, own in treebanks.items() if parsed and "trees" in own}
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
