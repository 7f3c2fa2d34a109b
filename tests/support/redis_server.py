"""A real Redis on a unix socket, set up as `gauss-uq serve` sets up its own."""

import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from gauss_uq.jobs.redis_config import redis_arguments
from gauss_uq.settings import Settings


def wait_until(condition, timeout=20, what="the condition"):
    """Poll `condition` until it returns something true, and return that."""
    deadline = time.monotonic() + timeout
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(0.02)
    return outcome


class RedisServer:
    """A context manager. After `kill`, `start` brings Redis back with its data."""

    def __init__(self, *arguments):
        # Not pytest's folder: a socket's path can't be longer than about 100 bytes.
        self.folder = Path(tempfile.mkdtemp(prefix="gauss-redis-"))
        self.socket = self.folder / "redis.sock"
        self.url = f"unix://{self.socket}"
        self.client = redis.Redis(unix_socket_path=str(self.socket), retry=Retry(NoBackoff(), 0))
        self._arguments = arguments
        self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *raised):
        self.kill()
        self.client.close()
        shutil.rmtree(self.folder)

    def start(self):
        if self._process is not None:
            return
        place = ["--dir", str(self.folder), "--port", "0", "--unixsocket", str(self.socket)]
        self._process = subprocess.Popen(
            ["redis-server", *redis_arguments(Settings()), *place, *self._arguments],
            stdout=subprocess.DEVNULL,
        )
        wait_until(self._answers, what="Redis to start")

    def kill(self):
        if self._process is not None:
            self._process.kill()
            self._process.wait()
            self._process = None

    def pause(self):
        """Keep connections open, but answer nothing."""
        self._process.send_signal(signal.SIGSTOP)

    def resume(self):
        self._process.send_signal(signal.SIGCONT)

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False
