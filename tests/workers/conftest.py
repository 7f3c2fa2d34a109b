"""One Redis, one scripted LLM and one worker of each role, shared by the tests in this folder."""

import itertools
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from support.jobs import open_jobs
from support.redis_server import RedisServer, wait_until
from support.scripted_llm import ScriptedLLM
from support.workers import WorkerProcess

LEASE = 3
_owners = itertools.count()


@pytest.fixture(scope="package")
def _parts():
    with ExitStack() as stack:
        redis, llm = stack.enter_context(RedisServer()), stack.enter_context(ScriptedLLM())
        env = {
            "GAUSS_UQ_LLM_URL": llm.url,
            "GAUSS_UQ_LLM_API_KEY": "sk-hush-hush",
            "GAUSS_UQ_LEASE_TIME": str(LEASE),
            "GAUSS_UQ_SHUTDOWN_GRACE": "3",
            "GAUSS_UQ_LOG_LEVEL": "debug",
        }
        gpu, cpu = (stack.push(WorkerProcess(role, redis.url, env)) for role in ("gpu", "cpu"))
        yield SimpleNamespace(redis=redis, llm=llm, gpu=gpu, cpu=cpu)


@pytest.fixture
def parts(_parts):
    """Restarts whatever the last test killed."""
    _parts.redis.start()
    _parts.redis.client.config_set("maxmemory", 0)
    _parts.llm.delay, _parts.llm.script = 0, lambda call: None
    _parts.llm.calls.clear()
    _parts.gpu.start(wait=False)
    _parts.cpu.start()
    _parts.gpu.start()
    return _parts


@pytest.fixture
def make_jobs(parts):
    """Each test is another owner, so it starts with empty caches."""
    with ExitStack() as stack:

        def make_jobs(**settings):
            settings |= {"llm_url": parts.llm.url, "lease_time": LEASE}
            return stack.enter_context(open_jobs(parts.redis.url, str(next(_owners)), **settings))

        yield make_jobs


@pytest.fixture
def jobs(make_jobs):
    return make_jobs()


@pytest.fixture
def ask():
    """A request that samples, decomposes and judges through the LLM, about `name`."""
    return lambda name="Ada Verne", **fields: (
        {
            "query": f"Who was {name}?",
            "response": f"Ada Verne was born in 1880. {name} wrote three books about dyes.",
            "n_samples": 3,
        }
        | fields
    )


@pytest.fixture
def hold(parts):
    """Make the LLM sit on every call that `chosen` picks, until the caller hangs up."""

    def hold(chosen=lambda call: True):
        parts.llm.delay = lambda call: 600 if chosen(call) else 0
        return SimpleNamespace(
            wait=lambda: wait_until(
                lambda: any(chosen(call) and not call.ended for call in parts.llm.calls),
                what="a call to the LLM",
            ),
            release=lambda: setattr(parts.llm, "delay", 0),
        )

    return hold
