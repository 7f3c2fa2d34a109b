"""One replica: its address, its connections, its slots and its health."""

import base64
import functools
import re
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

import httpx
from pydantic import SecretStr

from gauss_uq.models.llm.connection import Connection
from gauss_uq.models.llm.slots import Slots
from gauss_uq.models.llm.waiting import sleep
from gauss_uq.run import Run

ResultT = TypeVar("ResultT")

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


def api_root(url: str) -> httpx.URL:
    """The URL under which `/models` and `/chat/completions` lie, without credentials."""
    parsed = httpx.URL(url)
    path = parsed.path.rstrip("/").removesuffix("/chat/completions")
    if not re.search(r"/v\d", path):
        path += "/v1"
    return parsed.copy_with(path=path, userinfo=b"", fragment=None)


def authorization(url: str, key: SecretStr | None) -> SecretStr | None:
    """The `Authorization` header: the key if there is one, or else the URL's credentials."""
    if key:
        return SecretStr(f"Bearer {key.get_secret_value()}")
    parsed = httpx.URL(url)
    if not parsed.userinfo:
        return None
    credentials = f"{parsed.username}:{parsed.password}".encode()
    return SecretStr(f"Basic {base64.b64encode(credentials).decode()}")


@functools.cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # loading the certificates takes too long to repeat


class Server:
    """Shared by every role and job that uses the same URL."""

    def __init__(self, root: httpx.URL, concurrency: int) -> None:
        self.root = root
        self.address = root.netloc.decode()
        self.slots = Slots(concurrency)
        self.last_answer = 0.0
        self.avoid_until = 0.0  # it failed lately: prefer another replica
        self.pause_until = 0.0  # it sent `Retry-After`: send nothing
        self._idle: list[Connection] = []
        self._is_closed = False
        self._lock = threading.Lock()

    def send(
        self,
        path: str,
        body: Mapping[str, object] | None,
        read: Callable[[httpx.Response], ResultT],
        *,
        credentials: SecretStr | None,
        run: Run,
        timeout: float,
    ) -> ResultT:
        """POST `body`, or GET without one, as soon as the server has room."""
        request = httpx.Request(
            "GET" if body is None else "POST",
            self.root.copy_with(path=self.root.path + path),
            json=body,
            headers={"User-Agent": "gauss-uq"},
        )
        if credentials:
            request.headers["Authorization"] = credentials.get_secret_value()
        with self.slots.hold(run):
            sleep(self.pause_until - time.monotonic(), run)
            connection = self._take()
            try:
                return connection.send(request, read, run, timeout)
            finally:
                if not connection.is_cut:
                    with self._lock:
                        self._idle.append(connection)
                if self._is_closed:  # while this call was in flight
                    self.close()

    def close(self) -> None:
        self._is_closed = True
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _take(self) -> Connection:
        with self._lock:
            if self._idle:
                return self._idle.pop()
            tls = _tls()
        return Connection(tls, use_proxy=not _LOOPBACK.fullmatch(self.root.host))
