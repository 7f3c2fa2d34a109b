"""One HTTP connection that can be cut while a call waits on it."""

import socket
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

import httpx

from gauss_uq.models.llm.failures import CallError, read_error, read_transport_error
from gauss_uq.models.llm.waiting import POLL_SECONDS
from gauss_uq.run import Run

ResultT = TypeVar("ResultT")

_CONNECT_SECONDS = 5.0
_KEEP_ALIVE_SECONDS = 4.0  # uvicorn, and so vLLM, closes an idle connection after 5


class Connection:
    """Runs one call at a time on a helper thread, while the caller watches the run and the clock.

    An httpx timeout is per read, so it never ends a slow trickle, and a blocked read ignores
    `close`. Shutting the socket down ends both, and tells the server to stop generating.
    """

    def __init__(self, tls: ssl.SSLContext | bool, use_proxy: bool) -> None:
        self._client = httpx.Client(
            verify=tls,
            trust_env=use_proxy,
            limits=httpx.Limits(max_connections=1, keepalive_expiry=_KEEP_ALIVE_SECONDS),
        )
        self._socket: socket.socket | None = None
        self.is_cut = False

    def send(
        self,
        request: httpx.Request,
        read: Callable[[httpx.Response], ResultT],
        run: Run,
        timeout: float,
    ) -> ResultT:
        """What `read` makes of a successful reply. Raises CallError for any other."""
        run.check()
        until = time.monotonic() + timeout
        request.extensions["trace"] = self._trace
        request.extensions["timeout"] = httpx.Timeout(None, connect=_CONNECT_SECONDS).as_dict()
        outcome: Future[ResultT] = Future()
        threading.Thread(
            target=self._exchange, args=(request, read, outcome), name="llm-call", daemon=True
        ).start()
        try:
            while not wait([outcome], POLL_SECONDS).done:
                run.check()
                if time.monotonic() > until:
                    raise CallError("transient", f"gave no full reply in {timeout:g} s")
        except BaseException:
            self._cut()
            outcome.add_done_callback(lambda _: self.close())
            raise
        return outcome.result()

    def close(self) -> None:
        self._client.close()

    def _exchange(
        self,
        request: httpx.Request,
        read: Callable[[httpx.Response], ResultT],
        outcome: Future[ResultT],
    ) -> None:
        try:
            response = self._client.send(request, stream=True)
            try:
                if not response.is_success:
                    raise read_error(response.status_code, response.read(), response.headers)
                result = read(response)
            finally:
                response.close()
        except httpx.HTTPError as error:
            outcome.set_exception(read_transport_error(error))
        except Exception as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(result)

    def _trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")
            if self.is_cut:
                self._cut()

    def _cut(self) -> None:
        self.is_cut = True
        if self._socket is not None:
            with suppress(OSError):
                # Not `SSLSocket.shutdown`, which takes the TLS state from under the reader.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
