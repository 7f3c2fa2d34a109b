"""The array types of this package, and a mean that doesn't depend on order."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def mean_over_references(values: Floats) -> Floats:
    """The mean along the last axis: shape (…, R) gives (…).

    Sorting first fixes the rounding, so that reordering samples can't break a tie between facts.
    """
    return np.asarray(np.sort(values, axis=-1).mean(axis=-1))
