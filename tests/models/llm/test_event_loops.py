"""The blocking interface inside an event loop and after a fork, and the async core on its own."""

import asyncio
import subprocess
import sys
from contextlib import aclosing

import anyio
import httpx
import pytest
from httpx_sse import EventSource

from gauss_uq.errors import JobCanceledError
from gauss_uq.models.llm.concurrency import cancel_scope
from gauss_uq.models.llm.upstreams import Upstreams
from gauss_uq.run import Run
from gauss_uq.settings import Settings
from support.llm_scorer import scorer_on
from support.scripted_llm import MODEL, Fault, Say, biography

CHAT = {"model": MODEL, "messages": [{"role": "user", "content": "?"}], "stream": True}

# These run in a process of their own, since a fork would copy pytest's threads and plugins.
SCORER_FORK = """
import multiprocessing, signal, sys
from gauss_uq import Scorer
from gauss_uq.settings import Settings

def score(who):
    signal.alarm(240)
    result = scorer.score(query=f"Who was Ada Verne, asks the {who}?", n_samples=2)
    print(who, len(result.facts), result.sample_counts.used, flush=True)

scorer = Scorer(Settings(llm_url=sys.argv[1], llm_retries=0))
score("parent")
child = multiprocessing.get_context("fork").Process(target=score, args=["child"])
child.start()
child.join()
score("parent again")
sys.exit(child.exitcode)
"""
FORK_DURING_A_CALL = """
import os, signal, sys
from gauss_uq.models.llm import LLMs
from gauss_uq.run import Run
from gauss_uq.schema import Message, Sampling
from gauss_uq.settings import Settings

def draw(count, seed):
    signal.alarm(60)
    messages = [Message(role="user", content="?")]
    return llms.sampler().draw(messages, Sampling(seed=seed), count, Run())

llms = LLMs(Settings(llm_url=sys.argv[1], llm_concurrency=1))
unfinished = draw(2, seed=0)  # holds the server's only slot
next(unfinished)
if os.fork() == 0:
    print(next(draw(1, seed=7)).text, flush=True)
    llms.close()
    sys.exit()
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


def output_of(program, llm):
    command = [sys.executable, "-c", program, llm.url]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_scorer_works_inside_a_running_event_loop(llm):
    async def notebook_cell():
        with scorer_on(llm.url) as scorer:
            return scorer.score(query="Who was Ada Verne?", n_samples=2)

    result = asyncio.run(notebook_cell())
    assert (result.response, len(result.facts), result.sample_counts.used) == (biography(0), 4, 2)


def test_a_scorer_works_in_a_forked_child_and_the_parent_goes_on(llm):
    assert output_of(SCORER_FORK, llm) == ["parent 4 2", "child 4 2", "parent again 4 2"]


def test_a_forked_child_has_its_own_limit_and_both_processes_exit(llm):
    llm.sample = lambda seed: Say(f"Answer {seed}.", after=600 if seed == 1 else 0)
    assert output_of(FORK_DURING_A_CALL, llm) == ["Answer 7."]


def test_the_core_fails_over_on_the_callers_own_loop(llm, other_llm):
    llm.fail(Fault(status=503), times=None)
    settings, run = Settings(llm_url=f"{llm.url},{other_llm.url}", llm_api_key="key"), Run()

    async def call():
        async with aclosing(Upstreams(settings)) as upstreams:
            return await upstreams.replicas("generator").call(
                lambda replica: replica.send(
                    "/chat/completions", CHAT, httpx.Response.aread, run, 60
                ),
                run,
            )

    assert anyio.run(call).endswith(b"data: [DONE]\n\n")
    assert [c.headers["Authorization"] for c in llm.calls + other_llm.calls] == ["Bearer key"] * 2
    other_llm.wait_until(lambda: not other_llm.connections)


def test_a_stream_on_the_callers_own_loop_ends_with_its_run(llm):
    llm.sample = lambda number: Say("An answer.", after=600)
    run = Run()

    async def relay():
        async with aclosing(Upstreams(Settings(llm_url=llm.url))) as upstreams:
            [replica] = upstreams.replicas("generator").members
            request = replica.request("/chat/completions", CHAT)
            with pytest.raises(JobCanceledError):  # noqa: PT012
                async with (
                    cancel_scope(run),
                    replica.server.slot(run),
                    replica.pool.stream(request) as response,
                ):
                    async for _ in EventSource(response).aiter_sse():
                        run.abandon()
            await anyio.to_thread.run_sync(llm.wait_until, lambda: llm.calls[0].disconnected)
            return replica.server.load

    assert anyio.run(relay) == 0
