"""Where a difference lies, and what the groups use, in words."""

import statistics
from collections.abc import Iterator, Sequence

from ....datasets.shapes import SENTENCE_LENGTH, SPAN_LENGTH
from ....stats.inference.contrast import Compares
from ....stats.inference.slices import FEWEST_EFFECTIVE_UNITS, FEWEST_ITEMS
from ....stats.scoring.slices.arcs import ARC_LENGTH, DEPTH, DIRECTION, PROJECTIVITY
from ....stats.scoring.slices.frequency import FREQUENCY
from ....stats.scoring.slices.items import CONSTRUCTION, Slice
from ....stats.scoring.titles import metric_title
from ...analysis.analyse import Analysis
from ...analysis.hypotheses import REST
from ...analysis.usage import PER, Usage, Use
from ...analysis.where import GapParts, SliceFinding
from ...tasks.kinds import TASKS
from .grouping import PrimaryFindings
from .headlines import Headline
from .names import counted, listed, side_names

_NAMES = {
    (ARC_LENGTH, "root"): "arcs from the root",
    (DIRECTION, "root"): "arcs from the root",
    (DIRECTION, "head before"): "words after their head",
    (DIRECTION, "head after"): "words before their head",
    (FREQUENCY, "unseen"): "words unseen in training",
}
_FORMS = {
    ARC_LENGTH: "arcs of length {}",
    SPAN_LENGTH: "brackets of length {}",
    SENTENCE_LENGTH: "sentences of {} words",
    DEPTH: "nodes at depth {}",
    FREQUENCY: "words seen {} times in training",
    PROJECTIVITY: "{} arcs",
}
_MOST_NAMED = 3


def slice_name(one: Slice, article: str = "") -> str:
    """`relation obj`, `arcs of length 7+`. Only the first kind takes the `article`."""
    return _NAMES.get(one) or _FORMS.get(one.by, f"{article}{one.by} {{}}").format(one.name)


def sides_of(one: SliceFinding | GapParts) -> tuple[str, str]:
    return (one.sides[0], "the rest") if one.sides[1] == REST else side_names(one.finding)


def subject_of(one: SliceFinding) -> str:
    """To follow "the"."""
    a, b = sides_of(one)
    if one.finding.question.compares == Compares.TEST_GROUPS:
        return f"gap between {a} and {b}"
    return one.finding.question.words.subject.format(a=a, b=b)


def item_noun(one: SliceFinding) -> str:
    return TASKS[one.finding.hypothesis.scores[0].kind].slicer.item


def share_of(one: SliceFinding) -> float | None:
    """Its contribution in percent of the overall difference, if there is one to share."""
    return 100 * one.estimate.contribution / one.total if abs(one.total) > 1e-9 else None


def where_sentence(analysis: Analysis, answers: PrimaryFindings) -> Headline | None:
    """None if there is no finding to take apart."""
    where, lacking = analysis.where, ""
    if where.unsliced:
        count = counted(where.unsliced.total(), "finding")
        lacking = f"for {count} there are no slices, because {listed(where.unsliced)}"
    tested = [one for one in where.slices if one.verdict]
    reading = ""
    if apart := where.apart:
        text, reading = _apart(apart, answers), apart[0].reading
    elif tested:
        text = _nowhere(tested)
    elif any(not one.finding.declined for one in where.slices):
        text = "No slice stands out, as all are too rare to test"
    else:
        return Headline(f"F{lacking[1:]}.") if lacking and answers.asked else None
    text = "; ".join(filter(None, [text, lacking])) + "."
    found = {
        one.slice.name
        for one in where.slices
        if one.slice.by == CONSTRUCTION and one.estimate.items
    }
    unused = [said for name, said in unmatched_sentences(analysis).items() if name not in found]
    return Headline(" ".join([text, *_planted(analysis), *unused[:_MOST_NAMED]]), reading)


def _apart(apart: Sequence[SliceFinding], answers: PrimaryFindings) -> str:
    lead = apart[0]
    assert lead.difference is not None
    opening, metric = answers.opening(lead.finding), metric_title(lead.finding.metric)
    sign = 1 if lead.difference > 0 or not lead.finding.question.signed else -1
    amount = f"{sign * lead.difference:.1f} {metric}"
    leader = f"{sides_of(lead)[sign < 0]} leads by" if lead.finding.question.signed else "it is"
    verb = "stands out" if lead.replicated else "of these runs stands out"
    text = f"{opening}{'the' if opening else 'The'} {subject_of(lead)} {verb} in "
    text += f"{slice_name(lead.slice, 'the ')}: {leader} {amount} there, "
    if not lead.finding.question.signed:
        text += f"and {lead.total:.1f} overall"
    else:
        text += "and" if sign * lead.total >= 0 else "but trails"
        text += f" by {abs(lead.total):.1f} overall"
    if not lead.replicated:
        return f"{text}, though luck in training could have put it there"
    rest = [one for one in apart if one.replicated and one.slice != lead.slice]
    others = {slice_name(one.slice): None for one in rest if one.finding is lead.finding}
    if others:
        text += f"; {listed(others, 2, 'other slices')} stand{'s' * (len(others) == 1)} out too"
    if elsewhere := {one.slice for one in rest if one.finding is not lead.finding}:
        verb = "stands" if len(elsewhere) == 1 else "stand"
        text += f"; in other findings, {counted(len(elsewhere), 'slice')} {verb} out"
    return text


def _planted(analysis: Analysis) -> Iterator[str]:
    """Where generated data has its effect, to hold against what was found."""
    places = {
        name: settings["effect_in"]
        for name, profile in analysis.study.plan.treebanks.items()
        if (settings := profile["generated"]) and settings.get("effect") and "effect_in" in settings
    }
    if not places:
        return
    lead = next(iter(analysis.where.apart), None)
    if (
        lead
        and lead.finding.question.about_groups
        and lead.slice == (CONSTRUCTION, places.get(lead.finding.treebank))
    ):
        yield "The effect was indeed planted in that construction."
    else:
        yield f"The effect was planted in the construction {listed(places.values())}."


def _nowhere(tested: Sequence[SliceFinding]) -> str:
    sizes = [one.verdict.detectable or 0.0 for one in tested if one.verdict]
    text = f"No slice stands out from the overall differences ({len(tested):,} tests"
    return f"{text}; a typical one could detect {statistics.median(sizes):.0f} points)"


def unmatched_sentences(analysis: Analysis) -> dict[str, str]:
    """By construction. A mistyped label would else only show as a slice that is too rare."""
    unmatched = analysis.study.items.unmatched if analysis.study.items else {}
    sentences = {}
    for (name, _), values in unmatched.items():
        places = listed(treebank for other, treebank in unmatched if other == name)
        why = f": no word there has {' or '.join(values)}" * bool(values)
        sentences[name] = f"The construction {name} matches no word of {places}{why}."
    return sentences


def gap_sentences(gaps: Sequence[GapParts], answers: PrimaryFindings) -> Iterator[str]:
    """Of the gaps in which a part is established."""
    for gap in gaps:
        mix, rate = gap.mix.difference or 0.0, gap.rate.difference or 0.0
        if "difference" in (gap.mix.reading, gap.rate.reading):
            a, b = sides_of(gap)
            opening, kinds = answers.opening(gap.finding), _partition(gap) + "s"
            mixed, worse = (
                "" if part.reading == "difference" else ", which could be chance"
                for part in (gap.mix, gap.rate)
            )
            yield (
                f"{opening}{'the' if opening else 'The'} score of {a} minus that of {b} is "
                f"{mix + rate:+.2f}, with length ignored: {mix:+.2f} comes from the {kinds} that "
                f"they use{mixed}, and {rate:+.2f} from how well each is parsed{worse}."
            )


def _partition(gap: GapParts) -> str:
    return TASKS[gap.finding.hypothesis.scores[0].kind].slicer.partition


def usage_sentences(usage: Usage) -> list[str]:
    sentences, tested = [], [one for one in usage.rows if one.verdict]
    if found := usage.differences:
        rest = len(found) - _MOST_NAMED
        more = f"; and {rest:,} more" * (rest > 0)
        told = "; ".join(map(_use, found[:_MOST_NAMED]))
        sentences.append(f"The groups differ in use, per {PER:,} words: {told}{more}.")
    elif tested:
        count = f"{len(tested):,} tests"
        sentences.append(f"No construction is shown to be used more by one group ({count}).")
    elif any(one.treebank not in usage.without_ids for one in usage.rows):
        sentences.append("No construction is used by enough authors to compare the groups' use.")
    if usage.without_ids:
        sentences.append(
            f"The groups' use is not tested on {listed(usage.without_ids)}, whose sentences name "
            "no author or document."
        )
    if usage.test_sets_only:
        sentences.append(
            f"Use is counted in the test sets alone on {listed(usage.test_sets_only)}. Run the "
            "study again, which trains nothing, to count it in all the text."
        )
    return sentences


def _use(one: Use) -> str:
    (a, b), (first, second) = one.rates.groups, one.per_thousand
    return f"{slice_name(one.slice)} on {one.treebank}, {a} {first:.1f} and {b} {second:.1f}"


def where_methods(analysis: Analysis) -> Iterator[str]:
    where = analysis.where
    if tested := [one for one in where.slices if one.verdict]:
        yield (
            f"Each primary finding is also estimated in slices of the {item_noun(tested[0])}s, "
            f"by {listed((one.slice.by for one in tested), 12)}, where a slice has {FEWEST_ITEMS} "
            f"of them from {FEWEST_EFFECTIVE_UNITS} effective units."
        )
        if named := {one.slice.name: None for one in where.slices if one.named}:
            yield f"We named {listed(named, 12)} beforehand, as a family of their own."
        yield (
            f"The intervals of slices are simultaneous (Bonferroni; {len(tested):,} tests), and a "
            "slice stands out if both its difference and its excess over the overall difference "
            "exclude zero on the same side."
        )
    if where.gaps:
        yield "Gaps between groups are split into a mix and a rate after Kitagawa (1955)."
    if any(one.verdict for one in analysis.usage.rows):
        yield (
            "The groups' use of constructions is compared by t tests with a jackknife over "
            "authors or documents, and Bonferroni's correction."
        )
