"""Many requests, shared out among a few concurrent workers."""

import sys
from collections import deque
from collections.abc import Iterable
from typing import Self

from tqdm import tqdm

from ..errors import GaussError, InvalidRequestError
from ..schema import Result
from ..schema.arguments import RequestLike
from .operations import Fields, Operations
from .retries import Steps


class ConcurrentScoring:
    """The state of one `score_many`. Leaving its context stops it from starting more rows."""

    def __init__(
        self,
        operations: Operations,
        requests: Iterable[RequestLike],
        fields: Fields,
        concurrency: int,
        progress: bool | None,
    ) -> None:
        if concurrency < 1:
            raise InvalidRequestError("`concurrency`: must be at least 1.", field="concurrency")
        self._operations = operations
        self._fields = fields
        self._pending = deque(enumerate(requests))
        self._outcomes: dict[int, Result | GaussError] = {}
        self.workers = min(concurrency, len(self._pending))
        if progress is None:
            progress = sys.stderr.isatty() or "ipykernel" in sys.modules
        # tqdm, since Rich's bar stands still in a notebook that lacks ipywidgets.
        self._bar = tqdm(
            total=len(self._pending), desc="Scoring", unit="answer", disable=not progress
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pending.clear()
        self._bar.close()

    def work(self) -> Steps[None]:
        """One worker's steps: score rows until none is left."""
        while True:
            try:
                index, request = self._pending.popleft()
            except IndexError:
                return
            try:
                self._outcomes[index] = yield from self._operations.score(request, self._fields)
            except GaussError as error:
                self._outcomes[index] = error
            self._bar.update()

    def outcomes(self) -> list[Result | GaussError]:
        return [self._outcomes[index] for index in range(len(self._outcomes))]
