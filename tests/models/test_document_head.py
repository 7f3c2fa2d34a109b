"""Reading word by word, and the choice of a head for the reader."""

import hashlib

import numpy as np
import pytest

from gauss_uq import Scorer
from gauss_uq.models.document_head import WEIGHTS_FILE, head_for
from gauss_uq.models.local.word_reader import NO_STATES
from gauss_uq.retrieval.passages import Pair
from gauss_uq.run import Run
from gauss_uq.settings import Settings

REQUEST = {
    "response": "The ferry leaves at noon. The crossing takes 3 hours. Dogs travel free.",
    "documents": ["Our ferry departs at 12:00. The crossing takes 50 minutes."],
}
VERDICTS = ["supported", "contradicted", "unverified"]


def test_version_2_keeps_its_head():
    """Calibrations rest on it, so after a release a refit needs a new scoring version."""
    assert hashlib.sha256(WEIGHTS_FILE.read_bytes()).hexdigest()[:12] == "d4208cd4ec42"
    assert WEIGHTS_FILE.stat().st_size < 20 * 2**20


@pytest.mark.default_reader
def test_the_default_reader_is_known_in_either_precision(scorer):
    with Scorer(Settings(local_precision="fp32")) as exact:
        results = [each.score(REQUEST) for each in (scorer, exact)]
        heads = [head_for(each.models.reader(2)) for each in (scorer, exact)]
    assert NO_STATES.name != heads[0].projection.name == heads[1].projection.name
    assert [[fact.verdict for fact in result.facts] for result in results] == [VERDICTS] * 2
    assert results[0].uncertainty == pytest.approx(results[1].uncertainty, abs=0.05)


def test_another_reader_gets_the_head_without_states(scorer):
    with Scorer(Settings(nli_model=scorer.models.reader(1).name)) as other:
        result = other.score(REQUEST)
        assert head_for(other.models.reader(2)).projection is NO_STATES
    assert [fact.uncertainty > 0.5 for fact in result.facts] == [False, True, True]


def test_every_word_of_an_overlong_pair_is_read(scorer):
    words = [f"item{number}" for number in range(150)]
    pair = Pair(" ".join(words * 2), " ".join(words))
    reading = scorer.models.reader(1).read_words([pair], NO_STATES, Run())[pair]
    assert len(reading.likeness) == len(words)
    assert (reading.likeness[:, 0] > 0).all()
    assert np.exp(reading.log_probabilities).sum() == pytest.approx(1, abs=1e-4)
