"""A support agent's phrases that state nothing. Scoring version 1 takes them for claims."""

import re

_WORDS = r"[a-z'’]+(?: [a-z'’]+){0,3}"
_COURTESY = re.compile(
    rf"(?:(?:hello|hi|hey)(?: there)?,? (?:and )?)?welcome(?: back)?(?: to {_WORDS})?"
    r"|you(?: are|['’]re) (?:very |most |so )?welcome|(?:no|not a) problem(?: at all)?"
    rf"|(?:(?:to|before i) {_WORDS}, )?(?:i|we)(?: will| would| just|['’]ll|['’]d)? need "
    r"(?:your|a few|some|a (?:bit|little)|more)(?: [a-z]+){0,2} "
    rf"(?:number|name|email|address|details|information|id)(?: first| to {_WORDS})?",
    re.IGNORECASE,
)


def is_courtesy(text: str) -> bool:
    """Whether all of it is a welcome, a reply to thanks, or a request for the reader's details."""
    return bool(_COURTESY.fullmatch(text.rstrip(".! ")))
