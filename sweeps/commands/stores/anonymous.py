"""The records of a store, without the words and names that they can hold."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, cast

from ....datasets.sampling.packing import unpack
from ....datasets.sampling.records import TreebankProfile
from ....datasets.sentence import Tally
from ....infra.errors import InputError
from ....infra.store.contents import Store
from ....infra.store.records import EvaluationRecord, TrialRecord
from ....stats.scoring.breakdown import summed
from ....stats.scoring.slices.items import LABEL, NOT_IN_GOLD
from ...plan.plan import Plan

FAILURE = "it failed; the cause is not exported, as it may quote the corpus"

_QUOTED = re.compile(r"'.*'", re.DOTALL)
_FILE_NAMES = re.compile(r"^(files passed over, .*?) \(.*", re.DOTALL)


def anonymous_plan(plan: Plan) -> Plan:
    profiles = {name: _profile(profile) for name, profile in plan.treebanks.items()}
    # A sentence's id may name its speaker, and a guess could be checked against its checksum.
    numbers: dict[str, str] = {}
    for profile in (profile for profile in profiles.values() if "ids" in profile):
        lengths = profile["ids"]["lengths"].items()
        renamed = {numbers.setdefault(key, str(len(numbers))): size for key, size in lengths}
        profile["ids"] = {"lengths": renamed, "counted": profile["ids"]["counted"]}
    return dataclasses.replace(plan, treebanks=profiles, sentence_ids={}, corpora={})


def _profile(profile: TreebankProfile) -> TreebankProfile:
    """Files are often named after speakers, and groups and `leave_out` may list them."""
    checksums = sorted(profile["sha256"].values())
    changed = {
        "sha256": {f"file {number}": value for number, value in enumerate(checksums, 1)},
        "labels": {"attribute": profile["labels"]["attribute"], "values": {}},
        "tally": _tally(profile["tally"]),
        "splits": [split | {"tally": _tally(split["tally"])} for split in profile["splits"]],
    }
    return cast(TreebankProfile, {**profile, **changed})


def _tally(tally: Mapping[str, int]) -> dict[str, int]:
    """A note gives a value of the data in quotes, and the names of files in parentheses."""
    kept = Tally()
    for note, count in tally.items():
        kept[_QUOTED.sub("'…'", _FILE_NAMES.sub(r"\1", note))] += count
    return dict(kept)


def anonymous_training(record: TrialRecord) -> TrialRecord:
    """Of a trial whose model is gone. A user's parser can put any text among its facts."""
    facts = {name: value for name, value in record["facts"].items() if not isinstance(value, str)}
    return {**record, "tally": _tally(record["tally"]), "facts": {**facts}, "model_files": None}


def gold_labels(record: EvaluationRecord) -> set[str]:
    return {name for name, counts in record["breakdown"].get(LABEL, {}).items() if counts[1]}


def anonymous_evaluation(record: EvaluationRecord, labels: Collection[str]) -> EvaluationRecord:
    """Predicted labels other than gold's `labels` become one: a system may write words there."""
    breakdown: dict[str, Any] = summed(
        {by: {NOT_IN_GOLD if by == LABEL and name not in labels else name: counts}}
        for by, bins in record["breakdown"].items()
        for name, counts in bins.items()
    )
    return {**record, "tally": _tally(record["tally"]), "breakdown": breakdown}


def check_group_names(store: Store, tests: Collection[str]) -> None:
    """Findings name their groups, so an author who is a group cannot be hidden."""
    authors: defaultdict[str, set[str | None]] = defaultdict(set)
    for test in tests:
        if store.place.read(f"data/{test}.gz") is not None:  # an export has none, and was checked
            for sentence in unpack(store.get_data(test)):
                authors[sentence.group or ""].add(sentence.author)
    for group, own in authors.items():
        if own == {group}:
            remedy = "Give the groups other names, with the treebank's `groups`, and run again."
            raise InputError(f"the group '{group}' is an author's id", remedy, store.location)
