"""Tables of the data, of every score, and of all that was left out or changed on the way."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...datasets.partition import PARTS
from ...datasets.treebank_spec import ALL
from ...infra.store import Store
from ..plan import Plan
from ..results import Result, grouped, values_of
from .table import MISSING, Entry, Table, columns, described, entries, over_seeds, slug

_PLACE = ("balance", "data_seed", "fold")


def data_summary(plan: Plan) -> dict[str, Any]:
    """Treebank, then `raw` or a balance method (its first split), then group, then sizes."""
    summary: dict[str, Any] = {}
    for name, profile in plan.treebanks.items():
        summary[name] = {"raw": profile["raw"]}
        for split in profile["splits"]:
            groups = {
                group: {size: sum(split[part][group][size] for part in PARTS) for size in _SIZES}
                | {part: split[part][group] for part in PARTS}
                for group in profile["raw"]
            }
            summary[name].setdefault(split["balance"], groups)
    return summary


_SIZES = ("sentences", "tokens")


def _place(split: Mapping[str, Any], splits: Sequence[Mapping[str, Any]]) -> str:
    varying = [name for name in _PLACE[1:] if len({other.get(name) for other in splits}) > 1]
    return ", ".join([split["balance"], *(f"{name} {split[name]}" for name in varying)])


def data_table(plan: Plan) -> Table:
    rows, notes = [], []
    for name, profile in plan.treebanks.items():
        for group, raw in profile["raw"].items():
            length = f"{raw['tokens'] / raw['sentences']:.2f}"
            rows.append(entries(name, "raw", group, raw["sentences"], length) + [MISSING] * 4)
        for split in profile["splits"]:
            for group in split["train"]:
                if group != ALL or not profile["groups"]:
                    sizes = [split[part][group]["sentences"] for part in PARTS]
                    length = (
                        f"{sum(split[part][group]['tokens'] for part in PARTS) / sum(sizes):.2f}"
                    )
                    authors = split["test"][group]["authors"] or MISSING.text
                    place = _place(split, profile["splits"])
                    rows.append(entries(name, place, group, sum(sizes), length, *sizes, authors))
        origin = "Generated data." if profile["generated"] else profile["credit"] or ""
        notes.append(f"{name} is split by {profile['split_by']}. {origin}".strip())
    header = columns("treebank", "balance", "group", "sentences", "mean length", *PARTS)
    return Table("data", "Data", [*header, ("", "test authors")], rows, 3, notes)


def treebank_table(plan: Plan) -> Table:
    """Table 1 of Dakota and Kübler (2017)."""
    rows, notes = [], ["Tags are counted without function labels, over the whole treebank."]
    for name, profile in plan.treebanks.items():
        if "tags" in profile and not profile["groups"]:
            train, _, test = (profile["splits"][0][part][ALL]["sentences"] for part in PARTS)
            rows.append(entries(name, train, test, profile["tags"], profile["functions"]))
            if train < (asked := profile["train_sentences"] or 0):
                notes.append(
                    f"{name} has only {train:,} training trees of the {asked:,} asked for."
                )
    header = columns("treebank", "training trees", "test trees", "tags", "function labels")
    return Table("treebanks", "Treebanks", header, rows, 1, notes, True)


def preprocessing_table(plan: Plan) -> Table:
    profiles = {name: profile for name, profile in plan.treebanks.items() if "trees" in profile}
    steps = [p["trees"] | {"train_sentences": p["train_sentences"]} for p in profiles.values()]
    rows = [
        entries(name, *(json.dumps(own[name], ensure_ascii=False) for own in steps))
        for name in (steps[0] if steps else ())
    ]
    header = columns("setting", *profiles)
    return Table("preprocessing", "Preprocessing of constituency trees", header, rows, len(header))


def score_tables(results: Sequence[Result], *, headline: bool) -> list[Table]:
    """Every score, as one table per treebank and architecture."""
    systems = defaultdict(list)
    for result in results:
        systems[result.axes["treebank"], result.axes["architecture"]].append(result)
    tables = []
    for (treebank, architecture), members in systems.items():
        axes = [name for name in members[0].axes if name != "seed"]
        varying = [name for name in axes if len(values_of(members, name)) > 1]
        metrics = list(members[0].exact)
        if members[0].kind == "constituency":
            metrics += ["tagging_accuracy", "unparsed"]
        rows = [
            entries(*(dict(cell)[name] for name in varying), len(found))
            + [over_seeds([result.metrics[metric] for result in found]) for metric in metrics]
            for cell, found in grouped(members, "seed").items()
        ]
        title = described((name, members[0].axes[name]) for name in axes if name not in varying)
        header = columns(*varying, "seeds", *metrics)
        notes = ["Mean ± standard deviation over seeds."]
        name = slug(f"scores {treebank} {architecture}")
        tables.append(Table(name, title, header, rows, len(varying), notes, headline))
    return tables


def data_tally_table(plan: Plan) -> Table:
    rows = []
    for name, profile in plan.treebanks.items():
        rows += [entries(name, "reading", *item) for item in profile["tally"].items()]
        for split in profile["splits"]:
            place = _place(split, profile["splits"])
            rows += [entries(name, place, *item) for item in split["tally"].items()]
    header = columns("treebank", "step", "what", "count")
    return Table("data-counts", "Left out or changed in the data", header, rows, 3)


def trial_tally_table(plan: Plan, store: Store, results: Sequence[Result]) -> Table:
    """What training and parsing counted, as the range over the models that counted it."""
    counts: defaultdict[tuple[str, ...], dict[str, int]] = defaultdict(dict)

    def add(axes: Mapping[str, Any], step: str, key: str, items: Iterable[tuple[str, int]]) -> None:
        for what, count in items:
            counts[axes["treebank"], axes["architecture"], step, what][key] = count

    for trial in plan.trials:
        if record := store.trial(trial.key).record():
            step = f"training on {trial.axes['train_on']}"
            add(trial.axes, step, trial.key, record["tally"].items())
    for result in results:
        tags = f", {result.axes['tags']} tags" if "tags" in result.axes else ""
        add(
            result.axes,
            f"parsing {result.axes['test_on']}{tags}",
            result.trial,
            result.tally.items(),
        )
    rows = []
    for names, by_model in counts.items():
        low, high = min(by_model.values()), max(by_model.values())
        extent = Entry(f"{low:,}" if low == high else f"{low:,} to {high:,}")
        rows.append([*entries(*names, len(by_model)), extent])
    header = columns("treebank", "architecture", "step", "what", "models", "count in each")
    return Table("trial-counts", "Changed in training, and fallbacks in parsing", header, rows, 4)
