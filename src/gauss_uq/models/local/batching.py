"""Grouping texts into batches: by length, and on a GPU across the jobs that are waiting for it."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

_DEVICE = threading.Lock()  # one call at a time, whichever model makes it


def batch_by_length(lengths: Sequence[int], max_tokens: int) -> list[list[int]]:
    """Group indices so that each batch, padded to its longest, holds at most `max_tokens`.

    An item that is longer than that is a batch of its own.
    """
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batches and (len(batches[-1]) + 1) * lengths[batches[-1][0]] <= max_tokens:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches


class DynamicBatcher(Generic[Item, Output]):
    """Calls `forward` on the items of every thread that arrived while the device was busy.

    No call waits for company, so a lone job is as quick as without it.
    """

    def __init__(
        self,
        forward: Callable[[list[Item]], Sequence[Output]],
        length: Callable[[Item], int],
        max_tokens: int,
    ) -> None:
        self._forward, self._length, self._max_tokens = forward, length, max_tokens
        self._waiting: deque[tuple[Item, Future[Output]]] = deque()

    def __call__(self, items: Sequence[Item]) -> list[Output]:
        own = [(item, Future[Output]()) for item in items]
        self._waiting.extend(own)
        with _DEVICE:
            if not all(future.done() for _, future in own):
                self._run([self._waiting.popleft() for _ in range(len(self._waiting))])
        return [future.result() for _, future in own]

    def _run(self, waiting: Sequence[tuple[Item, Future[Output]]]) -> None:
        lengths = [self._length(item) for item, _ in waiting]
        try:
            for batch in batch_by_length(lengths, self._max_tokens):
                outputs = self._forward([waiting[index][0] for index in batch])
                for index, output in zip(batch, outputs, strict=True):
                    waiting[index][1].set_result(output)
        except BaseException as error:  # raised in each caller that still waits
            for _, future in waiting:
                if not future.done():
                    future.set_exception(error)
