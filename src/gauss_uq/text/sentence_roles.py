"""What a sentence does: claim, refuse, introduce, or only chat.

A claim that is mistaken for chat goes unscored and passes the filter, so each pattern here
is narrow, and whatever matches none is a claim.
"""

import re
from enum import Enum, auto
from itertools import dropwhile

from gauss_uq.text.abstentions import abstention_end
from gauss_uq.text.assertions import states
from gauss_uq.text.boilerplate import is_boilerplate, is_empty_lead_in
from gauss_uq.text.refusals import expand_contractions, is_title_case, refuses
from gauss_uq.text.small_talk import CHAT, OPENER, PRESENTS
from gauss_uq.text.words import (
    AUXILIARIES,
    FUNCTION_WORDS,
    LINKING_WORDS,
    count_verbs,
    has_digit,
    has_word,
    is_clause,
    is_verb,
    length_in_words,
    word_set,
    words_of,
)


class Role(Enum):
    CLAIM = auto()
    REFUSAL = auto()
    CHAT = auto()
    # A heading, lead-in, table header or parent item: it belongs to what follows it.
    TITLE = auto()
    # Code, or an entry in a list of sources.
    CODE_OR_SOURCE = auto()
    # A list's number that Markdown doesn't take for one, as in "**1. Keep records.**".
    NUMBER = auto()


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_CLAUSE_BREAK = _pattern(
    r",? (?:but|although|though|however|except that|other than that|beyond the fact that|only that)"
    r"\b,? |[;:—–] ?(?:however, )?| - |，(?:但是?|不过)|，(?=[他她])|(?<=ません)が、"
    r"|, (?:pero|aunque|mais|aber|jedoch|doch|mas|porém|ma|però|но|однако|хотя) "
    r"|, yet |,(?= (?:probably|maybe|perhaps|possibly) )|,? (?:लेकिन|मगर|परंतु) |،? و?لكن\w{0,2} "
    r"|(?P<weak>, (?:and |so |as |since )?| (?:because|since) )"
    r"|(?P<weakest> and (?=(?:the|it|its|your) ))"
)
_SUBORDINATES = _pattern(r"\b(?:if|that|whether|how|when|why|what|between|hope|hear)\b")
_SUBJECT = re.compile(r"(?:I|he|she|it|they|his|her|its|their|the|your|our|[A-Z][\w']+) ")
_RELATIVE_CLAUSE = r", (?:who|which|whose|born) |\(\D{0,20}\d{4}"
_ASIDE = re.compile(r", (?:who|which|whose|where|an?|the|born|\w{2,15}ed) |\(\D{0,20}\d{4}")
_FIGURE = r"\d(?!\d? (?:key |main )?(?:tips|parts|steps|points|facts|ideas|options|sections))"
# A figure after one of these is only the topic of an offer.
_OFFER = (
    r"(?i:\D{0,200}\b(?:if you(?:['’]d| would)? (?:want|like|need|have|are interested)|can also"
    r"|help you|assistant|(?:more|questions?|details) (?:on|about))\b)"
)
_ADDRESS = r"https?://|www\.|\w@\w|\d{3}[ -]\d{3,4}\b"
_AMOUNT = r"[$€£%]|\d ?(?:mg|mcg|ml|g|units|tablets|dollars|euros)\b|\bwithin \d"
_EMBEDDED_CLAIM = {
    Role.REFUSAL: re.compile(
        rf"{_RELATIVE_CLAUSE}|\((?:it|he|she|they|about|around|roughly|probably) "
        r"|\b(?:beyond|other than|except(?: for)?|a(?:part|side) from|besides) "
        r"(?:(?:his|her|its|their) (?!name)|being )"
        r"|\b(?:give|offer|provide) (?:you )?(?:an? (?:\w{2,12} )?(?:refund|discount|replacement)"
        r"|refunds|discounts)\b(?! (?:date|amount|estimate|status|code))"
    ),
    Role.CHAT: re.compile(
        rf"{_RELATIVE_CLAUSE}|(?:ed|built|born) in \d{{4}}|\b(?:remember|note) that |{_AMOUNT}"
        rf"|{_ADDRESS}|\band (?:remember|don['’]t forget|make sure|be sure|never|always|bring"
        rf"|avoid) "
        r"|, and (?:your|our|the) \w{2,15} \w{2,15}s \w|\bentitled to\b|\byour free "
        r"|\bcan (?:confirm|tell you that) "
        rf"|^(?!{_OFFER}).{{0,300}}?(?:{_FIGURE}|[a-z] [A-Z]\w{{1,20}}, (?:the|an?(?! AI)"
        r"|[A-Z]\w{1,20}['’]s) )"
    ),
    Role.TITLE: _ASIDE,
}
_INVITATION = _pattern(r"\b(?:let (?:me|us) know|tell me if|feel free|hesitate to|just ask)\b")
# What an invitation asserts on the side: a reason, a perk, or a clause about what it offers.
_IN_INVITATION = _pattern(
    r"(?:\b(?:because|given that|now that|seeing as|in which case|even though|otherwise)|, (?:as"
    r"|since)|\bsince(?= \w{2,15}(?: \w{2,15})? (?:is|are|has|have)\b)),? (?!(?:i|of|needed|always"
    r"|well|let|just|please|feel|have|enjoy|good|happy)\b|(?:that|this|it) (?:\w{2,5} )?helps?\b)"
    r"\w\S{0,30} \w|\b(?:the|an?|our) (?:free|complimentary|discounted|unlimited|guaranteed) "
    r"(?!moment|minute|time|day|hour|slot|alternative|option|tool)\w"
    r"|\b(?:want|like|need|use|claim|activate|add|book|about) (?:the|your|our) "
    r"(?:[\w-]{1,20} ){1,3}"
    r"(?:(?:that|which) (?:comes?|includes?|covers?|costs?|expires?|ends?|ships?|cures?|lasts?"
    r"|(?:is|are) (?:included|free|covered|waived))|(?:included|bundled) (?:in|with)"
    r"|(?:that )?you (?:qualify for|are owed|get with))\b"
)
_TELLS = re.compile(
    r"\b(?:(?:know|mention|add|say|point out|remind you|aware) that|(?:explain|show you|see) why) "
)
_NAMES_A_WORK = _pattern(
    r"\b(?:is|was) (?:an?|the) (?:\S{1,20} ){0,3}(?:song|single|album|film|book)"
)
_HIDDEN_CLAIM = _pattern(
    r"(?:(?:did|do) you (?:know|reali[sz]e)|(?:can|would) you believe|(?:are|were) you aware"
    r"|have you heard(?= that)|isn['’]t it \w{2,15}(?= that)),? (?:that )?(?!it\?|that\?"
    r"|this\?)(?!what|who|when|where|why|how|if|whether|any|about|of|more"
    r"|the name|his |her |their |which)(?P<asked>.+)[?]"
    r"|(?P<tagged>.+), (?:right|correct|(?:is|was|are|were|does|did)n['’]t \w{2,5})\?"
)
_QUESTION_ASIDE = re.compile(r", (?:who|which) (?:is|was|has|had|\w{2,15}ed) [^?]|\(\D{0,20}\d{4}")
_BEFORE_QUESTION = re.compile(r"[,;:] (?:(?:so|but|and) )?|\s?[—–]\s?| - |\.{3} ?|… ?")
_TAKEN_AS_GIVEN = _pattern(r"(?:since|because|as|given(?: that)?|now that) (?!you)")
_SUPPOSES = _pattern(r"(?:if|when|once|suppose|assuming|say|imagine|before|after|to|i|you|so)\b")
_ASKS_THE_USER = _pattern(
    r"\b(?:(?:(?:(?:could|can) you|if you (?:can|could))(?: please)?|please) (?:provide|tell me"
    r"|share|clarify|specify|give me)|let me know|would you like|i (?:can|could) (?:also )?help)\b"
)
_QUESTION_WORDS = AUXILIARIES | word_set(
    "what what's who who's whom whose when where why how how's which shall want need any anything"
)
_GUESSES = word_set("maybe perhaps possibly probably")
_POINTS_AHEAD = _pattern(r"\b(?:following|follows|below|here|these|includ(?:e|es|ing|ed))\b")
_LACKS_OBJECT = _pattern(r"\b(?:should|must|can|cannot|may)(?:n['’]t| not| never)? \w{2,12}$")
_VAGUE_COUNT = _pattern(r"\b(?:several|some|many|various|a few|a number of|multiple|numerous)\b")
_FILLERS = FUNCTION_WORDS | word_set("best well most famous notable due such like mainly up")
_LIST_SIZE = _pattern(r"\b(?:top|are|following|these) \d{1,2}\b|^\d{1,2}[.)]? |^(?:step|part) \d+")
_DECORATION = re.compile(r"[^\w\"'“‘«(\[$€£<>≤≥~≈+−.#-]*+")
# Openers that one sentence may stack before the rest is simply taken as a claim.
_MOST_OPENERS = 6
_LONGEST_TALK = 300


def read_sentence(sentence: str) -> tuple[Role, str]:
    """A sentence's role and, for a claim, its text without a greeting or hedge in front."""
    role, rest = Role.CHAT, sentence
    for _ in range(_MOST_OPENERS):
        bare = undecorated(rest)
        if not has_word(bare):
            return role, sentence
        opener = OPENER.match(bare)
        # In "Based on the context, it isn't stated", the opener is what names the source.
        if opener and not (
            _starts_a_name(bare, opener.end()) or abstention_end(expand_contractions(bare))
        ):
            rest = bare[opener.end() :]
            continue
        if hidden := _HIDDEN_CLAIM.fullmatch(bare):
            return Role.CLAIM, capitalised(hidden["asked"] or hidden["tagged"]) + "."
        found = _role_of_opening(bare)
        if len(bare) < _LONGEST_TALK and is_boilerplate(expand_contractions(bare)):
            return (found if found is Role.REFUSAL else role), sentence
        if found is Role.CLAIM:
            break
        role = role if role is Role.REFUSAL else found
        if _is_question(bare) and found is Role.CHAT:
            if stated := _before_question(bare):
                return Role.CLAIM, capitalised(stated) + "."
            if _QUESTION_ASIDE.search(bare):
                break
            return role, sentence
        if (start := _next_clause(bare)) is None:
            if _EMBEDDED_CLAIM[found].search(bare) or _NAMES_A_WORK.search(bare):
                break
            if found is Role.CHAT and _INVITATION.search(bare) and _IN_INVITATION.search(bare):
                break
            if found is Role.CHAT and (told := _TELLS.search(bare)) and states(bare[told.end() :]):
                break
            return role, sentence
        rest = bare[start:].lstrip()
    return Role.CLAIM, sentence if rest is sentence else capitalised(rest)


def has_refusal(sentence: str) -> bool:
    """Whether a sentence starts by refusing, whatever it goes on to say."""
    rest = undecorated(sentence)
    for _ in range(_MOST_OPENERS):
        if opener := OPENER.match(rest):
            rest = rest[opener.end() :]
    return refuses(rest)


def asks_for_details(lead_in: str) -> bool:
    """Whether a list's lead-in asks the user for something, or offers further help."""
    return bool(_ASKS_THE_USER.search(expand_contractions(lead_in)))


def undecorated(text: str) -> str:
    """The text without the emoji or arrows in front of it."""
    found = _DECORATION.match(text)
    return text[found.end() :] if found else text


def lead_in_claims(text: str) -> bool:
    """Whether a line that ends in a colon says something that its list doesn't."""
    body = text.rstrip(":： ")
    words = words_of(body)
    if not words or is_empty_lead_in(expand_contractions(body)):
        return False
    verbs = count_verbs(body)
    if _ASIDE.search(body) or (verbs and has_digit(_LIST_SIZE.sub("", body))):
        return True
    if verbs == 1 and _LACKS_OBJECT.search(body[-40:]):
        return False
    dangles = words[-1].lower() in LINKING_WORDS | AUXILIARIES
    if dangles or _POINTS_AHEAD.search(body) or _VAGUE_COUNT.search(body):
        return verbs > 1 or length_in_words(body) > 14 or _says_more(body)
    return (is_clause(body) and len(words) > 3) or length_in_words(body) > 8


def _says_more(lead_in: str) -> bool:
    """True for "Sydney is the capital for several reasons", but not for "Sydney has several"."""
    head = _VAGUE_COUNT.split(_POINTS_AHEAD.split(lead_in)[0])[0]
    words = words_of(head)
    if not words or words[0].lower() in ("you", "to", "let's", "we"):
        return False
    predicate = dropwhile(lambda word: not is_verb(word), words[1:])
    return any(not is_verb(word) and word not in _FILLERS for word in predicate)


def _role_of_opening(text: str) -> Role:
    if refuses(text):
        return Role.REFUSAL
    expanded = expand_contractions(text)
    found = CHAT.match(expanded) or PRESENTS.match(expanded)
    if found and not is_title_case(found[0].removeprefix("I am ").partition(",")[0]):
        return Role.TITLE if found.re is PRESENTS else Role.CHAT
    return Role.CHAT if _is_question(text) else Role.CLAIM


def _is_question(text: str) -> bool:
    """A sentence that ends in a quoted question or title is not one."""
    ending = text[-12:]
    while ending and not ending[-1].isalnum() and ending[-1] not in "?？؟\"'”’»)」":
        ending = ending[:-1]
    if not ending.endswith(("?", "？", "؟")):
        return False
    words = words_of(text)
    if len(words) > 1 and words[0].lower() in _GUESSES and not words[1].islower():
        return False
    if not words or words[0].lower() in _QUESTION_WORDS or ending[-1] != "?" or "¿" in text:
        return True
    if any(word in ("you", "your") for word in words):
        return True
    last_part = words_of(text.rpartition(",")[2])
    if last_part and last_part[0] in _QUESTION_WORDS and not has_digit(text):
        return True
    asks = len(words) > 1 and words[1] in _QUESTION_WORDS - AUXILIARIES
    return asks or not (is_clause(text) or has_digit(text))


def _before_question(text: str) -> str:
    """The statement in "It opened in 1925 - would you like to know more?", if there is one."""
    given = _TAKEN_AS_GIVEN.match(text)
    text = text[given.end() :] if given else text
    first = "".join(words_of(text[:40])[:1]).lower()
    if first in _QUESTION_WORDS or _SUPPOSES.match(text):
        return ""
    for found in _BEFORE_QUESTION.finditer(text, 0, 600):
        head, tail = text[: found.start()], words_of(text[found.end() : found.end() + 80])
        asks = bool(tail) and tail[0].lower() in _QUESTION_WORDS - {"which", "who", "where"}
        is_last = not _BEFORE_QUESTION.search(text, found.end())
        if text.startswith(tuple("\"“'‘"), found.end()):
            break
        if (asks or is_last) and (is_clause(head) or states(head)):
            return head if read_sentence(head)[0] is Role.CLAIM else ""
    return ""


def _starts_a_name(text: str, end: int) -> bool:
    """Whether a seeming greeting starts a title, as in "Hello, Dolly! is a musical"."""
    return bool(re.match(r"(?:[A-Z]\w{0,20}! )?(?:is|was) (?:an?|the) ", text[end : end + 40]))


def _next_clause(text: str) -> int | None:
    """Where a sentence that starts as chat or a refusal goes on with another clause."""
    start = abstention_end(expand_contractions(text))
    for found in _CLAUSE_BREAK.finditer(text, 0, 600):
        if start and len(expand_contractions(text[: found.start()])) < start:
            continue
        rest = text[found.end() :]
        if not has_word(rest) or (found[0] in ":–" and text[found.start() - 1].isdigit()):
            continue
        if found["weak"] and text[:3].lower() == "if " and rest.startswith(("I ", "I'", "I’")):
            continue
        if found["weakest"]:
            # Before "and" there may be half of a condition, or of a subject.
            if states(rest[:200]) and not _SUBORDINATES.search(text, 0, found.start()):
                return found.end()
        elif not found["weak"] or (_SUBJECT.match(rest) and is_clause(rest[:200])):
            return found.end()
    return None


def capitalised(text: str) -> str:
    first = text.split(None, 1)[0] if text.strip() else ""
    return text[0].upper() + text[1:] if first.islower() else text
