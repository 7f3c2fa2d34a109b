"""Start a worker. Nothing numeric is imported until its environment is set."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Callable
from typing import Literal, NoReturn

from gauss_uq.logs import configure_logging
from gauss_uq.method.pot_backends import disable_pot_backends
from gauss_uq.settings import Settings
from gauss_uq.settings.variables import warn_of_ignored_variables
from gauss_uq.tracing.export import start_export, stop_export

_BLAS_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# A model's thread needs the GIL between texts. Python's default lets it wait 5 ms each time.
_SWITCH_SECONDS = 0.0005


def run_worker(
    role: Literal["gpu", "cpu"], settings: Settings, on_heartbeat: Callable[[], None] | None = None
) -> NoReturn:
    """Take over this process and run jobs until SIGTERM or SIGINT.

    Args:
        on_heartbeat: Called whenever the worker, being ready, has reached Redis.

    Raises:
        GaussError: The worker can't start, as when a model doesn't load.
    """
    configure_logging(settings)
    warn_of_ignored_variables(settings)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: _exit(0))  # no job is held while the models load
    start_export(f"{role}_worker")
    disable_pot_backends()
    if role == "cpu":
        os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))

    from gauss_uq.jobs.store import Store
    from gauss_uq_workers.worker import Stage, Worker

    store = Store(settings)
    stage: Stage
    if role == "gpu":
        from gauss_uq_workers.gpu import GatherStage

        stage = GatherStage(settings)
    else:
        from gauss_uq_workers.cpu import AssessStage

        stage = AssessStage(settings)
    gc.freeze()  # or a full collection would walk all of the libraries' objects, during some job
    sys.setswitchinterval(_SWITCH_SECONDS)
    worker = Worker(role, stage, store, settings)
    try:
        _exit(worker.run(on_heartbeat or (lambda: None)))
    except Exception:
        logging.getLogger(__name__).exception("worker crashed", extra={"role": role})
        _exit(1)


def _exit(code: int) -> NoReturn:
    # A normal exit would wait for threads whose work has been handed back, perhaps for minutes.
    stop_export()
    logging.shutdown()
    sys.stdout.flush()
    os._exit(code)
