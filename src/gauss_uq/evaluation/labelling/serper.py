"""Evidence from Serper's web search."""

import json
import math
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import httpx
import tenacity
from httpx_retries import Retry

from gauss_uq.cache import cache_key
from gauss_uq.errors import SettingsError, UnauthorizedError, UnavailableError
from gauss_uq.evaluation.labelling.sources import SearchFailedError, SearchHit
from gauss_uq.run import Run
from gauss_uq.settings import Settings, env_name

_CACHE_FORMAT = 1
_RESULTS = 5
_LONGEST_EXCERPT = 1_000
_ATTEMPTS = 4
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30.0
_AT_ONCE = 4  # Serper limits requests a second
_KEY = env_name("serper_api_key")


class Serper:
    """The `SearchBackend` protocol. Replies are cached, empty ones included; failures aren't."""

    def __init__(self, settings: Settings) -> None:
        if settings.serper_api_key is None:
            raise SettingsError(f"--serper needs a key from serper.dev. Set {_KEY}.")
        key = settings.serper_api_key.get_secret_value().strip()
        if not (key.isascii() and key.isprintable()):
            raise SettingsError(f"{_KEY} holds characters that no key has.")
        self._url = str(settings.serper_url)
        self._http = httpx.Client(headers={"X-API-KEY": key}, timeout=20)
        self._slots = threading.Semaphore(_AT_ONCE)

    def search(self, query: str, run: Run) -> list[SearchHit]:
        key = cache_key("search", _CACHE_FORMAT, self._url, _RESULTS, query)
        [stored] = run.cache.get_many([key])
        if stored is None:
            with self._slots:
                found = list(_hits(self._fetch(query, run)))
            stored = json.dumps([[hit.origin, hit.text] for hit in found]).encode()
            run.cache.set_many({key: stored})
        return [SearchHit(*fields) for fields in json.loads(stored)]

    def close(self) -> None:
        self._http.close()

    def _fetch(self, query: str, run: Run) -> dict[str, Any]:
        run.check()
        # Not a retrying transport: its pauses can't be canceled, and it turns off HTTPS_PROXY.
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(httpx.HTTPError),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            wait=_pause,
            sleep=partial(_sleep, run=run),
            reraise=True,
        )
        try:
            return _read(retrying(self._post, query))
        except httpx.HTTPStatusError as error:
            raise SearchFailedError(f"Serper answered {error.response.status_code}.") from None
        except httpx.RequestError as error:
            raise SearchFailedError(f"Serper can't be reached ({type(error).__name__}).") from None

    def _post(self, query: str) -> httpx.Response:
        reply = self._http.post(self._url, json={"q": query, "num": _RESULTS})
        if reply.status_code == 429 or reply.is_server_error:
            reply.raise_for_status()
        return reply


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    if isinstance(error, httpx.HTTPStatusError):
        with suppress(KeyError, ValueError):
            asked = Retry().parse_retry_after(error.response.headers["retry-after"])
            return min(asked, _LONGEST_PAUSE)
    return tenacity.wait_exponential(_FIRST_PAUSE)(state)


def _sleep(seconds: float, run: Run) -> None:
    run.check()
    for _ in range(math.ceil(seconds / 0.1)):
        time.sleep(0.1)
        run.check()


def _read(reply: httpx.Response) -> dict[str, Any]:
    if reply.status_code in (401, 403):
        raise UnauthorizedError(f"Serper refused the key. Check {_KEY}.")
    if reply.status_code in (400, 402) and "not enough credits" in reply.text.casefold():
        raise UnavailableError(
            "The Serper account has no credits left. Add some and run the command again; "
            "the searches so far are cached."
        )
    if reply.status_code != 200:
        raise SearchFailedError(f"Serper answered {reply.status_code}.")
    try:
        body = reply.json()
    except ValueError:
        body = None
    # Anything else, such as a proxy's page, must not be remembered as "nothing found".
    if not isinstance(body, dict) or not isinstance(body.get("organic"), list):
        raise SearchFailedError("Serper's reply isn't a list of results.")
    return body


def _hits(body: dict[str, Any]) -> Iterator[SearchHit]:
    for item in [body.get("answerBox"), body.get("knowledgeGraph"), *body["organic"][:_RESULTS]]:
        if not isinstance(item, dict):
            continue
        parts = [_text(item.get(name)) for name in ("answer", "snippet", "description")]
        if isinstance(attributes := item.get("attributes"), dict):
            parts += [_text(f"{name}: {value}.") for name, value in attributes.items()]
        if any(parts):
            text = " ".join(filter(None, [_text(item.get("title")), "-", *parts]))
            origin = _text(item.get("link")) or _text(item.get("descriptionLink")) or "Google"
            yield SearchHit(origin, text[:_LONGEST_EXCERPT])


def _text(value: object) -> str:
    return value.encode(errors="replace").decode().strip() if isinstance(value, str) else ""
