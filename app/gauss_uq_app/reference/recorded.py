"""The example requests whose results `scripts/reference_results.py` records.

They stand apart from `examples.py`, which can't be imported once `results.json` is out of date.
"""

from typing import Any

QUERY = "When did the Sydney Opera House open, and who designed it?"
_SAMPLES = [
    "The Sydney Opera House opened in 1973. Jørn Utzon designed it.",
    "It was designed by Jørn Utzon. The Sydney Opera House opened in October 1973.",
    "Designed by Jørn Utzon, the Sydney Opera House opened in 1973.",
]
ANSWER: dict[str, Any] = {
    "query": QUERY,
    "response": "The Sydney Opera House opened in 1959. Jørn Utzon designed it.",
    "samples": _SAMPLES,
}
THRESHOLD: dict[str, Any] = {"max_uncertainty": 0.5}
DETAILS: dict[str, Any] = {
    "samples": _SAMPLES,
    "options": {"anchor": "all", "convergence": True, "baselines": ["luq"], "cache": False},
    "include": ["samples", "support", "couplings"],
}
