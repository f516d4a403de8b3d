"""Choosing the design under which a study can answer its questions: halves, or one split."""

import dataclasses
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from ....datasets.corpus.attributes import value_counts
from ....datasets.corpus.spec import ALL, TreebankSpec
from ....datasets.corpus.treebank import Treebank, labelled_treebank
from ....datasets.sampling.halves import make_halves
from ....datasets.sampling.linking import unit_key, with_linked_units
from ....datasets.sampling.splits import Split
from ....datasets.sentence import Tally
from ....datasets.units import SplitBy
from ....infra.errors import InputError
from ....infra.settings import suggestion
from .design import (
    Draft,
    find_design,
    gender_attribute,
    known_units,
    large_enough,
    named_groups,
    tested_units,
)
from .survey import Survey

LEAST_FOR_HALVES = 4.5
"""Equal authors or documents in a group: five, with room for their being a little unequal."""
_LEAST_TESTED = 3
"""A finding is declined if fewer authors or documents are tested."""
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
            return _halves(one, group, notes) or _split(one, group, notes)
        except InputError as error:
            if asked:
                raise
            notes = [f"Not grouped by '{group}': {error.cause}."]
    draft = _split(one, None, notes, least_tested=0)
    if one.spec.test or tested_units(draft.split) >= _LEAST_TESTED:
        return draft
    reason = f"One split would test under {_LEAST_TESTED} {draft.treebank.split_by}s."
    return _halves(one, None, [*notes, reason]) or _split(one, None, notes)


def _together(surveys: Sequence[Survey], groups: Mapping[str, str | None]) -> dict[str, Draft]:
    """Halves if any treebank's groups can be tested, and otherwise no groups at all."""
    notes: dict[str, list[str]] = {one.name: [] for one in surveys}
    drafts = {}
    for one in surveys:
        if group := groups[one.name]:
            try:
                draft = _halves(one, group, notes[one.name], or_sentences=True)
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
                drafts[one.name] = _split(one, None, notes[one.name])
            elif one.name not in drafts:
                own = notes[one.name]
                drafts[one.name] = _halves(one, None, own) or _dealt(one, "sentence", None, {}, own)
        except InputError as error:
            raise TooSmall(one.name, error) from None
    return drafts


def _split(
    one: Survey, group: str | None, notes: list[str], least_tested: int = _LEAST_TESTED
) -> Draft:
    """Groups whose authors or documents were too few for halves are too few for one split."""
    arguments = one.pairs, one.joins, one.attributes, one.tally
    testable = not (group and any(known_units(one.spec, one.attributes)))
    draft = find_design(one.name, _spec(one, group), *arguments, least_tested, balanced=testable)
    notes = [*notes, *draft.notes]
    if not testable:
        notes.append(
            "So no test between the groups is planned: models train on everyone, and each "
            "group's score is only described. More authors or merged groups would allow one."
        )
    return dataclasses.replace(draft, notes=notes, tests_groups=testable)


def _halves(
    one: Survey, group: str | None, notes: list[str], or_sentences: bool = False
) -> Draft | None:
    """By author or by document, whichever serves more groups; `notes` gets why neither does.

    `or_sentences` deals single sentences where the corpus names no authors and no documents.
    """
    known = [unit for unit, _ in known_units(one.spec, one.attributes)]
    if or_sentences and not known:
        known.append("sentence")
    groups = named_groups(group, value_counts(one.attributes.values(group))) if group else {}
    options: list[tuple[SplitBy, list[str], dict[str, float]]] = []
    for unit in known:
        treebank = _labelled(one, unit, group, groups)
        units, sizes = _effective_units(treebank), treebank.sizes()
        enough = {name: sizes[name] for name, count in units.items() if count >= LEAST_FOR_HALVES}
        options.append((unit, large_enough(enough), units))
    if not options:
        return None
    unit, kept, units = max(options, key=lambda option: len(option[1]))
    if len(kept) < (2 if group else 1):
        if group:
            notes += [_too_few(kind, found, list(found), "") for kind, _, found in options]
        return None
    notes = list(notes)
    widest, its_groups, its_units = options[0]
    if unit != widest:
        few = [name for name in kept if name not in its_groups]
        notes.append(_too_few(widest, its_units, few, ", so one may be in both halves"))
    rest = [name for name in groups if name not in kept]
    if few := [name for name in rest if units[name] < LEAST_FOR_HALVES]:
        notes.append(_too_few(unit, units, few, ", so in no group"))
    if small := [f"'{name}'" for name in rest if name not in few]:
        notes.append(f"Under a tenth of the largest, so in no group: {', '.join(small)}.")
    return _dealt(one, unit, group, {name: groups[name] for name in sorted(kept) if group}, notes)


def _dealt(
    one: Survey,
    unit: SplitBy,
    group: str | None,
    groups: dict[str, tuple[str, ...]],
    notes: list[str],
) -> Draft:
    treebank = _labelled(one, unit, group, groups)
    first, _ = make_halves(treebank, "random" if group else "none", data_seed=1, repeats=1)
    return Draft(treebank, "random" if group else "none", first.split, notes, halves=True)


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
    words: dict[str, Counter[Hashable]] = {name: Counter() for name in treebank.groups or [ALL]}
    for sentence in with_linked_units(treebank, Tally()):
        words[sentence.group or ALL][unit_key(sentence)] += len(sentence)
    return {
        name: own.total() ** 2 / max(1, sum(size**2 for size in own.values()))
        for name, own in words.items()
    }


def _too_few(unit: str, units: Mapping[str, float], names: Sequence[str], outcome: str) -> str:
    listed = [f"'{name}' ({units[name]:.0f})" for name in sorted(names, key=units.__getitem__)]
    more = f" and {len(listed) - _GROUPS_NAMED} more" if listed[_GROUPS_NAMED:] else ""
    named = ", ".join(listed[:_GROUPS_NAMED]) + more
    return f"Too few {unit}s{outcome}: {named}. A group needs 5, and unequal ones count as fewer."
