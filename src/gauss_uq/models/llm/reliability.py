"""Try a judge on pairs whose verdicts are plain."""

import math
import threading
import time
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from gauss_uq.models.llm.waiting import holding
from gauss_uq.run import Run

Judging = Callable[[Sequence[str], Sequence[str], str | None, Run], NDArray[np.float64]]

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


class Reliability:
    """Remembers each model's outcome."""

    def __init__(self) -> None:
        self._outcomes: dict[str, tuple[bool, float]] = {}
        self._lock = threading.Lock()

    def check(self, model: str, judge: Judging, run: Run) -> bool:
        with holding(self._lock, run):
            passed, valid_until = self._outcomes.get(model, (False, -math.inf))
            if time.monotonic() >= valid_until:
                passed = _passes(judge, run)
                valid_until = math.inf if passed else time.monotonic() + _RECHECK_SECONDS
                self._outcomes[model] = passed, valid_until
            return passed


def _passes(judge: Judging, run: Run) -> bool:
    def follows_run() -> bool:
        run.check()
        return False

    unbilled = Run(is_canceled=follows_run)
    try:
        verdicts = judge(list(_CLAIMS), [_REFERENCE], None, unbilled)[:, 0]
    finally:
        unbilled.abandon()
    labels = np.array(list(_CLAIMS.values()))
    support, contradiction = verdicts.T  # a missing verdict is NaN, and fails every comparison
    return bool(
        (support[labels == "supported"] >= 0.5).all()
        and (support[labels != "supported"] < 0.5).all()
        and (contradiction[labels == "contradicted"] >= 0.5).any()
    )
