"""What an export keeps for the slices: each sentence as a bag of items, without words or trees."""

import contextlib
import dataclasses
from collections.abc import Collection

import numpy as np

from ....datasets.readers.words import Integers, Labels
from ....infra.store.contents import Store
from ....stats.scoring.slices.items import LABEL, NOT_IN_GOLD, SENTENCE, Items, pack_items
from ...plan.item_records import Unsliced
from ...plan.plan import Plan
from ...plan.results import evaluated
from ...plan.stored_items import StoredItems, gold_file, uses_file


def copy_items(plan: Plan, store: Store, copy: Store) -> None:
    """For the evaluations that `copy` has. Where a record cannot be had, its report will say so."""
    stored, orders, labels = StoredItems(plan, store), dict[str, Integers](), set[str]()
    done = [
        evaluated(trial, evaluation, copy.trial(trial.key).counts(evaluation.key))
        for trial in plan.trials
        for evaluation in trial.evaluations
        if evaluation.part == "test" and copy.trial(trial.key).evaluation(evaluation.key)
    ]
    for one in {one.test: one for one in done}.values():
        with contextlib.suppress(Unsliced):
            if gold := stored.gold(one):
                orders[one.test] = _bag_order(gold)
                copy.place.write(gold_file(one.test), pack_items(gold.at(orders[one.test])))
            else:
                record = stored.counts(one)
                codes, names = record.classes[LABEL]
                labels |= {names[code] for code in np.unique(codes[record.counts["gold"] > 0])}
    for one in done:
        with contextlib.suppress(Unsliced):
            record = _without_words(stored.counts(one), labels)
            order = orders[one.test] if one.test in orders else _bag_order(record)
            copy.trial(one.trial).put_items(one.key, pack_items(record.at(order)))
    for treebank, kind in {(trial.axes["treebank"], trial.kind) for trial in plan.trials}:
        if uses := stored.uses(treebank, kind):
            copy.put_json(uses_file(treebank, kind), dataclasses.asdict(uses))


def _bag_order(items: Items) -> Integers:
    """In their own order, the items' lengths and depths would give the tree away."""
    classes = [labels.codes for labels in items.classes.values()]
    return np.lexsort([*items.constructions.values(), *classes, items.counts[SENTENCE]])


def _without_words(record: Items, labels: Collection[str]) -> Items:
    """A system may write words of the text where a label belongs."""
    if LABEL not in record.classes:
        return record
    known: Labels = record.classes[LABEL].changed(lambda n: n if n in labels else NOT_IN_GOLD)
    return record | Items(classes={LABEL: known})
