"""Retries, failover, and the messages when neither helps."""

import logging
import time
from email.utils import formatdate

import httpx
import pytest

from gauss_uq.errors import LLMError
from gauss_uq.models.llm.failures import read_error
from gauss_uq.run import Run
from support.llm_calls import TRUE, draw, judge
from support.scripted_llm import MODEL, Fault


@pytest.mark.parametrize(
    "fault",
    [
        Fault(status=429),
        Fault(status=503),
        Fault(status=500, body=b"<html>oops</html>"),
        Fault(drop=True),
        Fault(status=200, body=b"<html>a login page</html>"),
        Fault(status=200, body={"choices": []}),
        Fault(status=200, body={"error": {"message": "engine died", "code": 500}}),
    ],
    ids=["429", "503", "500", "dropped", "html", "no choices", "error in a 200"],
)
def test_a_passing_fault_is_retried(llm, llms, run, fault):
    llm.fail(fault, times=2)
    assert judge(llms, run=run)[0, 0, 0] > 0.9
    assert (len(llm.calls), run.usage.llm_calls, run.usage.llm_retries) == (3, 1, 2)


@pytest.mark.parametrize("header", [{"Retry-After": "0.3"}, {"retry-after-ms": "300"}])
def test_retry_after_is_honoured(llm, llms, header):
    llm.fail(Fault(status=429, headers=header))
    judge(llms)
    assert llm.calls[1].started - llm.calls[0].ended >= 0.3


def test_retry_after_also_holds_back_other_jobs(llm, connect):
    llms = connect(llm_retries=0)
    llm.fail(Fault(status=429, headers={"Retry-After": "0.3"}))
    with pytest.raises(LLMError):
        judge(llms)
    draw(llms)
    assert llm.calls[1].started - llm.calls[0].ended >= 0.3


@pytest.mark.parametrize(
    ("value", "seconds"), [("7", 7), ("-1", 0), ("nan", None), ("inf", None), ("soon", None)]
)
def test_retry_after_values(value, seconds):
    assert read_error(429, b"", httpx.Headers({"Retry-After": value})).retry_after == seconds


def test_retry_after_may_be_a_date():
    headers = httpx.Headers({"Retry-After": formatdate(time.time() + 100, usegmt=True)})
    assert 50 < read_error(503, b"", headers).retry_after <= 100


@pytest.mark.parametrize(("seconds", "timeout"), [("3600", None), ("100", 60)])
def test_a_pause_too_long_to_wait_for_fails_at_once(llm, llms, seconds, timeout):
    llm.fail(Fault(status=429, headers={"Retry-After": seconds}))
    with pytest.raises(LLMError, match=f"429.*Try again in {seconds} s"):
        judge(llms, run=Run(timeout=timeout))


def test_a_busy_server_that_answers_others_is_waited_for(llm, connect):
    llms = connect(llm_retries=1)

    def busy_four_times(call):
        if call.kind == "judge" and len(llm.calls_of("judge")) <= 4:
            draw(llms)
            return Fault(status=429)
        return None

    llm.script = busy_four_times
    assert judge(llms)[0, 0, 0] > 0.9


def test_backoff_doubles(llm, connect):
    llm.fail(Fault(status=503), times=3)
    judge(connect(llm_retries=3, llm_retry_delay=0.05))
    waits = [
        later.started - call.ended for call, later in zip(llm.calls, llm.calls[1:], strict=False)
    ]
    assert all(wait >= least for wait, least in zip(waits, [0.025, 0.05, 0.1], strict=True))


USES = {
    "generator": draw,
    "decomposer": lambda llms: llms.decomposer().decompose([TRUE], None, Run()),
    "judge": lambda llms: judge(llms, "llm_batch"),
}


@pytest.mark.parametrize("model", [None, MODEL])
@pytest.mark.parametrize("role", USES)
def test_a_dead_llm_is_an_error_that_names_the_role_and_the_cause(llm, connect, role, model):
    llm.close()
    with pytest.raises(LLMError, match=f"{role}'s LLM at 127.0.0.1.*refused.*GAUSS_UQ_LLM_URL"):
        USES[role](connect(llm_model=model))


@pytest.mark.parametrize("status", [500, 503])
@pytest.mark.parametrize("role", USES)
def test_an_llm_that_only_fails_is_an_error_too(llm, llms, role, status):
    llm.fail(Fault(status=status), times=None)
    with pytest.raises(LLMError, match=f"{role}'s LLM .* answered {status}"):
        USES[role](llms)
    assert len(llm.calls) == 3


def test_one_call_that_crashes_a_healthy_server_is_a_missing_verdict(llm, llms):
    llm.script = lambda call: Fault(status=500) if "poison" in call.prompt else None
    llm.delay = lambda call: 0.1 if "poison" in call.prompt else 0.02
    verdicts = judge(llms, facts=["poison", TRUE])[:, 0, 0]
    assert str(verdicts[0]) == "nan"
    assert verdicts[1] > 0.9


@pytest.mark.parametrize(
    ("status", "remedy"), [(401, "GAUSS_UQ_LLM_API_KEY"), (404, "GAUSS_UQ_LLM_MODEL")]
)
def test_a_refusal_is_not_retried(llm, llms, status, remedy):
    llm.fail(Fault(status=status), times=None)
    with pytest.raises(LLMError, match=f"{status}.*{remedy}"):
        judge(llms)
    assert len(llm.calls) == 1


def test_a_spent_quota_is_not_retried(llm, llms):
    llm.fail(Fault(status=429, body={"error": {"code": "insufficient_quota"}}), times=None)
    with pytest.raises(LLMError, match="insufficient_quota"):
        judge(llms)
    assert len(llm.calls) == 1


@pytest.mark.parametrize("status", [400, 401, 503])
def test_errors_and_logs_hold_no_secret_and_no_text(llm, connect, caplog, status):
    caplog.set_level(logging.DEBUG)
    url = llm.url.replace("//", "//admin:hunter2@")
    echo = {"error": {"message": f"bad key sk-secret for {TRUE}", "code": "sk-secret"}}
    llm.fail(Fault(status=status, body=echo), times=None)
    with pytest.raises(LLMError) as raised:
        judge(connect(llm_url=url, llm_api_key="sk-secret"))
    assert raised.value.__cause__ is None
    for secret in ("hunter2", "admin", "sk-secret", "Ada"):
        assert secret not in str(raised.value) + caplog.text


def test_a_dead_replica_is_passed_over(llm, other_llm, connect):
    llms = connect(llm_url=f"{llm.url}, {other_llm.url}", llm_retries=0)
    llm.close()
    references = [f"{TRUE} Note {number}." for number in range(12)]
    assert (judge(llms, references=references)[..., 0] > 0.9).all()
    assert all(drawn.text for drawn in draw(llms, 6))


def test_a_failing_replica_is_left_alone_for_a_while(llm, other_llm, connect):
    llms = connect(llm_url=f"{llm.url},{other_llm.url}")
    llm.fail(Fault(status=503), times=None)
    for _ in range(6):
        draw(llms)
    assert (len(llm.calls), len(other_llm.calls)) == (1, 6)


def test_work_is_spread_and_a_reference_stays_on_one_replica(llm, other_llm, connect):
    llms = connect(llm_url=f"{llm.url},{other_llm.url}")
    judge(llms, facts=["a", "b"], references=[f"Reference {n}." for n in range(24)])
    first, second = ({c.data("Reference")[0] for c in s.calls} for s in (llm, other_llm))
    assert first
    assert second
    assert not first & second


def test_samples_are_shared_between_replicas(llm, other_llm, connect):
    llm.delay = other_llm.delay = 0.2
    llms = connect(llm_url=f"{llm.url},{other_llm.url}")
    assert len({drawn.text for drawn in draw(llms, 10, seed=0)}) == 10
    assert [call.body["n"] for call in llm.calls + other_llm.calls] == [5, 5]
