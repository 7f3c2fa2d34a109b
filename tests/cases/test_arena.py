"""Real chat answers: nothing passes silently, and an answer agrees with itself."""

import json
import os

from gauss_uq.method.aggregation import FLAG_THRESHOLD

# Every row takes several minutes, so only a share of them is tried unless this is set to 1.
EVERY = int(os.environ.get("GAUSS_UQ_TEST_ARENA_EVERY", "20"))


def test_an_answer_sent_as_its_own_samples_has_no_fact_flagged(scorer, shared_data):
    lines = (shared_data / "arena" / "answers.jsonl").read_bytes().splitlines()[::EVERY]
    flagged, facts = [], 0
    for row in map(json.loads, lines):
        response = row["response"]
        result = scorer.score(query=row["query"], response=response, samples=[response] * 3)
        facts += len(result.facts)
        flagged += [
            (row["id"], f.text) for f in result.facts if not f.uncertainty <= FLAG_THRESHOLD
        ]
    assert facts > len(lines)
    assert flagged == []
