"""Comparing lines of code, apart from the names and strings that their authors chose."""

import keyword
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from gauss_uq.text.values.context import word_set
from gauss_uq.text.values.words import (
    CommandMatch,
    Difference,
    Word,
    is_near_miss,
    is_placeholder,
    is_quoted_whole,
)

_TYPES = word_set("int float str bool string list dict set tuple")
_KEYWORDS = frozenset(word.lower() for word in keyword.kwlist) | word_set(
    "const let var function new null undefined typeof instanceof of throw catch switch case "
    "static public private void select where group order by having join inner left right outer "
    "full cross on distinct limit offset asc desc union all insert into values update delete "
    "create alter drop table truncate like between exists"
)
_DECLARATIONS = word_set("def function class fn func as")
_OPTIONAL = word_set("as inner outer asc const let var return")
_OPERATORS = {
    "comparison": word_set("== === != !== < <= > >="),
    "arithmetic": word_set("+ - * / // % ** ^ += -= *= /= ++ --"),
    "logic": word_set("&& || & | ?? << >> ! ~"),
}
_SPELLINGS = {"<>": "!=", "×": "*", "÷": "/", "−": "-", "≤": "<=", "≥": ">="}
_WEIGHTS = {"call": 1.0, "parameter": 1.0, "keyword": 0.7, "number": 0.5}
_WEIGHTS |= dict.fromkeys(_OPERATORS, 0.2)
_NAME, _STRING = "<name>", "<string>"


class _Token(NamedTuple):
    word: Word
    key: str
    role: str  # Only tokens of one role can be rivals. A "free" one is the author's choice.
    parameter: str = ""  # the keyword argument whose value this is


def compare_code(claimed: Sequence[Word], found: Sequence[Word], text: str) -> CommandMatch | None:
    """`text` is the line or sentence that has the words `found`."""
    own, other = _tokens(claimed), _tokens(found)
    spelled, other_spelled = [_spelled(t) for t in own], [_spelled(t) for t in other]
    match = _compare(own, other)
    if _in_any_order(own) == _in_any_order(other) and any(t.role != "punctuation" for t in own):
        return CommandMatch(1.0, (), is_same=True)
    if match is None or match.differences:
        return match
    # A sentence may go on about a field, as in "Delivery: 5 to 7 days."
    is_field = len(own) > 1 and own[1].key == ":"
    for start in range(len(other) - len(own) + 1):
        end = start + len(own)
        places = [i for i, word in enumerate(spelled) if word != other_spelled[start + i]]
        if len(places) > 1 or not is_quoted_whole(text, found[:start], found[end:]):
            continue
        if is_field and len(other) > len(own):
            continue
        if not places:
            return CommandMatch(1.0, (), is_same=True)
        word, rival = claimed[places[0]], found[start + places[0]]
        if _is_given(own, places[0]) and not any(is_placeholder(w.text) for w in (word, rival)):
            change = (Difference(word.span, rival.text),)
            if is_near_miss(word.text, rival.text):
                return CommandMatch(match.similarity, change)
            match = CommandMatch(match.similarity, (), swaps=change)
    return match


def _spelled(token: _Token) -> tuple[str, bool]:
    return (token.word.text if token.role == "free" else token.key), token.word.quoted


def _in_any_order(tokens: list[_Token]) -> list[list[tuple[str, bool]]]:
    """The tokens, with each run of simple keyword arguments sorted."""
    groups: list[list[tuple[str, bool]]] = []
    i = 0
    while i < len(tokens):
        run = []
        while tokens[i].role == "parameter" and i + 3 < len(tokens):
            if tokens[i + 3].key not in (",", ")"):
                break
            run.append([_spelled(token) for token in tokens[i : i + 3]])
            i += 3
            if tokens[i].key == ")" or i + 1 == len(tokens):
                break
            i += 1
        groups += [*sorted(run), [_spelled(tokens[i])]]
        i += 1
    return groups


def _is_given(tokens: list[_Token], i: int) -> bool:
    """Whether a word names something outside the code, unlike a variable or a message."""
    word, before = tokens[i].word, tokens[i - 1].key if i else ""
    if word.quoted:
        return " " not in word.text and not any(t.key in ("print", "log") for t in tokens)
    is_setting = i == 2 and before == ":"
    return before in (".", "from", "into", "update", "table", "join") or is_setting


def _compare(own: list[_Token], other: list[_Token]) -> CommandMatch | None:
    pairs = dict(_align(own, other))
    if not pairs:
        return None
    # Keyword arguments come in any order, so they are paired by name.
    named = {t.parameter or f"{t.key}=": j for j, t in enumerate(other) if _is_named(t)}
    for i, token in enumerate(own):
        if _is_named(token) and (name := token.parameter or f"{token.key}=") in named:
            pairs[i] = named[name]
    differences = []
    evidence = 0.0
    for i, token in enumerate(own):
        rival = other[pairs[i]] if i in pairs else None
        if rival and rival.key == token.key:
            same_name = token.role == "free" and token.word.text == rival.word.text
            evidence += 1.0 if same_name else _WEIGHTS.get(token.role, 0.0)
        elif token.role in ("free", "punctuation") or (rival and rival.role == "free"):
            continue
        elif rival or token.key not in _OPTIONAL:
            differences.append(Difference(token.word.span, rival.word.text if rival else None))
    replaced = sum(difference.expected is not None for difference in differences)
    share = (len(pairs) - replaced / 2) / len(own)
    # A sentence can hold a line's words far apart, and `print(x)` has the shape of `len(y)`.
    scattered = max(pairs.values()) - min(pairs.values()) + 1 > 1.5 * len(pairs) + 4
    syntax = any(own[i].role in ("punctuation", "keyword", *_OPERATORS) for i in pairs)
    weak = evidence < max(1.0, len(differences)) or (replaced > 2 and share < 0.85)
    if share < 0.6 or scattered or weak or not syntax:
        return None
    return CommandMatch(share, tuple(differences))


def _is_named(token: _Token) -> bool:
    return token.role == "parameter" or bool(token.parameter)


def _align(own: list[_Token], other: list[_Token]) -> Iterator[tuple[int, int]]:
    """Pairs of tokens that are the same, or that fill the same place."""
    roles, other_roles = [token.role for token in own], [token.role for token in other]
    places = [k for k in range(len(other)) if other_roles[k : k + len(own)] == roles]
    if places:  # One shape: words are paired by place, so swapped ones differ.
        k = max(
            places, key=lambda k: sum(a.key == b.key for a, b in zip(own, other[k:], strict=False))
        )
        yield from ((i, k + i) for i in range(len(own)))
        return
    matcher = SequenceMatcher(None, [t.key for t in own], [t.key for t in other], autojunk=False)
    for tag, i, j, start, end in matcher.get_opcodes():
        # What lies before or after the counterpart may be prose, so only the nearest words count.
        if i == 0 and tag == "replace":
            start = max(start, end - j)
        elif j == len(own):
            end = min(end, start + j - i)
        if j - i == end - start:
            indices = zip(range(i, j), range(start, end), strict=True)
            yield from ((a, b) for a, b in indices if own[a].role == other[b].role)


def _tokens(words: Sequence[Word]) -> list[_Token]:
    texts = ["", *("" if word.quoted else word.text for word in words), ""]
    tokens: list[_Token] = []
    depth = 0
    for before, word, after in zip(texts, words, texts[2:], strict=False):
        depth += 0 if word.quoted else (word.text == "(") - (word.text == ")")
        is_value = before == "=" and len(tokens) > 1 and tokens[-2].role == "parameter"
        key, role = _classify(before, word, after, in_call=depth > 0)
        tokens.append(_Token(word, key, role, tokens[-2].key if is_value else ""))
    return tokens


def _classify(before: str, word: Word, after: str, *, in_call: bool) -> tuple[str, str]:
    text = _SPELLINGS.get(word.text, word.text)
    if word.quoted:
        is_mode = re.fullmatch(r"[rwax][bt]?\+?", text) and before in (",", "=") and in_call
        return (text, "mode") if is_mode else (_STRING, "free")
    if text[0].isdecimal():
        plain = re.fullmatch(r"\d{1,15}(?:\.\d+)?(?:e-?\d+)?", text := text.replace("_", ""))
        return (repr(float(text)) if plain else text), "number"
    if not re.match(r"[$@]?\w", text):
        return text, next((r for r, signs in _OPERATORS.items() if text in signs), "punctuation")
    if before.lower() in _DECLARATIONS:
        return _NAME, "free"
    if in_call and after == "=":
        return text, "parameter"
    is_word = text.lower() in _KEYWORDS or (text in _TYPES and after != "(")
    if is_word and before != "." and after not in ("=", "."):
        return text.lower(), "keyword"
    if after == "(" or before == "import":
        return (text.lower() if text.isupper() else text), "call"
    return _NAME, "free"
