"""A worker's life: its threads run attempts while its main thread keeps their leases."""

import logging
import signal
import time
from collections.abc import Callable
from typing import Protocol

from gauss_uq.errors import GaussError, UnavailableError
from gauss_uq.jobs.attempts import Attempt, WorkerRole
from gauss_uq.jobs.leases import Leases
from gauss_uq.jobs.reaper import beat_interval
from gauss_uq.jobs.records import check_version
from gauss_uq.jobs.store import Store
from gauss_uq.settings import Settings
from gauss_uq_workers.tickets import TicketConsumer

logger = logging.getLogger(__name__)

# While a job runs, heartbeats also carry its progress and bring word of a cancellation.
_BUSY_BEAT = 0.2
_SHORTEST_BEAT = 0.05
STUCK_AFTER = 300.0


class Stage(Protocol):
    """What a worker does with an attempt."""

    concurrency: int

    def identify_models(self) -> str:
        """A hash of the models behind this worker's results."""

    def perform(self, attempt: Attempt) -> bool:
        """Do the work and end the attempt. False if its lease was gone."""


class Worker:
    """Runs one role's jobs."""

    def __init__(self, role: WorkerRole, stage: Stage, store: Store, settings: Settings) -> None:
        self._role = role
        self._stage = stage
        self._settings = settings
        self._leases = Leases(store, role, settings, stage.identify_models)
        self._consumer = TicketConsumer(role, stage.concurrency, self._drain, settings)
        self._signals = 0
        self._reached_redis: bool | None = None
        self._last_beat = self._last_reap = 0.0

    def run(self, on_heartbeat: Callable[[], None]) -> int:
        """Block until told to stop. Returns the exit code. Call it on the main thread."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._count_signal)
        self._consumer.start()
        fault = None
        while not self._signals and not (fault := self._fault()):
            if self._beat():
                on_heartbeat()
        if fault:
            logger.error("worker needs a restart: %s", fault, extra={"role": self._role})
        self._wind_down()
        return 1 if fault else 0

    def _fault(self) -> str | None:
        if not self._consumer.is_running:
            return "its Celery consumer stopped"
        # A thread can't be killed, and stuck ones would leave a worker that only looks ready.
        if self._leases.longest_overrun > STUCK_AFTER:
            return "a job's thread is stuck"
        return None

    def _count_signal(self, *_: object) -> None:
        self._signals += 1

    def _wind_down(self) -> None:
        """Give running jobs their grace, which a second signal cuts short, and return the rest."""
        logger.info("worker stopping", extra={"role": self._role})
        deadline = time.monotonic() + self._settings.shutdown_grace
        self._leases.stop_accepting()
        self._consumer.stop()
        self._leases.wants_beat.set()
        self._beat()
        while self._leases.busy and self._signals < 2 and time.monotonic() < deadline:
            self._beat()
        self._leases.hand_back_all()

    def _beat(self) -> bool:
        """Pause briefly, and send a heartbeat if one is due. True if one said "ready"."""
        leases, interval = self._leases, beat_interval(self._settings)
        time.sleep(_SHORTEST_BEAT)
        has_news = leases.wants_beat.wait(_BUSY_BEAT - _SHORTEST_BEAT)
        now = time.monotonic()
        is_due = now - self._last_beat >= interval - _BUSY_BEAT / 2
        if not (has_news or leases.busy or is_due):
            return False
        leases.wants_beat.clear()
        ready = self._consumer.is_connected
        try:
            leases.beat(ready)
            if now - self._last_reap >= interval - _BUSY_BEAT / 2:
                leases.reap()
                self._last_reap = now
        except UnavailableError as error:
            if self._reached_redis is not False:
                logger.warning("waiting for Redis: %s", error, extra={"role": self._role})
            self._reached_redis = False
            return False
        if not ready:
            return False
        if not self._reached_redis:
            logger.info(
                "worker ready", extra={"role": self._role, "threads": self._stage.concurrency}
            )
        self._reached_redis, self._last_beat = True, now
        return True

    def _drain(self) -> None:
        """Run attempts on this thread until no work waits."""
        while True:
            with self._leases.next_attempt() as attempt:
                if attempt is None:
                    return
                self._run_attempt(attempt)

    def _run_attempt(self, attempt: Attempt) -> None:
        claim, started = attempt.claim, time.monotonic()
        context = {"work_id": claim.work_id, "role": self._role, "attempt": claim.number}

        def log(message: str, **fields: object) -> None:
            for job_id in claim.job_ids:
                logger.info(message, extra={"job_id": job_id} | context | fields)

        log("attempt started", waited=claim.waited)
        try:
            check_version(claim.version)
            outcome = "done" if self._stage.perform(attempt) else "stopped"
        except Exception as raised:
            if isinstance(raised, GaussError):
                error = raised
            else:
                logger.exception("attempt crashed", extra={"job_id": claim.job_ids[0]} | context)
                error = GaussError(
                    f"The {self._role} worker hit an unexpected {type(raised).__name__}. "
                    "Its log has the place, under this job's id."
                )
            outcome = error.code if attempt.fail(error) else "stopped"
        log("attempt ended", outcome=outcome, seconds=round(time.monotonic() - started, 3))
