"""A user's parser that asks for the whole CoNLL-U gets all of it but the gold tree."""

import sys

import pytest

from parsesweep.infra.errors import InputError
from parsesweep.sweeps.study.saved_models import load_model
from tests.conftest import ROOT
from tests.sweeps.own_parsers import CLASS, STUDY, write_parsers
from tests.sweeps.support import filled_store, plan_of

GOLD = """# sent_id = s{n}
# text = Vámonos{n}.
# tree = SECRET
1-2\tVámonos{n}\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
1\tVamos\tir\tVERB\tv\tMood=Imp\t0\troot\t0:root\tHead=SECRET
2\tnos{n}\tyo\tPRON\tp\tCase=Acc\t1\tobj\t1:SECRET\t_
2.1\tSECRET\t_\tVERB\t_\t_\t_\t_\t1:conj\t_
3\t.\t.\tPUNCT\tf\t_\t1\tpunct\t1:punct\t_

"""
BLIND = """# sent_id = s{n}
# text = Vámonos{n}.
1-2\tVámonos{n}\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
1\tVamos\tir\tVERB\tv\tMood=Imp\t_\t_\t_\t_
2\tnos{n}\tyo\tPRON\tp\tCase=Acc\t_\t_\t_\t_
3\t.\t.\tPUNCT\tf\t_\t_\t_\t_\t_

"""
SCRIPT = r"""
import pathlib, sys

step, model, seen = sys.argv[1:4]
text = sys.stdin.buffer.read().decode()
with open(f"{seen}.{step}", "a", encoding="utf-8") as file:
    file.write(text)
pathlib.Path(model, "model").touch()
for line in text.splitlines() if step == "parse" else ():
    row = line.split("\t")
    if row[0].isdecimal():
        row[6:8] = str(int(row[0]) - 1), "obj"
    sys.stdout.buffer.write(("\t".join(row) + "\n").encode())
"""
WHOLE = """
[treebanks.own]
train = "train"
dev = "dev"
test = "test"

[architectures.lines]
kind = "dependency"
whole_conllu = true
files = { script = "lines.py" }
train = "{python} -S {script} train {model} SEEN {seed}"
parse = "{python} -S {script} parse {model} SEEN"

[architectures.classy]
python_class = "classy.py:Chain"
whole_conllu = true

[grid]
architecture = "lines"
seed = 1
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    write_parsers(tmp_path)
    (tmp_path / "lines.py").write_text(SCRIPT)
    for number, part in enumerate(["train", "dev", "test"]):
        (tmp_path / part).write_text(GOLD.format(n=number), encoding="utf-8")
    return tmp_path


def test_commands_train_on_the_files_as_they_are_and_parse_them_without_trees(folder):
    plan, store = filled_store(folder, text=WHOLE.replace("SEEN", str(folder / "seen")))
    assert (folder / "seen.train").read_text("utf-8") == GOLD.format(n=0)
    assert (folder / "seen.parse").read_text("utf-8") == BLIND.format(n=1) + BLIND.format(n=2)
    (folder / "seen.parse").unlink()
    with store.trial(plan.trials[0].key).local_model() as path:
        model = load_model(path, study=folder / "study.toml")
        (parsed,) = model.parse(GOLD.format(n=7)).sentences
    assert (folder / "seen.parse").read_text("utf-8") == BLIND.format(n=7)
    assert parsed.heads == (0, 1, 2)


def test_a_class_finds_the_lines_in_each_sentence_s_source(folder):
    seeing = f"open({str(folder / 'seen')!r}, 'a', encoding='utf-8').write(s.source + '\\n\\n')"
    code = CLASS.replace("or s.source or", "or").replace("s.group)", f"s.group); {seeing}")
    (folder / "classy.py").write_text(code)
    filled_store(folder, "grid.architecture=classy", text=WHOLE)
    assert (folder / "seen").read_text("utf-8") == BLIND.format(n=2)


def test_a_changed_lemma_trains_again_only_the_parser_that_reads_it(folder):
    def keys(whole):
        plan = plan_of(folder, f"architectures.lines.whole_conllu={whole}", text=WHOLE)
        return plan.trials[0].key

    before = keys("true"), keys("false")
    (folder / "train").write_text(GOLD.format(n=0).replace("\tir\t", "\tirse\t"), encoding="utf-8")
    assert keys("true") != before[0] and keys("false") == before[1]


def test_it_is_refused_for_a_parser_that_reads_no_conllu(folder):
    with pytest.raises(InputError, match="whole_conllu: needs kind"):
        plan_of(folder, "architectures.flat.whole_conllu=true", text=STUDY)


def test_the_stanza_example_is_planned(folder):
    text = (ROOT / "examples/stanza/study.toml").read_text()
    plan = plan_of(folder, text=text.replace('ud = "Wolof-WTB"', "generated = { sentences = 200 }"))
    assert {trial.axes["architecture"] for trial in plan.trials} == {"graph", "stanza"}
