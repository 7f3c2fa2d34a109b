"""The gateway as a process."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from gauss_uq.errors import SettingsError
from gauss_uq.settings import Settings
from gauss_uq_app import main
from support.gateway import REQUEST

PROGRAM = """
import sys
from gauss_uq.settings import load_settings
from gauss_uq_app.main import run_gateway
run_gateway(load_settings())
print(*sys.modules)
"""


def test_it_logs_no_secret_loads_no_model_library_and_stops_with_callers_waiting(redis):
    settings = {"REDIS_URL": redis.url, "PORT": "0", "API_KEYS": "sesame", "LOG_LEVEL": "debug"}
    env = os.environ | {f"GAUSS_UQ_{name}": value for name, value in settings.items()}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], env=env, **pipes) as process:
        try:
            port = next(
                entry["port"] for entry in map(json.loads, process.stderr) if "port" in entry
            )
            options = {"headers": {"Authorization": "Bearer sesame"}, "trust_env": False}
            with (
                httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=30, **options) as http,
                ThreadPoolExecutor() as pool,
            ):
                private = REQUEST | {"response": "sesame", "metadata": {"sesame": 1}}
                job = http.post(
                    "/score", json=private, headers={"Idempotency-Key": "sesame"}
                ).json()
                held = pool.submit(http.get, f"/jobs/{job['id']}?wait=60")
                http.post("/estimate", json=private)
                http.post("/score", json={"sesame": "sesame"})
                http.get("/jobs/sesame?sesame")
                http.request("sesame", "/sesame", headers={"Authorization": "Bearer sesame2"})
                with http.stream("GET", f"/jobs/{job['id']}/events") as stream:
                    process.terminate()
                    assert b"event: done" not in stream.read()
                assert held.result().json()["state"] == "queued"
            modules, log = process.communicate(timeout=30)
        finally:
            process.kill()
    assert process.returncode == 0
    assert "fastapi" in modules.split()
    assert not {"torch", "transformers", "onnxruntime", "ot"} & set(modules.split())
    assert "sesame" not in log.lower()
    entries = [json.loads(line) for line in log.splitlines()]
    wanted = {"route": "/score", "status": 202, "job_id": job["id"]}
    assert any(wanted.items() <= entry.items() for entry in entries)
    assert not [entry for entry in entries if entry["level"].lower() == "error"]


def test_it_says_why_it_cannot_start(redis, monkeypatch):
    monkeypatch.setattr(main, "configure_logging", lambda settings: None)
    with pytest.raises(SettingsError, match="GAUSS_UQ_API_KEYS"):
        main.run_gateway(Settings(host="0.0.0.0"))
    with pytest.raises(SettingsError, match="GAUSS_UQ_REDIS_URL"):
        main.run_gateway(Settings())
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(SettingsError, match="--port"),
    ):
        main.run_gateway(Settings(redis_url=redis.url, port=taken.getsockname()[1]))
