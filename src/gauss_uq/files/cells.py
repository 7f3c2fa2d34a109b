"""Turn a table's cell into the value that its field takes."""

import ast
import io
import json
import math
import re
import tokenize
import warnings
from dataclasses import dataclass
from typing import Any

from gauss_uq.files.columns import Column
from gauss_uq.files.json_records import load_json
from gauss_uq.files.rows import RowError

# What pandas, R, databases and spreadsheets write where there is no value.
_MISSING = {"", "nan", "NaN", "NA", "N/A", "#N/A", "NULL", "null", "\\N"}
_STRUCTURES = {
    "samples": 'a JSON list such as ["…", "…"], or use columns sample_1, sample_2, …',
    "facts": "a JSON list or one fact a line, or use columns fact_1, fact_2, …",
    "documents": 'a JSON list such as ["…", "…"], or use columns document_1, document_2, …',
    "wrong_spans": "a JSON list such as [[0, 12], [40, 44]], or [] if nothing is wrong",
    "messages": 'a JSON list such as [{"role": "user", "content": "…"}]',
    "support": "a JSON list with one list for each fact",
    "causal_edges": "a JSON list such as [[0, 1]]",
    "options": "a JSON object, or use columns such as options.alpha",
    "sampling": "a JSON object, or use columns such as sampling.temperature",
    "metadata": "a JSON object, or use columns such as metadata.user",
}
_WORD_LISTS = {"labels", "annotation", "include", "baselines", "documents_from"}
_WORDS = {"rule", "preset", "method", "decompose", "judge", "structure", "anchor"}
_FLAGS = {"adaptive", "cache", "convergence"}
_INTEGERS = {"n_samples", "seed", "max_tokens", "max_llm_tokens", "scoring_version"}
_SHARES = {"max_uncertainty", "error_rate", "alpha", "smoothing", "similarity_weight", "top_p"}
_NUMBERS = _INTEGERS | _SHARES | {"top_k_percent", "temperature"}
_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,2})?)\s*(%?)")
_TRUTH = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0"], False),
}


@dataclass(frozen=True)
class NonTextCell:
    """A workbook's cell that isn't text, so that what its author typed may be lost.

    `text` is its value, if it has one; `kind` says what it is, as in "a date".
    """

    kind: str
    text: str | None = None
    remedy: str = "Format the cell as Text and enter it again"


def truth(word: str) -> bool | None:
    return _TRUTH.get(word.strip().casefold())


def is_missing(cell: object) -> bool:
    return isinstance(cell, str) and cell.strip() in _MISSING


def cell_value(column: Column, cell: str | NonTextCell) -> Any:
    """The value of a cell that isn't missing. An error's message follows the column's name."""
    is_item = isinstance(column.part, int)
    name = column.part if column.field in ("options", "sampling") and column.part else column.field
    if isinstance(cell, NonTextCell):
        if cell.text is None or name not in _NUMBERS | _FLAGS | _WORD_LISTS | {"id", "metadata"}:
            raise RowError(f"holds {cell.kind}. {cell.remedy}.")
        cell = cell.text
    text = cell.strip()
    if (
        is_item
        or name in ("documents", "wrong_spans")
        or (column.field == "metadata" and column.part)
    ):
        return text
    if name in _WORD_LISTS:
        return word_list(text.casefold() if name == "documents_from" else text)
    if name == "facts" and not text.startswith("["):
        return _facts_by_line(text)
    if name in _STRUCTURES:
        return structure(str(name), text)
    if name in _NUMBERS:
        return _number(str(name), text)
    if name in _FLAGS:
        return text if truth(text) is None else truth(text)
    return text.casefold() if name in _WORDS else text


def structure(field: str, text: str) -> Any:
    """A list or object, as JSON or as Python and NumPy print it."""
    cause = "isn't a list or an object"
    if text.startswith(("[", "{")):
        try:
            return load_json(text)
        except json.JSONDecodeError as error:
            cause = (
                f"isn't valid JSON ({error.msg.removesuffix(' at')} at character {error.pos + 1})"
            )
        if (value := _python_literal(text)) is not None:
            return value
    raise RowError(f"{cause}. Write {_STRUCTURES[field]}.")


def word_list(text: str) -> list[str]:
    """Short words, bracketed and quoted or not, between commas, semicolons, bars or blanks."""
    inner = text.strip().removeprefix("[").removesuffix("]").strip()
    words = re.split(r"[,;|\n]", inner) if re.search(r"[,;|]", inner) else inner.split()
    return [word.strip().strip("\"'") for word in words]


def _python_literal(text: str) -> Any:
    try:
        tokens: list[str] = []
        previous = None
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.NL:
                continue
            # NumPy leaves out the commas, and Python would join such strings into one.
            is_next_string = token.type == previous == tokenize.STRING
            if is_next_string or (token.string == "{" and tokens[-1:] == ["}"]):
                tokens.append(",")
            tokens.append(token.string)
            previous = token.type
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(" ".join(tokens))
        return json.loads(json.dumps(value))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError, tokenize.TokenError):
        return None


def _facts_by_line(text: str) -> list[str]:
    facts = [line.strip() for line in text.split("\n") if line.strip()]
    if len(facts) == 1 and re.search(r"[|;]", text):
        raise RowError(f"could be one fact or several. Write {_STRUCTURES['facts']}.")
    return facts


def _number(name: str, text: str) -> float:
    found = _NUMBER.fullmatch(text) if len(text) < 40 else None
    if not found or (found[2] and name not in _SHARES | {"top_k_percent"}):
        raise RowError("must be a number, such as 20 or 0.5.")
    value = float(found[1].replace(",", "."))
    if name in _INTEGERS:
        if value != math.floor(value) or re.search(r"[.,]\d{3}$", text):
            raise RowError("must be a whole number, with no separator for thousands.")
        return int(value)
    return round(value / 100, 12) if found[2] and name in _SHARES else value
