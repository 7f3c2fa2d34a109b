"""Answers go over a socket, through real Redis, workers and models."""

import re
import stat

import psutil
import pytest

from support.programs import descendants
from support.service import result_of

SUPPORTED = "The Golden Gate Bridge opened in 1937."
CONTRADICTED = "The Golden Gate Bridge is painted bright green."
RESPONSE = f"The Golden Gate Bridge is in San Francisco. {CONTRADICTED} {SUPPORTED}"
# Every sample says "It" where it gives the year.
SAMPLES = [
    "The Golden Gate Bridge is in San Francisco. It opened in 1937. It is painted orange.",
    "The Golden Gate Bridge is a suspension bridge in San Francisco. It is painted a deep orange. "
    "It was opened in 1937.",
    "San Francisco's best-known landmark is the Golden Gate Bridge. It opened to traffic in 1937. "
    "Its colour is orange.",
    "The Golden Gate Bridge stands in San Francisco, California. It first opened in 1937. "
    "The bridge is painted orange.",
]
REQUEST = {"response": RESPONSE, "samples": SAMPLES}


@pytest.fixture(scope="module")
def client(service):
    with service.client(params={"wait": 60}) as client:
        yield client


@pytest.fixture(scope="module")
def scored(client):
    return client.post("/score", json=REQUEST)


def fact(result, sentence):
    (found,) = (fact for fact in result["facts"] if RESPONSE[slice(*fact["span"])] == sentence)
    return found


@pytest.mark.default_reader
def test_the_contradicted_fact_ranks_first_and_is_explained(scored):
    result = result_of(scored)
    wrong = fact(result, CONTRADICTED)
    assert max(result["facts"], key=lambda fact: fact["uncertainty"]) == wrong
    assert (wrong["verdict"], wrong["supported"]) == ("contradicted", 0)
    assert wrong["evidence"]
    assert all("orange" in found["quote"] for found in wrong["evidence"])
    assert all(found["quote"] in SAMPLES[found["sample"]] for found in wrong["evidence"])


def test_a_fact_that_every_sample_supports_scores_low_though_they_say_it(scored):
    right = fact(result_of(scored), SUPPORTED)
    assert right["supported"] == len(SAMPLES)
    assert right["uncertainty"] < 0.25


def test_filter_drops_the_contradicted_fact_by_request_or_by_job_id(client, scored):
    for source in (REQUEST, {"job_id": scored.json()["id"]}):
        result = result_of(client.post("/filter", json=source | {"max_uncertainty": 0.5}))
        assert result["filter"]["text"] == RESPONSE.replace(f"{CONTRADICTED} ", "")


def test_a_job_can_be_fetched_later(client):
    request = REQUEST | {"samples": SAMPLES[:3]}
    location = client.post("/score", json=request, params={"wait": 0}).headers["Location"]
    assert result_of(client.get(location))["sample_counts"]["used"] == 3


def test_a_repeat_costs_nothing_and_one_more_sample_only_its_own(client, scored):
    repeat = result_of(client.post("/score", json=REQUEST))
    assert repeat["cached"]
    assert repeat["facts"] == result_of(scored)["facts"]
    assert repeat["usage"]["judge_pairs"] == 0

    extra = "Few bridges are photographed as often as the Golden Gate."
    longer = result_of(client.post("/score", json=REQUEST | {"samples": [*SAMPLES, extra]}))
    assert 0 < longer["usage"]["judge_pairs"] <= 2 * len(longer["facts"])  # alone, and pooled
    assert longer["usage"]["embedded_texts"] == 1


def test_a_bare_query_names_the_setting_that_it_needs(client):
    reply = client.post("/score", json={"query": "Where is the Golden Gate Bridge?"})
    assert reply.status_code == 422
    assert "GAUSS_UQ_LLM_URL" in reply.json()["detail"]


def test_only_the_model_worker_loads_a_model_library(service, scored):
    if not hasattr(psutil.Process, "memory_maps"):
        pytest.skip("this system doesn't list a process's libraries")

    def has_one(pid):
        libraries = (area.path for area in psutil.Process(pid).memory_maps())
        return any(re.search("libtorch|onnxruntime", path) for path in libraries)

    assert not has_one(service.process.pid)
    assert [name for name, pid in service.children().items() if has_one(pid)] == ["gpu_worker"]


def test_redis_is_private_and_only_the_gateway_listens(service):
    listening = {
        f"http://{connection.laddr.ip}:{connection.laddr.port}"
        for process in descendants(service.process.pid)
        for connection in process.net_connections("tcp")
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {service.url}
    for name in (".", "redis.sock", *(path.name for path in service.data_dir.glob("appendonly*"))):
        assert stat.S_IMODE((service.data_dir / name).stat().st_mode) & 0o077 == 0
