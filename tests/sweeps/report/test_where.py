"""where.csv, usage.csv and the example trees, from files and from stores."""

import dataclasses
import json
import random
import shutil
import subprocess

import pandas as pd
import pytest

import parsesweep
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.labels import strip_functions
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.datasets.readers.trees import format_tree
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.store.contents import PLAN
from parsesweep.stats.inference.estimates import Estimate
from parsesweep.stats.inference.judge import judge_at_once
from parsesweep.sweeps.analysis.where import within_scale
from tests.conftest import unavailable
from tests.sweeps.support import cli, filled_store

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quickly")]

GENERATED = GeneratedSettings(sentences=480, authors=48, mean_length=9)
GOLD = [strip_functions(sentence, TreeSettings()) for sentence in generate(GENERATED)]
OBJECT = "pattern { V -[obj]-> O }"
PARSER = """
import dataclasses, random

class Guessing:
    kind = "dependency"

    @dataclasses.dataclass(frozen=True)
    class Settings:
        seed: int = 1
        lost: str = "none"

    def __init__(self, settings, place):
        self.settings, self.place = settings, place

    def train(self, training):
        (self.place.model / "seed").write_text(str(len(training.train[0])))

    def parse(self, sentences):
        rng = random.Random(f"{self.settings}{(self.place.model / 'seed').read_text()}")
        for s in sentences:
            heads = [min(n + 1, len(s)) if n < len(s) else 0 for n in range(1, len(s) + 1)]
            names = [{"DET": "det", "ADJ": "amod", "ADP": "case"}.get(t, "root") for t in s.tags]
            names = ["dep" if n == self.settings.lost or rng.random() < 0.1 else n for n in names]
            yield dataclasses.replace(s, heads=heads, relations=names)
"""
STUDY = """{keys}
[treebanks.one]
files = "gold.conllu"
group = "gender"
author = "author"
min_test_sentences = 60

[architectures.guessing]
python_class = "guessing.py:Guessing"

[grid]
architecture = "guessing"
lost = ["none", "det"]
balance = "random"
{grid}

[constructions]
article = "pattern {{ N -[det]-> D; D [lemma=re\\".*\\"] }}"
"""


def parsed(sentence, rng, spoilt):
    """A tenth of the labels are wrong, and 70% of those that are `spoilt`."""

    def label(name):
        return "dep" if rng.random() < (0.7 if name == spoilt else 0.1) else name

    root, *rest = sentence.brackets
    brackets = (root, *(one._replace(label=label(one.label)) for one in rest))
    relations = tuple(map(label, sentence.relations))
    return dataclasses.replace(sentence, relations=relations, brackets=brackets)


def written(folder, spoilt="obj", seeds=3, form=format_conll, treebank="gold"):
    """The files of the systems good and bad, and their parses by system and seed."""
    folder.mkdir(exist_ok=True)
    (folder / f"{treebank}.txt").write_text("".join(map(form, GOLD)), encoding="utf-8")
    parses = {}
    for system in ("bad", "good"):
        for seed in range(seeds):
            rng = random.Random(f"{system}{seed}{treebank}")
            own = parses[system, seed] = [parsed(s, rng, system == "bad" and spoilt) for s in GOLD]
            (folder / f"{system}-{treebank}-{seed}.txt").write_text(
                "".join(map(form, own)), "utf-8"
            )
    return parses


def compared(folder, **options):
    systems = {name: folder / f"{name}-*" for name in ("bad", "good")}
    return parsesweep.compare(folder / "gold.txt", systems, folder / "out", **options)


def assert_contributions_add_up(report):
    findings = report.findings.query("primary and difference.notna()")
    totals = findings.set_index(["question", "treebank", "metric"]).difference
    parts = report.where.query("by != 'construction'").groupby([*totals.index.names, "by"])
    assert len(parts) >= 3 * len(totals) > 0
    for (*finding, _), own in parts:
        assert own.contribution.sum() == pytest.approx(totals[tuple(finding)], abs=1e-6)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    parses = written(folder := tmp_path_factory.mktemp("planted"))
    options = {"constructions": {"<b>object": OBJECT}, "train": folder / "good-gold-0.txt"}
    return compared(folder, **options), parses


def test_a_slice_has_the_difference_that_its_words_give_when_counted_one_by_one(planted):
    report, parses = planted
    rows = pd.read_csv(report.page.parent / "where.csv").query("by == 'relation'")
    words = [(n, at, name) for n, s in enumerate(GOLD) for at, name in enumerate(s.relations)]
    assert rows.words.sum() == len(words) and {*rows.a} == {"good"}
    for row in rows.itertuples():
        own = [(n, at) for n, at, name in words if name == row.slice]
        lead = sum(
            (parse[n].relations[at] == row.slice) * (1 if system == "good" else -1) / 3
            for (system, _), parse in parses.items()
            for n, at in own
        )
        expected = len(own), 100 * lead / len(own), 100 * lead / len(words)
        assert (row.words, row.difference, row.contribution) == pytest.approx(expected)
    assert rows.query("reading == 'stands out'").slice.tolist() == ["obj"]
    assert_contributions_add_up(report)
    assert {"training frequency", "depth", "projectivity"} <= {*report.where.by}


def test_a_construction_named_beforehand_pays_less_and_leads_the_sentence(planted):
    report = planted[0]
    rows = report.where.set_index("slice")
    named, automatic = rows.loc["<b>object"], rows.loc["obj"]
    assert named.difference == pytest.approx(automatic.difference)
    assert automatic.low < named.low and named.detectable < automatic.detectable
    assert "stands out in the construction <b>object: " in str(report.screen)
    assert "<b>object" not in report.page.read_text(encoding="utf-8")


def test_examples_are_short_sentences_of_different_authors_on_which_the_sides_differ(planted):
    report, parses = planted
    first = report.analysis.examples[0].sentences
    assert len({one.worse.compared.gold.attributes["author"] for one in first}) == 3
    for one in first:
        gold = one.worse.compared.gold
        place = [s.words for s in GOLD].index(gold.words)
        objects = [at for at, name in enumerate(gold.relations) if name == "obj"]
        assert 4 <= len(gold) <= 12 and one.marked and one.marked <= {*objects}
        for system, shown in (("good", one.better), ("bad", one.worse)):
            runs = [parses[system, seed][place].relations for seed in range(3)]
            right = sum(all(run[at] == "obj" for at in objects) for run in runs)
            assert shown.right == right == (3 if system == "good" else 0)
            assert shown.compared.parse.relations in runs


@pytest.mark.parametrize("kind", ["dependency", "forest"])
def test_the_paper_compiles_with_its_trees(tmp_path, kind, monkeypatch):
    if not shutil.which("pdflatex"):
        unavailable("needs pdflatex with tikz-dependency and forest")
    form = format_conll if kind == "dependency" else lambda s: format_tree(s) + "\n"
    written(tmp_path, "obj" if kind == "dependency" else "PP", form=form)
    paper = compared(tmp_path).page.parent / "paper"
    assert (paper / "examples.tex").read_text().count(rf"\begin{{{kind}}}") >= 9
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error"]
    source = r"\PassOptionsToPackage{demo}{graphicx}\input{main}"  # no figure was drawn
    done = subprocess.run([*command, source], cwd=paper, capture_output=True)
    log = (paper / "main.log").read_text(errors="replace")
    assert done.returncode == 0 and "examples.tex" in log, log[-2000:]


def test_without_examples_no_word_of_the_corpus_is_in_the_report(tmp_path, planted):
    word = max(planted[0].analysis.examples[0].sentences[0].worse.compared.gold.words, key=len)
    whole = planted[0].page.read_text(encoding="utf-8")
    assert f">{word}<" in whole and "the tree of" in whole and 'download="examples-1.tex"' in whole
    written(tmp_path)
    folder = compared(tmp_path, examples=False).page.parent
    assert "the tree of" not in (page := (folder / "index.html").read_text(encoding="utf-8"))
    assert 'download="examples' not in page
    assert not (folder / "paper/examples.tex").exists()


def test_brackets_are_sliced_by_label_with_the_f1_of_each(tmp_path):
    parses = written(tmp_path, "PP", form=lambda s: format_tree(s) + "\n")
    report = compared(tmp_path)
    rows = report.where.query("by == 'label'").set_index("slice")
    gold = sum(one.label == "PP" for s in GOLD for one in s.brackets)
    kept = {
        key: sum(b.label == "PP" for s in own for b in s.brackets) for key, own in parses.items()
    }
    f1 = {key: 200 * count / (count + gold) for key, count in kept.items()}
    lead = sum(f1["good", seed] - f1["bad", seed] for seed in range(3)) / 3
    assert (rows.words["PP"], rows.difference["PP"]) == pytest.approx((gold, lead))
    assert rows.reading["PP"] == "stands out" and rows.reading["(not in gold)"] == "too rare"
    assert_contributions_add_up(report)


@pytest.mark.parametrize(
    "settings",
    [{"metric": ["uas", "clas"], "punctuation": False}, {"metric": "mlas", "align": True}],
)
def test_contributions_add_up_under_other_metrics(tmp_path, settings):
    written(tmp_path, seeds=2)
    assert_contributions_add_up(compared(tmp_path, settings=settings))


def test_with_one_run_a_side_no_slice_is_a_claim(tmp_path):
    written(tmp_path, seeds=1)
    report = compared(tmp_path)
    assert report.where.set_index("slice").reading["obj"] == "unreplicated"
    assert not {"stands out", "difference"} & {*report.where.reading}
    assert "luck in training could have put it there" in str(report.screen)


def test_with_two_runs_a_side_no_interval_goes_beyond_what_a_difference_can_be():
    wide = judge_at_once([Estimate(36.0, 30.0, 1.0)], [1.0], 1.0)[0]
    assert wide.interval[0] < -100 and within_scale(wide).interval == (-100, 100)


def test_without_an_effect_the_first_screen_says_that_no_slice_stands_out(tmp_path):
    written(tmp_path, spoilt=None)
    report = compared(tmp_path)
    assert "No slice stands out" in str(report.screen) and not report.analysis.examples


def test_slices_are_pooled_over_treebanks(tmp_path):
    written(tmp_path, treebank="x"), written(tmp_path, spoilt="amod", treebank="y")
    systems = {name: tmp_path / f"{name}-*" for name in ("bad", "good")}
    report = parsesweep.compare([tmp_path / "x.txt", tmp_path / "y.txt"], systems, tmp_path / "out")
    rows = report.where.query("slice == 'obj'").set_index("treebank")
    assert rows.difference["(all)"] == pytest.approx(rows.difference[["x", "y"]].mean())
    assert rows.words["(all)"] == 2 * rows.words["x"] and rows.reading["y"] == "inconclusive"
    assert_contributions_add_up(report)


def test_usage_is_counted_per_thousand_words_and_names_what_one_group_lacks(tmp_path):
    def spoken(s):
        lacks = s.attributes["gender"] == "F"
        names = tuple("dep" if lacks and name == "amod" else name for name in s.relations)
        return dataclasses.replace(s, relations=names)

    written(tmp_path, spoilt=None, seeds=1, form=lambda s: format_conll(spoken(s)))
    report = compared(tmp_path, group="gender", author="author")
    rows = pd.read_csv(report.page.parent / "usage.csv").set_index("slice")
    men = [name for s in GOLD if s.attributes["gender"] == "M" for name in s.relations]
    expected = "F", 0, pytest.approx(1000 * men.count("amod") / len(men))
    assert tuple(rows.loc["amod", ["a", "rate_a", "rate_b"]]) == expected
    assert sorted(rows.query("reading == 'difference'").index) == ["amod", "dep"]


def store_of(folder, keys="", grid="seed = [1, 2, 3]"):
    (folder / "gold.conllu").write_text("".join(map(format_conll, GOLD)), encoding="utf-8")
    (folder / "guessing.py").write_text(PARSER)
    return filled_store(folder, text=STUDY.format(keys=keys, grid=grid))[1]


DESIGNS = {
    "halves": ('design = "halves"\nrepeats = 2', ""),
    "folds": ("folds = 2", 'seed = [1, 2]\ntrain_on = "generic"'),
    "splits": ("", 'data_seed = [1, 2, 3, 4]\nseed = 1\ntrain_on = "generic"'),
    "placebo": ("placebo = 2", 'seed = [1, 2]\ntrain_on = ["F", "M"]'),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_under_every_design_the_planted_relation_is_found(tmp_path, design):
    report = parsesweep.report(store_of(tmp_path, *DESIGNS[design]).location)
    rows = report.where.query("question == 'lost' and by == 'relation'")
    assert rows.query("reading == 'stands out'").slice.tolist() == ["det"]
    assert {*report.where.question} == {*report.findings.query("primary").question}
    assert report.analysis.examples
    if design != "placebo":  # whose findings are beyond the draws
        assert_contributions_add_up(report)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    store = store_of(tmp_path_factory.mktemp("stored"), *DESIGNS["halves"])
    return store, parsesweep.report(store.location)


def copy_of(stored, tmp_path):
    return shutil.copytree(stored[0].root, tmp_path / "copy")


def test_records_that_a_store_lacks_are_derived_from_its_predictions_and_kept(stored, tmp_path):
    files = {p: p.read_bytes() for p in copy_of(stored, tmp_path).glob("trials/*/*/*.items")}
    for path in files:
        path.write_bytes(files[path][:-1]) if path.name < "8" else path.unlink()
    elsewhere = parsesweep.report(tmp_path / "copy", tmp_path / "elsewhere")
    pd.testing.assert_frame_equal(elsewhere.where, stored[1].where)
    assert not any(path.exists() and path.read_bytes() == files[path] for path in files)
    parsesweep.report(tmp_path / "copy")
    assert files and all(path.read_bytes() == files[path] for path in files)


def test_without_predictions_the_findings_stand_and_the_report_says_what_it_lacks(stored, tmp_path):
    for path in copy_of(stored, tmp_path).glob("trials/*/*/*"):
        if path.suffix in (".items", ".gz"):
            path.unlink()
    report = parsesweep.report(tmp_path / "copy")
    pd.testing.assert_frame_equal(report.findings, stored[1].findings)
    assert "For 4 findings there are no slices, because the store holds no pred" in str(
        report.screen
    )


def test_an_export_gives_the_same_slices_and_usage_but_no_tree(stored, tmp_path):
    parsesweep.export(stored[0].location, tmp_path / "small")
    report = parsesweep.report(tmp_path / "small")
    pd.testing.assert_frame_equal(report.where, stored[1].where)
    pd.testing.assert_frame_equal(report.usage, stored[1].usage)
    assert not report.analysis.examples
    done = cli("report", tmp_path / "small", "--construction", f"object={OBJECT}")
    assert done.code == 2 and "an export holds no trees" in done.err


def test_a_construction_added_to_a_report_joins_the_automatic_slices(stored, tmp_path):
    flags = ["--construction", "again=pattern { N -[det]-> D }"]
    flags += ["--construction", "typo = pattern { N [upos=NUON] }"]
    done = cli("report", stored[0].location, "--to", tmp_path, *flags)
    rows = pd.read_csv(tmp_path / "where.csv").query("question == 'lost'").set_index("slice")
    assert rows.low["again"] == pytest.approx(rows.low["det"]) and not rows.named["again"]
    assert (rows.words["typo"], rows.reading["typo"]) == (0, "too rare")
    said = " ".join(done.out.split())
    assert "typo matches no word of one: no word there has upos=NUON" in said
    shown = pd.read_csv(tmp_path / "tables/constructions.csv")
    assert {"again", "typo"} <= set(shown.construction) and "Too rare: a test set has" in said
    assert f"{rows.words['again']:,} {rows.difference['again']:+.2f}" in said.replace("−", "-")


@pytest.mark.parametrize(
    ("flag", "said"),
    [
        ("pattern { N [upos=NOUN] }", "is no new NAME=PATTERN"),
        ("x=pattern { N -[obj]-> }", "^"),
        ("x=global { is_tree }", "global"),
        ("article=pattern { N [] }", "has a construction 'article' already"),
        ("x=pattern { A []; B []; C []; D []; E []; F []; G [] }", "construction 'x'"),
    ],
)
def test_a_bad_construction_is_refused_and_the_last_report_stays(stored, flag, said):
    before = stored[1].page.read_bytes()
    done = cli("report", stored[0].location, "--construction", flag)
    assert done.code == 2 and said in done.err and stored[1].page.read_bytes() == before


def test_a_store_without_lemmas_refuses_a_pattern_that_needs_them(stored, tmp_path):
    plan = json.loads((file := copy_of(stored, tmp_path) / PLAN).read_text(encoding="utf-8"))
    file.write_text(json.dumps(plan | {"corpora": {}, "constructions": {}}), encoding="utf-8")
    with pytest.raises(parsesweep.InputError, match="Run its study again"):
        parsesweep.report(file.parent, constructions={"x": "pattern { N [Number=Plur] }"})
    section = parsesweep.report(file.parent).sections[1]
    assert "Use is counted in the test sets alone" in section.remarks[-1]


def test_data_check_gives_the_reports_usage_and_a_bad_pattern_its_line(stored):
    study = stored[0].root.parent / "study.toml"
    done = cli("data", "check", study, "--json")
    rows, expected = pd.DataFrame(json.loads(done.out)["one"]["usage"]), stored[1].usage
    assert (
        rows["slice"].tolist() == expected["slice"].tolist() and "What the groups use" in done.err
    )
    assert rows.low.tolist() == pytest.approx(expected.low.tolist(), nan_ok=True)
    text = study.read_text(encoding="utf-8") + 'broken = "pattern { N ->> M }"\n'
    (other := study.with_name("broken.toml")).write_text(text, encoding="utf-8")
    done = cli("data", "check", other)
    assert done.code == 2 and f"broken.toml:{text.count(chr(10))}: constructions.broken" in done.err
