"""The real gateway on a loopback socket, in a thread of the test's process, with no workers."""

import socket
import threading
from contextlib import contextmanager

import httpx

from gauss_uq.settings import Settings
from gauss_uq_app.factory import create_app
from gauss_uq_app.main import Gateway
from support.redis_server import wait_until

REQUEST = {"response": "Paris is in France.", "samples": ["Paris is French.", "It is in France."]}


@contextmanager
def running_gateway(redis_url, **settings):
    """Yields an httpx client of it, whose `app` is the ASGI app."""
    app = create_app(Settings(redis_url=redis_url, **settings))
    gateway = Gateway(app)
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    thread = threading.Thread(target=gateway.serve_on, args=[listener], daemon=True)
    thread.start()
    try:
        wait_until(lambda: gateway.started, what="the gateway to start")
        with httpx.Client(base_url=url, timeout=30, trust_env=False) as http:
            http.app = app
            yield http
    finally:
        gateway.should_exit = True
        thread.join()
        listener.close()


def problem_in(reply, status, code):
    """The reply's problem document, which must be well formed and of this kind."""
    assert (reply.status_code, reply.json().get("code")) == (status, code), reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    problem = reply.json()
    assert (problem["status"], problem["type"]) == (status, f"urn:gauss-uq:problem:{code}")
    return problem
