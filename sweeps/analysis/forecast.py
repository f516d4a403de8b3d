"""What a plan will be able to see, which findings it would decline, and what would help."""

from collections.abc import Iterator, Sequence

from ...stats.inference.comparisons import ALPHA
from ...stats.inference.estimates import Declined, is_absurd
from ...stats.inference.permutation import placebos_needed
from ...stats.scoring.titles import metric_title
from ..plan.plan import Plan
from ..plan.results import planned_points
from .answering.across import Pool, SharedText
from .answering.expecting import expected
from .answering.measurement import Measurement, scope_of
from .asking.aims import Aims
from .asking.remarks import design_notes, merged, scope_notes
from .asking.selection import is_halves
from .asking.topics import across_topics, primary_topics, weight_of
from .asking.tuning import Tuning
from .records.findings import EVERY, Topic
from .records.forecast import Forecast, Prospect
from .records.notes import Note, NoteKind

_RARELY_EXCEEDED = 5.0
"""Without a margin, a plan that sees no less than this is called blind."""
_MOST_NAMED = 4


def forecast(plan: Plan) -> Forecast:
    """From the sizes of the test units and noise of a usual size. Nothing is trained or read."""
    planned = planned_points(plan)
    tuning = Tuning(plan.comparison.tune, planned)
    aims = Aims(tuning.chosen(planned), plan.questions, plan.comparison.baseline, plan.metric)
    topics = primary_topics(aims)
    own = [expected(topic, plan.treebanks) for topic in topics]
    family = [
        (Pool(topic, [own[n] for n in members], SharedText(())).measurement(), len(members))
        for topic, members in across_topics(topics)
        if topic.primary
    ]
    family += [(one, 1) for one in own]
    total = sum(weight_of(count) for one, count in family if _cause(one) is None)
    prospects = [_prospect(one, ALPHA * weight_of(n) / max(1.0, total)) for one, n in family]
    notes = [
        *design_notes(aims, topics, tuning),
        *_declined(own),
        *scope_notes((p.topic, p.speaks_for) for p in prospects if not p.cause),
        *_too_few_draws(prospects, round(total)),
        *_blind(prospects, plan.margin),
    ]
    return Forecast(prospects, merged(notes), list(_sentences(prospects)))


def _cause(one: Measurement) -> Declined | None:
    """Placebo draws need no particular number of units."""
    if isinstance(one.test, Declined) and not one.is_late and not one.topic.draws:
        return one.test
    return None


def _prospect(one: Measurement, level: float) -> Prospect:
    topic = one.topic
    scope = scope_of(one, "placebos" if topic.draws else one.basis)
    if declined := _cause(one):
        return Prospect(topic, scope, cause=declined.cause)
    if 0 < topic.draws < placebos_needed(level):
        return Prospect(topic, scope, cause="few placebos")
    return Prospect(
        topic, scope, None if isinstance(one.test, Declined) else one.test.detectable(level)
    )


def _declined(measured: Sequence[Measurement]) -> Iterator[Note]:
    refused: dict[tuple[str, str, int, bool], dict[str, None]] = {}
    for one in measured:
        if declined := _cause(one):
            where = declined.group or one.topic.test_treebank or "the test set"
            key = one.topic.treebank, where, declined.units, is_halves(one.topic.points[0])
            refused.setdefault(key, {})[one.topic.question.name] = None
    for (treebank, group, units, halves), questions in refused.items():
        facts = {"questions": tuple(questions), "group": group, "units": units}
        remedy = 'Set `design = "halves"`, which tests everyone.'
        remedy = "Merge small groups, or leave them out." if halves else remedy
        yield Note(NoteKind.FEW_UNITS, facts | {"help": remedy}, (treebank,))


def _too_few_draws(prospects: Sequence[Prospect], questions: int) -> Iterator[Note]:
    for prospect in prospects:
        if prospect.cause == "few placebos":
            needs = {"questions": questions, "needed": placebos_needed(ALPHA / questions)}
            yield Note(NoteKind.FEW_PLACEBOS, {"draws": prospect.topic.draws} | needs)


def _blind(prospects: Sequence[Prospect], margin: float | None) -> Iterator[Note]:
    """Of each question's best prospect, which is that across treebanks where there is one."""
    limit = margin or _RARELY_EXCEEDED
    blind: dict[str, dict[str, None]] = {}
    for (name, _), own in _by_question(prospects).items():
        if min(prospect.detectable or 0.0 for prospect in own) > limit:
            blind.setdefault(_what_helps(own[0].topic), {})[name] = None
    for remedy, questions in blind.items():
        yield Note(NoteKind.BLIND, {"questions": tuple(questions), "size": limit, "help": remedy})


def _what_helps(topic: Topic) -> str:
    if not topic.question.about_groups:
        return "More seeds, more test text or more treebanks would help."
    if is_halves(topic.points[0]):
        return "More authors or treebanks would help; more models would do little."
    return 'Set `design = "halves"`, which tests everyone.'


def _by_question(prospects: Sequence[Prospect]) -> dict[tuple[str, str], list[Prospect]]:
    """Those with a size."""
    found: dict[tuple[str, str], list[Prospect]] = {}
    for prospect in prospects:
        if prospect.detectable is not None:
            key = prospect.topic.question.name, prospect.topic.metric
            found.setdefault(key, []).append(prospect)
    return found


def _sentences(prospects: Sequence[Prospect]) -> Iterator[str]:
    for (name, metric), own in _by_question(prospects).items():
        home = [prospect for prospect in own if not prospect.topic.test_treebank]
        sizes: dict[str, float] = {}
        for prospect in home or own:
            place = prospect.topic.treebank
            sizes[place] = max(sizes.get(place, 0.0), prospect.detectable or 0.0)
        across = sizes.pop(EVERY, None)
        if all(map(is_absurd, [*sizes.values(), across or float("inf")])):
            yield f"{name}: cannot detect a difference of any plausible size."
            continue
        parts = [f"{_size(size)} on {place}" for place, size in sizes.items()]
        if len(parts) > _MOST_NAMED:
            parts = [f"{_size(min(sizes.values()))} to {_size(max(sizes.values()))} on each"]
        parts = ([f"{_size(across)} across treebanks"] if across else []) + parts
        sizes_named = ", ".join(parts)
        yield f"{name}: can detect a difference in {metric_title(metric)} of about {sizes_named}."


def _size(size: float) -> str:
    return "25 or more" if is_absurd(size) else f"{max(0.1, size):.1f}"
