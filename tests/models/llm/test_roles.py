"""Which server, model and key each role gets."""

import pytest

from gauss_uq.errors import LLMError, LLMRequiredError, SettingsError
from gauss_uq.models.llm.server import api_root
from gauss_uq.settings import load_settings
from support.llm_calls import draw, judge
from support.scripted_llm import MODEL, Fault


@pytest.mark.parametrize(
    ("url", "root"),
    [
        ("http://host:8001", "http://host:8001/v1"),
        ("http://host:8001/", "http://host:8001/v1"),
        ("http://host/v1/", "http://host/v1"),
        ("http://host/v1/chat/completions", "http://host/v1"),
        ("https://me:pw@host/llm?version=2", "https://host/llm/v1?version=2"),
        ("https://host/v1beta/openai/", "https://host/v1beta/openai"),
        ("http://[::1]:8001", "http://[::1]:8001/v1"),
    ],
)
def test_urls_work_with_or_without_v1(url, root):
    assert str(api_root(url)) == root


@pytest.mark.parametrize(
    "url", ["me:hunter2@host:8001", "ftp://me:hunter2@host", "http://", ",", "http://host:hunter2"]
)
def test_a_bad_url_is_refused_and_not_shown(url):
    with pytest.raises(SettingsError, match="GAUSS_UQ_JUDGE_URL") as raised:
        load_settings(judge_url=url)
    assert "hunter2" not in str(raised.value)


def test_a_key_that_no_header_could_carry_is_refused():
    with pytest.raises(SettingsError, match="GAUSS_UQ_LLM_API_KEY") as raised:
        load_settings(llm_api_key="sk-a\nsk-b")
    assert "sk-" not in str(raised.value)


def test_settings_print_no_secret():
    settings = load_settings(llm_url="http://me:hunter2@host", judge_api_key="hunter2")
    assert "hunter2" not in f"{settings} {settings!r}"


def test_nothing_is_sent_before_the_first_call(llm, llms):
    llms.sampler(None), llms.decomposer(), llms.judge("llm"), llms.rater(None)
    assert not llm.listings


def test_the_one_served_model_is_found_once(llm, llms):
    draw(llms), draw(llms)
    assert llms.sampler(None).name == llm.calls[0].body["model"] == MODEL
    assert len(llm.listings) == 1


def test_several_served_models_need_a_choice(llm, llms):
    llm.models = [{"id": "small"}, {"id": "large"}]
    with pytest.raises(LLMError, match=r"2 models \(small, large\).*GAUSS_UQ_LLM_MODEL"):
        draw(llms)
    draw(llms, model="large")
    assert llm.calls[0].body["model"] == "large"


@pytest.mark.parametrize("listing", [Fault(status=404), Fault(status=200, body=b"<html>")])
def test_a_server_need_not_list_a_named_model(llm, connect, listing):
    llm.models = listing
    assert draw(connect(llm_model="named"))[0].text
    with pytest.raises(LLMError, match="GAUSS_UQ_LLM_MODEL"):
        draw(connect())


def test_a_server_that_comes_back_with_another_model_is_followed(llm, llms):
    draw(llms)
    llm.models = [{"id": "new"}]
    llm.script = lambda call: None if call.body["model"] == "new" else Fault(status=404)
    with pytest.raises(LLMError):
        draw(llms)
    assert draw(llms)[0].text


@pytest.mark.parametrize(("key", "header"), [(None, None), ("own", "Bearer own")])
def test_a_role_with_its_own_url_never_gets_the_shared_key(llm, other_llm, connect, key, header):
    llms = connect(
        llm_api_key=" shared\n", judge_url=other_llm.url, judge_api_key=key, judge_model="strict"
    )
    draw(llms), judge(llms)
    assert [call.kind for call in llm.calls] == ["sample"]
    assert llm.calls[0].headers["Authorization"] == "Bearer shared"
    assert other_llm.calls[0].body["model"] == "strict"
    for headers in [other_llm.calls[0].headers, *other_llm.listings]:
        assert headers.get("Authorization") == header


def test_roles_on_one_server_keep_their_own_credentials(llm, connect):
    llms = connect(judge_url=llm.url.replace("//", "//me:p%40ss@"))
    judge(llms), draw(llms)
    assert [call.headers.get("Authorization") for call in llm.calls] == ["Basic bWU6cEBzcw==", None]


def test_a_redirect_is_not_followed(llm, other_llm, connect):
    llm.fail(Fault(status=307, headers={"Location": f"{other_llm.url}/chat/completions"}))
    with pytest.raises(LLMError, match="307"):
        judge(connect(llm_api_key="shared"))
    assert not other_llm.calls


def test_a_server_on_this_machine_is_not_reached_through_a_proxy(other_llm, llms, monkeypatch):
    monkeypatch.setenv("http_proxy", other_llm.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    assert draw(llms)[0].text


def test_a_proxy_serves_only_the_servers_elsewhere(llm, other_llm, connect, monkeypatch):
    monkeypatch.setenv("http_proxy", other_llm.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    llms = connect(judge_url="http://judge.invalid")
    assert draw(llms)[0].text
    assert not other_llm.connections
    with pytest.raises(LLMError, match="answered 404"):  # the scripted server relays nothing
        judge(llms)


def test_a_role_without_a_server_says_so(llm, connect):
    llms = connect(llm_url=None, judge_url=llm.url)
    with pytest.raises(LLMRequiredError, match="GAUSS_UQ_GENERATOR_URL"):
        llms.sampler(None)
