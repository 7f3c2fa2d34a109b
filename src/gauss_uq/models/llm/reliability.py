"""Try a judge on pairs whose verdicts are plain."""

import math
import time
from collections.abc import Awaitable, Callable, Sequence

import anyio
import numpy as np
from numpy.typing import NDArray

from gauss_uq.run import Run

JudgeFunction = Callable[
    [Sequence[str], Sequence[str], str | None, Run], Awaitable[NDArray[np.float64]]
]

# Made up, so that only the text can tell; and mixed, so that no fixed pattern of replies passes.
_REFERENCE = (
    "The Orlen footbridge opened in 1987. The footbridge is 64 metres long. "
    "Marta Kessel designed the footbridge. The footbridge is not open to cyclists."
)
_CLAIMS = {
    "The Orlen footbridge opened in 2011.": "contradicted",
    "Marta Kessel designed the footbridge.": "supported",
    "The footbridge is 64 metres long.": "supported",
    "A bakery sells plum cake near the river.": "not_mentioned",
    "The footbridge is open to cyclists.": "contradicted",
    "The Orlen footbridge opened in 1987.": "supported",
}
_RECHECK_SECONDS = 600.0  # a failure may have been one bad reply


class ReliabilityCheck:
    """Remembers each model's outcome."""

    def __init__(self) -> None:
        self._outcomes: dict[str, tuple[bool, float]] = {}
        self._lock = anyio.Lock()

    async def check(self, model: str, judge: JudgeFunction) -> bool:
        async with self._lock:
            passed, valid_until = self._outcomes.get(model, (False, -math.inf))
            if time.monotonic() >= valid_until:
                passed = await _passes(judge)
                valid_until = math.inf if passed else time.monotonic() + _RECHECK_SECONDS
                self._outcomes[model] = passed, valid_until
            return passed


async def _passes(judge: JudgeFunction) -> bool:
    unbilled = Run()  # the caller's cancel scope still holds
    verdicts = (await judge(list(_CLAIMS), [_REFERENCE], None, unbilled))[:, 0]
    labels = np.array(list(_CLAIMS.values()))
    support, contradiction = verdicts.T  # a missing verdict is NaN, and fails every comparison
    return bool(
        (support[labels == "supported"] >= 0.5).all()
        and (support[labels != "supported"] < 0.5).all()
        and (contradiction[labels == "contradicted"] >= 0.5).any()
    )
