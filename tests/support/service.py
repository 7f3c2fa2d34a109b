"""The real `gauss-uq serve`, for tests that go through a socket."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from support.redis_server import wait_until

GAUSS_UQ = (sys.executable, "-m", "gauss_uq")
START_TIMEOUT = 300  # the first start downloads the models


def wait_for(condition, what, timeout=60):
    """`wait_until`, with the patience that starting a process needs."""
    return wait_until(condition, timeout, what)


@dataclass
class Service:
    process: subprocess.Popen
    data_dir: Path
    output_file: Path
    log_file: Path
    url: str = ""

    def output(self):
        return self.output_file.read_text()

    def log(self):
        """What `serve` and all of its children wrote to stderr."""
        return self.log_file.read_text(errors="replace")

    def children(self):
        """Process ids by name: redis, gateway, gpu_worker, cpu_worker, vllm."""
        roster = json.loads((self.data_dir / "children.json").read_text())
        return {name: child["pid"] for name, child in roster["children"].items()}

    def client(self, **options):
        return httpx.Client(base_url=self.url, timeout=90, trust_env=False, **options)

    def wait_until_ready(self):
        def announced():
            assert self.process.poll() is None, f"serve ended early:\n{self.log()}"
            return re.search(r"ready at (\S+)\n(?s:.*)Ctrl-C", self.output())

        self.url = wait_for(announced, "serve to be ready", START_TIMEOUT)[1]


@contextmanager
def running_service(tmp, env=None, args=(), *, command=GAUSS_UQ, wait=True):
    """`serve` on a free port, with its data in `tmp/data`. A later use of `tmp` finds it."""
    tmp = Path(tmp)
    data_dir, output_file, log_file = tmp / "data", tmp / "serve.out", tmp / "serve.log"
    with output_file.open("w") as output, log_file.open("w") as log:
        process = subprocess.Popen(
            [*command, "serve", "--port", "0", "--data-dir", data_dir, *args],
            env={**os.environ, **(env or {})},
            cwd=tmp,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=log,
        )
    service = Service(process, data_dir, output_file, log_file)
    try:
        if wait:
            service.wait_until_ready()
        yield service
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()
            process.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def result_of(reply):
    """The result of a job that must have succeeded."""
    assert reply.status_code == 200, reply.text
    assert reply.json()["state"] == "succeeded", reply.text
    return reply.json()["result"]
