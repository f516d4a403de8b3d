import contextlib
import os
from pathlib import Path

import pytest
from hypothesis import settings

from parsesweep.infra.quiet import forbid_outside_contact

forbid_outside_contact(one_machine=True)
for name in list(os.environ):
    if name.startswith("PARSESWEEP_") or name in (
        "MLFLOW_TRACKING_URI",
        "RAY_ADDRESS",
        "RAY_AUTH_TOKEN",
    ):
        del os.environ[name]
# No AWS client may look for credentials or a region at the cloud's metadata address.
os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_DEFAULT_REGION="us-east-1")
os.environ.update(AWS_ACCESS_KEY_ID="testing", AWS_SECRET_ACCESS_KEY="testing")

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def shared():
    """Real treebanks and outside test cases, kept beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        unavailable("needs the treebanks and cases in ../shared")
    return folder


@pytest.fixture
def catalog_data(shared, monkeypatch):
    monkeypatch.setenv("PARSESWEEP_DATA", str(shared / "treebanks"))


def unavailable(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@contextlib.contextmanager
def drawing_one_figure():
    """Drawing takes most of a small report's time, so only the first figure is drawn."""
    from parsesweep.sweeps.report import build

    draw, drawn = build.draw, []

    def draw_once(figure):
        drawn[:] = drawn or draw(figure)
        return drawn

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "draw", draw_once)
        yield


@pytest.fixture
def few_figures():
    with drawing_one_figure():
        yield


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes seconds, so `make quick` leaves it out")


def pytest_collection_modifyitems(items):
    """The files that start Ray take minutes, so the workers end together only if those go first."""
    slow = [
        "test_cluster",
        "test_sweep",
        "test_failures",
        "test_remote",
        "test_diff",
        "test_tutorial",
    ]
    items.sort(key=lambda item: slow.index(item.path.stem) if item.path.stem in slow else len(slow))
