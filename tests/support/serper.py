"""A stand-in for Serper's search API on loopback, with the shapes of its replies and errors."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "stand-in-key"
NO_CREDITS = 400, {"message": "Not enough credits", "statusCode": 400}
TOO_MANY = 429, {"message": "Too many requests", "statusCode": 429}


def results(*snippets, **sections):
    organic = [
        {"title": "A page", "link": f"https://example.org/{n}", "snippet": text, "position": n}
        for n, text in enumerate(snippets, 1)
    ]
    parameters = {"type": "search", "engine": "google"}
    return 200, {"searchParameters": parameters, "organic": organic, "credits": 1, **sections}


class SerperStandIn:
    """Gives each of `replies` in turn, and the last from then on. A status of None hangs up."""

    def __init__(self, *replies):
        self.replies = list(replies)
        self.queries = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.answer = self._answer
        self.url = f"http://127.0.0.1:{self._server.server_port}/search"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, key, body):
        if key != KEY:
            return 403, {"message": "Unauthorized.", "statusCode": 403}
        with self._lock:
            self.queries.append(body["q"])
            return self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body = self.server.answer(self.headers["X-API-KEY"], request)
        if status is None:
            return
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
