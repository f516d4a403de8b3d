import contextlib
import os
import subprocess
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

# Marks for whole files and for single tests, by name. `@pytest.mark` in the file does as well.
MARKED = {
    "ray": [
        "test_cluster",
        "test_failures",
        "test_sweep",
        "test_a_sweep_on_s3_outlasts_its_mlflow_server_and_registers_the_best_model",
    ],
    "slow": [
        "test_mirror",
        "test_keys",
        "test_report",
        "test_compare",
        "test_own_parsers",
        "test_first_screen",
        "test_scheduling",
        "test_package",
        "test_fuzz",
        "test_own_treebanks",
        "test_tree_catalog",
        "test_null_rates",
        "test_encodings",
        "test_gpu_benchmark",
        "test_diff",
        "test_findings",
        "test_report_shapes",
        "test_binarise",
        "test_papers",
        "test_tutorial",
        "test_real_trees_equal_nltks",
        "test_real_corpora_are_drafted",
        "test_scores_of_real_predictions_equal_udtools",
        "test_running_it_again_trains_evaluates_and_records_nothing",
        "test_the_papers_finding_on_groups_of_equal_mean_length",
        "test_no_unit_is_in_two_parts_and_every_sentence_is_accounted_for",
        "test_the_catalog_treebanks_have_their_known_sizes",
    ],
}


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
        drawn[:] = drawn or [draw(figure)]
        return drawn[0]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "draw", draw_once)
        yield


@pytest.fixture
def few_figures():
    with drawing_one_figure():
        yield


def pytest_configure(config):
    config.addinivalue_line("markers", "ray: starts Ray, so `make quick` leaves it out")
    config.addinivalue_line("markers", "slow: takes seconds, so `make quick` leaves it out")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The files that start Ray take minutes, so the workers end together only if those go first."""
    for item in items:
        for mark, names in MARKED.items():
            if {item.path.stem, getattr(item, "originalname", None)} & set(names):
                item.add_marker(mark)
    with_ray = {item.path for item in items if item.get_closest_marker("ray")}
    longest = {"test_cluster": 0, "test_sweep": 1, "test_failures": 2}
    items.sort(key=lambda item: longest.get(item.path.stem, 3 if item.path in with_ray else 4))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Without the mark `ray`, neither a test nor its fixtures nor its commands can start Ray."""
    start = subprocess.Popen.__init__

    def start_all_but_ray(self, args, *others, **options):
        if isinstance(args, list) and str(args[0]).endswith(("gcs_server", "raylet")):
            pytest.fail("A test that starts Ray needs @pytest.mark.ray.")
        start(self, args, *others, **options)

    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("ray"):
            patch.setattr(subprocess.Popen, "__init__", start_all_but_ray)
            patch.setenv("PYTHONPATH", str(ROOT / "tests/without_ray"), prepend=os.pathsep)
        return (yield)
