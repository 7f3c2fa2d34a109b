"""Clients of a running service.

`operations` says what each method sends, and `retries` when to send it again. Both are generators
that do no I/O: they yield a request to send or seconds to sleep, and `Client` or `AsyncClient` does
that. So the logic is written once.

This package, `schema/` and `errors.py` import each other by relative paths, and import nothing else
from gauss-uq, so that they also work as `gauss_uq_client`, which client/ in the repository builds.
"""

from .asynchronous import AsyncClient
from .blocking import Client

__all__ = ["AsyncClient", "Client"]
