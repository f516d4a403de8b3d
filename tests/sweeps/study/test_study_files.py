import random

import pytest

from parsesweep.infra.errors import InputError
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.grid import expand
from tests.datasets.readers.test_fuzz import fuzz

STUDY = """name = "café"
folds = 3

[treebanks.mine]
files = ["corpus/a.conllu"]
group = "sex"
groups = { female = ["F"], male = ["M"] }

[treebanks.de_pcc]
trees = { crossing_branches = "split" }

[grid]
architecture = ["transition"]
rare_threshold = { transition = [0, 1] }

[[exclude]]
seed = 2

[parsers.transition]
dropout = 0.5

[evaluation]
test_on = ["female"]
"""


def load(tmp_path, content, *overrides):
    path = tmp_path / "study.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_study(path, overrides).study


def check(path, *overrides):
    source = load_study(path, overrides)
    with source.located():
        expand(source.study)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + STUDY.replace("\n", "\r\n"),
        STUDY.encode("utf-16"),
        STUDY.replace("\n", "  # a note\n").rstrip(),
        STUDY.replace('["corpus/a.conllu"]', '"corpus/a.conllu"').replace('["F"]', '"F"'),
    ],
    ids=range(4),
)
def test_the_way_a_study_was_saved_changes_nothing(tmp_path, content):
    assert load(tmp_path, content) == load(tmp_path, STUDY)


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        (STUDY.encode("cp1252"), 1, r"text\. Save it as UTF-8"),
        (STUDY.replace("folds = 3", "folds =\xa03"), 2, "no-break space"),
        (STUDY.replace('"sex"', "“sex”"), 6, "left double quotation mark"),
        (STUDY.replace("corpus/", "C:\\corpus\\"), 5, "Write paths with /"),
        (f"```toml\n{STUDY}```", 1, "code fence"),
        (STUDY.replace('["female"]', '["female"'), 23, "not TOML"),
        (STUDY.replace("folds = 3", 'folds = "3"'), 2, "valid integer"),
        (STUDY.replace("folds = 3", "split_by = 'autor'"), 2, "Did you mean 'author'"),
        (STUDY.replace("[treebanks.", "[treebank."), 4, "Did you mean 'treebanks'"),
        ("", None, r"such as \[treebanks"),
    ],
    ids=range(10),
)
def test_a_fault_is_named_at_its_line(tmp_path, content, line, message):
    with pytest.raises(InputError, match=message) as raised:
        load(tmp_path, content)
    assert raised.value.line == line


def test_overrides_of_top_level_keys_win_and_take_the_blame(tmp_path):
    assert load(tmp_path, "placebo = 9\n" + STUDY, "grid.placebo=3").placebo == 3
    with pytest.raises(InputError, match=r"^--set: folds must be at least 2"):
        load(tmp_path, STUDY, "folds=1")


def test_a_damaged_study_gives_a_grid_or_our_own_error(tmp_path):
    fuzz(STUDY, tmp_path / "study.toml", check)


def test_a_value_of_any_type_gives_a_grid_or_our_own_error(tmp_path):
    load(tmp_path, STUDY)
    keys = """name folds split_by placebo questions exclude resources resources.cpus treebanks
        treebanks.mine treebanks.mine.files treebanks.mine.groups treebanks.mine.table
        treebanks.mine.catalog treebanks.de_pcc.trees treebanks.de_pcc.group grid grid.seed
        grid.placebo grid.architecture grid.treebank grid.rare_threshold parsers
        parsers.transition parsers.graph.epochs evaluation evaluation.tags evaluation.test_on"""
    values = ["0", "-1", "nan", "true", "''", "x", "[]", "[[1]]", "{}", "[{a=1}]", "2024-01-01"]
    rng = random.Random(1)
    for key in keys.split():
        for value in rng.sample(values, 6):
            try:
                check(tmp_path / "study.toml", f"{key}={value}")
            except InputError as error:
                assert error.file
