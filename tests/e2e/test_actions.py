"""The filter's actions through the real service, from both clients and the command."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest

from gauss_uq import AsyncClient, Client
from gauss_uq.errors import InvalidRequestError
from gauss_uq_app.reference.recorded import ANSWER

pytestmark = pytest.mark.default_reader

CORRECT = {"max_uncertainty": 0.5, "action": "correct"}
CORRECTED = ANSWER["response"].replace("1959", "1973")
OLD_CALIBRATION = Path(__file__).parents[1] / "schema" / "fixtures" / "calibration_v1.json"


def test_a_result_is_corrected_by_the_service_once_and_then_locally(service):
    with Client(service.url) as client:
        scored = client.score(ANSWER)
        corrected = client.filter(scored, **CORRECT)
        assert (corrected.filter.text, corrected.job_id != scored.job_id) == (CORRECTED, True)
        assert client.filter(corrected, **CORRECT) == corrected
        with pytest.raises(InvalidRequestError, match="Pass the request"):
            client.filter(scored.model_copy(update={"job_id": "gone"}), **CORRECT)

    async def from_the_request():
        async with AsyncClient(service.url) as client:
            return await client.filter(ANSWER, **CORRECT)

    assert asyncio.run(from_the_request()).filter == corrected.filter


def test_a_first_release_calibration_filters_a_job_of_version_2(service):
    with Client(service.url) as client:
        scored = client.score(ANSWER)
        for source in {"job_id": scored.job_id}, scored:
            result = client.filter(source, calibration=OLD_CALIBRATION, max_uncertainty=0.5)
            assert (result.scoring_version, result.filter.dropped) == (1, [0])
            assert result.facts[0].probability_false is not None


def test_the_command_takes_an_action_and_leaves_a_column_of_that_name_alone(service):
    command = [sys.executable, "-m", "gauss_uq", "filter", "-", "--json", "--url", service.url]
    row = json.dumps(ANSWER | {"max_uncertainty": 0.5, "action": "refund"})

    def run(*flags):
        return subprocess.run([*command, *flags], input=row, text=True, capture_output=True)

    marked = json.loads(run("--action", "mark", "--mark-note", "(?)").stdout)
    assert marked["filter"]["text"] == ANSWER["response"].replace("1959.", "1959. (?)")
    assert json.loads(run("--action", "correct").stdout)["filter"]["text"] == CORRECTED
    assert "only with --action mark" in run("--mark-note", "(?)").stderr
