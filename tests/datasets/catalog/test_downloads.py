import dataclasses
import functools
import hashlib
import http.server
import os
import threading

import pytest

from parsesweep.datasets.catalog import CatalogEntry, catalog_entry, catalog_names, fetch
from parsesweep.infra.errors import InputError

CONTENT = b"1\tword\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
NAME = "sub folder/a.conllu"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """An entry on a loopback server, and the paths that were requested."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    (tmp_path / "remote" / NAME).parent.mkdir(parents=True)
    (tmp_path / "remote" / NAME).write_bytes(CONTENT)
    monkeypatch.setenv("PARSESWEEP_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(Handler, directory=tmp_path / "remote")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        checksums = {NAME: hashlib.sha256(CONTENT).hexdigest()}
        yield CatalogEntry("toy", "", "", "", url, {}, checksums), requests, server
        server.shutdown()


def test_files_are_downloaded_once(served, tmp_path):
    entry, requests, _ = served
    assert fetch(entry) == fetch(entry) == tmp_path / "data/toy"
    assert (tmp_path / "data/toy" / NAME).read_bytes() == CONTENT
    assert len(requests) == 1


def test_a_download_with_another_checksum_is_not_kept(served, tmp_path):
    entry = dataclasses.replace(served[0], sha256={NAME: "0" * 64})
    with pytest.raises(InputError, match="wrong checksum"):
        fetch(entry)
    assert not (tmp_path / "data/toy" / NAME).exists()


def test_a_changed_file_is_reported_and_not_overwritten(served):
    path = fetch(served[0]) / NAME
    path.write_text("my corrections")
    with pytest.raises(InputError, match="differs from the catalog"):
        fetch(served[0])
    assert path.read_text() == "my corrections"


def test_offline_the_error_says_where_to_put_what(served, tmp_path):
    entry, _, server = served
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError) as caught:
        fetch(entry)
    for part in (entry.url, str(tmp_path / "data/toy"), NAME, "PARSESWEEP_DATA"):
        assert part in caught.value.remedy


def test_a_read_only_data_folder_is_left_alone(served, tmp_path, monkeypatch):
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    (tmp_path / "data").mkdir()
    monkeypatch.setattr(os, "access", lambda path, mode: path != tmp_path / "data")
    assert fetch(served[0]) == tmp_path / "cache/treebanks/toy"
    assert not list((tmp_path / "data").iterdir())


NOT_IN_SHARED = {"da_cdt", "fr_rhapsodie"}


@pytest.mark.parametrize("name", sorted(set(catalog_names()) - NOT_IN_SHARED))
def test_the_catalog_pins_the_real_files(shared, catalog_data, name):
    entry = catalog_entry(name)
    assert all((shared / "treebanks" / name / path).is_file() for path in entry.sha256)
    assert fetch(entry) == shared / "treebanks" / name
    assert len(entry.url.split("/")[5]) == 40, "a commit, not a branch"
