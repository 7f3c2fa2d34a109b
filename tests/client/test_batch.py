import asyncio
import json
import threading
import time

import httpx
import pytest

from gauss_uq import AsyncClient, Client, errors
from gauss_uq.schema import Problem
from gauss_uq_app.reference.examples import REPLIES


class Echo:
    """A service that scores each answer as itself, slowly, and counts the requests in flight."""

    def __init__(self):
        self.in_flight, self.most, self.bodies, self.lock = 0, 0, [], threading.Lock()

    def enter(self, request):
        body = json.loads(request.content)
        with self.lock:
            self.bodies.append(body)
            self.in_flight += 1
            self.most = max(self.most, self.in_flight)
        return body["response"]

    def leave(self, answer):
        with self.lock:
            self.in_flight -= 1
        if answer == "too long":
            refusal = Problem.from_error(errors.LimitExceededError("Too long."))
            return httpx.Response(422, json=refusal.model_dump())
        job = REPLIES["scored"]
        return httpx.Response(200, json=job | {"result": job["result"] | {"response": answer}})

    def score_many(self, kind, rows, **options):
        def blocking(request):
            answer = self.enter(request)
            time.sleep(0.2 if answer == "0" else 0.03)
            return self.leave(answer)

        async def awaiting(request):
            answer = self.enter(request)
            await asyncio.sleep(0.2 if answer == "0" else 0.03)
            return self.leave(answer)

        transport = httpx.MockTransport(blocking if kind is Client else awaiting)
        outcomes = kind(transport=transport).score_many(rows, samples=["A."], **options)
        return outcomes if kind is Client else asyncio.run(outcomes)


both = pytest.mark.parametrize("kind", [Client, AsyncClient])


@both
def test_results_keep_their_order_and_concurrency_is_bounded(kind, capsys):
    echo = Echo()
    results = echo.score_many(kind, ({"response": str(n)} for n in range(12)), concurrency=3)
    assert [result.response for result in results] == [str(n) for n in range(12)]
    assert echo.most == 3
    assert all(body["samples"] == ["A."] for body in echo.bodies)
    assert capsys.readouterr() == ("", "")


@both
def test_bad_rows_lose_no_other_row(kind, capsys):
    rows = [{"response": "a"}, {"response": "too long"}, {"response": 7}, "text", {"response": "b"}]
    first, refused, wrong_type, not_a_row, last = Echo().score_many(kind, rows, progress=True)
    assert (first.response, last.response) == ("a", "b")
    assert isinstance(refused, errors.LimitExceededError)
    assert wrong_type.field == "response"
    assert isinstance(not_a_row, errors.InvalidRequestError)
    assert "5/5" in capsys.readouterr().err


@both
def test_edge_counts(kind):
    assert Echo().score_many(kind, []) == []
    with pytest.raises(errors.InvalidRequestError, match="concurrency"):
        Echo().score_many(kind, [{"response": "a"}], concurrency=0)


def test_a_bug_in_a_thread_reaches_the_caller():
    client = Client(transport=httpx.MockTransport(lambda request: 1 / 0))
    with pytest.raises(ZeroDivisionError):
        client.score_many([{"query": "?"}] * 3)


def test_a_rate_limit_slows_a_batch_but_loses_no_row(monkeypatch):
    echo, refusals = Echo(), []
    limited = Problem.from_error(errors.RateLimitedError("Later.")).model_dump()

    def answer(request):
        if b'"unlucky"' in request.content and len(refusals) < 5:
            refusals.append(request)
            return httpx.Response(429, json=limited)
        return echo.leave(echo.enter(request))

    client = Client(transport=httpx.MockTransport(answer), retries=1)
    # Each time that the row waits, another of the client's requests takes the free turn.
    monkeypatch.setattr(time, "sleep", lambda _: client.score(response="other", samples=["A."]))
    (result,) = client.score_many([{"response": "unlucky"}], samples=["A."])
    assert (result.response, len(refusals)) == ("unlucky", 5)
