"""Fetching the model, from a stand-in for the hub on the loopback interface."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save

import cac
from cac.backbone.features import load_backbone
from cac.backbone.weights import FILE, REVISION, backbone_identity
from cac.cli.main import main
from tests.finder.scenes import RED, disc, paint


@pytest.fixture
def hub(tmp_path):
    """Its `run` starts Python with an empty cache. Its `state` is up, refusing or silent."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append((self.path, self.headers.get("Authorization")))
            if server.state == "silent":
                over.wait()
                return
            self.send_response(200 if server.state == "up" else 403)
            for header in (("ETag", '"tag"'), ("X-Repo-Commit", REVISION), ("Content-Length", 7)):
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"weights")

        def log_message(self, *_):
            pass

    def run(code):
        start = "import sys, cac.backbone.weights as w; w._WAIT_SECONDS = 1\n"
        env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        env |= {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "0"}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_TOKEN": "mine"}
        command = [sys.executable, "-W", "always", "-c", start + code]
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)

    server, over = ThreadingHTTPServer(("127.0.0.1", 0), Handler), threading.Event()
    server.state, server.requests, server.run = "up", [], run
    threading.Thread(target=server.serve_forever).start()
    yield server
    over.set()
    server.shutdown()
    server.server_close()


def test_the_model_is_fetched_once_and_then_needs_no_network_or_numpy(hub):
    code = "print(w.locate_weights('auto').path.read_text(), 'numpy' in sys.modules)"
    assert hub.run(code).stdout.startswith("weights")
    downloads = [token for path, token in hub.requests if path.endswith(f"{REVISION}/{FILE}")]
    assert set(downloads) == {None}
    hub.requests.clear()
    assert hub.run(code).stdout == "weights False\n"
    assert hub.requests == []


@pytest.mark.parametrize("state", ["refusing", "silent"])
def test_with_no_hub_auto_goes_on_and_says_so_once(hub, state):
    hub.state = state
    result = hub.run("print(*map(w.backbone_identity, ['auto'] * 2)); w.locate_weights('dinov2')")
    assert result.stdout == "none none\n"
    assert result.stderr.count("UserWarning: Going on without the model") == 1
    assert "CacError: facebook/dinov2-small could not be fetched" in result.stderr


@pytest.mark.usefixtures("pretrained")
def test_a_fetched_folder_is_the_same_model(tmp_path):
    assert main(["fetch", str(tmp_path)]) == 0
    assert backbone_identity(tmp_path) == backbone_identity("dinov2") != "none"
    image = paint((disc(120, 90, 50), RED), noise=25)
    there, cached = (cac.segment(image, backbone=each) for each in (str(tmp_path), "DINOv2"))
    assert np.array_equal(there.matte, cached.matte)


def test_a_folder_without_the_model_is_refused(tmp_path):
    with pytest.raises(cac.CacError, match="use auto, dinov2, none or a folder"):
        load_backbone(tmp_path)


@pytest.mark.parametrize("content", [b"cut short", save({"other": np.zeros(3)})])
def test_other_weights_are_refused(tmp_path, content):
    (tmp_path / FILE).write_bytes(content)
    with pytest.raises(cac.CacError, match="is damaged, or is not DINOv2-small"):
        load_backbone(tmp_path)
