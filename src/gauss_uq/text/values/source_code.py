"""Comparing lines of code, apart from the names and strings that their authors chose."""

import keyword
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from gauss_uq.text.values.context import word_set
from gauss_uq.text.values.words import CommandMatch, Difference, Word

_KEYWORDS = frozenset(word.lower() for word in keyword.kwlist) | word_set(
    "const let var function new null undefined typeof instanceof of throw catch this switch case "
    "static public private void int float str bool string list dict set tuple "
    "select where group order by having join inner left right outer full cross on distinct limit "
    "offset asc desc union all insert into values update delete create alter drop table truncate "
    "like between exists"
)
_DECLARATIONS = word_set("def function class fn func as")
_PUNCTUATION = word_set("( ) [ ] { } , . : ;")
_OPTIONAL = word_set("as inner outer asc const let var")
_NAME, _STRING = "<name>", "<string>"


class _Token(NamedTuple):
    word: Word
    key: str
    role: str  # call, keyword, number, operator, punctuation or free


def compare_code(claimed: Sequence[Word], found: Sequence[Word]) -> CommandMatch | None:
    own, other = _tokens(claimed), _tokens(found)
    matcher = SequenceMatcher(None, [t.key for t in own], [t.key for t in other], autojunk=False)
    differences: list[Difference] = []
    agreed = evidence = 0.0
    for tag, i, j, start, end in matcher.get_opcodes():
        if tag == "equal":
            for a, b in zip(own[i:j], other[start:end], strict=True):
                agreed += 1
                evidence += _evidence(a, b)
            continue
        # Words before and after the counterpart may be prose, so only the nearest are rivals.
        rivals = other[start:end]
        if i == 0:
            rivals = rivals[-(j - i) :]
        elif j == len(own):
            rivals = rivals[: j - i]
        for token in own[i:j]:
            rival = next((r for r in rivals if r.role == token.role), None)
            if rival:
                rivals.remove(rival)
                agreed += 0.5
            if token.role not in ("free", "punctuation") and (rival or token.key not in _OPTIONAL):
                differences.append(Difference(token.word.span, rival.word.text if rival else None))
    share = agreed / len(own)
    replaced = sum(difference.expected is not None for difference in differences)
    # Shape alone makes no counterpart: `print(x)` is no rival of `len(y)`.
    if share < 0.6 or evidence < max(1.0, replaced) or (replaced > 2 and share < 0.85):
        return None
    return CommandMatch(
        share * min(1.0, 0.8 + evidence / 20) if differences else share, tuple(differences)
    )


def _evidence(a: _Token, b: _Token) -> float:
    """How much an aligned pair shows that the two lines do the same job."""
    if a.role == "free":
        return 1.0 if a.word.text == b.word.text else 0.0
    return {"call": 1.0, "keyword": 0.7, "number": 0.5, "operator": 0.2}.get(a.role, 0.0)


def _tokens(words: Sequence[Word]) -> list[_Token]:
    texts = ["", *("" if word.quoted else word.text for word in words), ""]
    tokens, depth = [], 0
    for before, word, after in zip(texts, words, texts[2:], strict=False):
        text = word.text
        depth += 0 if word.quoted else (text == "(") - (text == ")")
        if word.quoted:
            is_mode = re.fullmatch(r"[rwax][bt]?\+?", text) and before in (",", "=")
            key, role = (text, "mode") if is_mode else (_STRING, "free")
        elif text[0].isdigit():
            key, role = re.sub(r"\.0+$", "", text.replace("_", "")), "number"
        elif text in _PUNCTUATION:
            key, role = text, "punctuation"
        elif not re.match(r"[$@]?\w", text):
            key, role = {"<>": "!="}.get(text, text), "operator"
        elif before.lower() in _DECLARATIONS:
            key, role = _NAME, "free"
        elif text.lower() in _KEYWORDS and before != "." and after != "=":
            is_call = after == "(" and text in (
                "int",
                "float",
                "str",
                "bool",
                "list",
                "dict",
                "set",
                "tuple",
            )
            key, role = text.lower(), "call" if is_call else "keyword"
        elif after == "(" or (depth > 0 and after == "=") or before == "import":
            key, role = text.lower() if text.isupper() else text, "call"
        else:
            key, role = _NAME, "free"
        tokens.append(_Token(word, key, role))
    return tokens
