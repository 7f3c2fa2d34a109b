"""Learn which facts in a long LLM answer can't be trusted.

`Scorer` runs the pipeline in this process; `Client` and `AsyncClient` call a running service.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gauss_uq.errors import GaussError
    from gauss_uq.local_filter import AsyncClient, Client
    from gauss_uq.models.protocols import Judge
    from gauss_uq.pipeline.scorer import Scorer
    from gauss_uq.schema import (
        Calibration,
        Estimate,
        Fact,
        FilterRequest,
        Job,
        Result,
        ScoreRequest,
    )
    from gauss_uq.settings import Settings

__all__ = [
    "AsyncClient",
    "Calibration",
    "Client",
    "Estimate",
    "Fact",
    "FilterRequest",
    "GaussError",
    "Job",
    "Judge",
    "Result",
    "ScoreRequest",
    "Scorer",
    "Settings",
]

# Names load on first use, so that `--help` and the clients don't pay for the numeric libraries.
_MODULES = dict.fromkeys(__all__, "schema") | {
    "AsyncClient": "local_filter",
    "Client": "local_filter",
    "GaussError": "errors",
    "Judge": "models.protocols",
    "Scorer": "pipeline.scorer",
    "Settings": "settings",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("gauss-uq")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def _result_html(result: "Result") -> str:
    """`Result._repr_html_` looks for this, so that `schema/` needn't depend on `render/`."""
    from gauss_uq.render.notebook import result_html

    return result_html(result)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
