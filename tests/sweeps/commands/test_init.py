import dataclasses
import gzip
import itertools
import re
from pathlib import Path

import pytest

from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.datasets.readers.trees import format_tree
from parsesweep.infra.errors import InputError
from parsesweep.sweeps.analysis.forecast import forecast
from parsesweep.sweeps.commands.init import init
from parsesweep.sweeps.plan.terms import Comparison
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.planner import make_plan
from tests.datasets.readers.test_fuzz import fuzz
from tests.sweeps.support import cli

SENTENCES = generate(GeneratedSettings(sentences=240, authors=24, mean_length=6))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding)
    return name


def conll(comments=lambda n: {}, numbers=range(240), **changes):
    """Sentence n is by author n // 10."""
    return "".join(
        format_conll(dataclasses.replace(SENTENCES[n], attributes=comments(n), **changes))
        for n in numbers
    )


def articles():
    for number in range(24):
        write(f"corpus/a{number}.conllu", conll(numbers=range(10 * number, 10 * number + 10)))


def drafted(files, out="study.toml", **options):
    """What `init` says, and the treebank's settings and profile, once the study is planned."""
    said = init(files, out, **options)
    source = load_study(out)
    plan = make_plan(source)
    assert f"a study of {len(plan.trials)} models" in said and not plan.left_out
    assert forecast(plan).can_answer
    ((name, spec),) = source.study.treebanks.items()
    return said, spec, plan.treebanks[name]


def sizes(profile):
    return {group: raw["sentences"] for group, raw in profile["raw"].items()}


def speakers(n):
    sex = ["F", "male", "M", "m"][n // 10 % 4]
    return {"speaker_id": f"s{n // 10}", "speaker_sex": sex, "meta::genre": "ab"[n % 2]}


def test_the_command_lists_attributes_groups_by_sex_and_gives_the_next_step():
    done = cli("init", write("corpus.conllu", conll(speakers)), "--out", "my study.toml")
    assert done.code == 0 and "meta::genre: a (120), b (120)" in done.out
    assert "Groups by 'speaker_sex': female (60), male (180)" in done.out
    assert "What it will be able to see:" in done.out
    assert done.out.endswith("parsesweep run 'my study.toml'\n")
    assert cli("run", "my study.toml", "--dry-run").code == 0


def uncomment(*keys):
    start = "|".join(keys) or r"[\w.]+"
    write("study.toml", re.sub(rf"(?m)^# ({start}) = ", r"\1 = ", Path("study.toml").read_text()))


@pytest.mark.parametrize(
    ("comments", "models"),
    [(speakers, 8), (lambda n: {"newdoc id": f"d{n}", "kind": "ab"[n % 2]}, 3 * 5 * 6)],
    ids=["halves", "split"],
)
def test_every_setting_that_is_commented_out_works(comments, models):
    init([write("corpus.conllu", conll(comments))])
    uncomment(r"(?!budget)[\w.]+")
    thresholds, rates = 3, 2
    plan = make_plan(load_study("study.toml"))
    tested = [t for t in plan.trials if any(e.part == "test" for e in t.evaluations)]
    assert len(tested) == models * thresholds * rates
    uncomment()
    assert len(make_plan(load_study("study.toml")).trials) > len(plan.trials)


def test_the_most_accurate_parser_of_each_kind_is_drafted():
    write("trees.mrg", "".join(format_tree(sentence) + "\n" for sentence in SENTENCES))
    for name, file in (("span", "trees.mrg"), ("biaffine", write("trees.conllu", conll()))):
        init([file], f"{name}.toml")
        plan = make_plan(load_study(f"{name}.toml"))
        assert {trial.axes["architecture"] for trial in plan.trials} == {name}
    assert all(trial.training["settings"]["side_tasks"] for trial in plan.trials)


def test_the_parsers_that_read_tags_can_be_put_in_where_there_is_only_xpos():
    rows = (dataclasses.replace(s, tags=None, xpos=s.tags) for s in SENTENCES)
    init([write("corpus.conllu", "".join(map(format_conll, rows)))])
    plan = make_plan(load_study("study.toml", ['grid.architecture=["transition", "graph"]']))
    assert {trial.training["settings"]["tag_column"] for trial in plan.trials} == {"xpos"}


def test_an_existing_file_is_never_overwritten():
    write("study.toml", "mine")
    done = cli("init", write("corpus.conllu", conll()))
    assert (done.code, Path("study.toml").read_text()) == (2, "mine") and "--out" in done.err


def test_paths_are_relative_to_the_study_and_match_only_what_was_given():
    articles()
    Path("corpus").rename("corpus [v2]")
    write("corpus [v2]/README.md", "# A corpus\nOf articles.\n")
    write("corpus [v2]/documents.tsv", "1\t2\n")
    Path("corpus [v2]/guide.pdf").write_bytes(b"%PDF\0\xff")
    said, spec, _ = drafted(["corpus [v2]"], "studies/new/all.toml")
    assert spec.files == ("../../corpus [[]v2]/*.conllu",) and spec.split_by == "document"
    assert "hold no trees: README.md, documents.tsv, guide.pdf" in said
    _, _, profile = drafted([f"corpus [v2]/a{n}.conllu" for n in range(12)])
    assert sizes(profile) == {"all": 120}


@pytest.mark.parametrize("pattern", ["xx-ud-{}.conllu", "{}/part.conllu", "{}.conllu.gz"])
def test_train_dev_and_test_files_are_a_given_split(pattern):
    parts = {"train": range(160), "dev": range(160, 200), "test": range(200, 240)}
    for part, numbers in parts.items():
        path = Path(write("data/" + pattern.format(part), conll(speakers, numbers)))
        if path.suffix == ".gz":
            path.write_bytes(gzip.compress(path.read_bytes()))
    _, spec, profile = drafted(["data"], group="genre")
    assert (spec.test, spec.group) == (("data/" + pattern.format("test"),), "meta::genre")
    assert (spec.train, spec.dev) == tuple(("data/" + pattern.format(p),) for p in ("train", "dev"))
    assert profile["tally"]["sentences of the given split, pooled for the halves"] == 240


def test_without_a_dev_file_the_test_file_stays_the_test_set():
    files = [write("train.conllu", conll(numbers=range(200))), write("test.conllu", conll())]
    said, spec, _ = drafted(files)
    assert "train 180, dev 20, test 240" in said and spec.test == ("test.conllu",)


def clone(folder, code, **parts):
    """A folder as Universal Dependencies ships it."""
    write(f"{folder}/stats.xml", "<?xml version='1.0'?>\n<treebank><size/></treebank>\n")
    write(f"{folder}/not-to-release/news-test.conllu", conll(numbers=range(7)))
    for part, size in parts.items():
        write(f"{folder}/{code}-ud-{part}.conllu", conll(numbers=range(size)))
    return folder


def planned_sizes():
    specs = load_study("study.toml").study.treebanks
    return {name: list(load_treebank(name, s).sizes().values())[1:] for name, s in specs.items()}


@pytest.mark.parametrize("given", [["ud/A", "ud/B", "ud/C", "ud/D"], ["ud"], ["ud/*/*.conllu"]])
def test_each_folder_with_a_split_is_one_treebank(given):
    clone("ud/A", "aa_one", train=30, dev=5, test=6)
    clone("ud/B", "bb_one", train=20, test=9)
    clone("ud/C", "aa_two", test=8)
    clone("ud/D", "dd_one", test=40)
    said = init(given)
    assert planned_sizes() == {"A": [30, 5, 6], "B": [18, 2, 9], "C": [0, 0, 8], "D": []}
    source = load_study("study.toml")
    assert source.study.treebanks["A"].test_treebanks == ("C",)
    assert f"a study of {len(make_plan(source).trials)} models" in said
    assert "news-test.conllu" in said or "*" in given[0]


def test_treebanks_in_one_folder_or_in_namesakes_are_kept_apart():
    clone("flat", "aa_one", train=30, test=6)
    clone("flat", "bb_one", train=20, test=9)
    for folder, part in itertools.product("xy", ["train", "dev", "test"]):
        write(f"{folder}/data/{part}/1.conllu", conll(numbers=range(10)))
    articles()
    init(["flat", "x/data", "y/data", "corpus"])
    assert list(planned_sizes()) == ["aa_one", "bb_one", "x_data", "y_data", "corpus"]


def test_folders_stay_apart_whatever_their_names_and_whichever_part_they_lack():
    for folder, part in itertools.product(["test-a", "test-b"], ["train", "test"]):
        write(f"{folder}/{part}.conllu", conll(numbers=range(10)))
    clones = [clone(f"ud/{code}", f"{code}_x", dev=20, test=20) for code in ("aa", "bb")]
    init(["test-a", "test-b", "ud"])
    assert list(planned_sizes()) == ["test-a", "test-b", *(Path(name).name for name in clones)]


def test_groups_without_ids_are_described_and_not_tested():
    said, _, profile = drafted([write("corpus.conllu", conll(lambda n: {"sex": "FM"[n % 2]}))])
    assert "name no author or document" in said and len(profile["groups"]) == 2
    assert load_study("study.toml").study.questions == ("rare_threshold",)


def test_folders_without_a_split_are_one_treebank_and_that_is_said():
    write("02/a.conllu", conll(numbers=range(100)))
    write("03/a.conllu", conll(numbers=range(100, 240)))
    said, _, profile = drafted(["02", "03"])
    assert sizes(profile) == {"all": 240} and "The 2 folders are one treebank" in said


def test_four_edited_lines_tune_the_learning_rate_and_compare_thresholds():
    init([clone(name, f"{name}_x", train=30, dev=5, test=6) for name in ("aa", "bb")])
    uncomment("rare_threshold", "learning_rate", "baseline", "tune")
    plan = make_plan(load_study("study.toml"))
    assert plan.comparison == Comparison({"rare_threshold": 0}, ("learning_rate",))
    assert {trial.axes["rare_threshold"] for trial in plan.trials} == {0, 1, 5}


def test_among_several_treebanks_one_without_the_attribute_has_halves_without_groups():
    for part in ("train", "test"):
        write(f"a/{part}.conllu", conll(speakers, range(part == "test", 240, 2)))
    init(["a", clone("b", "bb_x", train=30, test=6)], group="speaker_sex")
    plan = make_plan(load_study("study.toml"))
    assert plan.design == "halves"
    assert [profile["groups"] for profile in plan.treebanks.values()] == [("female", "male"), ()]


def test_people_are_the_authors_and_not_their_roles():
    text = conll(lambda n: {"speaker": f"L{n % 3}", "speaker_id": f"p{n // 10}"})
    said, spec, _ = drafted([write("corpus.conllu", text)])
    assert spec.author == "speaker_id" and "'speaker' (3 values) could be" in said


def test_ages_make_a_younger_and_an_older_group_of_equal_size():
    def comments(n):
        return {"speaker_id": f"s{n // 10}", "age": str(5 + n // 10) if n < 220 else "unspecified"}

    said, spec, profile = drafted([write("corpus.conllu", conll(comments))], group="age")
    assert sizes(profile) == {"under 16": 110, "16 or more": 110}
    assert "9" in spec.groups["under 16"] and re.search(r"left out.*unspecified.*: 20", said)


def test_a_genre_with_one_author_is_named_and_no_finer_unit_is_dealt():
    def comments(n):
        genre, author = ("news", "The Agency") if n < 120 else ("blog", f"s{n // 10}")
        return {} if n % 10 else {"newdoc id": f"d{n}", "genre": genre, "meta::author": author}

    said, spec, _ = drafted([write("corpus.conllu", conll(comments))], group="genre")
    assert "One 'meta::author' has all documents of 'news' (The Agency)" in said
    assert (spec.split_by, load_study("study.toml").study.design) == ("author", "halves")
    assert spec.group is None and "Too few authors: 'news' (1)" in said


def test_a_genre_at_the_start_of_the_ids_is_offered_and_can_be_grouped_by():
    text = conll(lambda n: {"sent_id": f"{['web', 'mail', 'news'][n % 3]}-{n}"})
    said, spec, _ = drafted([write("corpus.conllu", text)], "plain.toml")
    assert "genre: web (80)" in said and not spec.derive
    assert "# derive.genre = " in Path("plain.toml").read_text()
    _, _, profile = drafted(["corpus.conllu"], group="genre")
    assert sizes(profile) == {"mail": 80, "news": 80, "web": 80}


def test_an_untagged_sentence_is_skipped_and_a_missing_text_is_named():
    text = re.sub(r"(?m)^(\d+)\t\S+", r"\1\t_", conll() + conll(numbers=[0], tags=None, xpos=None))
    said, spec, profile = drafted([write("corpus.conllu", text)])
    assert spec.untagged == "skip" and sizes(profile) == {"all": 240}
    assert "no upos: 1" in said and "the text is missing" in said


def test_a_layout_of_the_corpus_s_own_is_named_once():
    rows = (zip(s.words, s.heads, s.relations, s.tags, strict=True) for s in SENTENCES)
    text = "".join("".join("\t".join(map(str, row)) + "\n" for row in own) + "\n" for own in rows)
    done = cli("init", write("corpus.tab", text), "--columns", "form,head,deprel,upos")
    spec = load_study("study.toml").study.treebanks["corpus"]
    assert done.code == 0
    assert [s.heads for s in load_treebank("", spec).sentences] == [s.heads for s in SENTENCES]


@pytest.mark.parametrize(
    ("top", "row", "group"),
    [
        ("Article,Words,Gender\n", "a{n},{n},{sex}\n", None),
        ("Authors;;\n\nGender;Name;Article\n", "{sex};Zoë {n};A{n}\n", None),
        ("", "a{n}\t{sex}\n", "column2"),
    ],
)
def test_a_table_is_joined_on_the_column_that_matches(top, row, group):
    articles()
    rows = "".join(row.format(n=n, sex="FM"[n % 2]) for n in range(22))
    table = write("corpus/authors.csv", top + rows, "cp1252")
    said, spec, profile = drafted(["corpus"], "out/study.toml", table=table, group=group)
    assert (spec.table.on, sizes(profile)) == ("file", {"female": 110, "male": 110})
    assert "no group label: 20" in said and spec.author == ("name" if "Name" in top else None)


def test_a_table_may_join_on_a_comment_named_author():
    corpus = write("corpus.conllu", conll(lambda n: {"author": f"s{n // 10}"}))
    rows = "".join(f"s{n},writer {n},{'FM'[n % 2]}\n" for n in range(24))
    _, spec, _ = drafted([corpus], table=write("authors.csv", f"id,name,sex\n{rows}"))
    assert (spec.table.on, spec.split_by, spec.group) == ("author", "author", "sex")


def test_values_that_cannot_be_split_are_left_out_and_odd_ones_survive():
    values = ["all", 'say "\\hi"']
    text = conll(lambda n: {"author": f"s{n // 10}", "kind": values[n % 2] if n > 9 else "lone"})
    said, _, profile = drafted([write("corpus.conllu", text)], group="kind")
    assert sizes(profile) == {"all (group)": 115, 'say "\\hi"': 115}
    assert "in no group: 'lone'" in said


def test_too_few_authors_for_groups_still_compare_settings_by_halves():
    text = conll(lambda n: {"author": f"s{n // 60}", "sex": "FM"[n // 120]})
    said, spec, _ = drafted([write("corpus.conllu", text)])
    assert (spec.split_by, load_study("study.toml").study.design) == ("author", "halves")
    assert load_study("study.toml").study.questions == ("rare_threshold",)
    assert "Too few authors: 'female' (2), 'male' (2)" in said


def test_a_gender_that_makes_no_groups_is_passed_over_unless_it_was_asked_for():
    corpus = write("corpus.conllu", conll(lambda n: {"sex": "M" if n else "F"}))
    with pytest.raises(InputError, match="no two values have enough sentences"):
        init([corpus], group="sex")
    said, spec, _ = drafted([corpus])
    assert spec.group is None and "Not grouped by 'sex'" in said


def test_broken_trees_other_tags_and_an_encoding_get_their_settings():
    text = re.sub(r"(?m)^(\d+\t\S+)\t_\t_\t\S+", r"\1\t_\t_\tX", conll(tags=None))
    corpus = write("corpus.conllu", text + "1\tcafé\t_\t_\tX\t_\t1\troot\t_\t_\n", "latin-1")
    with pytest.raises(InputError, match="--encoding"):
        init([corpus])
    said, spec, _ = drafted([corpus], encoding="latin-1")
    assert (spec.bad_trees, spec.encoding) == ("skip", "latin-1") and "not a tree: 1" in said


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ([], {}, "needs files"),
        (["-"], {}, "needs files"),
        (["absent"], {}, "absent: no such file"),
        (["table.csv"], {}, "table.csv:1: .*any known treebank format"),
        (["cycles"], {}, "cycles:1: no sentence is a tree: word 1 heads itself"),
        (["corpus", "brackets"], {}, "are mixed"),
        (["brackets"], {}, "too few"),
        (["untagged"], {}, "untagged:1: the sentence has no UPOS"),
        (["corpus"], {"group": "speakersex"}, "--group: .*Did you mean 'speaker_sex'"),
        (["corpus"], {"group": "file"}, "has 1 value"),
        (["corpus"], {"table": "absent"}, "absent: no such file"),
        (["corpus"], {"table": "table.csv"}, "'id' like 'x1'.*'speaker_id' like 's0'"),
        (["corpus"], {"table": "brackets"}, "no row has two columns"),
        (["corpus"], {"encoding": "utf-9"}, "unknown encoding"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_written(files, options, message):
    write("corpus", conll(speakers))
    write("untagged", conll(tags=None, xpos=None))
    write("cycles", "1\ta\t_\tX\t_\t_\t1\troot\t_\t_\n")
    write("brackets", "(S (N a))\n")
    write("table.csv", "id,sex\nx1,F\nx2,M\n")
    with pytest.raises(InputError, match=message):
        init(files, **options)
    assert not Path("study.toml").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "options", "expected"),
    [
        ("sl_rog", {"table": "sl_rog/METADATA/ROG-speakers.tsv"}, {"moški": 3049, "ženski": 3045}),
        ("de_pcc", {}, {"all": 2193}),
        ("../benchmark/constituency", {}, {"all": 7075}),
    ],
)
def test_real_corpora_are_drafted(shared, path, options, expected):
    options = {key: str(shared / "treebanks" / value) for key, value in options.items()}
    assert sizes(drafted([shared / "treebanks" / path], **options)[2]) == expected


def test_a_historical_corpus_loses_its_ids_notes_traces_and_lemmas(shared):
    _, spec, profile = drafted([shared / "treebanks/is_icepahc/finished/1920*"])
    assert (spec.trees.id_label, spec.trees.lemma_separator) == ("ID", "-")
    assert {"traces removed", "CODE nodes removed"} <= profile["tally"].keys()


def test_a_damaged_table_gives_a_study_or_our_own_error(tmp_path):
    corpus = write("corpus", conll(lambda n: {"author": f"s{n // 2}"}, range(12)))

    def draft(table):
        Path("study.toml").unlink(missing_ok=True)
        init([corpus], table=str(table))
        load_study("study.toml")

    rows = "".join(f"s{n},{'FM'[n % 2]}\n" for n in range(6))
    fuzz(f"id,sex\n{rows}", tmp_path / "table", draft, rounds=100)
