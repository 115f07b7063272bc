import dataclasses
import hashlib
import http.server
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from mskai.errors import InputError
from mskai.progress import silent
from mskai.store.catalogue import Entry
from mskai.store.download import fetch
from mskai.store.models import resolve_model

pytestmark = pytest.mark.usefixtures("empty_store")
CONTENT = bytes(range(256)) * 12_000


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            server.starts.append(start)
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(CONTENT) - start))
            self.end_headers()
            self.wfile.write(CONTENT[start : server.breaks_at])

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.starts, server.breaks_at = [], None
    url = f"http://127.0.0.1:{server.server_port}/weights"
    server.entry = Entry("tiny", "elbow", "", "tiny.bin", url, hashlib.sha256(CONTENT).hexdigest(), 4, "MIT", {})
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_broken_download_resumes_and_a_finished_one_needs_no_network(server):
    server.breaks_at = 2_000_000
    with pytest.raises(InputError, match="Try again to resume"):
        fetch(server.entry, silent)
    assert not server.entry.path.exists()
    server.breaks_at = None
    assert fetch(server.entry, silent).read_bytes() == CONTENT
    fetch(server.entry, silent)
    assert server.starts == [0, 2_000_000]


def test_the_proxy_setting_is_honoured(server, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr("urllib.request._opener", None)  # it keeps the proxies that it first saw
    assert fetch(dataclasses.replace(server.entry, url="http://models.invalid/tiny"), silent).read_bytes() == CONTENT


def test_two_at_once_download_once(server):
    with ThreadPoolExecutor() as pool:
        assert {path.read_bytes() for path in pool.map(fetch, [server.entry] * 2, [silent] * 2)} == {CONTENT}
    assert server.starts == [0]


def test_a_wrong_checksum_keeps_nothing(server):
    with pytest.raises(InputError, match="wrong checksum"):
        fetch(dataclasses.replace(server.entry, sha256="0" * 64), silent)
    assert not [path for path in server.entry.path.parent.iterdir() if path.stat().st_size]


def test_import_list_and_remove(mskai, tmp_path):
    torch.save(torch.nn.Linear(2, 2).state_dict(), tmp_path / "medsam tuned.pth")
    assert "no checksum in the catalogue" in mskai("models", "import", tmp_path / "medsam tuned.pth")[1]
    assert mskai("models", "import", tmp_path / "medsam tuned.pth", "--method", "elbow", "--name", "ours")[0] == 0
    assert "\nours " in mskai("models", "list")[1]
    model = resolve_model("ours", "elbow", silent)
    assert model.card["settings"] == {"scaling": "medsam"}
    with pytest.raises(InputError, match="is a model for elbow"):
        resolve_model("ours", "flexicl", silent)
    model.weights.write_bytes(b"damaged")
    with pytest.raises(InputError, match="damaged"):
        resolve_model("ours", "elbow", silent)
    assert mskai("models", "remove", "..")[0] == 2
    assert mskai("models", "remove", "ours")[0] == 0
    assert "\nours " not in mskai("models", "list")[1]


def test_a_pickle_is_never_run(mskai, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "code.pth").write_bytes(pickle.dumps(MakesAFolder(), protocol=2))
    assert mskai("models", "import", tmp_path / "code.pth", "--method", "elbow")[0] == 2
    assert not (tmp_path / "ran").exists()
