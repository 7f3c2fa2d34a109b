"""Read files of requests, and write files of results."""

from gauss_uq.files.reader import read_rows
from gauss_uq.files.rows import BadRow, Row

__all__ = ["BadRow", "Row", "read_rows"]
