"""Logs as one JSON object a line, on standard error.

An exception's message may quote users' text or a secret, so only its type and its frames are
written. A `GaussError` is the exception to that: its message is safe by contract.
"""

import json
import logging
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from gauss_uq.errors import GaussError
from gauss_uq.settings import Settings

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message", "data"}
# Libraries log URLs, headers and bodies at the lower levels.
_OWN_LOGGERS = ("gauss_uq", "gauss_uq_app", "gauss_uq_workers")

_context_fields: ContextVar[Mapping[str, str] | None] = ContextVar("log_fields", default=None)


def configure_logging(settings: Settings) -> None:
    """Send all of this process's logs, warnings and threads' crashes through `JsonFormatter`."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    for name in _OWN_LOGGERS:
        logging.getLogger(name).setLevel(level)
    # Its warnings quote a malformed `tracestate` header.
    logging.getLogger("opentelemetry.trace").setLevel(logging.ERROR)
    logging.captureWarnings(True)
    threading.excepthook = lambda raised: logging.getLogger(__name__).error(
        "a thread crashed", exc_info=raised.exc_value
    )


@contextmanager
def logged_with(fields: Mapping[str, str]) -> Iterator[None]:
    """Put `fields` on every line that is logged in the block, in place of an outer block's."""
    token = _context_fields.set(fields)
    try:
        yield
    finally:
        _context_fields.reset(token)


class JsonFormatter(logging.Formatter):
    """Writes a record's message and whatever was passed as `extra`."""

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _message(record),
        }
        entry |= _context_fields.get() or {}
        entry |= {k: v for k, v in vars(record).items() if k not in _STANDARD_FIELDS}
        if record.exc_info and record.exc_info[1] is not None:
            entry["exception"] = _describe(record.exc_info[1])
        return json.dumps(entry, default=lambda value: type(value).__name__)


def _message(record: logging.LogRecord) -> str:
    message = str(_redacted(record.msg))
    if isinstance(record.args, Mapping):
        return message % {name: _redacted(value) for name, value in record.args.items()}
    return message % tuple(map(_redacted, record.args)) if record.args else message


def _redacted(value: object) -> object:
    if isinstance(value, BaseException) and not isinstance(value, GaussError):
        return type(value).__name__
    return value


def _describe(error: BaseException, depth: int = 4) -> dict[str, Any]:
    described: dict[str, Any] = {
        "type": type(error).__name__,
        "frames": [
            f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(error.__traceback__)
        ],
    }
    if isinstance(error, GaussError):
        described["detail"] = error.detail
    cause = error.__cause__ or error.__context__
    if isinstance(error, BaseExceptionGroup):
        cause = error.exceptions[0]
    if cause is not None and depth:
        described["cause"] = _describe(cause, depth - 1)
    return described
