"""A program or script written against the release keeps working."""

import importlib
import inspect
import pickle
import tomllib
from pathlib import Path
from types import ModuleType
from unittest import mock

import pytest

import parsesweep
from parsesweep.infra import moves
from parsesweep.sweeps.cli import app
from tests.release.surface import broken_call, commands_of, has, signature_of
from tests.test_layout import refuse
from tests.test_package import python

NAMES, COMMANDS, MOVES = (
    tomllib.loads(path.read_text(encoding="utf-8"))
    for path in (
        Path(__file__).with_name("names.toml"),
        Path(__file__).with_name("commands.toml"),
        Path(moves.__file__).with_suffix(".toml"),
    )
)
FUNCTIONS = "compare diff init load_model parse report run score status sync train"


@pytest.fixture(scope="module")
def released():
    """All are imported before any is looked at, since a new submodule can hide a name."""
    return {name: importlib.import_module(f"parsesweep.{name}") for name in NAMES}


def fault_of(module, name, arguments):
    outer, _, member = name.rpartition(".")
    owner = getattr(module, outer, None) if outer else module
    if owner is None:
        return None  # reported for the class itself
    if not has(owner, member):
        return "is gone" if outer else "is gone: restore it, or enter it in infra/moves.toml"
    if isinstance(getattr(owner, member, None), ModuleType):
        return "is hidden by a module of that name"
    if arguments and (fault := broken_call(arguments, signature_of(owner, member))):
        return f"{fault}; it was released as {arguments}"
    return None


def test_every_released_name_is_there_and_takes_its_arguments(released):
    refuse(
        f"{module}.{name} {fault}"
        for module, names in NAMES.items()
        for name, arguments in names.items()
        if (fault := fault_of(released[module], name, arguments))
    )


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        (lambda a, b=1, *, c=1: 0, True),
        (lambda a=1, b=2, c=1, d=1, *, e=1: 0, True),
        (lambda a, b, *, c=1: 0, False),
        (lambda a, new=1, b=1, *, c=1: 0, False),
        (lambda a, *, b=1, c=1: 0, False),
        (lambda a, /, b=1, *, c=1: 0, False),
        (lambda a, b=1, *, renamed=1: 0, False),
        (lambda a, b=1, *, c=1, d: 0, False),
    ],
)
def test_the_check_tells_a_harmless_change_of_arguments_from_a_break(now, fits):
    assert (broken_call("(a, b=, *, c=)", inspect.signature(now)) is None) == fits


def test_every_released_command_takes_its_flags():
    now = commands_of(app)
    assert COMMANDS.keys() <= now.keys()
    wider = {"nothing": ["nothing"], "one": ["one", "many"], "many": ["many"]}
    for command, before in COMMANDS.items():
        for name, takes in before.items():
            found = now[command].get(name, "gone").split()[-1]
            assert found in wider[takes.split()[-1]], f"{command} {name}: {takes}, now {found}"
        for name, takes in now[command].items():
            was_required = "required" in before.get(name, "")
            assert was_required or "required" not in takes, f"{command} now requires {name}"


def test_the_packages_own_functions_stay_functions(released):
    assert {*FUNCTIONS.split(), "InputError", "Stopped"} <= set(parsesweep.__all__)
    assert all(inspect.isfunction(getattr(parsesweep, name)) for name in FUNCTIONS.split())
    assert parsesweep.report is released["sweeps.sweep"].report


def test_the_table_of_moves_has_only_released_names():
    """The rest need no old path, and a misspelt entry would do nothing."""
    assert MOVES["modules"].keys() <= NAMES.keys()
    for entry in MOVES["names"]:
        module, _, name = entry.rpartition(".")
        assert name in NAMES[module], entry


def test_a_star_import_gives_the_released_names_and_no_new_submodule(released):
    for module in MOVES["modules"].keys() | {name.rpartition(".")[0] for name in MOVES["names"]}:
        found = {}
        exec(f"from parsesweep.{module} import *", found)
        if module not in ("datasets.trees", "stats.brackets", "stats.evalb"):  # had `__all__`
            assert {name.split(".")[0] for name in NAMES[module]} <= found.keys(), module
        if NAMES[module]:
            inside = f"parsesweep.{module}."
            modules = [value for value in found.values() if isinstance(value, ModuleType)]
            assert not [m for m in modules if m.__name__.startswith(inside)], module
    assert {"Dialect", "EvalbParams", "read_params"} <= set(released["stats.evalb"].__all__)


def test_a_released_submodule_keeps_its_names_whatever_was_imported_before():
    python("""
import parsesweep.sweeps.study.draft.design
from parsesweep.sweeps.draft import design
assert design.Design is design.Draft
""")


def test_importing_a_new_submodule_loads_nothing_else():
    python("""
import sys
from parsesweep.infra.store import records
assert "parsesweep.infra.store.contents" not in sys.modules
""")


def test_a_pickle_finds_a_class_under_its_old_path(released):
    failure = pickle.loads(b"cparsesweep.sweeps.plan\nFailure\n(Vkey\nVname\nVcause\ntR.")
    assert failure == released["sweeps.plan"].Failure("key", "name", "cause")


def test_a_released_module_can_travel_with_a_function_as_ray_sends_it(released):
    module = released["stats.wilcoxon"]
    assert pickle.loads(pickle.dumps(module)) is module


@pytest.mark.parametrize(
    ("old", "name", "reader"),
    [
        ("infra.store", "STORE_FORMAT", "infra.store.contents"),
        ("sweeps.mirror", "MODEL_LOADER", "sweeps.execution.mirroring.mirror"),
        ("sweeps.plan", "is_done", "sweeps.plan.completion"),
    ],
)
def test_a_patch_under_the_old_path_takes_effect_and_is_undone(old, name, reader):
    old, reader = (importlib.import_module(f"parsesweep.{path}") for path in (old, reader))
    before = getattr(reader, name)
    with mock.patch.object(old, name, "patched"):
        assert getattr(reader, name) == getattr(old, name) == "patched"
    assert getattr(reader, name) is getattr(old, name) is before
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(old, name, "patched")
        assert getattr(reader, name) == "patched"
    assert getattr(reader, name) is getattr(old, name) is before
