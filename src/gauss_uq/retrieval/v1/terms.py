"""The numbers, names and other content words of a text, in a form that can be compared."""

import re
import unicodedata
from typing import Literal

from gauss_uq.retrieval.stop_words import V1_STOP_WORDS
from gauss_uq.text.v1_stems import v1_stem

TermKind = Literal["number", "name", "word"]
Terms = dict[str, TermKind]

WEIGHTS: dict[TermKind, float] = {"number": 2.0, "name": 1.5, "word": 1.0}

_CARDINALS = """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty"""
_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_MONTHS = "january february march april may june july august september october november december"
_SPELLINGS = {
    **{word: str(value) for value, word in enumerate(_CARDINALS.split(), 2)},
    **{word: str(value) for value, word in enumerate(_ORDINALS.split(), 2)},
    **{month[:3]: month for month in _MONTHS.split()},
}
_TOKEN = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)(?:(?:st|nd|rd|th|s)\b)?|[^\W\d_]+")
_DOTTED_INITIALS = re.compile(r"\b(?:[A-Z]\.){2,}")
_CAPITALISED_RUN = re.compile(r"\b[A-Z][a-z]+(?: (?:of |and |for |the )*[A-Z][a-z]+){1,5}")
_LONGEST_LABEL = 80  # a heading or question before a statement has capitals, but needs no match


def terms_of(sentence: str) -> Terms:
    """Each term with its kind. Words of a script without capitals, such as Chinese, give none."""
    text = _DOTTED_INITIALS.sub(lambda match: match[0].replace(".", ""), _unaccented(sentence))
    tokens = list(_TOKEN.finditer(text))
    label_end = max(text.rfind(": ", 0, _LONGEST_LABEL), text.rfind("? ", 0, _LONGEST_LABEL))
    terms: Terms = {}
    for position, token in enumerate(tokens):
        word = token[0]
        spelling = token[1] or _SPELLINGS.get(word.lower(), word.lower())
        # Any word has a capital at the start, so there only a second capital marks a name.
        is_name = word[0].isupper() and (position > 0 or _is_capitalised(tokens[1:2]))
        if spelling[0].isdigit():
            terms[_number(spelling)] = "number"
        elif spelling in V1_STOP_WORDS and not (position and word in ("May", "US", "WHO")):
            continue
        elif is_name and token.start() > label_end:
            terms[v1_stem(spelling)] = "name"
        elif word.lower() != word.upper():
            terms.setdefault(v1_stem(spelling), "word")
    return terms


def initialisms(sentence: str) -> dict[str, set[str]]:
    """The term that each long name shortens to, such as `us`, with the name's own terms."""
    return {
        v1_stem("".join(filter(str.isupper, name)).lower()): set(terms_of(name))
        for name in (run.removeprefix("The ") for run in _CAPITALISED_RUN.findall(sentence))
        if " " in name
    }


def _is_capitalised(tokens: list[re.Match[str]]) -> bool:
    return any(token[0][0].isupper() for token in tokens)


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _number(digits: str) -> str:
    whole, _, fraction = digits.replace(",", "").partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")
