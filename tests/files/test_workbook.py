import datetime

import pytest

from gauss_uq.errors import InvalidFileError

HEADER = ["id", "response", "sample_1"]


def formatted(cell, number_format):
    return lambda workbook: setattr(workbook.active[cell], "number_format", number_format)


def test_plain_numbers_are_the_text_that_was_typed(read_sheet):
    [row] = read_sheet([[], HEADER, [7, 1912, 3.14]])
    assert (row.line, row.id, row.request) == (3, "7", {"response": "1912", "samples": ["3.14"]})


@pytest.mark.parametrize(
    ("value", "number_format", "cause"),
    [
        (datetime.date(1912, 4, 15), "d-mmm", "a date"),
        (0.5, "0%", "a percentage"),
        (5, "$0.00", "a formatted number"),
        (True, "General", "TRUE or FALSE"),
        (12345678901234567890, "General", "over 15 digits"),
        ("=1+1", "General", "a formula with no saved value"),
        ("#REF!", "General", "a formula's error"),
        ("x" * 32_767, "General", "a text cut"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_cell_whose_text_is_lost_is_refused(read_sheet, value, number_format, cause):
    bad, good = read_sheet(
        [HEADER, ["a", "Text.", value], ["b", "Text.", "More."]], formatted("C2", number_format)
    )
    assert (bad.line, bad.id, good.id) == (2, "a", "b")
    assert bad.message.startswith("`sample_1` holds")
    assert cause in bad.message


def test_typed_cells_serve_where_no_text_is_wanted(read_sheet):
    header = [*HEADER, "fact_1", "label_1", "top_k_percent", "when"]
    cells = ["a", "A._x000D_\nB.", "C.", "A.", False, 0.2, datetime.date(2020, 1, 1)]
    [row] = read_sheet([header, cells], formatted("F2", "0%"))
    assert (row.labels, row.request["top_k_percent"]) == ([False], 20)
    assert row.request["response"] == "A.\nB."


def test_the_table_is_found_among_sheets_unless_there_are_two(read_sheet):
    def add(title, state="visible"):
        def edit(workbook):
            sheet = workbook.create_sheet(title)
            sheet.sheet_state = state
            sheet.append(HEADER)
            sheet.append([title, "Text.", "More."])

        return edit

    assert read_sheet([["Samples"], ["See the next sheet."]], add("Data"))[0].id == "Data"
    table = [HEADER, ["a", "Text.", "More."]]
    assert read_sheet(table, add("Old", "hidden"))[0].id == "a"
    with pytest.raises(InvalidFileError, match="`Sheet` and `Data` each hold a table"):
        read_sheet(table, add("Data"))
