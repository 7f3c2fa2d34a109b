"""One small answer for each kind of fault, at the default line. Outcomes are model-labelled."""

from pathlib import Path

import planted_errors as planted
import pytest

from gauss_uq.method.aggregation import FLAG_THRESHOLD
from gauss_uq.retrieval.value_checks import shows_another_value

pytestmark = pytest.mark.default_reader
CASES = planted.read_cases(Path(__file__).with_name("faults.jsonl"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(scorer, case):
    result = scorer.score(case.request)
    assert result.status == (case.status or "scored")
    assert [result.response[slice(*piece)] for piece in planted.missed(case, result)] == []
    assert [result.response[slice(*piece)] for piece in planted.blamed(case, result)] == []
    for fact in result.facts:
        assert bool(fact.marks) == (fact.uncertainty > FLAG_THRESHOLD)
        assert all(mark.text == result.response[slice(*mark.span)] for mark in fact.marks)
        supporting = [quote.quote for quote in fact.evidence if quote.verdict == "supported"]
        assert not any(shows_another_value(fact.text, quote) for quote in supporting)
