"""Stored calibrations rest on each version's scores, so a change to them needs a new version.

Add a new version's scores with `python tests/cases/test_golden_scores.py`. Old ones stay.
"""

import hashlib
import json
from pathlib import Path

import pytest

from gauss_uq import Scorer
from gauss_uq.method.fitted import fitted_weights
from gauss_uq.schema import SCORING_VERSIONS

GOLDEN = Path(__file__).with_name("golden_scores.json")
SAMPLES = [
    "The Golden Gate Bridge is in San Francisco. It opened in 1937, and the toll is $9.",
    "Opened in 1937, the Golden Gate Bridge links San Francisco with Marin. It is orange.",
    "San Francisco's orange bridge was finished in 1937. Drivers pay nine dollars.",
]
FACTS = [
    "The Golden Gate Bridge stands in San Francisco.",
    "It opened in 1952.",
    "It is painted orange, and the toll is $9.",
    "A museum of kites stands at its northern end.",
]
SURE, HALF, AGAINST, SILENT = (
    {"supported": e, "contradicted": c} for e, c in ((0.9, 0), (0.5, 0.3), (0.05, 0.9), (0.1, 0.1))
)
SUPPORT = [[SURE] * 3, [AGAINST, HALF, AGAINST], [SURE, SILENT, None], [SILENT] * 3]
REQUEST = {"response": " ".join(FACTS), "samples": SAMPLES}
# The tolerance covers int8 against fp32: the embedder alone, and then the reader too.
CASES = {
    "supplied": (REQUEST | {"facts": FACTS, "support": SUPPORT}, 0.005),
    "judged": (REQUEST, 0.06),
}


def scores(scorer, case, version):
    result = scorer.score(CASES[case][0], options={"scoring_version": version})
    return [round(fact.uncertainty, 4) for fact in result.facts]


@pytest.mark.parametrize("version", SCORING_VERSIONS)
@pytest.mark.parametrize(
    "case", ["supplied", pytest.param("judged", marks=pytest.mark.default_reader)]
)
def test_scores_stay(scorer, case, version):
    golden = json.loads(GOLDEN.read_text())[f"{case} {version}"]
    assert scores(scorer, case, version) == pytest.approx(golden, abs=CASES[case][1])


def test_version_2_keeps_its_weights():
    """A refit can move scores by less than the tolerance above."""
    scoring = {name: own for name, own in fitted_weights().items() if name != "crossing"}
    weights = json.dumps(scoring, sort_keys=True).encode()
    assert hashlib.sha256(weights).hexdigest()[:12] == "6d7ccd49568c"


if __name__ == "__main__":
    with Scorer() as own:
        found = {f"{c} {v}": scores(own, c, v) for v in SCORING_VERSIONS for c in CASES}
    GOLDEN.write_text(json.dumps(found | json.loads(GOLDEN.read_text()), indent=1) + "\n")
