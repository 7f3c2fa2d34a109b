from contextlib import closing, contextmanager

import pytest

from gauss_uq.cache import MemoryCache
from gauss_uq.errors import UnauthorizedError
from gauss_uq.evaluation.labelling import serper
from gauss_uq.evaluation.labelling.sources import SearchFailedError, SearchHit
from gauss_uq.run import Run
from gauss_uq.settings import Settings
from support.serper import KEY, TOO_MANY, SerperStandIn, results


@contextmanager
def searching(*replies, key=KEY):
    run = Run(cache=MemoryCache())
    with SerperStandIn(*replies) as server:
        settings = Settings(serper_url=server.url, serper_api_key=key)
        with closing(serper.Serper(settings)) as source:
            yield lambda: source.search("tower height", run), server


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(serper, "_FIRST_PAUSE", 0)


def test_every_kind_of_result_is_read_once():
    reply = results(
        "It is tall.",
        None,
        answerBox={"title": "Height", "answer": "330 m"},
        knowledgeGraph={"title": "Tower", "description": "A tower.", "attributes": {"Built": 1889}},
    )
    expected = [
        SearchHit("Google", "Height - 330 m"),
        SearchHit("Google", "Tower - A tower. Built: 1889."),
        SearchHit("https://example.org/1", "A page - It is tall."),
    ]
    with searching(reply) as (search, server):
        assert search() == search() == expected
    assert server.queries == ["tower height"]


def test_no_results_are_no_evidence():
    with searching(results()) as (search, _):
        assert search() == []


def test_passing_faults_are_tried_again():
    with searching(TOO_MANY, (502, b"Bad gateway"), (None, None), results("Tall.")) as (search, _):
        assert len(search()) == 1


@pytest.mark.parametrize(
    "replies",
    [
        [TOO_MANY] * 4,
        [(400, {"message": "Missing query parameter", "statusCode": 400})],
        [(200, b"<html>Sign in</html>")],
        [(200, {"message": "Something else"})],
    ],
)
def test_a_failed_search_is_not_remembered_as_empty(replies):
    with searching(*replies, results("Tall.")) as (search, _):
        with pytest.raises(SearchFailedError):
            search()
        assert len(search()) == 1


def test_a_wrong_key_is_named_but_not_shown():
    refused = pytest.raises(UnauthorizedError, match="GAUSS_UQ_SERPER_API_KEY")
    with searching(results(), key="wrong-key") as (search, _), refused as error:
        search()
    assert "wrong-key" not in str(error.value)
