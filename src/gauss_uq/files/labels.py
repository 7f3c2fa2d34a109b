"""Read labels, however they are spelt."""

import math
import re
from typing import Any

from gauss_uq.files.cells import is_missing, truth, word_list
from gauss_uq.files.columns import KEEP_HINT
from gauss_uq.files.rows import RowError

_GRADES = {"accurate": 0.0, "minor_inaccurate": 0.5, "major_inaccurate": 1.0}
_LABELS: dict[str, bool | None] = {
    **dict.fromkeys(["s", "supported", "correct", "accurate"], True),
    **dict.fromkeys(["ns", "not_supported", "unsupported", "incorrect", "inaccurate"], False),
    **dict.fromkeys(["minor_inaccurate", "major_inaccurate"], False),
    **dict.fromkeys(["ir", "irrelevant", "none"], None),
}


def read_labels(name: str, value: Any, facts: Any) -> list[bool | None]:
    """One label for each fact: True, False, or None where it has none."""
    return [_label(name, index, item) for index, item in enumerate(_items(name, value, facts))]


def read_annotation(value: Any, facts: Any) -> tuple[list[bool | None], list[float] | None]:
    """Labels, and grades too if every entry is one of WikiBio's three."""
    words = [_word(item) for item in _items("annotation", value, facts)]
    if any(re.fullmatch(r"[\d.]+", word) for word in words):
        raise RowError(
            "`annotation` has numbers, where 1 could mean true or a major error. Write accurate, "
            "minor_inaccurate or major_inaccurate, or name the column `labels` if 1 means true."
        )
    graded = all(word in _GRADES for word in words)
    return read_labels("annotation", value, facts), [_GRADES[w] for w in words] if graded else None


def _items(name: str, value: Any, facts: Any) -> list[Any]:
    items = word_list(value) if isinstance(value, str) else value
    if not isinstance(items, list):
        raise RowError(f"`{name}` must be a list, with one entry for each fact.")
    if not isinstance(facts, list):
        raise RowError(f"`{name}` needs the list of `facts` that it is about. Add it, {KEEP_HINT}.")
    if len(items) != len(facts):
        raise RowError(
            f"`{name}` has {len(items)} entries for {len(facts)} facts. "
            "Give one for each fact, and null for a fact that has none."
        )
    return items


def _word(item: Any) -> str:
    if item is None or is_missing(item) or (isinstance(item, float) and math.isnan(item)):
        return "none"
    if isinstance(item, list | dict):
        return ""
    return re.sub(r"[\s-]+", "_", str(item).strip().casefold())


def _label(name: str, index: int, item: Any) -> bool | None:
    word = _word(item)
    if word in _LABELS:
        return _LABELS[word]
    if (label := truth(word)) is None:
        raise RowError(
            f"entry {index + 1} of `{name}` isn't a label. Write true/false, yes/no, 1/0 or S/NS."
        )
    return label
