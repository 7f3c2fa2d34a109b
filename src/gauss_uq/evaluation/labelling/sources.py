"""What the labeller asks of a source of evidence."""

from dataclasses import dataclass
from typing import Protocol

from gauss_uq.run import Run


@dataclass(frozen=True)
class SearchHit:
    """A passage, and the address or file that it is from."""

    origin: str
    text: str


class SearchFailedError(Exception):
    """One search failed, though others may work. The message holds no query and no key."""


class SearchBackend(Protocol):
    def search(self, query: str, run: Run) -> list[SearchHit]:
        """The best passages first; none if nothing bears on the query.

        Raises:
            SearchFailedError: This search failed.
            GaussError: Every search would fail.
        """
