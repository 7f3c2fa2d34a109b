"""Kill the supervisor's children if the supervisor itself is killed.

The watchdog, which is this module run as a program, gets their ids through a pipe. The pipe
closes when the supervisor ends, however it ends, and the watchdog then kills what is left. In case
both are killed together, the data folder holds a copy for the next `serve`.

SIGKILL is safe here: Redis has written its log before it answers, and leases bring jobs back.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from types import TracebackType
from typing import Self

import psutil

FORMAT_VERSION = 1
_CLOCK_SLACK = 2.0


class ChildWatchdog:
    """Runs the watchdog, which also removes `scratch`. Keeps a copy of the ids in `file`."""

    def __init__(self, file: Path | None, scratch: Path) -> None:
        self._file = file
        self._scratch = scratch

    def __enter__(self) -> Self:
        if self._file is not None and self._file.exists():
            kill_listed(self._file.read_bytes())
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        return self

    def record(self, pids: Mapping[str, int]) -> None:
        children = {}
        for name, pid in pids.items():
            with contextlib.suppress(psutil.Error):
                children[name] = {"pid": pid, "started": psutil.Process(pid).create_time()}
        listing = json.dumps({"version": FORMAT_VERSION, "children": children}).encode() + b"\n"
        # Either copy is enough, and a full disk or a dead watchdog must not stop the service.
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):
            self._process.stdin.write(listing)
        if self._file is not None:
            with contextlib.suppress(OSError):
                draft = self._file.with_suffix(".new")
                draft.write_bytes(listing)
                draft.replace(self._file)

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._process.communicate()
        if self._file is not None:
            self._file.unlink(missing_ok=True)


def kill_listed(listing: bytes) -> None:
    """Kill each listed child's process group, and wait until the children have gone."""
    try:
        record = json.loads(listing)
        children = record["children"].values() if record["version"] == FORMAT_VERSION else []
        listed = [(int(child["pid"]), float(child["started"])) for child in children]
    except (ValueError, LookupError, TypeError, AttributeError):
        return  # a power cut can leave a torn file, and no process outlives one
    for pid, started in listed:
        if _is_running(pid, started):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
    give_up = time.monotonic() + 10
    while any(_is_running(*child) for child in listed) and time.monotonic() < give_up:
        time.sleep(0.02)


def _is_running(pid: int, started: float) -> bool:
    """The start time tells our child from a stranger that was later given the same id."""
    try:
        process = psutil.Process(pid)
        if abs(process.create_time() - started) > _CLOCK_SLACK:
            return False
        # A killed process shows as a zombie while its other threads still hold its sockets.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except (psutil.Error, ValueError):
        return False


def _watch(scratch: str) -> None:
    # A service manager signals every process of a unit, and the watchdog must be the last to go.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    listing = b""
    while line := sys.stdin.buffer.readline():
        listing = line
    kill_listed(listing)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _watch(sys.argv[1])
