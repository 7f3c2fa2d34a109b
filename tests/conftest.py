import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support.readers import skip_without_default_reader
from support.scripted_llm import biography
from support.service import running_service

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

# A developer's own settings must not change what the tests see.
for name in list(os.environ):
    if name.startswith(("GAUSS_UQ_", "OTEL_")) and not name.startswith("GAUSS_UQ_TEST_"):
        del os.environ[name]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    skip_without_default_reader(items)
    # In a parallel run, tests that share a service or workers stay in one process.
    for item in items:
        folder = item.path.relative_to(item.config.rootpath).parts[1]
        uses_service = folder in ("app", "cli", "client", "e2e", "examples")
        item.add_marker(pytest.mark.xdist_group("service" if uses_service else folder))


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets, which the project doesn't ship."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("GAUSS_UQ_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("needs the public data sets: set GAUSS_UQ_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One `gauss-uq serve` with default settings. Tests share it, so they must not disturb it."""
    with running_service(tmp_path_factory.mktemp("service")) as service:
        yield service


@pytest.fixture(scope="session")
def scorer():
    """A `Scorer` with default settings, whose real models and cache all tests share."""
    from gauss_uq import Scorer
    from support.local_models import share_models

    with Scorer() as shared:
        share_models(shared)
        yield shared


@pytest.fixture(scope="session")
def _proxy(tmp_path_factory):
    from support.proxy import running_proxy

    with running_proxy(tmp_path_factory.mktemp("proxy")) as proxy:
        yield proxy


@pytest.fixture
def proxy(_proxy):
    """One `gauss-uq serve` whose generator is scripted, with the script and its calls cleared."""
    llm = _proxy.llm
    llm.wait_until(lambda: not llm.in_flight)
    llm.delay, llm.script, llm.sample = 0, lambda call: None, biography
    llm.calls.clear()
    return _proxy
