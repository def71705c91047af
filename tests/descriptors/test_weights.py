"""Downloading the weights, from a stand-in for the hub on this computer."""

import errno
import hashlib
import os
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy
from huggingface_hub import constants

from handlens.descriptors import embedding_weights
from handlens.descriptors.embedding_weights import REVISION, load_weights
from handlens.support.errors import WeightsError

WEIGHTS = safetensors.numpy.save({"gain": np.arange(3.0)})
DIGEST = hashlib.sha256(WEIGHTS).hexdigest()


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", DIGEST)
        self.send_header("Content-Length", len(self.server.content))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.server.downloads += self.path.endswith(".safetensors")
        self.wfile.write(self.server.content[: self.server.sent])
        self.server.answering.wait()

    def do_CONNECT(self):
        self.send_error(407)

    def log_message(self, *arguments):
        pass


def point_at(monkeypatch, address):
    monkeypatch.setattr(constants, "ENDPOINT", address)
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HANDLENS_WEIGHTS", "")
    monkeypatch.setattr(embedding_weights, "_SHA256", DIGEST)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HOME", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    huggingface_hub.close_session()
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.status, server.content, server.downloads = 200, WEIGHTS, 0
        server.sent, server.answering = None, threading.Event()
        server.answering.set()
        point_at(monkeypatch, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
    huggingface_hub.close_session()


def failure():
    with pytest.raises(WeightsError, match="--no-pretrained") as raised:
        load_weights()
    message = str(raised.value)
    assert "\n" not in message
    assert ("internet" in message) == ("cannot be reached" in message)
    return message


@pytest.mark.parametrize("damaged", [b"", WEIGHTS[:-1] + b"!"])
def test_damaged_weights_are_downloaded_again(hub, tmp_path, damaged):
    load_weights()
    (path,) = tmp_path.rglob("model.safetensors")
    path.write_bytes(damaged)
    hub.status = 503
    assert "is damaged on this computer" in failure()
    hub.status = 200
    assert [load_weights()["gain"].tolist() for _ in range(2)] == [[0, 1, 2]] * 2
    assert hub.downloads == 2


@pytest.mark.parametrize(
    ("status", "cause"),
    [(403, "refused it (403)"), (404, "(404)"), (429, "too many requests"), (503, "out of order")],
)
def test_a_refusal_is_named(hub, status, cause):
    hub.status = status
    assert cause in failure()


@pytest.mark.parametrize("hangs", [False, True], ids=["is cut", "hangs"])
def test_a_download_that_stops_is_named_and_the_next_try_works(hub, monkeypatch, hangs):
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.3)
    hub.sent = 0 if hangs else len(WEIGHTS) // 2
    if hangs:
        hub.answering.clear()
    try:
        assert "the connection broke off: try again" in failure()
    finally:
        hub.answering.set()
    hub.sent = None
    assert list(load_weights()) == ["gain"]


def test_a_setting_to_wait_for_years_still_downloads(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
    assert list(load_weights()) == ["gain"]


def test_a_sign_in_page_is_named_and_not_kept_for_weights(hub):
    hub.content = b"<html>Welcome to our network</html>"
    assert "sign-in page" in failure()
    hub.content = WEIGHTS
    assert list(load_weights()) == ["gain"]


def test_no_connection_and_offline_mode(hub, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_at(monkeypatch, f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "connect to the internet" in failure()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE forbids" in failure()


def test_a_proxy_that_refuses(hub, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{hub.server_port}")
    point_at(monkeypatch, f"https://127.0.0.1:{hub.server_port}")
    assert "check HTTPS_PROXY" in failure()


def test_an_untrusted_certificate(hub, monkeypatch):
    def distrust(*arguments, **options):
        raise ssl.SSLCertVerificationError(1, "certificate verify failed: self-signed certificate")

    monkeypatch.setattr(ssl.SSLSocket, "do_handshake", distrust)
    point_at(monkeypatch, f"https://127.0.0.1:{hub.server_port}")
    assert "SSL_CERT_FILE" in failure()


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "hub is full: free"),
        (RuntimeError("Data processing error: No space left on device (os error 28)"), "is full"),
        (OSError(errno.EACCES, "Permission denied"), "set HF_HUB_CACHE"),
        (OSError(errno.EROFS, "Read-only file system"), "set HF_HUB_CACHE"),
        (MemoryError(), "out of memory"),
        (RuntimeError("something\nnew"), "RuntimeError (something new)"),
    ],
)
def test_a_fault_while_storing_is_named(hub, monkeypatch, error, cause):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(huggingface_hub.file_download, "http_get", fail)
    assert cause in failure()


def test_a_weights_folder_is_never_changed_and_the_advice_gives_the_address(
    hub, tmp_path, monkeypatch
):
    monkeypatch.setenv("HANDLENS_WEIGHTS", str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"other")
    with pytest.raises(WeightsError, match=rf"replace it with https://\S+{REVISION}/model"):
        load_weights()
    assert ((tmp_path / "model.safetensors").read_bytes(), hub.downloads) == (b"other", 0)
