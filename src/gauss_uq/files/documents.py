"""Read a row's documents, as retrieval tools and pandas save them."""

import re
from contextlib import suppress
from typing import Any

from gauss_uq.files.cells import structure
from gauss_uq.files.rows import RowError
from gauss_uq.schema import Document

# Narrow, since a passage may well start with "[1]", "[Music]" or "{name}".
_STRUCTURE = re.compile(r"""\[\s*(?:["'\u2018\u2019\u201c\u201d{\]]|\[\s*["'{])|\{\s*["'}]""")
_ARRAY = re.compile(r"array\((\[.*\])(?:,\s*dtype=[^()]+)?\)", re.DOTALL)
_TUPLE = re.compile(r"""\((["'].*["'],?)\)""", re.DOTALL)
_OBJECTS = re.compile(r"\[\s*(?:[A-Z]\w*\(\w+=|<[\w.]+ object at )")
_TABLE_ROW = re.compile(r"^\s*\||\s\|\s", re.MULTILINE)
_WRITE_A_LIST = 'Write a JSON list of their texts, such as ["…", "…"].'


def read_documents(value: Any, *, bars_separate: bool = False) -> list[Any]:
    """The request's `documents`. An error's message follows the column's name.

    Args:
        bars_separate: Whether plain text is a list joined by `|`, as DeepEval saves it.
    """
    if isinstance(value, str):
        value = _parsed(value)
    if isinstance(value, str) and bars_separate and not _TABLE_ROW.search(value):
        value = value.split("|")
    if isinstance(value, str | dict):
        value = [value]
    if not isinstance(value, list):
        raise RowError(f"must hold passages. {_WRITE_A_LIST}")
    for number, item in enumerate(value, 1):
        if not isinstance(item, str | dict | list):
            raise RowError(f"has no text or object as entry {number}. {_WRITE_A_LIST}")
    return list(map(_document, value))


def read_document(value: Any) -> Any:
    """What one numbered column holds."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(RowError):
            value = structure("documents", value.strip())
    return _document(value)


def _parsed(cell: str) -> Any:
    """The list or object that a cell spells, or else the cell."""
    text = cell.strip()
    if array := _ARRAY.fullmatch(text):
        text = array[1]
    if items := _TUPLE.fullmatch(text):
        with suppress(RowError):
            return structure("documents", f"[{items[1]}]")
    if _OBJECTS.match(text):
        raise RowError(f"holds Python objects as they print. {_WRITE_A_LIST}")
    try:
        return structure("documents", text)
    except RowError:
        if _STRUCTURE.match(text):
            raise
    return cell


def _document(item: Any) -> Any:
    """An object that isn't one of our documents is a tool's result, and is kept whole."""
    if isinstance(item, str):
        return item
    if isinstance(item, dict):
        has_content = isinstance(item.get("text"), str) != (item.get("data") is not None)
        if item.keys() <= Document.model_fields.keys() and (has_content or _is_null(item)):
            return item
        if isinstance(item.get("page_content"), str):  # LangChain's
            return {"text": item["page_content"]} | ({"id": item["id"]} if item.get("id") else {})
    return {"data": item}


def _is_null(item: dict[str, Any]) -> bool:
    return item.get("text") is None and item.get("data", ...) is None
