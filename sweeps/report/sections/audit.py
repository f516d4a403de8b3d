"""The audit of the data, which needs no model: its flags, its table and the shapes of trees."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....stats.inference.audit import DOMINANT_SHARE, Flag, audit
from ..render.charts import Figure, Panel, Series, bin_ticks
from ..render.table import Table, columns, entries, extent, slug
from .data import Profiles, by_balance


def audit_flags(treebanks: Profiles) -> list[str]:
    """Over several splits, each rule gives its worst case and how often it applied."""
    sentences = []
    for name, profile in treebanks.items():
        for balance, splits in by_balance(profile).items():
            by_rule: dict[str, dict[int, Flag]] = {}
            for number, split in enumerate(splits):
                for flag in sorted(audit(split, profile["groups"]), key=lambda flag: flag.size):
                    by_rule.setdefault(flag.rule, {})[number] = flag
            place = f"{name}, {balance}" if profile["groups"] else name
            for flags in by_rule.values():
                worst = max(flags.values(), key=lambda flag: flag.size)
                often = f" (flagged in {len(flags)} of {len(splits)} splits; this is the worst)"
                sentences.append(f"{place}: {worst.text}{often if splits[1:] else ''}.")
        if not profile["splits"]:
            sentences += _dominated(name, profile["raw"])
    return sentences


def _dominated(name: str, groups: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    for group, sizes in groups.items():
        if (share := sizes["two_largest_authors_share"]) > DOMINANT_SHARE:
            few = f"{min(2, sizes['authors'])} of {sizes['authors']} author(s)"
            yield f"{name}: {few} have {share:.0%} of the words in the {group} test set."


def audit_table(treebanks: Profiles) -> Table:
    rows = [
        [*entries(name, balance, group), *_measures(splits, group)]
        for name, profile in treebanks.items()
        for balance, splits in by_balance(profile).items()
        for group in profile["raw"]
    ]
    header = columns("treebank", "balance", "group")
    header += [("two largest authors %", part) for part in ("train", "test")]
    header += columns("unknown words %", "non-projective %")
    header += [("in train and test", what) for what in ("authors", "documents", "sentences")]
    notes = [
        "Authors' shares are of words. Unknown words: test words that the group's own training set "
        "lacks. Non-projective: training trees. The last three columns count over all groups. A "
        "range spans the splits."
    ]
    return Table("audit", "Audit", header, rows, 3, notes)


def _measures(splits: Sequence[Mapping[str, Any]], group: str) -> list[Any]:
    shares = [
        *(
            [s[p][group]["two_largest_authors_share"] for s in splits if s[p][group]["authors"]]
            for p in ("train", "test")
        ),
        [split["unknown_words"][group][group] for split in splits],
        [split["nonprojective"][group] for split in splits],
    ]
    percent = [extent([100 * v for v in values if v is not None], ".1f") for values in shares]
    return percent + [extent([s["shared"][what] for s in splits]) for what in splits[0]["shared"]]


def shape_figures(treebanks: Profiles) -> list[Figure]:
    """Figures 2, 3 and 6 of Go and Falenska (2024), for each treebank with groups."""
    figures = []
    for name, profile in treebanks.items():
        if profile["groups"]:
            stages = profile["shapes"]
            dimensions = stages["raw"][profile["groups"][0]]
            panels = [_panel(d, stage, stages[stage]) for d in dimensions for stage in stages]
            caption = (
                "Each group's distribution in the raw data and under each balance method (its "
                "first split; train, dev and test together)."
            )
            title = f"Raw against balanced data: {name}"
            if not profile["splits"]:
                title, caption = f"The groups of {name}", "Each group's distribution in the file."
            figures.append(
                Figure(slug(f"shapes {name}"), title, caption, panels, len(stages), True)
            )
    return figures


def _panel(
    dimension: str, stage: str, groups: Mapping[str, Mapping[str, Mapping[str, int]]]
) -> Panel:
    series, bins = [], []
    for group, histograms in groups.items():
        if histogram := histograms.get(dimension):
            bins, total = list(histogram), sum(histogram.values())
            series.append(
                Series(group, range(len(bins)), [100 * histogram[b] / total for b in bins])
            )
    return Panel(stage, dimension, "share in %", series, bin_ticks(bins))
