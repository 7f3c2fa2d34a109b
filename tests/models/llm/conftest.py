from contextlib import ExitStack

import pytest

from gauss_uq.cache import MemoryCache
from gauss_uq.models.llm import LLMs
from gauss_uq.run import Run
from gauss_uq.settings import Settings
from support.scripted_llm import ScriptedLLM


@pytest.fixture
def llm():
    with ScriptedLLM() as server:
        yield server


@pytest.fixture
def other_llm():
    with ScriptedLLM() as server:
        yield server


@pytest.fixture
def connect(llm):
    """Make `LLMs` for the scripted server, with quick retries."""
    with ExitStack() as stack:

        def make(**settings):
            defaults = {"llm_url": llm.url, "llm_retries": 2, "llm_retry_delay": 0.005}
            made = LLMs(Settings(**defaults | settings))
            stack.callback(made.close)
            return made

        yield make


@pytest.fixture
def llms(connect):
    return connect()


@pytest.fixture
def run():
    """A run with a cache."""
    made = Run(cache=MemoryCache())
    yield made
    made.abandon()
