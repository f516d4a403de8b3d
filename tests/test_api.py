"""The manual says what is public, and its examples use nothing else."""

import importlib
import inspect
import re

import pytest

import parsesweep
from tests.conftest import ROOT
from tests.test_layout import file_of, refuse

REFERENCE = (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8")
PAGE = REFERENCE.partition("\n## Python API\n")[2].partition("\n## ")[0]
FUNCTIONS = dict(re.findall(r"`(\w+)\(([^`]*)\)`", PAGE))
MODULES = {
    module: re.findall(r"`(\w+)`", names)
    for module, names in re.findall(r"^\| `([\w.]+)` \|(.*)", PAGE, re.MULTILINE)
}


def test_the_page_lists_all_that_the_package_offers():
    errors = re.findall(r"`parsesweep\.(\w+)`", PAGE)
    assert {*FUNCTIONS, *errors} == set(parsesweep.__all__)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_takes_the_arguments_on_the_page(name):
    by_place, _, by_name = FUNCTIONS[name].partition("*")
    places, names = (re.findall(r"\w+", text) for text in (by_place, by_name))
    signature = inspect.signature(getattr(parsesweep, name))
    assert list(signature.parameters)[: len(places)] == places
    signature.bind(*places, **dict.fromkeys(names))


@pytest.mark.parametrize("module", MODULES)
def test_a_module_has_its_names_under_todays_path(module):
    for name in MODULES[module]:
        assert file_of(f"parsesweep.{module}.{name}"), f"{module} has moved"
        assert name in vars(importlib.import_module(f"parsesweep.{module}"))


def test_examples_import_only_what_is_public():
    """The page on the architecture is about changing parsesweep itself."""
    pages = {ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.py")}
    refuse(
        f"{path.relative_to(ROOT)} imports {module}.{name}, which the API does not list"
        for path in sorted(pages - {ROOT / "docs/reference/architecture.md"})
        for module, names in re.findall(
            r"from parsesweep\.([\w.]+) import (.*)", path.read_text(encoding="utf-8")
        )
        for name in re.findall(r"\w+", names)
        if name not in MODULES.get(module, ())
    )
