"""The supervisor's rules, with shell scripts as its children."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import psutil
import pytest

from gauss_uq.cli.supervisor import child as child_module
from gauss_uq.cli.supervisor.child import Child
from gauss_uq.cli.supervisor.supervisor import Supervisor
from gauss_uq.cli.supervisor.watchdog import ChildWatchdog, kill_listed
from gauss_uq.errors import UnavailableError
from support.programs import descendants, still_running, write_program
from support.service import wait_for

IDLE = "while :; do sleep 0.02; done"


@pytest.fixture
def supervisor(tmp_path):
    with ChildWatchdog(None, tmp_path / "scratch") as watchdog:
        supervisor = Supervisor(watchdog)
        with supervisor.handling_signals():
            yield supervisor


@pytest.fixture
def shell_child(tmp_path):
    def make(name, set_up=":", **options):
        ready = tmp_path / f"{name}.ready"
        script = f"cd {tmp_path}; {set_up}; touch {ready}; {IDLE}"
        return Child(name, ["sh", "-c", script], ready.exists, **options)

    return make


@contextmanager
def keeping_alive(supervisor):
    thread = threading.Thread(target=supervisor.keep_alive)
    thread.start()
    try:
        yield
    finally:
        signal.raise_signal(signal.SIGTERM)
        thread.join()


def test_a_death_during_the_start_ends_it_with_the_cause(supervisor):
    child = Child("broken", ["sh", "-c", "exit 3"], lambda: False, advice=lambda: "Mend it.")
    with pytest.raises(UnavailableError, match=r"broken exited with code 3\. Mend it\."):
        supervisor.start(child)


def test_a_dead_child_is_restarted_and_what_it_started_is_ended(supervisor, shell_child):
    child = shell_child("parent", "sleep 600 & true")
    supervisor.start(child)
    first, its_children = child.pid, descendants(child.pid)
    assert its_children
    with keeping_alive(supervisor):
        psutil.Process(first).kill()
        wait_for(lambda: child.pid not in (None, first), "the restart", 10)
    wait_for(lambda: not still_running(its_children), "the orphan to end", 10)
    supervisor.stop([[child]])


def test_it_never_gives_up_on_a_child_that_was_once_ready(supervisor, tmp_path, caplog):
    program = write_program(tmp_path / "program", IDLE)
    child = Child("flaky", [str(program)], lambda: True)
    supervisor.start(child)
    with keeping_alive(supervisor):
        write_program(tmp_path / "crash", "exit 1").replace(program)
        child.terminate()
        wait_for(lambda: "exited with code 1" in caplog.text, "a crash", 10)
        program.unlink()
        wait_for(lambda: "couldn't be started" in caplog.text, "a failed start", 10)
        write_program(tmp_path / "mended", f"touch {tmp_path}/back; {IDLE}").replace(program)
        wait_for((tmp_path / "back").exists, "the recovery", 10)
    supervisor.stop([[child]])


def test_the_pause_grows_to_a_limit_and_a_steady_run_clears_it(monkeypatch):
    child = Child("brief", ["true"], lambda: True)
    child.start()
    child.kill()
    pauses = [child.pause_before_restart() for _ in range(2000)]
    assert pauses[:4] == [0, 0.25, 0.75, 1.75]
    assert pauses[-1] == child_module.LONGEST_PAUSE
    monkeypatch.setattr(child_module, "STEADY_AFTER", 0)
    assert child.pause_before_restart() == 0


def test_a_later_group_outlives_an_earlier_one(supervisor, shell_child, tmp_path):
    store = shell_child("store", "trap 'echo store >> order; exit' TERM")
    worker = shell_child("worker", "trap 'sleep 0.3; echo worker >> order; exit' TERM")
    supervisor.start(store, worker)
    supervisor.stop([[worker], [store]])
    assert (tmp_path / "order").read_text().split() == ["worker", "store"]


@pytest.mark.parametrize(("grace", "interrupts"), [(0.2, 1), (600, 2)])
def test_a_stubborn_child_is_killed_after_its_grace_or_a_second_ctrl_c(
    supervisor, shell_child, grace, interrupts
):
    child = shell_child("stubborn", "trap '' TERM", grace=grace)
    supervisor.start(child)
    process = psutil.Process(child.pid)
    for _ in range(interrupts):
        signal.raise_signal(signal.SIGINT)
    supervisor.stop([[child]])
    assert not still_running([process])


@pytest.fixture
def orphan():
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as process:
        yield psutil.Process(process.pid)
        process.kill()


def listing(process, age=0):
    child = {"pid": process.pid, "started": process.create_time() - age}
    return json.dumps({"version": 1, "children": {"redis": child}}).encode()


def test_the_next_start_ends_what_the_children_file_lists(orphan, tmp_path):
    file = tmp_path / "children.json"
    file.write_bytes(listing(orphan))
    with ChildWatchdog(file, tmp_path / "scratch"):
        assert not still_running([orphan])


def test_a_stranger_with_a_reused_id_and_a_torn_file_are_left_alone(orphan):
    for text in (listing(orphan, age=3600), listing(orphan)[:-9], b"", b"[]", b"\xff"):
        kill_listed(text)
    assert still_running([orphan])


def test_the_watchdog_ends_the_children_of_a_killed_supervisor(orphan, tmp_path):
    program = (
        "import os; from gauss_uq.cli.supervisor.watchdog import ChildWatchdog\n"
        f"with ChildWatchdog(None, {str(tmp_path)!r}) as watchdog:\n"
        f"    watchdog.record({{'a': {orphan.pid}}}); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    wait_for(lambda: not still_running([orphan]), "the watchdog", 10)
    wait_for(lambda: not tmp_path.exists(), "the scratch folder to go", 10)
