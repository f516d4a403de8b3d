"""The methods as a paper would tell them. Settings and checksums stand in a table of their own."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....stats.inference.comparisons import ALPHA
from ....stats.scoring.titles import metric_title
from ...analysis.analyse import Analysis
from ...analysis.asking.topics import weight_of
from ...analysis.records.findings import Finding
from ...analysis.records.questions import OWN_GROUP, TEST_GAP, TRAINING_GROUP, Question
from ...analysis.study_results import StudyResults
from ...plan.axes import Role, shown, title_of
from ...plan.results import Point, real, split_by, values_of
from .claims import limit_of
from .gold_tags import gold_tags_sentence
from .names import counted, listed, value_name

_MOST_DESCRIBED = 6
_BALANCING = {
    "length-matched": "matched sentence by sentence in length",
    "garimella": "balanced by the method of Garimella et al. (2019)",
    "random": "cut at random to the same size",
    "none": "left at their own sizes",
}
_QUESTIONS = {
    TEST_GAP: "whether the groups' text is parsed equally well at equal sentence length",
    OWN_GROUP: "whether a group's text is parsed better by models trained on that group",
    TRAINING_GROUP: "whether one group's text is better to train on",
}


def methods_prose(analysis: Analysis) -> list[str]:
    """Paragraphs on the data, the parsers and the analysis."""
    study = analysis.study
    parts = ([*_data(study), *_design(study)], _systems(study), _analysis(analysis))
    return [text for sentences in parts if (text := " ".join(filter(None, sentences)))]


def _data(study: StudyResults) -> Iterator[str]:
    profiles = study.treebanks
    if len(profiles) > _MOST_DESCRIBED:
        sizes = [sum(raw["sentences"] for raw in p["raw"].values()) for p in profiles.values()]
        span = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
        yield f"We use {len(sizes)} treebanks of {span} sentences."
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
    points = [*real(study.planned)]
    trained = [profile for profile in study.treebanks.values() if profile["splits"]]
    if not trained:
        return
    units = " or ".join(dict.fromkeys(str(profile["split_by"]) for profile in trained))
    grouped = [point for point in points if study.treebanks[point.axes["treebank"]]["groups"]]
    if study.design == "halves":
        yield (
            f"We deal {'each group' if grouped else 'each treebank'} by {units} into two halves, "
            f"in {counted(study.repeats, 'random deal')}. Models are trained on one half, and "
            f"tested on every {units} that gave nothing to their training."
        )
    else:
        folds = max((split.get("fold", 0) for one in trained for split in one["splits"]), default=0)
        into = f"{folds} folds for cross-validation" if folds else "training, dev and test sets"
        draws = len(values_of(points, "data_seed"))
        yield f"The data is split by {units} into {into}{f', {draws} times' * (draws > 1)}."
    if grouped:
        what = "groups' training sets" if study.design == "halves" else "groups"
        ways = ", or else ".join(_BALANCING[name] for name in values_of(grouped, "balance"))
        yield f"The {what} are {ways}."
        yield f"There are models for the training sets {listed(values_of(grouped, 'train_on'), 8)}."
    if sizes := values_of(points, "train_sentences"):
        yield f"Learning curves use nested samples of {listed(sorted(sizes), 12)} sentences."
    elsewhere = [p for p in points if p.axes.get("test_treebank") not in (None, p.axes["treebank"])]
    if elsewhere:
        others = listed(values_of(elsewhere, "test_treebank"), 8, "other treebanks")
        yield f"Models are also tested out of domain, on {others}."


def _systems(study: StudyResults) -> Iterator[str]:
    points = real(study.planned)
    if study.systems:
        runs = [len(files) for files in study.systems.values()]
        count = (
            f"{min(runs)} to {max(runs)} files" if len({*runs}) > 1 else counted(runs[0], "file")
        )
        yield f"We score the output of {listed(study.systems, 12)}, with {count} for each."
        return
    trials = {trial.training["architecture"]: trial for trial in study.trials}
    for (name,), own in split_by(points, "architecture").items():
        summary = trials[name].architecture.capabilities.summary
        yield f"The parser {name} is {summary or 'an external one'}."
        settings = [t.training["settings"] for t in study.trials if t.axes["architecture"] == name]
        if encoders := {s["encoder"]: None for s in settings if s.get("encoder", "none") != "none"}:
            tuned = [bool(s.get("finetune")) for s in settings]
            how = "fine-tuned" + " in some runs" * (not all(tuned)) if any(tuned) else "kept frozen"
            yield f"Its pretrained encoder is {listed(encoders)}, which is {how}."
        if varied := _varied(own):
            yield f"We vary {listed(varied, 12)}."
    if vectors := [name for name, profile in study.treebanks.items() if "vectors" in profile]:
        yield f"Pretrained word vectors are used for {listed(vectors)}."
    yield gold_tags_sentence(points) or "No parser is given gold part-of-speech tags."
    seeds = values_of(points, "seed")
    if study.design == "halves" and all(p.axes["seed"] == p.axes["data_repeat"] for p in points):
        yield f"Each repeat has a seed of its own; in all we train {_models(study)}."
    else:
        yield f"With {counted(len(seeds), 'seed')} a setting, we train {_models(study)} in all."
    if tune := study.comparison.tune:
        yield (
            f"The {listed(map(title_of, tune))} {'are' if tune[1:] else 'is'} chosen for each "
            "treebank and system by the mean score on development data."
        )


def _models(study: StudyResults) -> str:
    return counted(study.status.planned, "model")


def _varied(points: Sequence[Point]) -> list[str]:
    return [
        f"its {title_of(axis)} ({', '.join(map(value_name, values))})"
        for axis in points[0].axes_with(Role.SYSTEM)
        if len(values := values_of(points, axis)) > 1
    ]


def _analysis(analysis: Analysis) -> Iterator[str]:
    study, findings = analysis.study, analysis.primary
    metrics = [finding.metric for finding in findings] or [p.metric for p in study.planned]
    yield f"We report {listed(map(metric_title, metrics))}, from counts summed over sentences."
    if punctuation := study.scorer.get("punctuation"):
        ways = listed("with" if counts else "without" for counts in punctuation)
        yield f"Scores are computed {ways} punctuation."
    if presets := study.scorer.get("preset"):
        yield f"Brackets are scored under the setting {listed(map(shown, presets))}."
    yield from tests_sentences(findings)
    if (status := study.status).done < status.planned:
        yield f"Only {status.done:,} of the {status.planned:,} trials were finished."


def tests_sentences(findings: Sequence[Finding]) -> Iterator[str]:
    """What was done, which may be less than the study's `questions` and `placebo` allow."""
    if not findings:
        return
    asked = map(_asked, dict.fromkeys(finding.question for finding in findings))
    yield f"We ask {listed(asked, 12)}."
    asked_axes = {finding.question.axis for finding in findings if finding.question.about_groups}
    if pooled := {n: None for f in findings for n in f.topic.pooled if n not in asked_axes}:
        yield f"Unless it is compared, we average over {listed(map(title_of, pooled), 9)}."
    tested = [finding for finding in findings if finding.p is not None]
    if not tested:
        yield "None of these could be tested."
        return
    units = " or ".join(dict.fromkeys(f.units for f in tested if not f.across))
    if draws := sorted({len(finding.placebos) for finding in tested if finding.placebos}):
        count = f"{draws[0]} to {draws[-1]}" if draws[1:] else draws[0]
        yield (
            f"Questions about groups are tested against {count} placebo runs, in which the labels "
            f"are shuffled among {units} before training."
        )
    if not all(finding.placebos for finding in tested if not finding.across):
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
    family = f", with Holm's correction over the {len(tested)} primary findings" * bool(tested[1:])
    yield f"Tests are two-sided at the {ALPHA:.0%} level{family}."
    if any(weight_of(len(f.across.members)) > 1 for f in tested if f.across):
        yield "In that correction, a finding across N treebanks has the weight of N/3 single ones."
    yield "Intervals are 95% and uncorrected."
    yield "Where no difference is found, the bound that we give is the far end of the 90% interval."
    if margin := tested[0].margin:
        yield f"A difference is negligible if that interval lies within ±{margin:g}."
    if any(finding.speaks_for == "halves" for finding in tested):
        yield "The findings are about parsers that are trained on half of the data."
    for limit in dict.fromkeys(filter(None, map(limit_of, tested))):
        narrow = listed(f.question.title for f in tested if limit_of(f) == limit)
        yield f"The findings on {narrow} hold for {limit}."


def _asked(question: Question) -> str:
    return _QUESTIONS.get(question, f"whether the choice of {question.title} changes the score")
