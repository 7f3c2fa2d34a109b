import numpy as np

from gauss_uq.run import Run
from support.local_models import default_judge, passage


def test_tells_support_from_contradiction():
    facts = passage("The Eiffel Tower was completed in 1889.", "The tower was completed in 1921.")
    sample = passage("The Eiffel Tower stands in Paris.", "It was completed in 1889.")
    verdicts = default_judge().judge(facts, [sample], Run())
    assert verdicts.shape == (2, 1, 2)
    assert np.all(np.diag(verdicts[:, 0]) > 0.8)
