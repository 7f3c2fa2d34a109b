import pytest
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq_app.headers import preferred_wait


@pytest.mark.parametrize(
    ("lines", "seconds"),
    [
        (["wait=5"], 5),
        (["respond-async, wait=10"], 10),
        (["handling=lenient", "WAIT = 7 ; unit=s"], 7),
        (['wait="3"'], 3),
        (["wait=0.5"], 0.5),
        (["wait=2, wait=9"], 2),
        (['note="a, wait=9, \\" b", wait=4'], 4),
        (["return=minimal; wait=9"], 0),
        (["await=9"], 0),
        (["wait=600"], 60),
        (["wait=" + "9" * 5000], 60),
        (["wait=-1"], 0),
        (["wait=nan"], 0),
        (["wait"], 0),
        ([], 0),
    ],
)
def test_prefer(lines, seconds):
    assert preferred_wait(lines) == seconds


@given(st.lists(st.lists(st.sampled_from(["wait", *'=,;" \\19.e-²'])).map("".join), max_size=3))
def test_any_prefer_gives_a_wait_in_range(lines):
    assert 0 <= preferred_wait(lines) <= 60
