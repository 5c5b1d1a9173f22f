import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kcx.data import download
from kcx.data.loading import open_dataset
from kcx.data.source import Source


@pytest.fixture
def saved(tmp_path):
    """Write a file, and give the source that names it."""

    def save(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Source(path=str(tmp_path / name), **options)

    return save


@pytest.fixture
def load(saved):
    def read(content, kind="labels", **options):
        return open_dataset(saved(content, **options), kind)

    return read


class Handler(BaseHTTPRequestHandler):
    """Answers from `server.routes`: bytes, a status, a function of the handler, or a list of them in turn."""

    def do_GET(self):
        self.server.asked[self.path] += 1
        answer = self.server.routes.get(self.path, 404)
        if isinstance(answer, list):
            answer = answer.pop(0)
        if callable(answer):
            answer(self)
        elif isinstance(answer, int):
            self.send_error(answer)
        else:
            self.start(len(answer))
            self.wfile.write(answer)

    def start(self, length):
        self.send_response(200)
        self.send_header("Content-Length", str(length))
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """A web server on loopback, with no mirror or proxy in the way."""
    monkeypatch.delenv("KCX_DATA_MIRROR")
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setattr(download, "PAUSE", 0)
    monkeypatch.setattr(download, "_unreachable", {})
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.routes, served.asked = {}, Counter()
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()
