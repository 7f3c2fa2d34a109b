import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.cli.terminal import ProgressLine, printable
from support.service import wait_for


@given(st.text(st.characters(categories=["Cc", "Cs", "L"])))
def test_printable_leaves_no_control_character(text):
    left = {char for char in printable(text) if unicodedata.category(char) in ("Cc", "Cs")}
    assert left <= {"\n", "\t"}


def test_only_a_long_run_shows_progress(capsys):
    with ProgressLine(2) as progress, progress.step(timed=True):
        pass
    assert capsys.readouterr() == ("", "")
    with ProgressLine(2, log_every=0.01) as progress:
        with progress.step(timed=True):
            pass
        wait_for(lambda: "1 of 2 done" in capsys.readouterr().err, "progress")
