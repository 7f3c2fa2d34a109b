"""Documents reach the service and its workers whole, nulls included."""

import asyncio
import json

import httpx
import pytest

from gauss_uq import AsyncClient, Client
from gauss_uq.jobs.submission import read_stored_request, stored_request
from gauss_uq.schema import Document, ScoreRequest
from gauss_uq_app.reference.examples import REPLIES
from support.shown_sources import grounded

DOCUMENTS = [
    "Open daily.",
    {"id": 7, "title": "Hours", "text": "From 9."},
    {"data": None},
    {"data": {"eta": None, "gift": False, "parts": [None, {"size": None}]}},
]
FIELDS = {"response": "It opens at 9.", "options": {"documents_from": []}}
OBJECTS = [each if isinstance(each, str) else Document(**each) for each in DOCUMENTS]


@pytest.mark.parametrize("kind", [Client, AsyncClient])
@pytest.mark.parametrize("method", ["score", "filter", "estimate", "submit"])
@pytest.mark.parametrize(
    "given", [FIELDS | {"documents": DOCUMENTS}, ScoreRequest(**FIELDS, documents=OBJECTS)]
)
def test_documents_are_sent_as_given_and_sources_come_back(kind, method, given):
    sent = []
    job = REPLIES["scored"] | {"result": grounded().model_dump(mode="json")}

    def reply(request):
        sent.append(json.loads(request.content))
        return httpx.Response(200, json=REPLIES["estimate"] if method == "estimate" else job)

    rule = {"max_uncertainty": 0.5} if method == "filter" else {}
    client = kind("http://service.test", transport=httpx.MockTransport(reply))
    outcome = getattr(client, method)(given, **rule)
    outcome = asyncio.run(outcome) if kind is AsyncClient else outcome
    assert sent == [FIELDS | {"documents": DOCUMENTS} | rule]
    if method == "score":
        assert outcome == grounded()


@pytest.mark.parametrize("documents", [DOCUMENTS, []])
def test_a_job_stores_them_whole(documents):
    request = ScoreRequest(**FIELDS, documents=documents)
    stored = read_stored_request(stored_request(request))
    assert (stored.documents, stored.options.documents_from) == (request.documents, [])
