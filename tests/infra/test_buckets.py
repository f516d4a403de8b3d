"""A store under an s3:// and a gs:// URI, each on a local server."""

import gc
import re
import sys

import pytest

from parsesweep.infra.errors import InputError
from parsesweep.infra.files import partial_name
from parsesweep.infra.store.contents import Store
from parsesweep.infra.store.places import below
from tests.conftest import ROOT
from tests.infra.buckets import gs_bucket, s3_bucket
from tests.sweeps.processes import Command, answer_from, free_port

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=[s3_bucket, gs_bucket])
def bucket(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("server")) as uri:
        yield uri


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_subfolders_are_listed_and_a_path_may_have_any_letters(bucket):
    store = Store(below(bucket, "my runs/über #1"))
    with store.driving():
        with pytest.raises(InputError, match="lease ends in"), Store(store.location).driving():
            pass
        store.place.write("trials/key/model/weights", b"1234")
        store.place.write(f"trials/key/model/{partial_name('weights')}", b"12")
        store.clear_partial_files()
    assert list(Store(below(bucket, "my runs")).place.listing()) == ["über #1"]
    assert store.place.listing()["trials"].size is None and store.place.read("nothing") is None
    assert {name: f.size for name, f in store.place.listing("trials/key/model").items()} == {
        "weights": 4
    }
    store.place.clear("trials")
    assert store.place.files_below("trials") == []


@pytest.mark.parametrize("bucket", [s3_bucket], indirect=True)
def test_a_write_that_fails_midway_leaves_the_old_object(bucket, tmp_path):
    place, port = Store(below(bucket, "cut")).place, re.search(r":(\d+)", bucket)[1]
    place.write("plan.json", b"old")
    own, program = free_port(), ROOT / "tests/infra/refusing_proxy.py"
    with Command(tmp_path / "log", sys.executable, program, own, port) as proxy:
        proxy.until(lambda: answer_from(own))
        through = Store(place.location.replace(port, str(own))).place
        with pytest.raises(InputError, match="cannot be reached"):
            through.write("plan.json", b"refused")
        gc.collect()
        assert place.read("plan.json") == b"old"
        through.write("plan.json", b"new")
    assert place.read("plan.json") == b"new"
