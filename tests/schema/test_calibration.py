import json
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.errors import InvalidRequestError
from gauss_uq.schema import Calibration, parse_model
from gauss_uq.schema.arguments import read_calibration
from gauss_uq.schema.calibration import answers_needed

# Users keep these files for years. Never edit this one; add another for a new version.
# A new field of Scale or Calibration, even with a default, changes the hash behind every old file's
# fingerprint or id, and fails the first test. Leave it out of that hash while it has its default.
VERSION_1 = Path(__file__).parent / "fixtures" / "calibration_v1.json"


def with_answers(count):
    return Calibration.model_construct(lowest_false=list(range(1, count + 1)))


def test_a_version_1_file_keeps_its_id_and_its_meaning():
    calibration = read_calibration(VERSION_1)
    assert calibration.id == "cal_57447ad45f13bdbb086d9528"
    probabilities = [calibration.probability_false(u) for u in (0, 0.2, 0.4, 0.6, 0.8, 1.5)]
    assert probabilities == pytest.approx([0.1, 0.1, 0.3, 0.5, 0.7, 0.9])
    thresholds = [calibration.threshold(rate) for rate in (0.1, 0.19, 0.2, 0.7, 0.8)]
    assert thresholds == [0.25, 0.25, 0.3, 0.9, math.inf]


def test_the_rank_is_exact_where_floats_fall_short():
    assert with_answers(99).threshold(0.29) == 29


@given(st.integers(1, 499).map(lambda thousandths: thousandths / 1000))
def test_the_answers_said_to_be_needed_are_the_fewest_that_do(rate):
    needed = answers_needed(rate)
    assert with_answers(needed).threshold(rate) == 1
    with pytest.raises(InvalidRequestError, match=f"at least {needed} labelled"):
        with_answers(needed - 1).threshold(rate)


@pytest.mark.parametrize("rate", [0, 1, -0.1, math.nan])
def test_an_impossible_rate_is_refused(rate):
    with pytest.raises(InvalidRequestError, match="above 0 and below 1"):
        with_answers(9).threshold(rate)


@pytest.mark.parametrize(
    "change",
    [
        {"format_version": 2},
        {"fingerprint": "0" * 16},
        {"curve": [[0.1, 0.5], [0.2, 0.4]]},
        {"curve": [[0.1, 0.4], [0.1, 0.5]]},
        {"curve": []},
        {"lowest_false": []},
        {"lowest_false": [math.nan]},
    ],
)
def test_a_damaged_file_is_refused_by_its_field(change):
    with pytest.raises(InvalidRequestError, match=f"`{next(iter(change))}"):
        parse_model(Calibration, json.loads(VERSION_1.read_text()) | change)
