import dataclasses
import json
import subprocess
import sys

import pytest
from udtools import udeval

from parsesweep import InputError, load_model
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll, read_conll
from parsesweep.datasets.readers.trees import format_tree, read_trees
from parsesweep.datasets.sentence import Sentence
from parsesweep.parsers.protocol import Parses
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.tasks.models import Model
from parsesweep.sweeps.tasks.preprocessing import Preprocessing
from tests.sweeps.support import cli

SMALL = [f"--set={setting}" for setting in ("word_dim=16", "hidden_dim=32", "learning_rate=0.01")]
SMALL += ["--set=dropout=0.1", "--set=epochs=5"]
SPACED_LEMMAS = "--set=trees.lemma_separator= "
SETTINGS = {"transition": SMALL, "graph": SMALL, "pcfgla": ["--set=cycles=1"]}


def write(path, sentences, arch):
    lines = (format_tree(s) + "\n" if arch == "pcfgla" else format_conll(s) for s in sentences)
    path.write_text("".join(lines), encoding="utf-8")
    return path


def succeed(*arguments):
    done = cli(*arguments)
    assert done.code == 0, done.err
    return done


@pytest.fixture(scope="module", params=SETTINGS)
def trained(request, tmp_path_factory):
    arch, folder = request.param, tmp_path_factory.mktemp("model")
    sentences = generate(GeneratedSettings(sentences=400))
    train, test = (
        write(folder / "train", sentences[:360], arch),
        write(folder / "test", sentences[360:], arch),
    )
    succeed(
        "train",
        "--arch",
        arch,
        "--train",
        train,
        "--dev",
        test,
        "--out",
        folder / "model",
        *SETTINGS[arch],
    )
    return arch, folder / "model", test, sentences[360:]


def test_a_trained_model_parses_well_but_not_perfectly(trained, tmp_path):
    arch, model, test, _ = trained
    succeed("parse", model, test, "-o", tmp_path / "parsed")
    scores = json.loads(succeed("score", test, tmp_path / "parsed", "--json").out)
    assert 70 < scores["f1" if arch == "pcfgla" else "las"] < 99


def test_the_trees_in_the_input_are_hidden(trained, tmp_path):
    arch, model, test, sentences = trained
    flat = [
        dataclasses.replace(s, heads=None, relations=None, brackets=s.brackets[:1])
        for s in sentences
    ]
    succeed("parse", model, test, "-o", tmp_path / "a")
    succeed("parse", model, write(tmp_path / "flat", flat, arch), "-o", tmp_path / "b")
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text()


def test_tokenised_text_is_parsed_and_guessed_tags_are_counted(trained, tmp_path):
    arch, model, _, sentences = trained
    words = [sentences[0].words, ("(", "a\u00a0b", ")"), ("1",)]
    (tmp_path / "text").write_text("\n".join(map(" ".join, words)), encoding="utf-8")
    done = succeed("parse", model, tmp_path / "text", "-o", tmp_path / "parsed")
    if arch == "pcfgla":
        assert next(read_trees(tmp_path / "parsed", predictions=True)).words == words[0]
        assert len((tmp_path / "parsed").read_text().split("\n")) == 4
    else:
        parsed = list(read_conll(tmp_path / "parsed"))
        assert [sentence.words for sentence in parsed] == words
        assert parsed[0].tags == sentences[0].tags and "guessed tags: 3" in done.err


def test_bad_input_leaves_an_earlier_output_alone(trained, tmp_path):
    _, model, test, _ = trained
    (tmp_path / "bad").write_text(test.read_text() + "( (S (X broken\n")
    (tmp_path / "parsed").write_text("earlier")
    assert cli("parse", model, tmp_path / "bad", "-o", tmp_path / "parsed").code == 2
    assert (tmp_path / "parsed").read_text() == "earlier"


def test_wrong_arguments_exit_with_2_and_a_remedy(trained, tmp_path):
    arch, model, test, _ = trained
    (tmp_path / "thesis.tex").touch()
    other = "graph" if arch == "pcfgla" else "pcfgla"
    files = ["--train", test, "--dev", test]
    for arguments, message in [
        (["train", "--arch", arch, *files, "--out", tmp_path], "is not a model"),
        (["train", "--arch", other, *files, "--out", tmp_path / "m"], "Choose another --arch"),
        (["train", "--arch", arch, *files, "--out", tmp_path / "m", "--set=sed=1"], "'seed'"),
        (["parse", tmp_path, test], "not a parsesweep model"),
        (["parse", model, tmp_path / "nothing"], "no such file"),
        (["score", test, test, "--preset", "best"], "preset"),
        (["status", tmp_path], "no parsesweep output"),
    ]:
        done = cli(*arguments)
        assert done.code == 2 and message in done.err, arguments


def test_standard_input_serves_as_a_file(trained):
    test = trained[2]
    command = [sys.executable, "-m", "parsesweep", "score", "-", test, "--json"]
    done = subprocess.run(command, input=test.read_bytes(), capture_output=True, check=True)
    assert json.loads(done.stdout)["sentences"] == 40


@pytest.mark.parametrize("arch", ["transition", "graph"])
def test_scores_of_real_predictions_equal_udtools(shared, tmp_path, arch):
    folder = shared / "benchmark/dependency"
    train = write(tmp_path / "train", list(read_conll(folder / "train.conllu"))[:400], arch)
    gold, parsed, model = folder / "test.conllu", tmp_path / "parsed.conllu", tmp_path / "model"
    succeed("train", "--arch", arch, "--train", train, "--dev", train, "--out", model, *SMALL)
    succeed("parse", model, gold, "-o", parsed)
    ours = json.loads(succeed("score", gold, parsed, "--json").out)
    official = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, parsed)))
    for name, theirs in {"uas": "UAS", "las_universal": "LAS", "clas": "CLAS"}.items():
        assert ours[name] == pytest.approx(100 * official[theirs].f1, abs=1e-9)
    assert 30 < ours["las"] < ours["las_universal"] < ours["uas"] < 100


def test_bracket_scores_equal_the_known_figures(shared):
    cases, benchmark = shared / "cases/evalb", shared / "benchmark/constituency"

    def f1(*arguments):
        return round(json.loads(succeed("score", *arguments, "--json").out)["f1"], 2)

    assert f1(cases / "gold.mrg", cases / "pred.mrg", "--preset", "pen") == 68.21
    assert f1(benchmark / "test.mrg", benchmark / "berkeley-output.mrg") == 78.00
    flat = [cases / "gold.mrg", cases / "pred_flat.mrg"]
    assert f1(*flat, "--evalb-params", cases / "root.prm") == 68.21


def test_a_loaded_model_takes_text_and_lists_of_words(trained):
    model, sentences = load_model(trained[1]), trained[3][:2]
    expected = model.parse([Sentence(sentence.words) for sentence in sentences]).sentences
    texts = [" ".join(sentence.words) for sentence in sentences]
    for given in (texts, "\n".join(texts), [list(sentence.words) for sentence in sentences]):
        assert model.parse(given).sentences == expected
    for wrong in (["two", "words"], [[]], [["a\tb"]], [""], [3]):
        with pytest.raises(InputError):
            model.parse(wrong)


def test_the_format_can_be_named_and_nothing_parsed_is_an_error(trained, tmp_path):
    model, text, parsed = trained[1], tmp_path / "text", tmp_path / "parsed"
    for content in ("((cough)) yes\n", "# yes\n"):
        text.write_text(content)
        done = cli("parse", model, text, "-o", parsed)
        assert done.code == 2 and "--format text" in done.err
        for flag in ("--format=text", "--set=format=text"):
            succeed("parse", model, text, "-o", parsed, flag)
            assert parsed.read_text().strip()
            parsed.unlink()


def test_enhanced_arcs_do_not_reach_the_output(trained, tmp_path):
    text = format_conll(trained[3][0]).replace("\t_\t_\n", "\t0:goldarc\t_\n")
    (tmp_path / "gold").write_text(text)
    succeed("parse", trained[1], tmp_path / "gold", "-o", tmp_path / "parsed")
    output = (tmp_path / "parsed").read_text()
    assert trained[3][0].words[0] in output and "goldarc" in text and "goldarc" not in output


def test_tree_settings_for_the_input_can_be_given_to_parse(trained, tmp_path):
    words = trained[3][0].words
    (tmp_path / "trees").write_text(f"( (S {' '.join(f'(X {w} LEMMA)' for w in words)}))")
    succeed("parse", trained[1], tmp_path / "trees", "-o", tmp_path / "parsed", SPACED_LEMMAS)
    output = (tmp_path / "parsed").read_text()
    assert words[0] in output and "LEMMA" not in output


@pytest.mark.parametrize(("tagged", "written"), [(True, "OWN"), (False, "GOLD")])
def test_tags_are_written_for_a_parser_that_tags(tagged, written):
    class Tagger:
        def parse(self, sentences, decoding):
            tree = {"tags": ("OWN",), "heads": (0,), "relations": ("root",)}
            return Parses([dataclasses.replace(s, **tree) for s in sentences], tagged=tagged)

    model = Model(ARCHITECTURES["transition"], Tagger(), Preprocessing())
    (parsed,) = model.parse("1\tyes\t_\tGOLD\t_\t_\t_\t_\t_\t_\n").sentences
    assert format_conll(parsed) == f"1\tyes\t_\t{written}\t_\t_\t0\troot\t_\t_\n\n"
