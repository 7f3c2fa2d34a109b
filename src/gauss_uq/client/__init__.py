"""Clients of a running service. Importing them loads no numeric or model library.

What to send, and when to retry, is written once, in `session`, as generators that do no I/O.
`Client` and `AsyncClient` only carry out their steps.
"""

from gauss_uq.client.asynchronous import AsyncClient
from gauss_uq.client.blocking import Client

__all__ = ["AsyncClient", "Client"]
