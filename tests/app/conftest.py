import pytest

from support.gateway import running_gateway
from support.redis_server import RedisServer


@pytest.fixture(scope="module")
def redis():
    with RedisServer() as server:
        yield server


@pytest.fixture(scope="module")
def http(redis):
    """A gateway with default settings. No worker runs, so its jobs stay queued."""
    with running_gateway(redis.url) as client:
        yield client
