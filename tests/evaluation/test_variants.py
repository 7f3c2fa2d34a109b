import pytest

from gauss_uq.errors import InvalidRequestError
from gauss_uq.evaluation.variants import plan_variants


def test_values_are_varied_one_at_a_time_or_in_a_grid():
    sweeps = ["alpha=0, 0.25", "samples=3", "alpha=0.0"]
    names = [[variant.name for variant in plan_variants(sweeps, grid=g)] for g in (False, True)]
    assert names == [
        ["base", "alpha=0", "alpha=0.25", "samples=3"],
        ["base", "alpha=0 samples=3", "alpha=0.25 samples=3"],
    ]


@pytest.mark.parametrize(
    "sweep", ["alpha", "alpha=", "alpha=nan", "alpha=x", "samples=0", "samples=1.5", "anchor=last"]
)
def test_a_bad_sweep_names_the_flag(sweep):
    with pytest.raises(InvalidRequestError, match="--vary"):
        plan_variants([sweep])
