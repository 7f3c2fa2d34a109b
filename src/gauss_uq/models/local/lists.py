"""Cutting from a premise the list items that don't bear on a fact.

A small model loses "producer" in "a singer, dancer, model, producer and writer", and often calls
the fact contradicted. Only bare items go: a clause or a hedge may be what denies the fact.
"""

import re
from collections.abc import Callable

from gauss_uq.models.local.terms import FUNCTION_WORDS, Terms, terms_of

_BRACKETED_FIGURES = re.compile(r" \((?=[^()]{0,60}\d)[^()]{1,60}\)")
# Not the comma of "May 4, 1900", nor anything inside brackets.
_JOINT = re.compile(r"\([^()]{0,200}\)|(?P<joint>[,;] (?!\d{4}\b)(?:and )?| and )")
_COMMA_IN_QUOTES = re.compile(r",([\"”]) ")
_LIMITS = re.compile(
    r"(?i:\b(?:not|no|never|cannot|none|neither|nor|or|without|except|but|if|unless|though"
    r"|although|however|only|sole|solely|just|alone|single|one|exclusively|entirely)\b)|n['’]t"
)
_CLAUSE_OR_HEDGE = re.compile(
    r"\b(?:which|who|whom|whose|that|where|when|while|is|was|are|were|has|had|have|he|she|it|they"
    r"|this|perhaps|maybe|false|myth|wrong|untrue|[a-z]+ed|[a-z]+ly)\b"
    r"|^(?:in|on|at|to|by|for|from|with|alongside|as|including|according|after|before|until)\b"
)
_PLAIN_WORD = re.compile(r"\b[a-z][\w-]*")
_MOST_PLAIN_WORDS = 3
_LONGEST_SENTENCE = 2000


def without_other_items(sentence: str, fact: str, terms: Terms) -> str:
    """The sentence, less the items and bracketed dates that have none of the fact's terms.

    Call it only for a premise that has all of them. Otherwise any item may be the one that differs.
    """
    if len(sentence) > _LONGEST_SENTENCE or _LIMITS.search(fact):
        return sentence

    def is_named(item: str) -> bool:
        return not terms.keys().isdisjoint(terms_of(item))

    def is_spare(item: str) -> bool:
        # The fact's number may belong to another item, and then this one shows it.
        has_rival = "number" in terms.values() and "number" in terms_of(item).values()
        return _is_bare(item) and not (is_named(item) or has_rival)

    undated = _BRACKETED_FIGURES.sub(lambda aside: "" if is_spare(aside[0]) else aside[0], sentence)
    shorter = spaced = _COMMA_IN_QUOTES.sub(r"\1, ", undated)
    for start, end, items in _lists(spaced):
        # "Several films" names no item, and needs them all.
        if any(map(is_named, items)):
            shorter = _cut(shorter, start, end, items, is_spare)
    return undated if shorter == spaced else shorter


def _cut(
    sentence: str, start: int, end: int, items: list[str], is_spare: Callable[[str], bool]
) -> str:
    kept = [item for item in items[:-1] if not is_spare(item)]
    # Whatever follows a list may be about its last item.
    if kept and end == len(sentence) and is_spare(items[-1]):
        kept[-1] += "."
    elif len(kept) + 1 < len(items):
        kept.append(items[-1])
    else:
        return sentence
    return ", ".join([sentence[:start], *kept[:-1]]) + f" and {kept[-1]}" + sentence[end:]


def _lists(sentence: str) -> list[tuple[int, int, list[str]]]:
    """The span and items of each list, the last list first.

    A list's first item is left out, since nothing shows where it starts.
    """
    lists: list[tuple[int, int, list[str]]] = []
    end = len(sentence)
    for joint in reversed([found for found in _JOINT.finditer(sentence) if found["joint"]]):
        item = sentence[joint.end() : end]
        if joint[0].endswith("and "):
            lists.append((joint.start(), end, [item]))
        elif lists and lists[-1][0] == end and _is_bare(item):
            lists[-1] = (joint.start(), lists[-1][1], [item, *lists[-1][2]])
        end = joint.start()
    return lists


def _is_bare(item: str) -> bool:
    plain = [word for word in _PLAIN_WORD.findall(item) if word not in FUNCTION_WORDS]
    is_short = len(plain) <= _MOST_PLAIN_WORDS
    return is_short and not (_LIMITS.search(item) or _CLAUSE_OR_HEDGE.search(item))
