"""Probes and metrics."""

from fastapi import APIRouter, Request, Response
from prometheus_client import generate_latest

from gauss_uq.errors import UnavailableError
from gauss_uq.schema import Health, NotReady, Ready
from gauss_uq_app.reference.operations import Reply, operation
from gauss_uq_app.replies import reply
from gauss_uq_app.state import authenticate, jobs_of

router = APIRouter(tags=["operations"])

_REMEDIES = {
    "redis": "Redis doesn't answer: check that it runs, and GAUSS_UQ_REDIS_URL.",
    "gpu_worker": "No gpu worker is ready: wait for its models, or run `gauss-uq worker gpu`.",
    "cpu_worker": "No cpu worker is ready: wait for it, or run `gauss-uq worker cpu`.",
}


@router.head("/healthz", include_in_schema=False)
@router.get(
    "/healthz",
    **operation(
        "getHealth", "Is the gateway up?", {200: Reply("It is.", Health, "health")}, public=True
    ),
)
async def get_health() -> Response:
    """A liveness probe. It doesn't depend on Redis or the workers."""
    return reply(Health(status="ok"))


@router.head("/readyz", include_in_schema=False)
@router.get(
    "/readyz",
    **operation(
        "getReadiness",
        "Can jobs run?",
        {
            200: Reply("They can.", Ready, "ready"),
            503: Reply("They can't, and `missing` says why.", NotReady, "not_ready"),
        },
        public=True,
    ),
)
async def get_readiness(request: Request) -> Response:
    """A readiness probe: Redis answers, and a worker of each kind is ready."""
    found = await jobs_of(request).readiness()
    if found.missing:
        error = UnavailableError(" ".join(_REMEDIES[part] for part in found.missing))
        problem = NotReady.from_error(error, missing=found.missing)
        return reply(problem, problem.status, {"Retry-After": "1"})
    return reply(
        Ready(status="ready", gpu_workers=found.gpu_workers, cpu_workers=found.cpu_workers)
    )


@router.get(
    "/metrics",
    **operation(
        "getMetrics", "Read metrics", {200: Reply("Prometheus text.", "text/plain", "metrics")}
    ),
)
async def get_metrics(request: Request) -> Response:
    """Metrics of the whole service, and of this gateway's requests."""
    authenticate(request)
    text = await jobs_of(request).metrics() + generate_latest(request.app.state.registry)
    return Response(text, media_type="text/plain; version=0.0.4")
