"""What a sentence does: claim, refuse, introduce, or only chat.

A claim that is mistaken for chat goes unscored and passes the filter, so each pattern here
is narrow, and whatever matches none is a claim.
"""

import re
from enum import Enum, auto
from itertools import dropwhile

from gauss_uq.text.refusals import is_title_case, refuses, spell_out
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
    MATERIAL = auto()


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_BREAK = r"(?:\s?[,;:!—–，、！،]\s?| - |\.{3} ?)"
_BUT = r"(?:(?:but|however|though|pero|mais|aber|mas|ma|но|लेकिन|لكن|ولكن)\b,? ?|但是?|不过)"
_PLEASANTRY = (
    r"sure(?: thing)?|certainly|of course|absolutely|okay|ok|alright|all right|well|got it|hm+|ah"
    r"|oh"
    r"|no problem|understood|gladly|(?:hello|hi|hey)(?: there| again)?|greetings|unfortunately"
    r"|sadly"
    r"|good (?:morning|afternoon|evening|luck)|cheers|enjoy|(?:best|kind) regards|you['’]re welcome"
    r"|(?:(?:that['’]s|that is|what) an? )?(?:great|good|excellent|interesting"
    r"|fascinating) question"
    r"|(?:thanks|thank you)(?: (?:so|very) much)?(?: for (?:asking|(?:your|the) \w{2,15}))?"
    r"|(?:i['’]m |i am )?(?:(?:so|very|really|truly) )?sorry(?: (?:for|about) (?:the|any"
    r"|that) ?\w{0,15})?"
    r"|(?:i apologi[sz]e|(?:my )?apologies)(?: for (?:the|any) \w{2,15})?|however|to be honest"
    r"|as an? (?:ai|artificial intelligence|(?:large )?language model)[\w -]{0,50}"
    r"|as of my (?:last|latest|knowledge|training)[\w -]{0,50}|that said"
    r"|as far as i (?:know|can tell)|to (?:the best of )?my knowledge|if i (?:recall"
    r"|remember) correctly"
    r"|from what i (?:know|recall|remember)|(?:based on|according to) (?:my \w{2,12}"
    r"|the (?:provided "
    r"|given |available )?(?:context|information|documents?)(?: provided| available)?)"
    r"|without (?:more|additional|further) (?:\w{2,12} )?(?:information|context|details)"
    r"|lo siento|claro|hola|por supuesto|(?:je suis )?désolée?|bien sûr|bonjour"
    r"|(?:es )?tut mir leid"
    r"|natürlich|gerne|hallo|desculpe|sinto muito|mi dispiace|извините|к сожалению|конечно"
    r"|(?:很|非常)?抱歉|对不起|對不起|你好|您好|当然(?:可以)?|好的|申し訳(?:ありません"
    r"|ございません)が?"
    r"|すみません|こんにちは|もちろんです|죄송합니다|죄송하지만|क्षमा करें|माफ़? कीजिए|मुझे खेद है"
    r"|नमस्ते|عذرا?ً?ا?|(?:أنا )?آسف|مرحبا?ً?ا?|بالتأكيد"
)
_OPENER = _pattern(
    rf"(?:{_PLEASANTRY})(?:[^\w%]*+$|{_BREAK}{_BUT}?)|(?:i['’]m|i am) afraid(?: that|,)? (?!of\b)"
    r"|(?:yes|no)[,!] (?=i (?:can|do|am|would)|i['’][md])|(?:please )?note(?: that|:) (?=i\b|my )"
    r"|(?:although|though|while) (?=i(?:['’]m| am) not|i (?:don|can)['’]t|i (?:do |can)not|i['’]d )"
    r"|(?:i['’]m |i am )?sorry but |i apologi[sz]e but |(?:q|question): "
    r"|(?:hello|hi|hey|dear),? (?-i:[A-Z])\w{1,20}(?:[!.]$|, )"
    r"|i (?:think|believe)(?: that)? (?=(?-i:[A-Z])|the |it |he |she |they )"
    r"|(?:leider|lamentablemente|malheureusement|purtroppo|unfortunately|sorry) (?=i |no |non |je "
    r"|habe |kann )"
)
_CHAT = _pattern(
    r"(?:please |just |and )?(?:let me know|feel free to|(?:don't|do not) hesitate to)\b"
    r"|(?:i )?hope (?:this|that|it|these|you|the above)\b"
    r"|(?:i (?:am|would be|will be) )?(?:always |more than )?(?:happy|glad|here) to (?:help|assist"
    r"|provide|explain|answer|share|elaborate|tell|try)\b"
    r"|(?:if|should) (?:you (?:have|need|want|would like|like|can|could|provide|give|tell|share"
    r"|are "
    r"(?:interested|curious))|there is (?:anything|something))\b.{0,200}\b(?:let me know|feel free"
    r"|just ask|ask away|hesitate|i (?:can|could|will|would|may|might|am)\b)"
    r"|i (?:can|could) (?:also |certainly |definitely )?(?:help|assist|provide more|go into"
    r"|elaborate|expand|try to help)\b"
    r"|please (?:provide|clarify|specify|share|give me|tell me) (?:me )?(?:with )?(?:more|some"
    r"|additional|further|which|who|what)\b"
    r"|(?:good luck|best of luck|enjoy your|happy (?:travels|learning|coding|reading)|safe travels"
    r"|(?:nice|good|great) to (?:meet|see|hear from) you|(?:i am )?glad (?:you|i could|to hear)"
    r"|(?:thanks|thank you) for (?:your|the|asking|reaching)|i am doing (?:well|great|fine))\b"
    r"|(?:goodbye|bye|take care|welcome|best wishes|my pleasure)\W*$"
    r"|(?:(?:that|this) is |what )(?:an? )(?:\w{2,12} )?(?:great|good|excellent|interesting"
    r"|fascinating|fun) (?:question|topic|subject)\b|(?:great|good|excellent) question\b"
    r"|i (?:wish i could|would love to|understand (?:that )?(?:you|your|the (?:concern|curiosity))"
    r"|apologi[sz]e for|am here (?:if|for))\b|(?:you are (?:\w{2,10}ly )?right|that is all)\W*$"
    r"|just (?:ask|say the word)\b|tell me if you\b|(?:for (?:more|further|any)|need) [\w ]{1,40}, "
    r"(?:just |please )?(?:let me know|feel free|ask)\b"
    r"|i (?:can|could) (?:also )?(?:explain|provide|offer|suggest|show|list|give)\b(?! that)"
    r"|i can (?:tell you|give you|share) (?:about|an?|some|more|what)\b"
    r"|i am (?-i:[A-Z])\w{1,20}, (?:an?|your) (?:\w{2,12} ){0,2}(?:ai|assistant|model)\b.{0,40}$"
    r"|(?:this|these details|some details|my (?:information|knowledge)) (?:may|might"
    r"|could) (?:not )?"
    r"be (?:\w{2,12} )?(?:(?:in)?accurate|outdated|out of date|incomplete|up.to.date)\b"
    r"|have a (?:great|nice|good|wonderful) (?:day|one|time|trip)\b"
    r"|(?:let me|let's|i will) (?:explain|break|think|take a|dive|walk|look|summari[sz]e|try|help"
    r"|tell you|give you|do my best|explore|go through)\b"
    r"|i (?:may|might|could) be (?:wrong|mistaken)\b|i am (?:just |only )?an? (?:ai"
    r"|language model)\b|(?:please )?(?:verify|double-check) (?:this|these|the details)\b"
    r"|espero que (?:esto|te)|j'espère que (?:cela|ça)|n'hésitez pas|ich hoffe, das"
    r"|希望(?:这|這|以上|对你|对您)|如果(?:您|你)(?:还|還)?有.{0,10}(?:问题|問題)"
)
_PRESENTS = _pattern(
    r"(?:here|below|the following) (?:is|are) (?:what|how|why|everything|it is"
    r"|(?:[\w,'-]{1,20} ){0,5}"
    r"(?:overview|summary|bio|biography|list|facts?|details|information|answer|points|breakdown"
    r"|explanation|examples?|table|comparison|steps|things|rundown|highlights|look|description"
    r"|profile|timeline|guide|code|reasons|tips|options|ideas|version))\b|here (?:you go|it is)\W*$"
)
_TURN = _pattern(
    r",? (?:but|although|though|however|except that|other than that|beyond the fact that|only that)"
    r"\b,? |[;:—–] ?(?:however, )?| - |，(?:但是?|不过)|, (?:pero|mais|aber|mas|ma|но) "
    r"|(?P<weak>, (?:and |so |as |since )?| (?:because|since) )"
)
_SUBJECT = re.compile(r"(?:I|he|she|it|they|his|her|its|their|the|[A-Z][\w']+) ")
_RELATIVE_CLAUSE = r", (?:who|which|whose|born) |\(\D{0,20}\d{4}"
_ASIDE = re.compile(r", (?:who|which|whose|where|an?|the|born|\w{2,15}ed) |\(\D{0,20}\d{4}")
_TUCKED_IN_CLAIM = {
    Role.REFUSAL: re.compile(_RELATIVE_CLAUSE),
    Role.CHAT: re.compile(rf"{_RELATIVE_CLAUSE}|(?:ed|built|born) in \d{{4}}"),
    Role.TITLE: _ASIDE,
}
_NAMES_A_WORK = _pattern(
    r"\b(?:is|was) (?:an?|the) (?:\S{1,20} ){0,3}(?:song|single|album|film|book)"
)
_HIDDEN_CLAIM = _pattern(
    r"(?:did|do) you know,? (?:that )?(?!what|who|when|where|why|how|if|whether|any|about|of|more"
    r"|the name|his |her |their |which)(?P<asked>.+)[?]"
    r"|(?P<tagged>.+), (?:right|correct|(?:is|was|are|were|does|did)n['’]t \w{2,5})\?"
)
_ASKS_THE_USER = _pattern(
    r"\b(?:(?:(?:(?:could|can) you|if you (?:can|could))(?: please)?|please) (?:provide|tell me"
    r"|share|clarify|specify|give me)|let me know|would you like|i (?:can|could) (?:also )?help)\b"
)
_QUESTION_WORDS = AUXILIARIES | word_set(
    "what what's who who's whom whose when where why how how's which shall want need any anything"
)
_POINTS_AHEAD = _pattern(r"\b(?:following|follows|below|here|these|includ(?:e|es|ing|ed))\b")
_VAGUE_COUNT = _pattern(r"\b(?:several|some|many|various|a few|a number of|multiple|numerous)\b")
_FILLERS = FUNCTION_WORDS | word_set("best well most famous notable due such like mainly up")
_LIST_SIZE = _pattern(r"\b(?:top|are|following|these) \d{1,2}\b|^\d{1,2}[.)]? |^(?:step|part) \d+")
_DECORATION = re.compile(r"[^\w\"'“‘«(\[$€£<>≤≥~≈+−.#-]*+")
# Openers that one sentence may stack before the rest is simply taken as a claim.
_MOST_OPENERS = 6


def read_sentence(sentence: str) -> tuple[Role, str]:
    """A sentence's role and, for a claim, its text without a greeting or hedge in front."""
    role, rest = Role.CHAT, sentence
    for _ in range(_MOST_OPENERS):
        bare = undecorated(rest)
        if not has_word(bare):
            return role, sentence
        opener = _OPENER.match(bare)
        if opener and not _starts_a_name(bare, opener.end()):
            rest = bare[opener.end() :]
            continue
        if hidden := _HIDDEN_CLAIM.fullmatch(bare):
            return Role.CLAIM, capitalised(hidden["asked"] or hidden["tagged"]) + "."
        found = _role_of_opening(bare)
        if found is Role.CLAIM:
            break
        role = role if role is Role.REFUSAL else found
        if _is_question(bare) and found is Role.CHAT:
            return role, sentence
        if (turn := _turn(bare)) is None:
            if _TUCKED_IN_CLAIM[found].search(bare) or _NAMES_A_WORK.search(bare):
                break
            return role, sentence
        rest = bare[turn:]
    return Role.CLAIM, sentence if rest is sentence else capitalised(rest)


def has_refusal(sentence: str) -> bool:
    """Whether a sentence starts by refusing, whatever it goes on to say."""
    rest = undecorated(sentence)
    for _ in range(_MOST_OPENERS):
        if opener := _OPENER.match(rest):
            rest = rest[opener.end() :]
    return refuses(rest)


def asks_for_details(lead_in: str) -> bool:
    """Whether a list's lead-in asks the user for something, or offers further help."""
    return bool(_ASKS_THE_USER.search(spell_out(lead_in)))


def undecorated(text: str) -> str:
    """The text without the emoji or arrows in front of it."""
    found = _DECORATION.match(text)
    return text[found.end() :] if found else text


def lead_in_claims(text: str) -> bool:
    """Whether a line that ends in a colon says something that its list doesn't."""
    body = text.rstrip(":： ")
    words = words_of(body)
    if not words:
        return False
    verbs = count_verbs(body)
    if _ASIDE.search(body) or (verbs and has_digit(_LIST_SIZE.sub("", body))):
        return True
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
    spelt = spell_out(text)
    found = _CHAT.match(spelt) or _PRESENTS.match(spelt)
    if found and not is_title_case(found[0].removeprefix("I am ").partition(",")[0]):
        return Role.TITLE if found.re is _PRESENTS else Role.CHAT
    return Role.CHAT if _is_question(text) else Role.CLAIM


def _is_question(text: str) -> bool:
    """A sentence that ends in a quoted question or title is not one."""
    ending = text[-12:]
    while ending and not ending[-1].isalnum() and ending[-1] not in "?？؟\"'”’»)」":
        ending = ending[:-1]
    if not ending.endswith(("?", "？", "؟")):
        return False
    words = words_of(text)
    if not words or words[0].lower() in _QUESTION_WORDS or ending[-1] != "?" or "¿" in text:
        return True
    if any(word in ("you", "your") for word in words):
        return True
    last_part = words_of(text.rpartition(",")[2])
    if last_part and last_part[0] in _QUESTION_WORDS and not has_digit(text):
        return True
    asks = len(words) > 1 and words[1] in _QUESTION_WORDS - AUXILIARIES
    return asks or not (is_clause(text) or has_digit(text))


def _starts_a_name(text: str, end: int) -> bool:
    """Whether a seeming greeting starts a title, as in "Hello, Dolly! is a musical"."""
    return bool(re.match(r"(?:[A-Z]\w{0,20}! )?(?:is|was) (?:an?|the) ", text[end : end + 40]))


def _turn(text: str) -> int | None:
    """Where a sentence that starts as chat or a refusal turns to something else."""
    for found in _TURN.finditer(text, 0, 600):
        rest = text[found.end() :]
        if not has_word(rest) or (found[0] in ":–" and text[found.start() - 1].isdigit()):
            continue
        if not found["weak"] or (_SUBJECT.match(rest) and is_clause(rest[:200])):
            return found.end()
    return None


def capitalised(text: str) -> str:
    first = text.split(None, 1)[0] if text.strip() else ""
    return text[0].upper() + text[1:] if first.islower() else text
