"""Starts children in order, keeps them alive, and stops them in order."""

import logging
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType

from gauss_uq.cli.supervisor.child import Child, describe_exit
from gauss_uq.cli.supervisor.watchdog import ChildWatchdog
from gauss_uq.errors import UnavailableError

log = logging.getLogger(__name__)

_TICK = 0.1


class Supervisor:
    """Use its methods in the order `start`, `keep_alive`, `stop`, inside `handling_signals`."""

    def __init__(self, watchdog: ChildWatchdog) -> None:
        self._watchdog = watchdog
        self._children: list[Child] = []
        self._stop_requests = 0

    @property
    def stopping(self) -> bool:
        return self._stop_requests > 0

    @contextmanager
    def handling_signals(self) -> Iterator[None]:
        """The first signal asks for an orderly stop. A second Ctrl-C cuts it short."""

        def note(number: int, frame: FrameType | None) -> None:
            if number == signal.SIGINT or not self.stopping:
                self._stop_requests += 1

        numbers = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
            numbers.append(signal.SIGHUP)
        previous = {number: signal.signal(number, note) for number in numbers}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    def start(self, *children: Child) -> None:
        """Start these together and wait until they are ready, or a stop is requested."""
        if self.stopping:
            return
        for child in children:
            self._children.append(child)
            try:
                self._launch(child)
            except OSError as error:
                raise UnavailableError(
                    f"Can't start {child.name} ({child.command[0]}): {error.strerror}."
                ) from None
        for child in children:
            self.wait_until(child.is_ready)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        """Wait for a step of the start. A death now is a fault that a restart wouldn't cure."""
        while not self.stopping:
            for child in self._children:
                if (status := child.reap()) is not None:
                    killed = status == -signal.SIGKILL
                    advice = "The machine may be out of memory." if killed else child.advice()
                    raise UnavailableError(
                        f"The service can't start: {child.name} {describe_exit(status)}. {advice}"
                    )
            if condition():
                return
            time.sleep(_TICK)

    def keep_alive(self) -> None:
        """Restart any child that dies, however often, until a stop is requested."""
        due: dict[str, float] = {}

        def schedule(child: Child, cause: str) -> None:
            pause = child.pause_before_restart()
            due[child.name] = time.monotonic() + pause
            log.warning("%s %s; restarting it in %.2f s", child.name, cause, pause)

        while not self.stopping:
            for child in self._children:
                if (status := child.reap()) is not None:
                    schedule(child, describe_exit(status))
                if child.pid is None and time.monotonic() >= due[child.name]:
                    try:
                        self._launch(child)
                    except OSError as error:
                        schedule(child, f"couldn't be started ({error.strerror})")
            time.sleep(_TICK)

    def stop(self, order: Sequence[Sequence[Child]]) -> None:
        """Stop each group in turn. The members of one group stop together."""
        for group in order:
            began = time.monotonic()
            for child in group:
                child.terminate()
            for child in group:
                while child.pid is not None and child.reap() is None:
                    if self._stop_requests > 1:
                        child.kill()
                    elif time.monotonic() - began > child.grace:
                        log.warning("%s didn't stop in %g s; killing it", child.name, child.grace)
                        child.kill()
                    else:
                        time.sleep(_TICK / 5)
            self._record()

    def _launch(self, child: Child) -> None:
        child.start()
        self._record()

    def _record(self) -> None:
        self._watchdog.record({child.name: child.pid for child in self._children if child.pid})
