"""The audit of the data, which needs no model: its flags, its table and the shapes of trees."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ....stats.inference.audit import DOMINANT_SHARE, Flag, audit
from ..formats.figure import Figure, Panel, Series
from ..formats.table import Table, columns, entries, extent, slug
from .data import Profiles, by_balance, trained_sets


@dataclass(frozen=True)
class Flagged:
    """The worst case of one rule, over the splits of one treebank and balance method."""

    treebank: str
    place: str
    flag: Flag
    often: str


def worst_flags(treebanks: Profiles) -> list[Flagged]:
    found = []
    for name, profile in treebanks.items():
        for balance, splits in by_balance(profile).items():
            by_rule: dict[str, dict[int, Flag]] = {}
            for number, split in enumerate(splits):
                flags = audit(split, profile["groups"], trained_sets(profile))
                for flag in sorted(flags, key=lambda flag: flag.size):
                    by_rule.setdefault(flag.rule, {})[number] = flag
            place = f"{name}, {balance}" if profile["groups"] else name
            for cases in by_rule.values():
                worst = max(cases.values(), key=lambda flag: flag.size)
                often = f" (flagged in {len(cases)} of {len(splits)} splits; this is the worst)"
                found.append(Flagged(name, place, worst, often if splits[1:] else ""))
    return found


def audit_flags(treebanks: Profiles) -> list[str]:
    """Over several splits, each rule gives its worst case and how often it applied."""
    sentences = [f"{one.place}: {one.flag.text}{one.often}." for one in worst_flags(treebanks)]
    for name, profile in treebanks.items():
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
        [*entries(name, balance, group), *_measures(splits, group, group in trained_sets(profile))]
        for name, profile in treebanks.items()
        for balance, splits in by_balance(profile).items()
        for group in dict.fromkeys([*profile["raw"], *trained_sets(profile)])
    ]
    header = columns("treebank", "balance", "group")
    header += [("two largest authors %", part) for part in ("train", "test")]
    header += columns("unknown words %", "non-projective %")
    header += [("in train and test", what) for what in ("authors", "documents", "sentences")]
    notes = [
        "Authors' shares are of words. Unknown words: test words that the group's own training set "
        "lacks. Non-projective: training trees. The last three columns count over all groups. A "
        "range spans the splits. A set that no model was trained on has no figures for training."
    ]
    return Table("audit", "Audit", header, rows, 3, notes)


def _measures(splits: Sequence[Mapping[str, Any]], group: str, trained: bool) -> list[Any]:
    def dominance(part: str) -> list[float]:
        sizes = (split[part][group] for split in splits)
        return [one["two_largest_authors_share"] for one in sizes if one["authors"]]

    def unknown(split: Mapping[str, Any]) -> float | None:
        """A mixed training set has a share for each test group, of which this is the largest."""
        shares = split["unknown_words"].get(group, {})
        return shares.get(group, max(shares.values(), default=None))

    training = splits if trained else []
    shares: list[Sequence[float | None]] = [
        dominance("train") if trained else [],
        dominance("test"),
    ]
    shares += [list(map(unknown, training)), [s["nonprojective"].get(group) for s in training]]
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
            # Halves balance the training sets alone, which these counts do not tell apart.
            if not any(s["balance"] != "none" and "data_half" not in s for s in profile["splits"]):
                panels = [_panel(d, "", stages["raw"]) for d in dimensions]
                title, caption = f"The groups of {name}", "Each group's distribution in the data."
                figures.append(Figure(slug(f"shapes {name}"), title, caption, panels))
            else:
                across = min(len(stages), 4)
                figures.append(Figure(slug(f"shapes {name}"), title, caption, panels, across, True))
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
    ticks = list(enumerate(bins))[:: 2 if len(bins) > 8 else 1]
    return Panel(stage, dimension, "share in %", series, ticks, names=bins)
