"""One supervised process."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

# Short, since jobs wait for the restart: the pause only keeps a crash loop from spinning.
LONGEST_PAUSE = 2.0
STEADY_AFTER = 20.0


def find_program(*names: str) -> str | None:
    """The first of these programs on PATH or beside this Python, which may not be on PATH."""
    folders = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    found = (shutil.which(name, path=folders) for name in names)
    return next(filter(None, found), None)


@dataclass
class Child:
    """A program that leads its own process group.

    A terminal's Ctrl-C therefore reaches only the supervisor, which picks the order of stopping,
    and whatever the program starts can be ended with it.

    Attributes:
        name: What logs and the watchdog call it.
        is_ready: Whether it has finished starting. Must return within a second or two.
        grace: Seconds between SIGTERM and SIGKILL.
        advice: What to tell the user if it dies before the service was ever ready.
        umask: For the files that it makes; -1 inherits.
    """

    name: str
    command: Sequence[str]
    is_ready: Callable[[], bool]
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    grace: float = 10.0
    advice: Callable[[], str] = lambda: "Its own message is above."
    pass_fds: Sequence[int] = ()
    umask: int = -1

    _process: "subprocess.Popen[bytes] | None" = field(default=None, init=False)
    _started_at: float = field(default=0.0, init=False)
    _quick_deaths: int = field(default=0, init=False)

    @property
    def pid(self) -> int | None:
        return None if self._process is None else self._process.pid

    def start(self) -> None:
        self._started_at = time.monotonic()
        self._process = subprocess.Popen(
            self.command,
            env={**os.environ, **self.env},
            stdin=subprocess.DEVNULL,
            # Standard output is kept for the few lines that `serve` writes for a person.
            stdout=sys.stderr.fileno(),
            pass_fds=self.pass_fds,
            umask=self.umask,
            start_new_session=True,
        )

    def reap(self) -> int | None:
        """If it has just died, end what it left running and return its exit status."""
        if self._process is None or self._process.poll() is None:
            return None
        return self.kill()

    def terminate(self) -> None:
        if self._process is not None:
            self._process.terminate()

    def kill(self) -> int | None:
        if self._process is None:
            return None
        # macOS answers PermissionError for a group of nothing but zombies.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        status = self._process.wait()
        self._process = None
        return status

    def pause_before_restart(self) -> float:
        """Count a death. The pause is zero at first, and grows while it keeps dying young."""
        if time.monotonic() - self._started_at >= STEADY_AFTER:
            self._quick_deaths = 0
        pause = min(LONGEST_PAUSE, 0.25 * (2.0**self._quick_deaths - 1))
        if pause < LONGEST_PAUSE:
            self._quick_deaths += 1
        return pause


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with code {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"
