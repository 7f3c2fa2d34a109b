"""Learn which facts in a long LLM answer can't be trusted, from a running gauss-uq service.

`Client` and `AsyncClient` call the service. The other classes of requests and results are in
`gauss_uq_client.schema`, and the errors are in `gauss_uq_client.errors`.
"""

# The build takes these three from src/gauss_uq: see hatch_build.py.
from .client import AsyncClient, Client
from .errors import GaussError
from .schema import Calibration, Estimate, Fact, FilterRequest, Job, Result, ScoreRequest

__all__ = [
    "AsyncClient",
    "Calibration",
    "Client",
    "Estimate",
    "Fact",
    "FilterRequest",
    "GaussError",
    "Job",
    "Result",
    "ScoreRequest",
]

__version__ = "0.1.0"
