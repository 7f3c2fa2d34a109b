import json

import pytest


@pytest.fixture(scope="session")
def factscore(shared_data):
    with (shared_data / "factscore" / "answers.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
