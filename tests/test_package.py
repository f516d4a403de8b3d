import os
import subprocess
import sys
import sysconfig
import zipfile

from tests.conftest import ROOT
from tests.test_layout import FOLDERS


def python(code, *options, **arguments):
    command = [sys.executable, *options, "-c", code]
    done = subprocess.run(command, capture_output=True, text=True, **arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_our_datasets_folder_cannot_shadow_another_package():
    assert not (ROOT / "datasets/__init__.py").exists()


def test_parsers_need_only_their_four_libraries():
    python("""
import sys
for name in "ray mlflow pandas scipy pydantic conllu typer rich pooch filelock gensim".split():
    sys.modules[name] = None
from parsesweep.parsers.registry import ARCHITECTURES
assert all(a.implementation.train for a in ARCHITECTURES.values())
""")


def test_help_and_score_import_neither_ray_mlflow_nor_torch(tmp_path):
    (tmp_path / "gold").write_text("1\tword\t_\tX\t_\t_\t0\troot\t_\t_\n")
    output = python(
        """
import contextlib, sys
from parsesweep.sweeps.cli import main
for arguments in (["--help"], ["score", "gold", "gold"]):
    with contextlib.suppress(SystemExit):
        main(arguments)
assert not {"ray", "mlflow", "torch", "numba", "pandas"} & set(sys.modules)
""",
        cwd=tmp_path,
    )
    assert "Usage" in output and "LAS: 100.00" in output


def test_a_wheel_offers_what_the_checkout_does(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        names = {name for name in wheel.namelist() if "dist-info" not in name}
    files = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.is_file())
    ours = {path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts}
    assert names == {f"parsesweep/{name}" for name in ours | {"__init__.py", "__main__.py"}}

    # -S keeps the editable install off the path.
    paths = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    command = [sys.executable, "-S", "-m", "parsesweep", "run", "demo", "--dry-run"]
    variables = os.environ | {"PYTHONPATH": paths}
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert "96 to train" in done.stdout, done.stderr
    assert "\n! " not in done.stdout and "cannot" not in done.stdout, "it warns against itself"
    code = "import parsesweep; print(parsesweep.score.__code__.co_filename)"
    assert python(code, "-S", cwd=tmp_path, env=variables).startswith(str(tmp_path.resolve()))
