"""The methods as a paper would tell them. Settings and checksums stand in a table of their own."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....stats.inference.estimates import ALPHA
from ....stats.inference.looks import HOPELESS, SHARES
from ....stats.scoring.titles import metric_title
from ...analysis.analyse import Analysis
from ...analysis.findings import Finding
from ...analysis.primary import weight_of
from ...analysis.selection import tested_abroad
from ...analysis.study_results import StudyResults
from ...plan.axes import Role, shown, title_of
from ...plan.plan import Plan
from ...plan.results import Point
from ...plan.scores import Scores
from .claims import limit_of
from .gold_tags import gold_tags_sentence
from .interval import INTERVAL
from .names import counted, listed, span, value_name
from .search import search_sentences
from .where import where_methods

_MOST_DESCRIBED = 6
_BALANCING = {
    "length-matched": "matched sentence by sentence in length",
    "garimella": "balanced by the method of Garimella et al. (2019)",
    "random": "cut at random to the same size",
    "none": "left at their own sizes",
}


def methods_prose(analysis: Analysis) -> list[str]:
    """Paragraphs on the data, the parsers, the analysis and the slices."""
    study = analysis.study
    parts = (
        [*_data(study), *_design(study)],
        _systems(study),
        _analysis(analysis),
        where_methods(analysis),
    )
    return [text for sentences in parts if (text := " ".join(filter(None, sentences)))]


def _data(study: StudyResults) -> Iterator[str]:
    profiles = study.plan.treebanks
    if len(profiles) > _MOST_DESCRIBED:
        sizes = [sum(raw["sentences"] for raw in p["raw"].values()) for p in profiles.values()]
        yield f"We use {len(sizes)} treebanks of {span(sizes)} sentences."
        if generated := [name for name, profile in profiles.items() if profile["generated"]]:
            yield f"The data of {listed(generated, 3, 'of them')} is generated."
        return
    for name, profile in profiles.items():
        raw = profile["raw"]
        sentences, words = (sum(one[n] for one in raw.values()) for n in ("sentences", "tokens"))
        kind = "generated treebank" if profile["generated"] else "treebank"
        yield f"The {kind} {name} has {sentences:,} sentences with {words:,} words."
        if groups := profile["groups"]:
            parts = listed((_group(group, raw[group]) for group in groups), 6, "groups")
            yield f"By the attribute {profile['labels']['attribute']}, they fall into {parts}."


def _group(name: str, sizes: Mapping[str, Any]) -> str:
    authors = f" by {counted(sizes['authors'], 'author')}" if sizes["authors"] else ""
    return f"{name} ({counted(sizes['sentences'], 'sentence')}{authors})"


def _design(study: StudyResults) -> Iterator[str]:
    points = study.real
    trained = [profile for profile in study.plan.treebanks.values() if profile["splits"]]
    if not trained:
        return
    units = " or ".join(dict.fromkeys(str(profile["split_by"]) for profile in trained))
    grouped = points.keep(lambda point: study.plan.treebanks[point.axes["treebank"]]["groups"])
    yield study.design.described(study.plan, units, grouped=bool(grouped))
    if grouped:
        ways = ", or else ".join(_BALANCING[name] for name in grouped.values("balance"))
        yield f"The {study.design.balanced} are {ways}."
        yield f"There are models for the training sets {listed(grouped.values('train_on'), 8)}."
    if len(sizes := points.values("train_sentences")) > 1:
        yield f"Learning curves use nested samples of {listed(sorted(sizes), 12)} sentences."
    sentences = {
        split["train"][name]["sentences"]
        for (treebank,), own in points.by("treebank").items()
        for split in study.plan.treebanks[treebank]["splits"]
        for name in own.values("train_on")
        if own.where(train_on=name, **{n: split.get(n) for n in ("balance", "train_sentences")})
    }
    words = {trial.words for trial in study.plan.trials if not trial.axes.get("placebo")}
    yield f"A model is trained on {span(sentences)} sentences with {span(words)} words."
    if elsewhere := points.keep(tested_abroad):
        others = listed(elsewhere.values("test_treebank"), 8, "other treebanks")
        yield f"Models are also tested out of domain, on {others}."


def _systems(study: StudyResults) -> Iterator[str]:
    points = study.real
    if study.systems:
        runs = [len(files) for files in study.systems.values()]
        count = (
            f"{min(runs)} to {max(runs)} files" if len({*runs}) > 1 else counted(runs[0], "file")
        )
        yield f"We score the output of {listed(study.systems, 12)}, with {count} for each."
        return
    trials = {trial.training["architecture"]: trial for trial in study.plan.trials}
    for (name,), own in points.by("architecture").items():
        summary = trials[name].architecture.capabilities.summary
        yield f"The parser {name} is {summary or 'an external one'}."
        settings = [
            t.training["settings"] for t in study.plan.trials if t.axes["architecture"] == name
        ]
        if encoders := {s["encoder"]: None for s in settings if s.get("encoder", "none") != "none"}:
            tuned = [bool(s.get("finetune")) for s in settings]
            how = "fine-tuned" + " in some runs" * (not all(tuned)) if any(tuned) else "kept frozen"
            yield f"Its pretrained encoder is {listed(encoders)}, which is {how}."
        if varied := _varied(own):
            yield f"We vary {listed(varied, 12)}."
    if vectors := [name for name, profile in study.plan.treebanks.items() if "vectors" in profile]:
        yield f"Pretrained word vectors are used for {listed(vectors)}."
    yield gold_tags_sentence(points) or "No parser is given gold part-of-speech tags."
    seeds = points.values("seed")
    if all(point.axes["seed"] == point.axes.get("data_repeat") for point in points):
        yield f"Each repeat has a seed of its own; in all we train {_models(study)}."
    else:
        yield f"With {counted(len(seeds), 'seed')} a setting, we train {_models(study)} in all."
    yield from search_sentences(study)


def _models(study: StudyResults) -> str:
    searched = len({trial.key for trial in study.plan.candidates})
    beside = f" (and {searched:,} for the search)" * bool(searched)
    return counted(study.status.planned - searched, "model") + beside


def _stages(plan: Plan) -> Iterator[str]:
    if not plan.staged:
        return
    noun, shares = f"{title_of(plan.staged)}s", (f"{share:.0%}" for share in SHARES)
    yield (
        f"We add {noun} in stages, and look at the findings after {listed(plan.looks)}, with "
        f"{listed(shares)} of the error rate. We stop once each finding is decided, or has a "
        f"chance under {HOPELESS:.0%} of being decided at the last look."
    )
    if plan.look:
        yield (
            f"The findings rest on {plan.look} {noun}. To allow for all looks, their p values are "
            f"divided by {plan.share:g}, and their {INTERVAL}s are taken at "
            f"{100 * (1 - ALPHA * plan.share):g}%."
        )


def _varied(points: Scores[Point]) -> list[str]:
    return [
        f"its {title_of(axis)} ({', '.join(map(value_name, values))})"
        for axis in points[0].axes_with(Role.SYSTEM)
        if len(values := points.values(axis)) > 1
    ]


def _analysis(analysis: Analysis) -> Iterator[str]:
    study, findings = analysis.study, analysis.primary
    metrics = [finding.metric for finding in findings] or [p.metric for p in study.scores]
    yield f"We report {listed(map(metric_title, metrics))}, from counts summed over sentences."
    if punctuation := study.scorer.get("punctuation"):
        ways = listed("with" if counts else "without" for counts in punctuation)
        yield f"Scores are computed {ways} punctuation."
    if presets := study.scorer.get("preset"):
        yield f"Brackets are scored under the setting {listed(map(shown, presets))}."
    yield from _tests(findings)
    yield from _stages(study.plan)
    if (status := study.status).done < status.planned:
        yield f"Only {status.done:,} of the {status.planned:,} trials were finished."


def _tests(findings: Sequence[Finding]) -> Iterator[str]:
    """What was done, which may be less than the study's `questions` and `placebo` allow."""
    if not findings:
        return
    asked = (finding.question.words.asks for finding in findings)
    yield f"We ask {listed(asked, 12)}."
    asked_axes = {finding.question.axis for finding in findings if finding.question.about_groups}
    if pooled := {n: None for f in findings for n in f.hypothesis.pooled if n not in asked_axes}:
        yield f"Unless it is compared, we average over {listed(map(title_of, pooled), 9)}."
    tested = [finding for finding in findings if finding.p is not None]
    if not tested:
        yield "None of these could be tested."
        return
    units = " or ".join(dict.fromkeys(f"{f.evidence.unit}s" for f in tested if not f.across))
    if draws := sorted(
        {len(finding.evidence.placebos) for finding in tested if finding.evidence.placebos}
    ):
        count = f"{draws[0]} to {draws[-1]}" if draws[1:] else draws[0]
        yield (
            f"Questions about groups are tested against {count} placebo runs, in which the labels "
            f"are shuffled among {units} before training."
        )
    if not all(finding.evidence.placebos for finding in tested if not finding.across):
        yield (
            f"{'Otherwise we' if draws else 'We'} use t tests, whose variance comes from a "
            f"jackknife over test {units} and from the spread between runs, if any."
        )
    if any(finding.overall for finding in tested):
        yield "Three or more groups get one overall test for each question."
    if any(finding.across for finding in tested):
        yield (
            "Across treebanks we test the mean difference, and count those on which it holds by "
            "partial conjunction (Dror et al., 2017)."
        )
    size = sum(finding.level > 0 for finding in findings)
    family = f", with Holm's correction over {size} primary findings" * (size > 1)
    yield f"Tests are two-sided at the {ALPHA:.0%} level{family}."
    if any(weight_of(len(f.across.members)) > 1 for f in tested if f.across):
        yield "In that correction, a finding across N treebanks has the weight of N/3 single ones."
    yield f"Each finding has a {INTERVAL}, which is not corrected for the number of findings."
    yield "Where no difference is found, the bound that we give is that interval's far end."
    if margin := tested[0].margin:
        yield (
            f"A difference is negligible if two one-sided tests at {ALPHA / 2:.1%}, corrected in "
            f"the same way, put it within ±{margin:g}."
        )
    yield tested[0].hypothesis.design.caveat
    for limit in dict.fromkeys(filter(None, map(limit_of, tested))):
        narrow = listed(f.question.words.title for f in tested if limit_of(f) == limit)
        yield f"The findings on {narrow} hold for {limit}."
