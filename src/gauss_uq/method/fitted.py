"""The fitted weights of scoring version 2. `fit_weights.py` and `fit_stopping.py` write them."""

import json
from functools import cache
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("fitted.json")
# By the name of the feature that each multiplies.
Coefficients = dict[str, float]


@cache
def fitted_weights() -> dict[str, Coefficients]:
    """The coefficients of `support`, `contradiction`, `fact`, `risk` and `crossing`."""
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))
