"""Put the gateway together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from prometheus_client import CollectorRegistry
from starlette.exceptions import HTTPException
from starlette.routing import Route

from gauss_uq.errors import GaussError, MethodNotAllowedError, NotFoundError
from gauss_uq.jobs.service import JobService
from gauss_uq.settings import Settings
from gauss_uq_app import playground, routes
from gauss_uq_app.access import Access
from gauss_uq_app.middleware import Edge
from gauss_uq_app.reference import pages
from gauss_uq_app.replies import problem_reply


def create_app(settings: Settings) -> FastAPI:
    """The ASGI app. It starts, and answers 503, while Redis is down."""
    app = FastAPI(lifespan=_lifespan, openapi_url=None, redirect_slashes=False)
    app.state.settings = settings
    app.state.access = Access(settings)
    app.state.jobs = JobService(settings)
    app.state.registry = CollectorRegistry()
    app.add_middleware(Edge, registry=app.state.registry)
    app.exception_handler(GaussError)(_on_error)
    app.exception_handler(404)(_on_unknown_route)
    app.exception_handler(405)(_on_wrong_method)
    for router in routes.ROUTERS:
        app.include_router(router)
    app.include_router(pages.router)
    app.include_router(playground.router)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    async with app.state.jobs:
        yield


async def _on_error(request: Request, error: GaussError) -> Response:
    return problem_reply(error)


async def _on_unknown_route(request: Request, error: HTTPException) -> Response:
    return problem_reply(NotFoundError("There is no such route. `/docs` lists them."))


async def _on_wrong_method(request: Request, error: HTTPException) -> Response:
    # Starlette names the methods of only the first route on this path.
    methods = set((error.headers or {})["Allow"].split(", "))
    path = getattr(request.scope.get("route"), "path", None)
    for router in routes.ROUTERS:
        for route in router.routes:
            if isinstance(route, Route) and route.path == path:
                methods.update(route.methods or ())
    allowed = ", ".join(sorted(methods))
    return problem_reply(MethodNotAllowedError(f"This route takes {allowed}."), {"Allow": allowed})
