"""Applying a calibration to a result."""

import pytest

from gauss_uq import Calibration
from gauss_uq.errors import CalibrationMismatchError, InvalidFileError, InvalidRequestError
from gauss_uq.pipeline.finish import conditions_of
from gauss_uq.schema import Scale

REQUEST = {
    "response": "Oslo is in Norway. Oslo has nine million people.",
    "facts": ["Oslo is in Norway.", "Oslo has nine million people."],
    "samples": ["Oslo is in Norway.", "Oslo lies in Norway.", "Oslo is Norway's capital."],
    "support": [[1, 1, 1], [0, 0, 0]],
}


@pytest.fixture(scope="module")
def scored(scorer):
    return scorer.score(REQUEST)


@pytest.fixture(scope="module")
def calibration(scored):
    """Nine answers: the threshold at 0.1 is exactly the second fact's score, and none at 0.2."""
    return Calibration(
        fingerprint=scored.fingerprint,
        scale=Scale.of(scored),
        conditions=conditions_of(scored),
        labels="supplied",
        facts=18,
        curve=[(0, 0), (1, 0.5)],
        lowest_false=[scored.facts[1].uncertainty] + [None] * 8,
    )


def test_a_calibration_file_adds_probabilities(scorer, scored, calibration, tmp_path):
    path = tmp_path / "calibration.json"
    path.write_text(calibration.model_dump_json())
    for given in (path, str(path), calibration, scorer.load_calibration(path)):
        result = scorer.score(REQUEST, calibration=given)
        expected = [fact.uncertainty / 2 for fact in scored.facts]
        assert [fact.probability_false for fact in result.facts] == pytest.approx(expected)
        assert result.warnings == []


def test_the_conformal_filter_drops_a_fact_at_its_threshold(scorer, scored, calibration):
    strict = scorer.filter(scored, calibration=calibration, error_rate=0.1)
    assert (strict.filter.dropped, strict.filter.threshold) == ([1], scored.facts[1].uncertainty)
    lenient = scorer.filter(strict, calibration=calibration, error_rate=0.2)
    assert (lenient.filter.dropped, lenient.filter.threshold) == ([], None)
    assert (scored.filter, scored.facts[0].probability_false) == (None, None)
    with pytest.raises(InvalidRequestError, match="at least 19 labelled answers"):
        scorer.filter(REQUEST, calibration=calibration, error_rate=0.05)


def test_another_fingerprint_is_refused_with_what_differs(scorer, calibration):
    other = REQUEST | {"options": {"alpha": 0.3}}
    message = r"alpha is 0\.3 here and 0\.5 there.*gauss-uq calibrate"
    with pytest.raises(CalibrationMismatchError, match=message):
        scorer.score(other, calibration=calibration)
    with pytest.raises(CalibrationMismatchError, match=message):
        scorer.filter(scorer.score(other), calibration=calibration, error_rate=0.1)


def test_another_reference_count_only_warns(scorer, calibration):
    more = {"samples": [*REQUEST["samples"], "Oslo is a city."], "support": [[1] * 4, [0] * 4]}
    [warning] = scorer.score(REQUEST | more, calibration=calibration).warnings
    assert warning.code == "calibration_conditions"
    assert "references 4 against 3" in warning.message


def test_adaptive_sampling_warns_even_at_the_fitted_count(scorer, calibration):
    [warning] = scorer.score(REQUEST, options={"adaptive": True}, calibration=calibration).warnings
    assert (warning.code, "adaptive" in warning.message) == ("calibration_conditions", True)


def test_a_file_that_is_no_calibration(scorer, tmp_path):
    with pytest.raises(InvalidFileError, match="No such file"):
        scorer.load_calibration(tmp_path / "missing.json")
    (tmp_path / "other.json").write_text("{}")
    with pytest.raises(InvalidFileError, match="isn't a calibration"):
        scorer.load_calibration(tmp_path / "other.json")
