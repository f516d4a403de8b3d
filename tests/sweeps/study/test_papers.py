"""The papers' built-in studies, on generated trees written in the licensed corpora's layouts."""

import json
import re

import pytest

import parsesweep
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.trees import format_tree
from parsesweep.infra.store.contents import Store
from parsesweep.sweeps.execution.one_trial import run_trial
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.planner import make_plan
from tests.sweeps.support import cli, table_named

GO, DAKOTA = "go-falenska-2024", "dakota-kuebler-2017"
SENTENCES = generate(GeneratedSettings(sentences=240, authors=24, mean_length=6))
TIGER_ONLY = ("--set", "grid.treebank=tiger")


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)


def rows(sentence):
    columns = sentence.words, sentence.tags, sentence.heads, sentence.relations
    return enumerate(zip(*columns, strict=True), 1)


def write_dependency_corpora(folder):
    """24 documents of 10 sentences, every fourth by a woman; the last has no known author."""
    tiger = sentences = documents = authors = ""
    genders = "article,gender\n"
    for number in range(24):
        document, article = f"0001_{number:04}", ""
        for place, sentence in enumerate(SENTENCES[10 * number : 10 * number + 10]):
            name = 10 * number + place + 1
            kind = ["HEADER", "META", *["BODY"] * 8][place]
            documents += f"{document}\t{name}\n"
            sentences += f"{document}\t{name}\t{kind}\n"
            for n, (word, tag, head, relation) in rows(sentence):
                article += f"{n}\t{word}\t_\t{tag}\t{tag}\t_\t{head}\t{relation}\t_\t_\n"
                arc = f"{head}\t_\t{relation if head else '--'}"
                tiger += f"{name}_{n}\t{word}\t{word}\t_\t{tag}\t_\t_\t_\t{arc}\t_\t_\t_\t_\n"
            article, tiger = article + "\n", tiger + "\n"
        write(folder / f"wsj-dependencies/00/wsj_{number:04}.conll", article)
        if number < 23:
            genders += f"wsj_{number:04},{'male' if number % 4 else 'female'}\n"
            authors += f"{document}\tauthor {number}\t{'masc' if number % 4 else 'fem'}\n"
    write(folder / "wsj-genders.csv", genders)
    write(folder / "tiger_release_aug07.corrected.16012013.conll09", tiger)
    for name, text in {"sentences": sentences, "documents": documents, "authors": authors}.items():
        write(folder / f"TIGER2.2.doc/{name}.tsv", text)
    vectors = "".join(f"{word}{' 0.01' * 300}\n" for word in set(SENTENCES[2].words))
    for language in ("en", "de"):
        write(folder / f"cc.{language}.300.vec.gz", vectors)


def write_constituency_corpora(folder):
    trees = iter([format_tree(sentence) for sentence in SENTENCES] * 10)

    def some(count, root):
        return [f"({root}{next(trees).removeprefix('(ROOT')}\n" for _ in range(count)]

    for part, count in {"train5k": 40, "dev": 5, "test": 10}.items():
        for language in ("Arabic", "Basque", "German", "Hebrew", "swedish"):
            text = re.sub(
                r"\((\S+) ([^ ()]+)\)", r"(\1##lem=\2|_## \2)", "".join(some(count, "TOP"))
            )
            name = f"{language.upper()}_SPMRL/gold/ptb/{part}/{part}.{language}.gold.ptb"
            write(folder / name, text)
        tueba = "(VROOT:-- (R-SIMPX:-- (NX=PER:ON (NE:HD Name)) (VXFIN-HD (VVFIN-HD grüßt))))\n"
        write(folder / f"tueba/{part}.penn", f"%% sent. no. 1\n{tueba}" * count)
    traced = "( (S (NP-SBJ-1 (-NONE- *))\n    (VP (VP (VV {}))) ))\n"
    for section in range(25):
        write(folder / f"wsj/{section:02}/wsj_{section:02}01.mrg", traced.format("go"))
    for number in (*range(1, 932), *range(1001, 1152)):
        text = f"<DOC>\n<S ID={number}>\n{traced.format('走')}</S>\n</DOC>\n"
        write(folder / f"ctb5/chtb_{number:03}.fid", text, "gb2312")


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    write_dependency_corpora(folder)
    write_constituency_corpora(folder)
    return folder


def trained(study, out, *overrides):
    store = Store(out)
    with store.driving():
        plan = make_plan(load_study(study, overrides), store.put_data)
        plan.save(store)
    for trial in plan.distinct_trials():
        run_trial(trial, store, lambda step, metrics: None)
    return parsesweep.report(out)


def test_go_and_falenska_are_planned_from_the_current_folder(corpora, monkeypatch):
    monkeypatch.chdir(corpora)
    plan = make_plan(load_study(GO))
    systems = {(t.axes["treebank"], t.axes["architecture"]) for t in plan.trials}
    assert systems == {("wsj", "transition"), ("tiger", "transition"), ("tiger", "graph")}
    assert len(plan.trials) == 3 * 3 * 6
    assert {t.axes["balance"] for t in plan.trials} == {"garimella"}
    assert {t.training["settings"]["learning_rate"] for t in plan.trials} == {1e-5, 1e-3}
    assert all(t.training["vectors"] for t in plan.trials)
    tiger = plan.treebanks["tiger"]
    assert (tiger["split_by"], tiger["raw"]["female"]["authors"]) == ("sentence", 6)
    assert {what: n for what, n in tiger["tally"].items() if "left out" in what} == {
        "sentences left out: 'class' is 'Header'": 24,
        "sentences left out: 'class' is 'Meta'": 24,
        "sentences left out: no group label": 8,
    }
    assert len(tiger["sha256"]) == 4


def test_data_check_compares_with_the_published_counts(corpora):
    done = cli("data", "check", GO, "--json", "--set", f"folder={corpora}")
    found = {name: summary["expected"] for name, summary in json.loads(done.out).items()}
    assert {(n, g): (c["sentences"], c["found"]) for n in found for g, c in found[n].items()} == {
        ("wsj", "female"): (7282, 60),
        ("wsj", "male"): (19399, 170),
        ("tiger", "female"): (3550, 48),
        ("tiger", "male"): (15184, 136),
    }
    assert "NOT have the expected numbers of sentences: female 48 (expected 3,550)" in done.err
    counts = "treebanks.tiger.expected={female=48,male=136}"
    done = cli("data", "check", GO, *TIGER_ONLY, "--set", f"folder={corpora}", "--set", counts)
    assert "tiger has the expected numbers of sentences: female 48, male 136." in done.out


def test_each_missing_path_names_the_setting_that_mends_it(corpora, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = list(TIGER_ONLY)
    for setting, path in {
        "files": "tiger_release_aug07.corrected.16012013.conll09",
        "tables.sentences.file": "TIGER2.2.doc/sentences.tsv",
        "tables.documents.file": "TIGER2.2.doc/documents.tsv",
        "tables.authors.file": "TIGER2.2.doc/authors.tsv",
        "vectors": "cc.de.300.vec.gz",
    }.items():
        done = cli("data", "check", GO, *flags)
        assert done.code == 2 and done.err.startswith(f"Error: {path}: no such file")
        assert f"--set treebanks.tiger.{setting}=PATH" in done.err and str(tmp_path) in done.err
        (tmp_path / setting).symlink_to(corpora / path)
        flags += ["--set", f"treebanks.tiger.{setting}={'' if setting == 'vectors' else setting}"]
    assert cli("data", "check", GO, *flags).code == 0


def test_a_cut_of_go_and_falenska_trains_and_stands_beside_their_table(
    corpora, tmp_path, few_figures
):
    small = [f"parsers.transition.{s}" for s in ("hidden_dim=8", "epochs=1", "schedule=fast")]
    cut = "grid.treebank=tiger", "grid.architecture=transition", "grid.seed=1"
    report = trained(GO, tmp_path, f"folder={corpora}", *cut, *small)
    assert (report.status.done, report.status.failed) == (3, 0)
    assert table_named(report, "published").rows
    assert any("expected 15,184" in note for note in table_named(report, "data").notes)


def test_dakota_and_kuebler_are_planned_with_the_given_splits(corpora):
    plan = make_plan(load_study(DAKOTA, [f"folder={corpora}"]))
    assert len(plan.trials) == 4 * (8 * 2 + 4 * 3)
    sizes = {
        name: [profile["splits"][0][part]["all"]["sentences"] for part in ("train", "dev", "test")]
        for name, profile in plan.treebanks.items()
    }
    assert (sizes.pop("english"), sizes.pop("chinese")) == (
        [20, 1, 1],
        [815 + 136, 46 + 4, 70 + 11],
    )
    assert list(sizes.values()) == [[40, 5, 10]] * 6
    published = [p["expected"]["test"]["sentences"] for p in plan.treebanks.values()]
    assert sorted(published) == [666, 716, 946, 1905, 1958, 2412, 5000, 5000]


@pytest.mark.parametrize(
    ("name", "tree"),
    [
        ("english", "(ROOT (S (VP (VV go))))"),
        ("chinese", "(ROOT (S (VP (VV 走))))"),
        ("tueba", "(ROOT (R_SIMPX (NX-ON (NE Name)) (VXFIN-HD (VVFIN grüßt))))"),
        ("arabic", format_tree(SENTENCES[0])),
    ],
    ids=range(4),
)
def test_each_layout_is_read_to_plain_trees(corpora, name, tree):
    treebank = load_treebank(name, load_study(DAKOTA).study.treebanks[name], corpora)
    assert format_tree(treebank.sentences[0]) == tree


def test_a_cut_of_dakota_and_kuebler_trains_and_reports(corpora, tmp_path, few_figures):
    cut = "grid.treebank=swedish", "grid.seed=1", "grid.rare_threshold=10"
    folder = f"treebanks.swedish.folder={corpora}"
    report = trained(DAKOTA, tmp_path, folder, *cut, "parsers.pcfgla.cycles=0")
    assert (report.status.done, report.status.failed) == (2, 0)
    assert table_named(report, "published").rows
