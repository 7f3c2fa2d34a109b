import pytest

from gauss_uq.files.csv_output import safe_cell


@pytest.mark.parametrize("text", ["=1+1", "+1", "- item", "@SUM(A1)", "\t=1", "  =1", "＝1"])
def test_a_cell_cannot_start_a_formula(text):
    assert safe_cell(text).startswith("'")


def test_nor_can_it_where_another_separator_would_split_it():
    assert safe_cell("a;=1+1\n@SUM(A1)") == "a;'=1+1\n'@SUM(A1)"


@pytest.mark.parametrize("text", ["", "E = mc2", "A list:\n- one\n- two"])
def test_other_text_is_untouched(text):
    assert safe_cell(text) == text
