import re

import pytest

from support.gateway import REQUEST

BAD_IDS = [
    b"",
    b"two words",
    b'"},{"level":"x',
    b"<b>",
    b"caf\xc3\xa9",
    b"\xff",
    b"a\tb",
    b"x" * 201,
]


@pytest.mark.parametrize(
    "sent", ["7c9e6679-7425-40de-944b-e07fc1f90ae7", "Root=1-67-ab;Sampled=1", "x" * 200]
)
def test_a_request_id_comes_back(http, sent):
    reply = http.post("/score", json=REQUEST, headers={"X-Request-ID": sent})
    assert reply.headers.get_list("x-request-id") == [sent]


@pytest.mark.parametrize("path", ["/healthz", "/nowhere", "/score", "/jobs/abc", "/docs"])
def test_every_reply_has_an_id_of_its_own(http, path):
    first, second = (http.get(path).headers["x-request-id"] for _ in range(2))
    assert first != second


@pytest.mark.parametrize("sent", BAD_IDS)
def test_a_bad_request_id_is_replaced(http, sent):
    reply = http.post("/score", json=REQUEST, headers={b"X-Request-ID": sent})
    assert reply.status_code == 202
    assert re.fullmatch("[0-9a-f]{32}", reply.headers["x-request-id"])


@pytest.mark.parametrize(
    "sent", [b"nonsense", b"\xff", b"00-" + b"0" * 32 + b"-" + b"1" * 16 + b"-01"]
)
def test_a_bad_traceparent_is_ignored(http, sent):
    assert http.post("/score", json=REQUEST, headers={b"traceparent": sent}).status_code == 202
