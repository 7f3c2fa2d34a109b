import pytest

from gauss_uq.errors import SettingsError
from gauss_uq.settings import load_settings
from gauss_uq_app.reference.examples import REPLIES
from support.gateway import REQUEST, problem_in, running_gateway

ANN, BOB = {"Authorization": "Bearer ann-key"}, {"Authorization": "bearer  bob-key"}
PUBLIC = {"/healthz", "/readyz"}


@pytest.fixture(scope="module")
def keyed(redis):
    with running_gateway(redis.url, api_keys="ann-key, bob-key") as client:
        yield client


def guarded_operations(http):
    paths = http.get("/openapi.json").json()["paths"]
    operations = [(m, path.format(id="a")) for path in paths.keys() - PUBLIC for m in paths[path]]
    assert len(operations) >= 10
    return operations


@pytest.mark.parametrize(
    "authorization", [None, "Bearer", "Bearer ann-ke", "Basic ann-key", "ann-key", b"Bearer \xe9"]
)
def test_every_route_but_the_probes_needs_a_key(keyed, authorization):
    headers = {} if authorization is None else {"Authorization": authorization}
    for method, path in guarded_operations(keyed):
        reply = keyed.request(method, path, headers=headers)
        problem_in(reply, 401, "unauthorized")
        assert reply.headers["www-authenticate"] == "Bearer"
        assert "ann-ke" not in reply.text
    assert [keyed.get(path).status_code for path in ("/healthz", "/docs")] == [200, 200]
    assert keyed.get("/readyz").json()["missing"] == ["gpu_worker", "cpu_worker"]


def test_the_key_is_checked_before_the_body(keyed):
    problem_in(keyed.post("/score", content="not JSON"), 401, "unauthorized")


def test_another_key_sees_nothing(keyed):
    once = {"Idempotency-Key": "same"}
    job_id = keyed.post("/score", json=REQUEST, headers=ANN | once).json()["id"]
    stored = keyed.post("/calibrations", json=REPLIES["calibration"], headers=ANN)
    path, calibration = f"/jobs/{job_id}", stored.headers["location"]
    for reply in (
        keyed.get(path, headers=BOB),
        keyed.get(f"{path}/events", headers=BOB),
        keyed.post(f"{path}/cancel", headers=BOB),
        keyed.delete(path, headers=BOB),
        keyed.post("/filter", json={"job_id": job_id, "top_k_percent": 5}, headers=BOB),
        keyed.get(calibration, headers=BOB),
    ):
        problem_in(reply, 404, "not_found")
    assert keyed.post("/score", json=REQUEST, headers=BOB | once).json()["id"] != job_id
    assert keyed.get(path, headers=ANN).json()["state"] == "queued"
    assert keyed.get(calibration, headers=ANN).status_code == 200


def test_with_a_key_any_host_name_works(keyed):
    reply = keyed.post("/score", json=REQUEST, headers=ANN | {"Host": "uq.example.com"})
    assert reply.status_code == 202


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:3000", "Host": "localhost:8000"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example:8000"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Host": "gateway"},
        {"Host": "[oops"},
        {"Host": "r.example", "Origin": "http://r.example", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_with_no_key_other_origins_are_refused(http, headers):
    for method, path in guarded_operations(http):
        reply = http.request(method, path, headers=headers)
        problem_in(reply, 403, "forbidden")
        assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize(
    "headers",
    [
        {"Content-Type": "application/x-www-form-urlencoded"},  # what `curl -d` sends
        {"Host": "LOCALHOST.:8000"},
        {"Host": "[::1]:8000"},
        {"Host": "localhost:8000", "Origin": "http://localhost:8000"},
        {"Origin": "https://behind-a-proxy.example", "Sec-Fetch-Site": "same-origin"},
        {"Sec-Fetch-Site": "none"},
    ],
)
def test_with_no_key_tools_and_our_own_pages_work(http, headers):
    assert http.post("/score", json=REQUEST, headers=headers).status_code == 202


def test_a_link_from_another_site_opens_the_reference(http):
    assert http.get("/docs", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_an_open_gateway_answers_to_container_names_and_listed_names(redis):
    with running_gateway(redis.url, allow_no_key=True, allowed_hosts="UQ.example.com") as http:
        hosts = ("gateway:8000", "uq.example.com", "rebound.example")
        replies = (http.post("/score", json=REQUEST, headers={"Host": host}) for host in hosts)
        assert [reply.status_code for reply in replies] == [202, 202, 403]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "localhost.example"])
def test_listening_beyond_loopback_needs_a_key_or_consent(host):
    with pytest.raises(SettingsError, match="GAUSS_UQ_API_KEYS"):
        load_settings(host=host).check_exposure()
    load_settings(host=host, api_keys="k").check_exposure()
    load_settings(host=host, allow_no_key=True).check_exposure()


@pytest.mark.parametrize("keys", [" , ", "two words", "clé"])
def test_keys_that_could_never_match_are_refused_unshown(keys):
    with pytest.raises(SettingsError, match="GAUSS_UQ_API_KEYS") as caught:
        load_settings(api_keys=keys)
    assert keys not in str(caught.value)
