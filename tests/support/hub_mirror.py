"""A mirror of the model hub that serves files by name, and no listing."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Mirror(ThreadingHTTPServer):
    """`files` holds the one model's files. `failures` gives some of them an HTTP status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.failures, self.asked = {}, {}, []
        self.commit, self.absent_status = "a" * 40, 404


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        mirror = self.server
        mirror.asked.append(self.path)
        file = self.path.removeprefix("/ours/model/resolve/main/")
        status = mirror.failures.get(file, 200 if file in mirror.files else mirror.absent_status)
        body = mirror.files[file] if status == 200 else b""
        self.send_response(status)
        if status == 200:
            self.send_header("X-Repo-Commit", mirror.commit)
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@contextmanager
def running_mirror():
    with Mirror() as mirror:
        threading.Thread(target=mirror.serve_forever, args=(0.01,), daemon=True).start()
        yield mirror
        mirror.shutdown()
