"""Real worker processes."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support.redis_server import wait_until

_PROGRAM = (
    "import sys; from gauss_uq.settings import load_settings; "
    "from gauss_uq_workers.main import run_worker; run_worker(sys.argv[1], load_settings())"
)


class WorkerProcess:
    """A context manager that starts a worker and waits until it is ready.

    `env` holds environment variables by their full names. To load several workers at once,
    call `start(wait=False)` on each before entering them.
    """

    def __init__(self, role, redis_url, env=None):
        self.role = role
        self.process = None
        self._env = os.environ | {"GAUSS_UQ_REDIS_URL": redis_url} | (env or {})
        self._folder = tempfile.TemporaryDirectory(prefix="gauss-worker-")
        self._log = Path(self._folder.name, "log")

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *raised):
        self.kill()
        self._folder.cleanup()

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def start(self, wait=True):
        """Start it unless it is running."""
        if not self.running:
            with self._log.open("ab") as log:
                self.process = subprocess.Popen(
                    [sys.executable, "-c", _PROGRAM, self.role],
                    env=self._env,
                    stdout=log,
                    stderr=log,
                )
        if wait:
            wait_until(self._is_ready, 240, f"the {self.role} worker")

    def kill(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    @property
    def output(self):
        return self._log.read_text()

    def logged(self, message, **fields):
        """The log entries with this message and these fields."""
        lines = self.output.split("\n")[:-1]
        entries = (json.loads(line) for line in lines if line.startswith("{"))
        wanted = {"message": message, **fields}.items()
        return [entry for entry in entries if wanted <= entry.items()]

    def _is_ready(self):
        assert self.running, f"the {self.role} worker exited:\n{self.output}"
        return self.logged("worker ready", pid=self.process.pid)
