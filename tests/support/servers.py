"""Starts `hatekeras serve` on loopback, and a stand-in for TF Serving that a test can steer."""

import json
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import requests

from support.commands import running_python


@contextmanager
def serving(model, *flags, env=None, cwd=None):
    """Yields the process, with its `url`, `get`, `post`, `log()` and `metric(name)`."""
    with tempfile.NamedTemporaryFile("w") as log:
        command = ("-m", "hatekeras", "serve", model, "--port", 0, *flags)
        options = {"cwd": cwd or model, "env": env, "stdout": subprocess.PIPE, "stderr": log}
        with running_python(*command, **options) as server:
            server.log = Path(log.name).read_text
            server.url = server.stdout.readline().strip().removeprefix("Listening on ")
            assert server.url, server.log()
            server.headers = {}

            def call(method, path, **options):
                options = {"timeout": 120, "headers": server.headers} | options
                return requests.request(method, server.url + path, **options)

            def metric(name):
                lines = server.get("/metrics").text.splitlines()
                return sum(float(line.split()[-1]) for line in lines if line.startswith(f"{name} "))

            server.get = lambda path, **options: call("GET", path, **options)
            server.post = lambda path, body=None, **options: call(
                "POST", path, json=body, **options
            )
            server.metric = metric
            yield server


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def is_answering(url):
    try:
        return requests.get(url, timeout=5).ok
    except requests.ConnectionError:
        return False


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        texts, self.server.signature = request["instances"], request.get("signature_name")
        self.server.batches.append(texts)
        if any("hold" in text for text in texts):
            self.server.released.wait()
        scores = [len(text) % 100 / 100 for text in texts]
        rows = [
            {"probabilities": [p, 0, 1 - p], "hate_score": p, "label": "neither"} for p in scores
        ]
        status, body = self.server.fault or (200, json.dumps({"predictions": rows}).encode())
        if status:
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class FakeBackend(ThreadingHTTPServer):
    """Scores a text by its length. One with "hold" waits for `released`.

    `fault` is a status and a body to give instead. With a status of 0, it hangs up.
    """

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.batches, self.fault, self.released = [], None, threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """A caller that has timed out is gone when the answer comes."""

    def holding(self):
        return sum(any("hold" in text for text in batch) for batch in self.batches)
