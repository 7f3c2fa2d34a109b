from contextlib import ExitStack

import pytest

from support.desk import Desk
from support.jobs import open_jobs
from support.redis_server import RedisServer


@pytest.fixture
def redis():
    with RedisServer() as server:
        yield server


@pytest.fixture
def stack(redis):
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def make_jobs(redis, stack):
    return lambda **settings: stack.enter_context(open_jobs(redis.url, **settings))


@pytest.fixture
def make_desk(redis, stack):
    return lambda *arguments, **settings: stack.enter_context(
        Desk(redis.url, *arguments, **settings)
    )


@pytest.fixture
def jobs(make_jobs):
    return make_jobs()


@pytest.fixture
def gpu(make_desk):
    return make_desk("gpu")


@pytest.fixture
def cpu(make_desk):
    return make_desk("cpu")


@pytest.fixture
def complete(gpu, cpu):
    """Take the next piece of work through both stages."""

    def complete(**fields):
        gpu.queue_alignment()
        cpu.succeed(**fields)

    return complete


@pytest.fixture
def leftovers(redis):
    """The keys in Redis, less the few whose size doesn't grow with the jobs."""
    lasting = (b"state", b"metrics", b"workers", b"worker_models", b"celery")
    return lambda: [key for key in redis.client.keys() if key.split(b":")[1] not in lasting]  # noqa: SIM118
