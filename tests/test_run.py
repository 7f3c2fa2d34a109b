import asyncio

import anyio
import pytest

from gauss_uq.cache import MemoryCache, cache_key
from gauss_uq.errors import DeadlineError, JobCanceledError, TokenBudgetError
from gauss_uq.run import Run


def test_a_run_stops_at_its_deadline_or_when_canceled():
    Run(timeout=60).check()
    with pytest.raises(DeadlineError, match="GAUSS_UQ_JOB_TIMEOUT"):
        Run(timeout=0).check()
    with pytest.raises(JobCanceledError):
        Run(is_canceled=lambda: True).check()


async def spend(run, most, **tokens):
    async with run.reserve_tokens(most):
        run.count(**tokens)


def test_a_call_that_could_pass_the_budget_never_starts():
    run = Run(max_llm_tokens=100)
    asyncio.run(spend(run, 100, prompt_tokens=30, completion_tokens=10))
    with pytest.raises(TokenBudgetError):
        asyncio.run(spend(run, 61, llm_calls=1))
    assert run.usage.llm_calls == 0


def test_a_call_waits_for_budget_that_another_holds():
    run = Run(max_llm_tokens=100)

    async def two_calls():
        async with run.reserve_tokens(60):
            second = asyncio.create_task(spend(run, 60, llm_calls=1))
            await anyio.wait_all_tasks_blocked()
            assert run.usage.llm_calls == 0
            run.count(prompt_tokens=20)
        await second

    asyncio.run(two_calls())
    assert run.usage.llm_calls == 1


def test_the_memory_cache_forgets_what_was_used_longest_ago():
    cache = MemoryCache(max_bytes=3000)
    cache.set_many({"a": b"a" * 1000, "b": b"b" * 1000})
    cache.get_many(["a"])
    cache.set_many({"c": b"c" * 1000, "too large": b"d" * 4000})
    found = cache.get_many(["a", "b", "c", "too large"])
    assert [value is not None for value in found] == [True, False, True, False]


def test_a_cache_key_keeps_its_inputs_apart():
    assert cache_key("verdict", "ab", "c") != cache_key("verdict", "a", "bc")


def test_progress_shows_the_earliest_stage_that_is_not_finished():
    seen = []
    run = Run(on_progress=lambda step: seen.append((step.stage, step.done, step.total)))
    run.expect("sample", 2)
    run.advance("sample")
    run.expect("judge", 3)
    run.advance("sample")
    run.expect("judge", 3)
    run.advance("judge", 6)
    assert seen[2:] == [("sample", 1, 2), ("judge", 0, 3), ("judge", 0, 6), ("judge", 6, 6)]
