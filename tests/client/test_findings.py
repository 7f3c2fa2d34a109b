"""The clients hand on verdicts, marks, risk and unchecked text, and do without them."""

import asyncio
import json

import httpx
import pytest

from gauss_uq import AsyncClient, Client
from gauss_uq_app.reference.examples import REPLIES
from support.desk import body
from support.shown_results import TALK, TRUE, as_first_release, flawed

both_clients = pytest.mark.parametrize("kind", [Client, AsyncClient])


def call(kind, result, method, *arguments, **fields):
    """The method's outcome when the service's job has this result, and the bodies sent."""
    sent = []

    def reply(request):
        sent.append(json.loads(request.content))
        return httpx.Response(200, json=REPLIES["scored"] | {"result": result})

    client = kind("http://service.test", transport=httpx.MockTransport(reply))
    outcome = getattr(client, method)(*arguments, **fields)
    return asyncio.run(outcome) if kind is AsyncClient else outcome, sent


@both_clients
def test_a_result_arrives_whole_in_the_version_that_was_asked_for(kind):
    reply = flawed().model_dump(mode="json")
    result, [sent] = call(kind, reply, "score", body(), options={"scoring_version": 2})
    assert (result, sent["options"]) == (flawed(), {"scoring_version": 2})


@both_clients
def test_filtering_a_result_keeps_its_findings(kind):
    filtered, sent = call(kind, None, "filter", flawed(), max_uncertainty=0.5)
    assert (filtered.filter.text, sent) == (f"{TALK} {TRUE}", [])
    assert filtered.model_copy(update={"filter": None}) == flawed()


@both_clients
def test_a_service_of_the_first_release_is_sent_nothing_new_and_is_understood(kind):
    result, [sent] = call(kind, as_first_release(flawed()), "score", body())
    assert sent == body()
    assert (result.risk, result.unchecked) == (None, [])
    assert [(fact.verdict, fact.marks) for fact in result.facts] == [(None, [])] * 2
