import pytest

from tests.sweeps.support import cli, write_study

START = "[treebanks.x]\ngenerated = { sentences = 300 }\n"


@pytest.mark.parametrize(
    ("lines", "remedy"),
    [
        ("[grid]\nmargin = 1.0", "move `margin` above the first table"),
        ("\ndesign = 'halves'", "move `design` above the first table"),
        ("[resources]\nmetric = 'uas'", "move `metric` above the first table"),
        ("[grid]\nfinetune = True", "Write `true`"),
        ("[grid]\nfinetune = [false, FALSE]", "Write `false`"),
        ("[grid]\nlearning_rate = [.001, .01]", "Write `0.001`"),
        ("[grid]\nlearning_rate = 1.e-3", "Write `1.0e-3`"),
        ("[grid]\ndropout = 0,5", "decimal point"),
        ("[grid]\nseed = 1, 2", "list in brackets"),
        ("[grid]\nseed = [1 2]", "commas between"),
        ("[grid]\nseed: 1", "Write `=`"),
        ("[grid]\narchitecture = graph", 'quotes: "graph"'),
        ("[grid]\nencoder = None", '"none" in quotes'),
        ('\nfiles = "data\\train.conllu"', "\\t became a tab"),
        ('\ntable = { file = "data\\new.csv", key = "id" }', "\\n became a line break"),
    ],
)
def test_a_slip_gets_its_line_and_its_remedy(tmp_path, lines, remedy):
    done = cli("run", write_study(tmp_path, f"{START}{lines}\n"), "--dry-run")
    assert done.code == 2 and "study.toml:4" in done.err and remedy in done.err, done.err
