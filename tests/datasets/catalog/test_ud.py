import hashlib
import http.server
import io
import json
import shutil
import threading
import zipfile

import pytest

from parsesweep.datasets.catalog.ud import fetch_ud
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.infra.errors import InputError
from parsesweep.sweeps.study.file import load_study
from tests.sweeps.support import cli, plan_of, write_study

README = "# Summary\n\nLicense: CC BY-SA 4.0\nContributors: Generated\n"
STUDY = '[treebanks.toy]\nud = "Toy_Speak-TST"\n'
SIZES = {"train-a": 12, "train-b": 8, "dev": 4, "test": 5}


def sentences(part, count):
    return "".join(f"1\t{part}{n}\t_\tX\t_\t_\t0\troot\t_\t_\n\n" for n in range(count))


def archive(sizes):
    files = {f"xx_tst-ud-{part}.conllu": sentences(part, n) for part, n in sizes.items()}
    files |= {"README.md": README, "LICENSE.txt": "text", "eval.log": "log"}
    files["not-to-release/xx_tst-ud-test.conllu"] = sentences("stray", 99)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, text in files.items():
            packed.writestr(f"UD_Toy_Speak-TST-r2.17/{name}", text)
    return content.getvalue()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/UD_Toy_Speak-TST/archive/refs/tags/r2.17.zip":
            return self.send_error(404)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content = archive(SIZES)
        monkeypatch.setenv("PARSESWEEP_UD_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("PARSESWEEP_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def load(tmp_path, more=""):
    spec = load_study(write_study(tmp_path, STUDY + more)).study.treebanks["toy"]
    return load_treebank("toy", spec)


def go_offline(server):
    server.shutdown()
    server.server_close()


def test_a_fetched_treebank_is_planned_offline_with_its_checksums_and_licence(server, tmp_path):
    done = cli("data", "fetch", "UD_Toy_Speak-TST")
    assert done.code == 0 and "Licence: CC BY-SA 4.0" in done.out
    go_offline(server)
    assert load(tmp_path).sizes() == {"all": 29, "train": 20, "dev": 4, "test": 5}
    profile = plan_of(tmp_path, text=STUDY).treebanks["toy"]
    checksum = hashlib.sha256(sentences("test", 5).encode()).hexdigest()
    record = json.loads((tmp_path / "data/ud-2.17/UD_Toy_Speak-TST/download.json").read_text())
    assert profile["sha256"] == record["sha256"]
    assert record["sha256"]["xx_tst-ud-test.conllu"] == checksum
    assert profile["language"] == "xx" and "release 2.17" in profile["credit"]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [({"train": 20, "test": 5}, [25, 18, 2, 5]), ({"test": 5}, [5, 0, 0, 5])],
)
def test_a_treebank_may_lack_dev_or_have_only_a_test_file(server, tmp_path, parts, expected):
    server.content = archive(parts)
    treebank = load(tmp_path)
    assert list(treebank.sizes().values()) == expected
    assert treebank.spec.test_only == ("train" not in parts)


def test_its_files_can_be_pooled_for_folds(tmp_path):
    with pytest.raises(InputError, match="files ="):
        load(tmp_path, "folds = 3")
    treebank = load(tmp_path, 'folds = 3\nfiles = "*"')
    assert treebank.given is None and len(treebank.sentences) == 29


def test_a_changed_file_is_reported_and_a_removed_one_comes_back():
    _, folder = fetch_ud("Toy_Speak-TST")
    path = folder / "xx_tst-ud-dev.conllu"
    path.write_text("my corrections")
    with pytest.raises(InputError, match="differs"):
        fetch_ud("Toy_Speak-TST")
    (folder / "download.json").unlink()
    with pytest.raises(InputError, match="differs"):
        fetch_ud("Toy_Speak-TST")
    assert path.read_text() == "my corrections"
    path.unlink()
    fetch_ud("Toy_Speak-TST")
    assert path.read_text() == sentences("dev", 4)


def test_a_release_that_changed_on_the_server_is_refused(server):
    _, folder = fetch_ud("Toy_Speak-TST")
    (folder / "xx_tst-ud-dev.conllu").unlink()
    server.content = archive(SIZES | {"dev": 3})
    with pytest.raises(InputError, match="no longer holds"):
        fetch_ud("Toy_Speak-TST")
    shutil.rmtree(folder)
    assert fetch_ud("Toy_Speak-TST")[1] == folder


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        (["Toy_Speak-TSX"], None, "Check the name"),
        (["Toy_Speak-TST", "--release", "2.0"], None, "not in release 2.0"),
        (["Toy_Speak-TST", "--release", "latest"], None, "a release like"),
        (["Toy_Speak-TST"], b"<html>Please log in</html>", "no whole zip"),
        (["Toy_Speak-TST"], archive(SIZES)[:-40], "no whole zip"),
        (["Toy_Speak-TST"], archive({}), "holds no"),
    ],
    ids=["name", "release", "no release", "page", "cut", "empty"],
)
def test_a_failed_download_is_explained_and_leaves_nothing(
    server, tmp_path, arguments, content, message
):
    server.content = content
    done = cli("data", "fetch", *arguments)
    assert done.code == 2 and message in done.err
    assert not list(tmp_path.glob("data/*/*"))


def test_offline_the_error_says_where_the_folder_goes(server, tmp_path):
    go_offline(server)
    with pytest.raises(InputError) as caught:
        load(tmp_path)
    assert str(tmp_path / "data/ud-2.17/UD_Toy_Speak-TST") in caught.value.remedy


def test_a_download_with_only_a_test_file_is_tested_on_and_not_trained_on(server, tmp_path):
    server.content = archive({"test": 5})
    trained = '[treebanks.own]\ngenerated = { sentences = 200 }\ntest_treebanks = "toy"\n'
    plan = plan_of(tmp_path, "grid.architecture=graph", text=STUDY + trained)
    assert {trial.axes["treebank"] for trial in plan.trials} == {"own"}
    assert "toy" in {evaluation.axes["test_treebank"] for evaluation in plan.trials[0].evaluations}
