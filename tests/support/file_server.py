"""A web server on loopback that plays a mirror, or Hugging Face."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from hatekeras.pretrained.sources import ALIASES


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path)
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Length", str(len(content or b"")))
        self.send_header("X-Repo-Commit", "a" * 40)
        if content is None:
            self.send_header("X-Error-Code", "EntryNotFound")
        else:
            self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        content = self.server.files.get(self.path, b"")
        is_cut = self.server.cut_off and not self.path.startswith("/api/")
        self.wfile.write(content[: len(content) // 2] if is_cut else content)

    def log_message(self, *_):
        pass


class FileServer(ThreadingHTTPServer):
    """Serves `files`, a dictionary by URL path. With `cut_off`, it hangs up half way."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = {}
        self.requests = []
        self.cut_off = False
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add_repository(self, name, folder):
        name = ALIASES.get(name, name)
        for path in folder.iterdir():
            for revision in ("main", "a" * 40):
                self.files[f"/{name}/resolve/{revision}/{path.name}"] = path.read_bytes()
