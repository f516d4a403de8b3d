"""The group, author and document of each sentence, and which sentences are left out."""

import dataclasses
from collections.abc import Sequence

from ...infra.errors import InputError
from ...infra.settings import suggestion
from ..sentence import Sentence, Tally
from .attributes import CONFLICT, Attributes, Join, Values, value_counts
from .ranges import Range, group_in_range, number, ranges_of
from .spec import ALL, GENERIC, TreebankSpec, label_form
from .tables import RowsByKey

MAX_GROUPS = 50
_TWO_LABELS = "the table gives two different labels"
_RANGES = 'Ranges of numbers are written "..39", "40..59" and "60..".'


def label_sentences(
    sentences: Sequence[Sentence],
    spec: TreebankSpec,
    table: RowsByKey | None,
    tally: Tally,
    chained: Sequence[Join] = (),
    outcome: str = "left out",
) -> tuple[list[Sentence | None], tuple[str, ...]]:
    """The sentences with their labels (None for one left out), and the names of the groups.

    `table` holds `spec.table`, which is joined after the `chained` ones. `outcome` words what
    the caller does with a None, for the tally.
    """
    last = [Join("table", spec.table, table)] if spec.table and table is not None else []
    attributes = Attributes(sentences, spec, [*chained, *last])
    nothing: Values = [None] * len(sentences)
    documents = nothing
    if spec.document != "document" or attributes.has("document"):
        documents = attributes.values(spec.document)
    authors = attributes.values(spec.author) if spec.author else nothing
    labels = attributes.values(spec.group) if spec.group else nothing
    reasons = _reasons_to_leave_out(spec, attributes, len(sentences))
    wanted = [label for label, reason in zip(labels, reasons, strict=True) if reason is None]
    ranges = ranges_of(spec.groups, set(map(label_form, value_counts(labels))))
    group_of = _group_names(spec, wanted, ranges) if spec.group else {}

    labelled: list[Sentence | None] = []
    for sentence, label, author, document, reason in zip(
        sentences, labels, authors, documents, reasons, strict=True
    ):
        fault = None
        if reason is not None:
            fault = reason
        elif CONFLICT in (label, author, document):
            fault = _TWO_LABELS
        elif spec.group and label is None:
            fault = "no group label"
        elif label is not None and label_form(label) not in group_of:
            fault = _why_in_no_group(label, spec, ranges)
        if fault:
            tally[f"sentences {outcome}: {fault}"] += 1
            labelled.append(None)
            continue
        group = None if label is None else group_of[label_form(label)]
        labelled.append(
            dataclasses.replace(sentence, group=group, author=author, document=document)
        )
    return labelled, tuple(dict.fromkeys(group_of.values()))


def _why_in_no_group(label: str, spec: TreebankSpec, ranges: Sequence[Range]) -> str:
    if not ranges:
        return f"the label '{label}' is not in `groups`"
    if number(label) is None:
        return f"the label '{label}' is no number, and not in `groups`"
    return f"'{spec.group}' is outside the ranges of `groups`"


def _reasons_to_leave_out(spec: TreebankSpec, attributes: Attributes, size: int) -> Values:
    """For each sentence, the first rule of `leave_out` that it meets."""
    reasons: Values = [None] * size
    for key, unwanted in spec.leave_out.items():
        values = attributes.values(key)
        found = {label_form(value): value for value in value_counts(values)}
        reason_for = {CONFLICT: _TWO_LABELS}
        for value in unwanted:
            if label_form(value) not in found:
                cause = f"`leave_out` matches nothing: no sentence's '{key}' is '{value}'"
                raise InputError(cause, suggestion(value, list(found.values())[:MAX_GROUPS]))
            reason_for[label_form(value)] = f"'{key}' is '{value}'"
        reasons = [
            reason or reason_for.get(label_form(value or ""))
            for reason, value in zip(reasons, values, strict=True)
        ]
    if spec.leave_out and all(reasons):
        raise InputError("`leave_out` leaves no sentence", "Remove some of its values.")
    return reasons


def _group_names(
    spec: TreebankSpec, labels: Sequence[str | None], ranges: Sequence[Range]
) -> dict[str, str]:
    """From each label, in `label_form`, to its group."""
    found = {label_form(label): label for label in value_counts(labels)}
    listed = ", ".join(f"'{label}'" for label in list(found.values())[:10]) or "none"
    has_numbers = any(number(label) is not None for label in found)
    if spec.groups:
        group_of = {label_form(v): name for name, values in spec.groups.items() for v in values}
        group_of |= {label: name for label in found if (name := group_in_range(label, ranges))}
        filled = {group_of.get(label) for label in found}
        for name in spec.groups:
            if name not in filled:
                remedy = f"The values of '{spec.group}' are: {listed}."
                remedy += f" {_RANGES}" if has_numbers else ""
                raise InputError(f"no sentence belongs to group '{name}'", remedy)
        return group_of
    if not 2 <= len(found) <= MAX_GROUPS or {ALL, GENERIC} & set(found):
        cause = f"'{spec.group}' has {len(found)} value(s) ({listed}), which make no groups"
        remedy = f"Name 2 to {MAX_GROUPS} groups in `groups`, other than {ALL} and {GENERIC}."
        raise InputError(cause, f"{remedy} {_RANGES}" if has_numbers else remedy)
    return dict(sorted(found.items()))
