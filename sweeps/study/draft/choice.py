"""Choosing the design under which a study can answer its questions: halves, or one split."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from ....datasets.corpus.attributes import value_counts
from ....datasets.corpus.spec import ALL, TreebankSpec
from ....datasets.corpus.treebank import Treebank, labelled_treebank
from ....datasets.sampling.balance import Balance
from ....datasets.sampling.halves import make_halves
from ....datasets.sampling.splits import Split
from ....datasets.sentence import Tally
from ....datasets.units import SplitBy
from ....infra.errors import InputError
from ....infra.settings import suggestion
from ....stats.inference.estimates import FEWEST_UNITS
from ....stats.inference.jackknife import effective_units
from ....stats.inference.units import units_of
from .design import (
    Draft,
    find_split,
    gender_attribute,
    known_units,
    large_enough,
    named_groups,
    tested_units,
)
from .survey import Survey

LEAST_FOR_HALVES = 4.5
"""Equal authors or documents in a group: five, with room for their being a little unequal."""
_DESCRIBED = (
    "So no test between the groups is planned: models train on everyone, and each group's score "
    "is only described. Five named authors or documents in each group would allow one."
)
_GROUPS_NAMED = 5


class TooSmall(InputError):
    """One treebank of several cannot be split."""

    def __init__(self, treebank: str, error: InputError) -> None:
        super().__init__(f"{treebank}: {error.cause}", "Leave this treebank out.")
        self.treebank = treebank


def choose_designs(surveys: Sequence[Survey], group: str | None) -> list[Draft]:
    """One draft for each treebank. Those that are trained on all get the same design.

    Without `group`, gender makes the groups if every treebank that is trained on has it.
    """
    trained = [one for one in surveys if not one.spec.test_only]
    keys = {
        one.name: one.attribute(group) if group else gender_attribute(one.candidates)
        for one in trained
    }
    if group and not any(keys.values()):
        known = dict.fromkeys(name for one in trained for name in one.attributes.names())
        cause = f"no sentence has the attribute '{group}'"
        raise InputError(cause, suggestion(group, known), "--group")
    if not group and not all(keys.values()):
        keys = dict.fromkeys(keys)
    if len(trained) == 1:
        drafts = {one.name: _alone(one, keys[one.name], asked=bool(group)) for one in trained}
    else:
        drafts = _together(trained, keys)
    return [drafts.get(one.name) or _only_tested(one) for one in surveys]


def _alone(one: Survey, group: str | None, asked: bool) -> Draft:
    notes: list[str] = []
    if group:
        try:
            return _for_groups(one, group, notes) or _for_systems(one, group, notes)
        except InputError as error:
            if asked:
                raise
            notes = [f"Not grouped by '{group}': {error.cause}."]
    return _for_systems(one, None, notes)


def _together(surveys: Sequence[Survey], groups: Mapping[str, str | None]) -> dict[str, Draft]:
    """Halves if any treebank's groups can be tested, and otherwise no groups at all."""
    notes: dict[str, list[str]] = {one.name: [] for one in surveys}
    drafts = {}
    for one in surveys:
        if group := groups[one.name]:
            try:
                draft = _for_groups(one, group, notes[one.name])
            except InputError as error:
                draft, notes[one.name] = None, [f"{error.cause}."]
            if draft:
                drafts[one.name] = draft
            else:
                notes[one.name].append(f"Not grouped by '{group}', as no test could be made.")
    halves = bool(drafts)
    for one in surveys:
        try:
            if not halves:
                drafts[one.name] = _split(one, None, notes[one.name], finer=True)
            elif one.name not in drafts:
                drafts[one.name] = _dealt(one, _widest(one), None, {}, notes[one.name])
        except InputError as error:
            raise TooSmall(one.name, error) from None
    return drafts


def _for_systems(one: Survey, group: str | None, notes: list[str]) -> Draft:
    """The first that tests enough units, with the groups if they allow it; else any that runs."""
    own = [*notes, _DESCRIBED] if group else notes
    if draft := _testing_enough(one, group, own):
        return draft
    finer = _split(one, group, own, finer=True)
    ungrouped = [*notes, f"Not grouped by '{group}', as the groups cannot all be dealt."]
    return (_testing_enough(one, None, ungrouped) if group else None) or finer


def _testing_enough(one: Survey, group: str | None, notes: list[str]) -> Draft | None:
    """One split, or else halves, which test everyone."""
    with contextlib.suppress(InputError):
        draft = _split(one, group, notes, finer=False)
        if tested_units(draft.split.test[ALL]) >= FEWEST_UNITS:
            return draft
    with contextlib.suppress(InputError):
        reason = f"One split would test too few {_widest(one)}s."
        draft = _dealt(one, _widest(one), group, _groups(one, group), [*notes, reason])
        if tested_units(draft.treebank.sentences) >= FEWEST_UNITS:
            return dataclasses.replace(draft, tests_groups=not group)
    return None


def _split(one: Survey, group: str | None, notes: list[str], *, finer: bool) -> Draft:
    arguments = one.pairs, one.joins, one.attributes, one.tally
    draft = find_split(one.name, _spec(one, group), *arguments, finer)
    return dataclasses.replace(draft, notes=[*notes, *draft.notes])


def _for_groups(one: Survey, group: str, notes: list[str]) -> Draft | None:
    """Halves, if two groups have enough authors, or else documents; `notes` gets why not."""
    groups, unit = _groups(one, group), _widest(one)
    if unit == "sentence":
        notes.append("The sentences name no author or document.")
        return None
    treebank = _labelled(one, unit, group, groups)
    units, sizes = _effective_units(treebank), treebank.sizes()
    kept = large_enough({name: sizes[name] for name, n in units.items() if n >= LEAST_FOR_HALVES})
    if len(kept) < 2:
        notes.append(_too_few(unit, units, list(units), ""))
        return None
    notes = list(notes)
    rest = [name for name in groups if name not in kept]
    if few := [name for name in rest if units[name] < LEAST_FOR_HALVES]:
        notes.append(_too_few(unit, units, few, ", so in no group"))
    if small := [f"'{name}'" for name in rest if name not in few]:
        notes.append(f"Under a tenth of the largest, so in no group: {', '.join(small)}.")
    return _dealt(one, unit, group, {name: groups[name] for name in sorted(kept)}, notes, "random")


def _widest(one: Survey) -> SplitBy:
    return next((unit for unit, _ in known_units(one.spec, one.attributes)), "sentence")


def _groups(one: Survey, group: str | None) -> dict[str, tuple[str, ...]]:
    return named_groups(group, value_counts(one.attributes.values(group))) if group else {}


def _dealt(
    one: Survey,
    unit: SplitBy,
    group: str | None,
    groups: dict[str, tuple[str, ...]],
    notes: list[str],
    balance: Balance = "none",
) -> Draft:
    treebank = _labelled(one, unit, group, groups)
    first, _ = make_halves(treebank, balance, data_seed=1, repeats=1)
    return Draft(treebank, balance, first.split, notes, halves=True)


def _only_tested(one: Survey) -> Draft:
    treebank = _labelled(one, None, None, {})
    return Draft(treebank, "none", Split({}, {}, {ALL: treebank.sentences}, Tally()), [])


def _labelled(
    one: Survey, unit: SplitBy | None, group: str | None, groups: dict[str, tuple[str, ...]]
) -> Treebank:
    spec = dataclasses.replace(_spec(one, group), groups=groups, split_by=unit)
    return labelled_treebank(one.name, spec, one.pairs, one.joins, one.tally.copy())


def _spec(one: Survey, group: str | None) -> TreebankSpec:
    derive = {name: rule for name, rule in one.spec.derive.items() if name == group}
    return dataclasses.replace(one.spec, group=group, derive=derive)


def _effective_units(treebank: Treebank) -> dict[str, float]:
    """For each group, how many equal units its unequal ones are worth (Kish)."""
    groups = treebank.groups
    sets = [[sentence for sentence in treebank.sentences if sentence.group == n] for n in groups]
    return {
        name: effective_units(np.bincount(units.distinct[1], list(map(len, own)))) if own else 0.0
        for name, own, units in zip(groups, sets, units_of(sets), strict=True)
    }


def _too_few(unit: str, units: Mapping[str, float], names: Sequence[str], outcome: str) -> str:
    listed = [f"'{name}' ({units[name]:.0f})" for name in sorted(names, key=units.__getitem__)]
    more = f" and {len(listed) - _GROUPS_NAMED} more" if listed[_GROUPS_NAMED:] else ""
    named = ", ".join(listed[:_GROUPS_NAMED]) + more
    return f"Too few {unit}s{outcome}: {named}. A group needs 5, and unequal ones count as fewer."
