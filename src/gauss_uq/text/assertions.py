"""Whether a heading, lead-in or footnote asserts something, or only names a topic."""

import re

from gauss_uq.text.words import (
    AUXILIARIES,
    FUNCTION_WORDS,
    LINKING_WORDS,
    is_topic_word,
    is_verb,
    word_set,
    words_of,
)

_NUMBER = re.compile(r"\d++(?:[.,]\d++)*+")
_COUNTED = (
    r"(?:tips|steps|ways|things|points|facts|ideas|options|reasons|examples|parts|sections|methods"
    r"|questions|takeaways|suggestions|approaches|strategies|topics|items|mistakes|highlights)"
)
# Numbers that count the answer's own parts.
_NUMBERING = re.compile(
    r"^\W{0,4}\d{1,2}(?:\.\d{1,2}){0,3}[.):]? (?=(?-i:[A-Z]))"
    r"|\b(?:step|part|chapter|section|phase|stage|option|day|week|month|year|table|figure|example"
    r"|method|approach|case|scenario|level|round|question|problem|exercise|lesson|module|unit|slide"
    r"|tip|solution|version|verse|scene|act|task|class|session|test|line|item|point|rule|equation"
    r"|top|no\.)s? #?\d{1,2}(?:\.\d{1,2})?(?: ?(?:[-–&]|and|to) ?\d{1,2})?\b|#\d{1,2}\b"
    rf"|\b\d{{1,2}}[ -](?:[\w-]{{1,20}} ){{0,2}}{_COUNTED}\b|\b\d{{1,2}}-step|\b(?:are"
    rf"|these) \d{{1,2}}\b",
    re.IGNORECASE,
)
_VALUE = re.compile(
    r"(?<![\w.-])(?:1[0-9]|20)\d\d(?![\w.]\d)|[$€£¥₹] ?\d[\d.,]*+"
    # A number after a name is part of it, as in "Windows 11", unless a unit follows.
    r"|(?:^|[(:,–—-] ?|(?<![\w'])(?:[a-z]++|Of|In|At|For|To|Under|Over|By|From|The|A|Only) )"
    r"\d[\d.,]*+(?!D\b|[A-Z]{2}\b)"
    r"|(?<![\w.])\d[\d.,]*+ ?(?:%|°|(?i:[kmc]?[gml]|mcg|[kmgt]b|ft|lbs?|mph|percent|million|billion"
    r"|(?:second|minute|hour|day|week|month|year|met[er]{2}|mile|dollar|euro)s?)\b)"
)
_DESCRIBES = re.compile(
    r"[A-Z][^:,–—]{1,60}(?:: |, | ?[–—] ?| - )(?i:(?:the |[\w ]{1,30}['’]s )?(?:capital|inventor"
    r"|founder|author|discoverer|birthplace|winner of|(?:first|only) \w+ (?:to|in|on)"
    r"|(?:larg|bigg|tall|high|long|old|small|deep|fast)est)\b)"
)
_NO_SUBJECT = word_set(
    "what how when where who whom whose which that if whether why you we i here there to things"
)
_PLURAL_VERBS = word_set(
    "go cause cure need depend contain require cost take come make vary apply lead live eat "
    "prevent reduce increase expire last kill"
)
_EMPTY = FUNCTION_WORDS | {"not"}
_LINKS = word_set("is are was were isn't aren't wasn't weren't")
_ARTICLES = word_set("a an the")
_POINTS_AHEAD = word_set("following follows below these include includes including")
_WHY = re.compile(r"\bwhy (?!(?:it|this|that|they|these|is|are|do|does|not)\b)(.+)", re.IGNORECASE)
_JUDGED = (
    r"(?:(?:un)?safe|free|harmless|harmful|dangerous|(?:non-?)?toxic|fatal|(?:in)?effective"
    r"|(?:il)?legal|(?:un)?suitable|(?:un)?available|(?:in)?compatible|(?:in)?eligible|(?:in)?valid"
    r"|(?:non-?)?refundable|approved|banned|allowed|permitted|prohibited|contraindicated|exempt"
    r"|covered|included|required|recommended|mandatory|guaranteed|waived|addictive|waterproof)"
)
_DEGREE = r"(?:(?:not|never|always|also|now|\w{2,12}ly|100%|fda)[ -]){0,2}"
# A verdict has no subject or verb. Before a noun, as in "Free Speech", the word names a topic.
_VERDICT = re.compile(
    rf"{_DEGREE}{_JUDGED}(?: (?:and|or) {_JUDGED})? (?:in|for|during|with|without|to|on|at|by|after"
    r"|before|while|when|until|under|from|of|against) (?!(?:this|the following|these)\b)\w"
    rf"|{_DEGREE}(?:(?:un)?safe|harmless|non-?\w{{4,12}}(?:able|ic|ive)|\w{{2,12}}-free)"
    rf"(?: and {_JUDGED})?[.!]?$|(?:not|never|\w{{2,12}}ly|100%|fda)[ -]{_JUDGED}[.!]?$"
    r"|(?:no|zero) (?!(?:matter|problem|worries|longer|further|more|one)\b)[^\W\d][^:]*+$"
    r"|no longer \w|(?:free|unlimited) (?:shipping|delivery|returns|cancell?ation|parking|entry"
    r"|admission|refills|upgrades?|wi-?fi|breakfast|storage|data)(?:[.!]?$| (?:on|for|with|in) \w)",
    re.IGNORECASE,
)
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_CELL_VALUE = re.compile(
    r"(?:(?:about|around|up to|from|over|under|within|by|approx\.|usd|eur|gbp) |[~≈<>≤≥+−-] ?)?"
    rf"(?:(?:[a-z]{{0,2}}[$€£¥₹] ?)?\d(?!(?-i:[DG])\b)|{_MONTH} \d)",
    re.IGNORECASE,
)
# A period may as well name a column of figures, as in "Country | 2024".
_PERIOD = re.compile(
    rf"(?:{_MONTH} )?(?:1\d|20)\d\d(?:[-–/]\d{{2,4}})?(?P<name> \(?[a-z].*)?|{_MONTH}",
    re.IGNORECASE,
)
_DATED = re.compile(
    r"\b(?:\w{2,15}ed|born|built|due|date|year|deadline|since|starts?|ends?|expires|expiry|opens"
    r"|birth|death|release|launch|month)\b",
    re.IGNORECASE,
)
_NAMES_COLUMN = re.compile(
    r"(?:feature|metric|item|attribute|property|category|aspect|spec|nutrient)s?|"
    r"|.*\b(?:plan|tier|model|option)|1st\b.*",
    re.IGNORECASE,
)


def is_data_header(cells: list[str]) -> bool:
    """True for "Fee | $60", the first row of a table that has no column names."""
    if len(cells) != 2:
        return False
    label, value = (cell[:80] for cell in cells)
    if _NAMES_COLUMN.fullmatch(label) and not value.startswith(tuple("$€£¥₹")):
        return False
    if period := _PERIOD.fullmatch(value):
        return bool(_DATED.search(label)) and not period["name"]
    if _CELL_VALUE.match(value):
        return bool(label) and not re.search(r"\b(?:plan|tier|model|option)$", value, re.IGNORECASE)
    period = _PERIOD.fullmatch(label)
    return bool(value and _CELL_VALUE.match(label) and not (period and period["name"]))


def title_asserts(title: str, query: str | None) -> bool:
    """True for "The Eiffel Tower (1925)" and "Aspirin Is Safe", but not for "Step 2: Setup"."""
    if why := _WHY.search(title):
        return states(why[1]) or has_value(title, query)
    if states(title) or has_value(title, query) or _DESCRIBES.match(title):
        return True
    # Before a colon, "Safe for dogs" only labels its list.
    return bool(_VERDICT.match(title)) and not title.endswith((":", "："))


def has_value(title: str, query: str | None) -> bool:
    """Whether it gives a date or an amount of its own. One from the query is only the topic."""
    asked = set(_NUMBER.findall(query or ""))
    values = _VALUE.findall(_NUMBERING.sub("#", title))
    return any(not asked.issuperset(_NUMBER.findall(value)) for value in values)


def states(text: str) -> bool:
    """Whether the text has a subject, a verb and more, in any case. Stricter than `is_clause`."""
    written = words_of(text.rstrip(":： ").rpartition(": ")[2])
    words = [word.lower() for word in written]
    if len(words) < 3 or words[-1] in AUXILIARIES | LINKING_WORDS or _POINTS_AHEAD & set(words):
        return False
    for index, word in enumerate(words[1:-1], 1):
        before, after = words[index - 1], words[index + 1]
        if before in _NO_SUBJECT:
            return False
        if before in LINKING_WORDS or before.endswith("ly") or is_topic_word(before):
            continue
        if word in AUXILIARIES:
            said = [w for w in words[index + 1 :] if not (is_topic_word(w) or w in _EMPTY)]
            # "Dogs should not eat:" is finished by its list.
            return len(said) > (word not in _LINKS and text.endswith(":"))
        if word in _PLURAL_VERBS and before.endswith("s") and after not in ("of", "and", "for"):
            return True
        if is_verb(word) and _has_object(word, written[index + 1 :]):
            return True
    return False


def _has_object(verb: str, rest: list[str]) -> bool:
    """Tells "Bell invented the radio" from "Topics covered in class" and "Drug costs by age"."""
    first = rest[0].lower()
    if first in _ARTICLES:
        return True
    if first in ("in", "on", "at") and len(rest) > 1:
        return verb in ("died", "lies", "stands", "lives", "lived", "began", "sank", "boils")
    return verb.endswith("s") and not (first in FUNCTION_WORDS or is_topic_word(first))
