import pytest

from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.sentence import Tally
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.pyfunc import _load_pyfunc
from parsesweep.sweeps.tasks.kinds import TASKS
from tests.parsers.encoders.support import held_out, make_encoder, on_both
from tests.sweeps.processes import PARSESWEEP, Command
from tests.sweeps.support import cli


@pytest.mark.slow
@on_both
@pytest.mark.parametrize("gold_tags", ["false", "true"])
def test_a_trained_model_tags_and_parses_plain_text(name, gold_tags, tmp_path):
    task, trees = TASKS[ARCHITECTURES[name].kind], held_out()[:20]
    data, text, model, parsed = (tmp_path / part for part in ("data", "text", "model", "parsed"))
    data.write_text("".join(map(task.format, trees)))
    text.write_text("".join(" ".join(tree.words) + "\n" for tree in trees))
    settings = [f"--set={one}" for one in ("epochs=1", "hidden_dim=8", f"gold_tags={gold_tags}")]
    done = cli("train", "--arch", name, "--train", data, "--dev", data, "--out", model, *settings)
    assert done.code == 0, done.err
    done = cli("parse", model, text, "-o", parsed)
    assert done.code == 0 and ("guessed tags" in done.err + done.out) == (gold_tags == "true")
    found = list(read_sentences(parsed, TreeSettings(), Tally()))
    assert [one.words for one in found] == [tree.words for tree in trees]
    assert all(one.tags and (one.heads or one.brackets) for one in found)
    assert _load_pyfunc(str(model)).predict(text.read_text()) == [parsed.read_text()]


@pytest.mark.slow
@pytest.mark.parametrize(("sample", "said"), [(5, "5 of the 20"), (300, "all 20")])
def test_train_says_what_its_dev_scores_are_and_where_they_are_measured(sample, said, tmp_path):
    (data := tmp_path / "data").write_text(
        "".join(map(TASKS["dependency"].format, held_out()[:20]))
    )
    settings = [f"--set={one}" for one in ("epochs=1", "hidden_dim=8", f"dev_sample={sample}")]
    files = "--train", data, "--dev", data, "--out", tmp_path / "model"
    note, point, *_ = cli("train", "--arch", "biaffine", *files, *settings).out.splitlines()
    assert note.startswith(f"Dev scores are measured on {said} dev sentences")
    names = [part.rpartition(" ")[0] for part in point.split(", ")]
    assert names == ["1: loss", "dev UAS", "dev LAS", "dev LAS with subtypes"]


@pytest.mark.slow
def test_a_terminated_training_leaves_no_encodings_and_no_half_model(tmp_path):
    scratch, models, data = tmp_path / "scratch", tmp_path / "models", tmp_path / "data"
    scratch.mkdir()
    models.mkdir()
    data.write_text("".join(map(TASKS["dependency"].format, held_out()[:20])))
    make_encoder(tmp_path / "encoder")
    settings = "epochs=10000", "hidden_dim=8", f"encoder={tmp_path / 'encoder'}"
    arguments = "--train", data, "--dev", data, "--out", models / "model"
    command = [*PARSESWEEP, "train", "--arch", "biaffine", *arguments]
    command += [f"--set={one}" for one in settings]
    with Command(tmp_path / "log", *command, env={"TMPDIR": str(scratch)}) as training:
        training.until(lambda: any(scratch.glob("parsesweep-*/*")))
        assert any(models.iterdir())
        training.process.terminate()
        training.process.wait()
    assert not any(scratch.glob("parsesweep-*")) and not any(models.iterdir())
