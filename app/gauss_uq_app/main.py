"""Run the gateway until it is told to stop."""

import gc
import logging
import signal
import socket

import uvicorn
from fastapi import FastAPI

from gauss_uq.errors import SettingsError
from gauss_uq.logs import configure_logging
from gauss_uq.settings import Settings
from gauss_uq.settings.variables import warn_of_ignored_variables
from gauss_uq.tracing.export import start_export, stop_export
from gauss_uq_app.factory import create_app

logger = logging.getLogger(__name__)

_GRACE_SECONDS = 3
# Longer than clients and load balancers keep an idle connection, so that they close it first.
_KEEP_ALIVE_SECONDS = 75


class Gateway(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        config = uvicorn.Config(
            app,
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)
        self._app = app

    def serve_on(self, sock: socket.socket) -> None:
        # asyncio turns Nagle's algorithm off only on sockets that it made. Left on, it would hold
        # each reply's body for 40 ms.
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.run([sock])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.jobs.release_waiters()
        await super().shutdown(sockets)


def run_gateway(settings: Settings, sock: socket.socket | None = None) -> None:
    """Serve on the settings' address, or on `sock`, until SIGTERM or SIGINT."""
    configure_logging(settings)
    warn_of_ignored_variables(settings)
    settings.check_exposure()
    start_export("gateway")
    gateway = Gateway(create_app(settings))
    gc.freeze()  # or a full collection would walk the libraries' objects, during some request
    with sock or _listen(settings) as listener:
        # uvicorn raises the signal again once it has stopped; this makes that a clean exit.
        signal.signal(signal.SIGTERM, gateway.handle_exit)
        host, port = listener.getsockname()[:2]
        logger.info("gateway listening", extra={"host": host, "port": port})
        try:
            gateway.serve_on(listener)
        finally:
            stop_export()


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise SettingsError(
            f"Can't listen on {settings.host}:{settings.port}: {error.strerror}. "
            "Choose another --host or --port."
        ) from None
