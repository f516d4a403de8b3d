"""The manual's links lead somewhere and its examples work. test_tutorial.py follows the guides."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
import typer

import parsesweep
from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.datasets.readers.trees import format_tree
from parsesweep.infra.overrides import apply_overrides
from parsesweep.infra.tracking.client import import_mlflow
from parsesweep.sweeps.cli import app
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.grid import expand
from tests.conftest import ROOT
from tests.release.archive import STORED, unpack_store
from tests.sweeps.support import cli

PAGES = {p.stem: p for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}
FENCED = re.compile(r"^```(\w+)\n(.*?)^```$", re.M | re.S)
TIGER = """<corpus><body><s id="s1"><graph root="n"><terminals><t id="w" word="Ja" pos="X"/>
</terminals><nonterminals><nt id="n" cat="S"><edge label="HD" idref="w"/></nt></nonterminals>
</graph></s></body></corpus>"""


def blocks(page, language):
    found = FENCED.findall(PAGES[page].read_text(encoding="utf-8"))
    return [block for fence, block in found if fence == language]


def commands(page):
    for block in blocks(page, "sh"):
        for line in block.replace("\\\n", "").splitlines():
            if re.match(r"\S*parsesweep ", line):
                yield shlex.split(line, comments=True)[1:]


def anchors(path):
    titles = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", path.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.fixture
def own_files(tmp_path, monkeypatch):
    """What the examples expect a user to have."""
    monkeypatch.chdir(tmp_path)
    sentences = generate(GeneratedSettings(sentences=20, authors=4, mean_length=5))
    for name in ("train", "dev", "test", "gold", "parsed"):
        Path(f"{name}.conllu").write_text("".join(map(format_conll, sentences)))
        Path(f"{name}.mrg").write_text("".join(format_tree(s) + "\n" for s in sentences))
    Path("COLLINS.prm").write_text("LABELED 1\n")
    Path("tiger.xml").write_text(TIGER)
    Path("chain.py").write_text(blocks("own-parser", "python")[0])


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    text = FENCED.sub("", PAGES[page].read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_pages_that_code_and_study_files_name_exist():
    folders = ("benchmarks", "datasets", "examples", "infra", "parsers", "stats", "sweeps")
    files = (file for folder in folders for file in (ROOT / folder).rglob("*"))
    texts = (f.read_text(encoding="utf-8") for f in files if f.suffix in (".py", ".toml", ".yaml"))
    named = {page for text in texts for page in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert named and not [page for page in named if not (ROOT / page).is_file()]


def test_every_command_line_has_known_flags_and_settings():
    lines = [line for page in PAGES for line in commands(page)]
    assert len(lines) > 20
    for arguments in lines:
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        given = command.make_context("parsesweep", arguments).params
        study = given.get("study") or ""
        if command.name in ("run", "check") and not study.endswith(".toml"):
            expand(load_study(study, given["overrides"] or ()).study)
        else:
            apply_overrides({}, given.get("overrides") or ())


def test_help_explains_every_command_argument_and_flag():
    waiting, unexplained = [typer.main.get_command(app)], []
    for command in waiting:
        waiting += getattr(command, "commands", {}).values()
        unexplained += [(command.name, x.name) for x in (command, *command.params) if not x.help]
    assert len(waiting) > 15 and not unexplained


def test_every_piece_of_a_study_file_is_valid(own_files):
    pieces = [
        b for page in PAGES for b in blocks(page, "toml") if "project" not in tomllib.loads(b)
    ]
    assert len(pieces) > 8
    for piece in pieces:
        Path("study.toml").write_text(piece)
        values = tomllib.loads(piece)
        if "architecture" in values:  # a guide's excerpt, without its table
            continue
        lacking = [] if "treebanks" in values else ["treebanks.any.generated={}"]
        lacking += ["grid.learning_rate=[0.1]"] if "tune" in values.get("comparison", {}) else []
        lacking += ["comparison.budget=2"] if "search" in values else []
        expand(load_study("study.toml", lacking).study)


@pytest.mark.slow
def test_the_commands_for_single_models_run(own_files):
    for arguments in (lines := list(commands("parsers"))):
        done = cli(*arguments)
        assert done.code == 0, done.err
    assert lines


def test_the_example_of_a_class_trains_and_parses(own_files):
    Path("study.toml").write_text(blocks("own-parser", "toml")[0])
    parsesweep.train("chain", "train.conllu", "dev.conllu", "model", study="study.toml")
    parsesweep.parse("model", "test.conllu", "out.conllu", study="study.toml")
    assert 0 < parsesweep.score("test.conllu", "out.conllu")["uas"] < 100


@pytest.mark.slow
@pytest.mark.parametrize("page", ["commands", "scoring", "data", "report"])
def test_the_python_examples_run(page, own_files, tmp_path, capsys, few_figures):
    (tmp_path / "runs").mkdir()
    unpack_store(tmp_path / "runs/demo")
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    mlflow = import_mlflow() if page == "report" else None
    code = "\n".join(blocks(page, "python")).replace('["demo"]', '["released"]')
    try:
        if mlflow:
            assert cli("sync", "runs/demo").code == 0
        exec(code, {})
    finally:
        if mlflow:
            mlflow.set_tracking_uri(None)
    assert capsys.readouterr().out.strip()
