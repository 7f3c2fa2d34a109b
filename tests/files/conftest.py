import openpyxl
import pytest

from gauss_uq.files import read_rows


@pytest.fixture
def read(tmp_path):
    """Write text or bytes to a file, and read its rows."""

    def write_and_read(content, name="rows.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(path, **options))

    return write_and_read


@pytest.fixture
def read_sheet(tmp_path):
    """Write rows to a workbook, let `edit` change it, and read it."""

    def write_and_read(rows, edit=lambda workbook: None):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        edit(workbook)
        workbook.save(tmp_path / "rows.xlsx")
        return list(read_rows(tmp_path / "rows.xlsx"))

    return write_and_read
