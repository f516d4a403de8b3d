"""Why a plan trains again what its store has trained before."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from ...datasets.sampling.packing import unpack
from ...datasets.spelling import all_composed
from ...infra.errors import InputError
from ...infra.store.contents import PLAN, Store
from ..analysis.stages import plan_so_far
from ..plan.completion import missing_trials
from ..plan.plan import Plan
from ..plan.trial import Trial

_Json = Mapping[str, Any]

_MOST_REASONS, _MOST_NAMES = 6, 3
_DATA = ("train", "dev")
_OF_A_TREEBANK = {
    "generated": "`generated`",
    "split_by": "the unit that it is split by",
    "train_sentences": "`train_sentences`",
    "min_test_sentences": "`min_test_sentences`",
}


def retraining_notes(plan: Plan, store: Store) -> list[str]:
    """A line for each reason. It reads the store's earlier plan, so call it before saving this.

    A trial counts as trained before if the store has finished one at the same point of the grid.
    """
    if not (earlier := store.get_json(PLAN)):
        return []
    changes = _Changes(plan, earlier, store)
    missing = missing_trials(plan_so_far(plan, store), store)
    reasons = Counter(filter(None, store.each(changes.reason_for, missing)))
    lines = [
        f"{count} trial(s) will be trained again: {reason}."
        for reason, count in reasons.most_common(_MOST_REASONS)
    ]
    rest = sum(count for _, count in reasons.most_common()[_MOST_REASONS:])
    return lines + [f"{rest} more will be trained again, for other such changes."] * bool(rest)


class _Changes:
    def __init__(self, plan: Plan, earlier: _Json, store: Store) -> None:
        self._profiles = earlier.get("treebanks", {}), json.loads(json.dumps(plan.treebanks))
        self._store, self._is_composed = store, dict[str, bool]()
        planned = {trial.key for trial in plan.trials}
        self._gone: defaultdict[tuple[str, ...], list[_Json]] = defaultdict(list)
        """The earlier trials that this plan lacks, by the names of their axes."""
        for trial in earlier["trials"]:
            if trial["key"] not in planned:
                self._gone[tuple(trial["axes"])].append(trial)
        self._at: dict[tuple[str, ...], dict[tuple[Any, ...], list[_Json]]] = {}

    def reason_for(self, trial: Trial) -> str | None:
        folder = self._store.trial(trial.key)
        if folder.has_model():
            return None
        if folder.record():
            return 'they need new scores, and `keep = "best"` has dropped their models'
        if folder.get_file("trial.json") is not None:
            return "their files in the store are damaged or missing"
        for before in self._in_place_of(trial):
            if self._store.trial(before["key"]).get_file("trial.json"):
                now = json.loads(json.dumps(trial.training))
                found = self._between(before["training"], now, trial.axes["treebank"])
                return "; ".join(dict.fromkeys(found)) or "their key has changed"
        return None

    def _in_place_of(self, trial: Trial) -> Iterator[_Json]:
        """Those that agree with it in every axis that both have."""
        for names, trials in self._gone.items():
            shared = [name for name in names if name in trial.axes]
            if (layout := (*names, "", *shared)) not in self._at:
                places = defaultdict(list)
                for one in trials:
                    places[tuple(one["axes"][name] for name in shared)].append(one)
                self._at[layout] = places
            yield from self._at[layout].get(tuple(trial.axes[name] for name in shared), ())

    def _between(self, before: _Json, now: _Json, treebank: str) -> Iterator[str]:
        name = now["architecture"]
        if before["version"] != now["version"]:
            yield f"{name} is now version {now['version']!r}, and was {before['version']!r}"
        yield from _of_a_definition(before.get("definition", {}), now.get("definition", {}), name)
        yield from _of_an_encoder(before, now)
        same_encoder = ("encoder", "encoder_layer") if "encoder" in before.keys() & now else ()
        for table in ("settings", "trees"):
            old, new = before.get(table, {}), now.get(table, {})
            for key in (key for key in _differing(old, new) if key not in same_encoder):
                yield f"{key} is now {_shown(new, key)}, and was {_shown(old, key)}"
        if any(before[part] != now[part] for part in _DATA):
            yield self._of_the_data(treebank, before)
        elif before.get("vectors") != now.get("vectors"):
            yield f"the word vectors of {treebank} have changed"

    def _of_the_data(self, treebank: str, before: _Json) -> str:
        old, new = (profiles.get(treebank, {}) for profiles in self._profiles)
        if files := _differing(old.get("sha256", {}), new.get("sha256", {})):
            return f"files of {treebank} have changed ({_few(files)})"
        if old.get("groups") != new.get("groups"):
            was, now = (", ".join(one.get("groups", ())) or "none" for one in (old, new))
            if sorted(old.get("groups", ())) == sorted(new.get("groups", ())):
                return (
                    f"the `groups` of {treebank} are in another order, which deals its sentences "
                    f"anew (the order {was} keeps the stored results)"
                )
            return f"the groups of {treebank} are now {now}, and were {was}"
        if old.get("labels") != new.get("labels"):
            return f"`group` or `groups` of {treebank} has changed"
        for key, title in _OF_A_TREEBANK.items():
            if old.get(key) != new.get(key):
                return f"{title} has changed for {treebank}"
        if not all(self._had_composed_words(before[part]) for part in _DATA):
            return f"{treebank} has decomposed letters, which now count as their composed forms"
        return (
            f"the same files of {treebank} now give other training or dev sentences, as its "
            "settings, the design or this version of parsesweep read or deal them otherwise"
        )

    def _had_composed_words(self, digest: str) -> bool:
        if digest not in self._is_composed:
            try:
                sentences = unpack(self._store.get_data(digest))
            except InputError:
                return True
            self._is_composed[digest] = all_composed(word for s in sentences for word in s.words)
        return self._is_composed[digest]


def _of_a_definition(before: _Json, now: _Json, name: str) -> Iterator[str]:
    for part in _differing(before, now):
        if part == "source":
            yield f"the file that defines {name} has changed (a comment counts too)"
        elif part == "imports" and part not in before and before["source"] == now["source"]:
            yield f"{name} has modules of its own, which version 0.1 could mix up with another's"
        elif part in ("files", "imports"):
            changed = _few(_differing(before.get(part, {}), now.get(part, {})))
            yield f"the {'`files`' if part == 'files' else 'modules'} of {name} changed ({changed})"
        else:
            yield f"`{part}` of {name} has changed"


def _of_an_encoder(before: _Json, now: _Json) -> Iterator[str]:
    if not (old := before.get("encoder")) or not (new := now.get("encoder")):
        return
    was, name = before["settings"]["encoder"], now["settings"]["encoder"]
    if old["digest"] != new["digest"]:
        earlier = f" (it was {was})" if was != name else ""
        yield f"the encoder {name} has other files{earlier}"
    elif old.get("spaced") != new.get("spaced"):
        yield f"version 0.1 gave {name} other subwords than those of running text"
    if old["layer"] != new["layer"]:
        yield f"the encoder's layer is now {new['layer']}, and was {old['layer']}"


def _differing(before: _Json, now: _Json) -> list[str]:
    return [key for key in {**now, **before} if before.get(key, ...) != now.get(key, ...)]


def _shown(values: _Json, key: str) -> str:
    return json.dumps(values[key], ensure_ascii=False) if key in values else "the default"


def _few(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if names[_MOST_NAMES:] else ""
    return ", ".join(names[:_MOST_NAMES]) + more
