"""The Python side of reap.lua. Every process runs it, so no process is special."""

import json
import logging
from typing import Any

from gauss_uq.jobs.store import milliseconds
from gauss_uq.settings import Settings

logger = logging.getLogger(__name__)


def heartbeat_interval(settings: Settings) -> float:
    """Seconds between heartbeats, and between rounds of the reaper."""
    return min(settings.lease_time / 5, 1.0)


def reap_arguments(settings: Settings) -> dict[str, Any]:
    return {"lease": milliseconds(settings.lease_time)}


def report_round(reply: bytes) -> bool:
    """Log what a round did. True if more expired jobs wait to be erased."""
    done = json.loads(reply)
    for job_id, outcome in done["lapsed"].items():
        logger.warning("job lost its worker", extra={"job_id": job_id, "outcome": outcome})
    return bool(done["more"])
