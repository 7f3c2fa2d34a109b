from contextlib import ExitStack

import pytest

from support.gateway import running_gateway
from support.proxy import client_of
from support.scripted_llm import ScriptedLLM


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param


@pytest.fixture
def llm():
    with ScriptedLLM() as scripted:
        yield scripted


@pytest.fixture
def no_workers(redis, llm):
    """Makes a gateway in front of `llm` whose jobs never run. Gives OpenAI's client, and httpx."""
    redis.client.flushall()
    with ExitStack() as stack:

        def start(redis_url=redis.url, **settings):
            settings = {"llm_url": llm.url, "proxy_timeout": 0.05, "llm_retries": 0} | settings
            http = stack.enter_context(running_gateway(redis_url, **settings))
            return stack.enter_context(client_of(str(http.base_url).rstrip("/"))), http

        yield start
