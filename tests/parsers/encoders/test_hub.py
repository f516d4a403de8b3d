"""Downloads from a hub of our own on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from parsesweep.infra.errors import InputError
from parsesweep.parsers.encoders.pretrained import hub as our_hub
from parsesweep.parsers.encoders.pretrained.source import folder_of, identify, located
from parsesweep.sweeps.execution.one_trial import run_trial
from tests.parsers.encoders.families import make_family
from tests.parsers.encoders.support import make_encoder
from tests.sweeps.support import planned_store

pytestmark = pytest.mark.slow

FIRST, SECOND = "a" * 40, "b" * 40
STUDY = """
[treebanks.toy]
generated = { sentences = 300, authors = 40 }
[grid]
architecture = "biaffine"
train_on = "generic"
seed = 1
encoder = "lab/tiny"
[parsers.biaffine]
hidden_dim = 8
epochs = 1
finetune = true
[evaluation]
test_on = "male"
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        server, parts = self.server, self.path.partition("?")[0].split("/")
        server.requests.append((self.path, self.headers["user-agent"]))
        if server.silent_at in parts:
            server.over.wait()
            return
        commit = next((part for part in parts if part in (FIRST, SECOND)), server.newest)
        files = {path.name: path.read_bytes() for path in (server.folder / commit).iterdir()}
        names = {name: hashlib.sha1(content).hexdigest() for name, content in files.items()}
        listing = [
            {"type": "file", "path": n, "size": len(files[n]), "oid": names[n]} for n in files
        ]
        answer = listing if "tree" in parts else {"id": "lab/tiny", "sha": commit}
        body = files[parts[-1]] if "resolve" in parts else json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", names.get(parts[-1], "none"))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.folder, server.newest, server.silent_at = tmp_path, FIRST, None
    server.requests, server.over = [], threading.Event()
    address = f"http://127.0.0.1:{server.server_port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.over.set()
    server.shutdown()
    server.server_close()


def test_a_commit_is_pinned_and_recorded_and_can_be_asked_for(hub, tmp_path):
    make_encoder(tmp_path / FIRST), make_encoder(tmp_path / SECOND, seed=1)
    plan, store = planned_store(tmp_path, "grid.train_sentences=10", text=STUDY)
    hub.newest = SECOND
    assert located("lab/tiny") == f"lab/tiny@{FIRST}"
    for commit in (FIRST, SECOND):
        assert identify(located(f"lab/tiny@{commit}")) == identify(str(tmp_path / commit))
    run_trial(plan.trials[0], store, lambda step, metrics: None)
    record = store.trial(plan.trials[0].key).record()
    assert record["training"]["settings"]["encoder"] == f"lab/tiny@{FIRST}"
    assert record["facts"]["encoder_commit"] == FIRST
    assert {"transformers", "tokenizers"} <= set(record["provenance"]["libraries"])
    assert not [one for one in hub.requests if "torch/" in one[1] or "agent" in "".join(one)]


def test_a_cached_model_gets_its_tokeniser_from_the_same_commit(hub, tmp_path):
    from huggingface_hub import hf_hub_download

    make_family("phobert", tmp_path / FIRST), make_encoder(tmp_path / SECOND)
    for name in ("config.json", "model.safetensors"):
        hf_hub_download("lab/tiny", name)
    hub.newest = SECOND
    assert (folder_of("lab/tiny") / "bpe.codes").is_file()
    assert identify("lab/tiny") == identify(str(tmp_path / FIRST))


@pytest.mark.parametrize("silent_at", ["api", "tree"])
def test_a_silent_hub_meets_a_time_limit(hub, silent_at, tmp_path, monkeypatch):
    (tmp_path / FIRST).mkdir()
    hub.silent_at = silent_at
    monkeypatch.setattr(our_hub, "SILENT_SECONDS", 0.3)
    with pytest.raises(InputError, match=r"cannot be downloaded \(.*[Tt]ime"):
        located("lab/tiny")
