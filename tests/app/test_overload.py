import pytest

from support.gateway import REQUEST, problem_in, running_gateway
from support.redis_server import RedisServer, wait_until


@pytest.fixture
def redis():
    with RedisServer() as server:
        yield server


def test_the_rate_limit_is_per_key_and_spares_polls(redis):
    with running_gateway(redis.url, api_keys="ann,bob", rate_limit=2) as http:
        http.headers["Authorization"] = "Bearer ann"
        first, second, third = (http.post("/score", json=REQUEST) for _ in range(3))
        assert (first.status_code, second.status_code) == (202, 202)
        problem_in(third, 429, "rate_limited")
        assert 1 <= int(third.headers["retry-after"]) <= 60
        assert http.get(first.headers["location"]).status_code == 200
        http.headers["Authorization"] = "Bearer bob"
        assert http.post("/score", json=REQUEST).status_code == 202


def test_a_full_queue_is_a_503_until_there_is_room(redis):
    with running_gateway(redis.url, max_queued_jobs=1) as http:
        path = http.post("/score", json=REQUEST).headers["location"]
        another = REQUEST | {"response": "Rome is in Italy."}
        refused = http.post("/score", json=another)
        problem_in(refused, 503, "queue_full")
        assert int(refused.headers["retry-after"]) >= 1
        http.post(f"{path}/cancel")
        assert http.post("/score", json=another).status_code == 202


@pytest.mark.parametrize(("fail", "recover"), [("kill", "start"), ("pause", "resume")])
def test_without_redis_it_answers_503_and_then_recovers(redis, fail, recover):
    with running_gateway(redis.url) as http:
        path = http.post("/score", json=REQUEST).headers["location"]
        getattr(redis, fail)()
        refused = http.post("/score", json=REQUEST, timeout=10)
        problem_in(refused, 503, "unavailable")
        assert int(refused.headers["retry-after"]) >= 1
        assert problem_in(http.get("/readyz"), 503, "unavailable")["missing"] == ["redis"]
        assert http.get("/healthz").json() == {"status": "ok"}
        assert http.head("/healthz").status_code == 200
        getattr(redis, recover)()
        wait_until(lambda: http.get(path).status_code == 200)
