"""Put the gateway together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from prometheus_client import CollectorRegistry

from gauss_uq.jobs.service import JobService
from gauss_uq.settings import Settings
from gauss_uq_app import playground, routes
from gauss_uq_app.access import Access
from gauss_uq_app.error_handlers import add_error_handlers
from gauss_uq_app.middleware import RequestMiddleware
from gauss_uq_app.proxy import add_proxy, proxy_lifespan
from gauss_uq_app.reference import document, pages


def create_app(settings: Settings) -> FastAPI:
    """The ASGI app. It starts, and answers 503, while Redis is down."""
    app = document.DocumentedApp(
        title="gauss-uq",
        version=version("gauss-uq"),
        description=document.DESCRIPTION,
        license_info={"name": "Apache-2.0", "identifier": "Apache-2.0"},
        openapi_tags=document.TAGS,
        separate_input_output_schemas=False,
        openapi_url=None,  # FastAPI's `/docs` loads scripts from another host; `pages` has ours
        redirect_slashes=False,
        lifespan=_lifespan,
        # FastAPI's own would export paths, queries and exceptions' messages.
        telemetry={"tracing": False, "logs": False, "metrics": False, "auto_configure": False},
    )
    app.state.settings = settings
    app.state.access = Access(settings)
    app.state.jobs = JobService(settings)
    app.state.registry = CollectorRegistry()
    app.add_middleware(RequestMiddleware, registry=app.state.registry)
    add_error_handlers(app)
    for router in (*routes.ROUTERS, pages.router, playground.router):
        app.include_router(router)
    add_proxy(app, settings)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    async with app.state.jobs, proxy_lifespan(app):
        yield
