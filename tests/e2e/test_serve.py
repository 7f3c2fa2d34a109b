"""`gauss-uq serve` as a process: how it refuses to start, recovers, and stops."""

import os
import signal
import socket
import sys

import pytest

from gauss_uq.cli import exit_codes
from gauss_uq.cli.supervisor import redis_child
from gauss_uq.errors import UnavailableError
from support.programs import descendants, still_running, write_program
from support.redis_server import RedisServer
from support.service import free_port, result_of, running_service, wait_for


def request(year):
    samples = ["The bridge opened in 1937.", "It is a bridge from 1937.", "The bridge is old."]
    return {"response": f"The bridge opened in {year}.", "samples": samples}


def refusal(tmp_path, *arguments, env=None):
    """The exit code and the log of a `serve` that must end by itself."""
    with running_service(tmp_path, env, arguments, wait=False) as service:
        code = service.process.wait(120)
    assert "Traceback" not in service.log()
    assert "ready" not in service.output()
    return code, service.log()


def test_it_outlives_each_child_and_its_own_death_then_stops_cleanly(tmp_path):
    # Too long for a socket's address, and unfit for a URL.
    folder = tmp_path / f"a folder? #{'x' * 100}"
    folder.mkdir()
    port = ["--port", str(free_port())]

    with running_service(folder, args=port) as first, first.client() as client:
        finished = client.post("/score?wait=60", json=request(1937))
        for name, pid in first.children().items():
            os.kill(pid, signal.SIGKILL)
            wait_for(lambda: first.children().get(name, pid) != pid, f"a new {name}")  # noqa: B023
        with first.client() as client:
            wait_for(lambda: client.get(f"/jobs/{finished.json()['id']}").is_success, "Redis")
            # A frozen worker leaves the job waiting, and makes an orphan that ignores SIGTERM.
            os.kill(first.children()["gpu_worker"], signal.SIGSTOP)
            accepted = client.post("/score", json=request(1950))
        assert accepted.status_code == 202
        orphans = descendants(first.process.pid)
        first.process.kill()
        first.process.wait()

    with running_service(folder, args=port) as second, second.client() as client:
        assert not still_running(orphans)
        assert result_of(client.get(f"/jobs/{finished.json()['id']}")) == result_of(finished)
        assert result_of(client.get(f"/jobs/{accepted.json()['id']}?wait=60"))["status"] == "scored"

        os.kill(pid := second.children()["cpu_worker"], signal.SIGKILL)
        wait_for(lambda: second.children().get("cpu_worker", pid) != pid, "a new worker")
        assert result_of(client.post("/score?wait=60", json=request(1960)))["status"] == "scored"

        everyone = descendants(second.process.pid)
        second.process.send_signal(signal.SIGINT)
        assert second.process.wait(60) == exit_codes.OK
        assert not still_running(everyone)
        assert "Traceback" not in second.log()


def test_a_given_redis_is_used_kept_off_the_childrens_command_lines_and_left_running(tmp_path):
    with RedisServer() as redis:
        with running_service(tmp_path, args=["--redis-url", redis.url]) as service:
            for process in descendants(service.process.pid):
                assert redis.url not in " ".join(process.cmdline())
            with service.client() as client:
                job = client.post("/score?wait=60", json=request(1937))
            assert result_of(job)["status"] == "scored"
        assert redis.client.keys(f"*{job.json()['id']}*")
    assert not service.data_dir.exists()


def test_a_stop_during_the_start_leaves_nothing_behind(tmp_path):
    with running_service(tmp_path, wait=False) as service:
        wait_for(lambda: len(descendants(service.process.pid)) >= 5, "the children")
        everyone = descendants(service.process.pid)
        service.process.terminate()
        assert service.process.wait(60) == exit_codes.OK
    assert not still_running(everyone)
    assert "ready" not in service.output()


def test_a_busy_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        code, log = refusal(tmp_path, "--port", str(port))
    assert code == exit_codes.USAGE
    assert f"Port {port} on 127.0.0.1 is in use" in log


def test_a_data_folder_in_use_is_refused_and_its_service_is_unharmed(tmp_path, service):
    before = service.children()
    code, log = refusal(tmp_path, "--data-dir", service.data_dir)
    assert code == exit_codes.USAGE
    assert f"in use by another `gauss-uq serve` (process {service.process.pid})" in log
    assert service.children() == before


def test_an_open_host_with_no_key(tmp_path):
    code, log = refusal(tmp_path, "--host", "0.0.0.0", env={"GAUSS_UQ_API_KEY": "hunter2"})
    assert code == exit_codes.USAGE
    assert "Set GAUSS_UQ_API_KEYS" in log
    assert "Did you mean GAUSS_UQ_API_KEYS?" in log
    assert "hunter2" not in log
    assert not (tmp_path / "data").exists()


def test_a_model_that_cant_load_ends_the_start_and_is_tried_once(tmp_path):
    code, log = refusal(tmp_path, "--embedder", tmp_path / "no-model")
    assert code == exit_codes.UNAVAILABLE
    assert log.count("GAUSS_UQ_EMBEDDER") == 1
    assert "gpu_worker" in log.splitlines()[-1]


def test_a_redis_that_cant_start_shows_its_log(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "appendonly.aof").write_text("not a Redis log\r\n")
    code, log = refusal(tmp_path)
    assert code == exit_codes.UNAVAILABLE
    assert "redis-check-aof" in log


def test_an_unreachable_redis_is_named_without_its_password(tmp_path):
    url = f"redis://:hunter2@127.0.0.1:{free_port()}"
    code, log = refusal(tmp_path, env={"GAUSS_UQ_REDIS_URL": url})
    assert code == exit_codes.UNAVAILABLE
    assert "Can't reach Redis" in log
    assert "hunter2" not in log


def test_without_redis_it_gives_the_line_that_installs_it(tmp_path, monkeypatch):
    write_program(tmp_path / "apt-get", "")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    with pytest.raises(UnavailableError, match=r"\n  sudo apt-get install redis-server$"):
        redis_child.find_redis_server()
