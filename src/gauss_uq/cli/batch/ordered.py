"""Work on a few items at once, and give their results in order."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, wait
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")

_WIND_DOWN_SECONDS = 2


def map_in_order(
    work: Callable[[Item], Done], items: Iterable[Item], at_once: int
) -> Generator[Done, None, None]:
    """Like `map`, with up to `at_once` items begun and not yet taken.

    An executor would wait out its calls after Ctrl-C, and would hold back a finished result
    while it waited for a pipe's next item. These threads do neither.
    """
    if at_once == 1:
        yield from map(work, items)
        return
    pending: queue.SimpleQueue[Future[Done] | None] = queue.SimpleQueue()
    latest: deque[Future[Done]] = deque(maxlen=at_once)
    room = threading.Semaphore(at_once)
    stopped = threading.Event()

    def settle(future: Future[Done], item: Item) -> None:
        try:
            future.set_result(work(item))
        except BaseException as error:
            future.set_exception(error)

    def feed() -> None:
        try:
            for item in items:
                room.acquire()
                if stopped.is_set():
                    return
                future: Future[Done] = Future()
                latest.append(future)
                pending.put(future)
                threading.Thread(target=settle, args=(future, item), daemon=True).start()
        except BaseException as error:
            failed: Future[Done] = Future()
            failed.set_exception(error)
            pending.put(failed)
        pending.put(None)

    threading.Thread(target=feed, daemon=True).start()
    try:
        for future in iter(pending.get, None):
            yield future.result()
            room.release()
    finally:
        stopped.set()
        room.release()
        # The caller is about to close what the items under way are using.
        wait(latest.copy(), _WIND_DOWN_SECONDS)
