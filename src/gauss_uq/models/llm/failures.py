"""Why a call failed, read from the error bodies of several kinds of server.

A server's own message may echo a prompt or a key, so it is matched against but never shown.
"""

import json
import math
import os
import re
import socket
import ssl
import time
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Literal

import httpx

from gauss_uq.errors import LLMError

FailureKind = Literal[
    "transient",  # worth another try
    "refused",  # this server won't serve us: a wrong key, model or path
    "rejected",  # it dislikes some field of the request
    "overflow",  # the prompt and the reply don't fit the context
    "filtered",  # it won't answer this text
    "cut_off",  # the model used up its tokens before it wrote anything
]

_KINDS_BY_MESSAGE: tuple[tuple[FailureKind, str], ...] = (
    ("cut_off", r"could not finish the message"),
    (
        "overflow",
        r"context[ _](length|size|window)|max(imum)?[ _]model[ _]len"
        r"|(prompt|input|tokens'?) is too (long|large)",
    ),
    ("filtered", r"content_filter|content_policy|invalid_prompt"),
    ("rejected", r"only one completion choice|not allowed to request logprobs"),
    ("refused", r"insufficient_quota"),
)
_CODE = re.compile(r"[a-z]+(_[a-z]+){1,4}")


class ContextOverflowError(LLMError):
    """The prompt doesn't fit the model's context. The caller may send less."""


class UnansweredError(LLMError):
    """This call failed, though its server answers others."""


@dataclass(eq=False)
class CallError(Exception):
    """One attempt's failure. `cause` is safe to show; `server_message` and `param` are not."""

    kind: FailureKind
    cause: str
    status: int | None = None
    retry_after: float | None = None
    server_message: str = field(default="", repr=False)
    param: str | None = field(default=None, repr=False)


def read_error(status: int, body: bytes, headers: httpx.Headers) -> CallError:
    fields = _error_fields(body)
    server_message = " ".join(
        str(fields.get(name) or "") for name in ("message", "code", "type")
    ).lower()
    code = fields.get("code")
    suffix = f" ({code})" if isinstance(code, str) and _CODE.fullmatch(code) else ""
    param = fields.get("param")
    return CallError(
        kind=_kind(status, server_message),
        cause=f"answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip() + suffix,
        status=status,
        retry_after=_retry_after(headers),
        server_message=server_message,
        param=param if isinstance(param, str) else None,
    )


def read_transport_error(error: Exception) -> CallError:
    if isinstance(error, httpx.ConnectTimeout):
        cause = "accepted no connection in time"
    elif isinstance(error, httpx.ConnectError | httpx.ProxyError):
        cause = f"can't be reached ({_system_reason(error) or error})"
    else:
        cause = "dropped the connection"
    return CallError("transient", cause)


def _system_reason(error: BaseException | None) -> str | None:
    """Such as "Connection refused", which anyio wraps in "All connection attempts failed"."""
    if error is None or isinstance(error, socket.gaierror | ssl.SSLError):
        return None  # these two aren't wrapped, and their numbers aren't the system's
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    if isinstance(error, BaseExceptionGroup):
        return _system_reason(error.exceptions[0])
    return _system_reason(error.__cause__ or error.__context__)


def _error_fields(body: bytes) -> dict[str, object]:
    """OpenAI and vLLM nest the error, SGLang's is flat, and Ollama's may be a string."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return {"message": body.decode(errors="replace")}
    if isinstance(document, dict):
        document = document.get("error") or document.get("detail") or document
    return document if isinstance(document, dict) else {"message": document}


def _kind(status: int, server_message: str) -> FailureKind:
    for kind, pattern in _KINDS_BY_MESSAGE:
        if re.search(pattern, server_message) and (status != 429 or kind == "refused"):
            return kind
    if status == 413:
        return "overflow"
    if status in (400, 422):
        return "rejected"
    return "transient" if status in (408, 409, 425, 429) or status >= 500 else "refused"


def _retry_after(headers: httpx.Headers) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "")
        try:
            seconds = float(value) * unit
        except ValueError:
            try:
                seconds = parsedate_to_datetime(value).timestamp() - time.time()
            except (ValueError, OverflowError):
                continue
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    return None
