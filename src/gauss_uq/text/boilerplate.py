"""Disclaimers, sympathy and lead-ins that say nothing about the subject.

A sentence is one of these only if every word of it is on a short list, so one word of substance
("Consult a doctor before you take aspirin") makes it a claim.
"""

import re

from gauss_uq.text.words import FUNCTION_WORDS, word_set, words_of

_NEGATIONS = word_set("not no cannot can't isn't aren't don't doesn't won't shouldn't never")
_GRAMMAR = (FUNCTION_WORDS - _NEGATIONS) | word_set(
    "me my us our your yours any some all more most other such very really so if when how what "
    "why where here just please let's being each both up out"
)
_FIELDS = word_set(
    "medical legal financial tax investment professional health healthcare care veterinary "
    "accounting immigration insurance mental expert clinical official personal individual "
    "personalized personalised tailored specific qualified licensed certified registered local "
    "general formal own"
)
_REFERRAL_WORDS = (
    _GRAMMAR
    | _FIELDS
    | word_set(
        "consult consulting consultation talk talking speak speaking check checking ask seek "
        "seeking contact confirm verify double discuss always best good idea wise worth important "
        "recommend recommended suggest advisable advised encourage consider remember keep mind "
        "sure make making want wish doubt unsure concerns concerned questions advice guidance "
        "details information situation circumstances case needs goals based before decision "
        "decisions changes acting action starting new treatment medication diagnosis proper "
        "evaluation plan accurate current latest date relying further additional assistance help "
        "provide give doctor physician pharmacist provider vet veterinarian lawyer attorney "
        "solicitor accountant advisor adviser planner specialist professionals technician counsel "
        "source sources documentation website need require unique particular get regarding applies "
        "rules laws vary first take taking medicines medications symptoms persist worsen continue "
        "policy documents terms conditions full label prescription dose follow read "
        "support team customer service hr department status eligibility anything else"
    )
)
_REFERS = re.compile(
    r"\b(?:consult\w*|talk\w* (?:to|with)|speak\w* (?:to|with)|check\w*|ask|seek\w*|confirm|verify"
    r"|discuss|contact(?=.*\b(?:advice|guidance|questions)))\b.*\b(?:professionals?|doctor"
    r"|physician|pharmacist|provider|vet|veterinarian"
    r"|lawyer|attorney|solicitor|accountant|advis[eo]r|planner|specialist|technician|expert|counsel"
    r"|advice|official)\b|\b(?:professional|doctor|pharmacist|lawyer|attorney|accountant"
    r"|advis[eo]r|department|team) can (?:give|provide|help|confirm)"
    r"|\bcontact\b.*\bif you have (?:\w+ ){0,2}(?:questions|concerns)"
    r"|\b(?:check|read|follow)\b.*\byour (?:own )?(?:policy|prescription|label|doctor)"
)
_DISCLAIMER_WORDS = (
    _REFERRAL_WORDS
    | _NEGATIONS
    | word_set(
        "only informational educational purposes purpose intended meant provided constitute "
        "constitutes substitute replace replacement considered taken construed treated treat take "
        "note disclaimer nothing none above answer response content overview guide summary rather "
        "offered reference nature use used seen solely purely strictly education illustrative "
        "illustration awareness knowledge material article serves"
    )
)
_DISCLAIMS = re.compile(
    r"(?:\bnot|n't|\bnothing|\bnone|\bno|rather than)\b.*\b(?:advice|substitute|replace"
    r"|replacement)\b|\b(?:informational|educational|information|reference) purposes|^i am not an? "
    r"|\b(?:this|the above|these) (?:is|are) (?:only |just )?(?:an? )?general (?:information|guid"
    r"|advice|overview)|^this is (?:only |just )?an? (?:summary|overview)\W*$"
    r"|^(?:(?:all )?(?:this|these|the|my) (?:\w+ )?(?:information|content|answer|response|guidance"
    r"|details|material|overview|summary|above)\b|this is|for\b|provided|intended).*\b(?:(?:general"
    r"|illustrative) (?:purposes?|information|guidance|guide|reference|use|knowledge|in nature)"
    r"|(?:reference|information|informational|education|educational|guidance|illustration) only)\b"
)
# An apology for the answer itself, and not for something that happened to the user.
_APOLOGY_WORDS = _GRAMMAR | word_set(
    "sorry apologize apologise apologies sincerely truly deeply forgive pardon excuse regret case "
    "earlier previous last prior first original initial above before answer answers response "
    "responses reply message explanation wording phrasing question request point anything "
    "something confusing confused confusion unclear clear clearer clearly vague ambiguous "
    "misleading misled misunderstood misunderstanding misread misinterpreted missed mistake error "
    "errors wrong incorrect inaccurate incomplete unhelpful helpful long technical rude blunt "
    "harsh abrupt offended offense offence upset caused cause came comes across off seemed seems "
    "sounded sounds made make sense said got explain explained well enough too bit little quite "
    "any trouble inconvenience frustration wanted meant expected looking not wasn't isn't didn't "
    "doesn't haven't help things"
)
_APOLOGISES = re.compile(
    r"(?:(?:i am|i|we are|we|my|our|please) )?(?:(?:so|very|do|\w{2,10}ly) )?(?:sorry|apologi[sz]e"
    r"|apologies|(?:forgive|pardon|excuse) me),? (?:if|in case|for|that (?:i|my))\b"
)
_NAME = (
    r"(?:the )?(?!Free\b|Unlimited\b|No\b)[A-ZÀ-Þ][^\W\d]{1,20}(?:[ -][A-ZÀ-Þ][^\W\d]{1,20}){0,2}"
)
_WISHES = re.compile(
    r"(?:(?:I h|H)ope you e|(?:And|Now|Please) e|E)njoy (?:(?:exploring |visiting |discovering )?"
    rf"{_NAME}|(?:the rest of )?(?:your|the) (?:{_NAME} )?(?:stay|trip|time|visit|holidays?"
    rf"|vacation|journey|travels|weekend|flight|adventure)(?: (?:in|to|at|around) {_NAME})?)\W*$"
    rf"|Have (?:fun|an? [a-z]{{4,10}} (?:stay|trip|time|visit|holiday|flight)) (?:in|to|at) "
    rf"{_NAME}\W*$"
)
_FEELING_WORDS = _GRAMMAR | word_set(
    "sounds sound seems feel feels feeling understand understandable know see imagine hear realize "
    "realise appreciate completely totally truly incredibly quite especially right going through "
    "dealing frustrating frustrated frustration stressful upsetting annoying confusing worrying "
    "worried concerning concern disappointing disappointment difficult hard tough scary painful "
    "overwhelming inconvenient inconvenience awful terrible exciting great wonderful fantastic "
    "news situation experience time patience like lot plan question glad asked get sorted fixed "
    "resolved figure together hang got sense makes common worry"
)
_FEELS = re.compile(
    r"^(?:that|this|it) (?:sounds|must (?:be|have been|feel)) |^i (?:\w+ )?(?:understand|know|see"
    r"|hear|imagine|reali[sz]e|appreciate)\b|^(?:that|this) is (?:an? )?(?:\w+ )?"
    r"(?:understandable|frustrating|annoying|awful|tough|difficult|exciting|\w+ news)|^(?:how"
    r"|what) (?:an? )?\w+(?: \w+)?!$|^let's (?:get|figure)"
    r"|^you have got this|^hang in|^glad you asked"
)
_LEAD_IN_WORDS = _GRAMMAR | word_set(
    "then now one two three four five six seven eight nine ten few several couple number many "
    "various different main key basic simple quick short brief general common possible typical "
    "usual easy good important following follows follow below next first finally example examples "
    "way ways step steps option options method methods approach approaches route routes thing "
    "things point points reason reasons part parts tip tips idea ideas factor factors detail "
    "details list summary overview outline breakdown timeline essentials basics process code "
    "command commands snippet script query function formula output result something like look "
    "looks work works go goes use using try run running typing consider need want know keep mind "
    "note check take cover covers help helps achieve accomplish solve fix get started done proceed "
    "break breaks down comes matter matters explain decided stand happen happens happened doing "
    "practice typically simply usually actually question questions suggestions choices"
)
_ANNOUNCES = re.compile(r"(?:there are )?(?:a few|several|a couple of) (?:things|options|ways)\b")
# "To install it," only repeats the question.
_PURPOSE = re.compile(r"(?:in order )?to [^,]{1,200}, (?=.*\b(?:following|these|follows|this)\b)")


def is_boilerplate(expanded: str) -> bool:
    """Whether a sentence without contractions is only a disclaimer, referral or sympathy."""
    text = expanded.lower()
    words = set(words_of(text))
    return bool(
        (words <= _LEAD_IN_WORDS and _ANNOUNCES.match(text) and not text.endswith(":"))
        or (words <= _REFERRAL_WORDS and _REFERS.search(text))
        or (words <= _DISCLAIMER_WORDS and _DISCLAIMS.search(text))
        or (words <= _FEELING_WORDS and _FEELS.search(text))
        or (words <= _APOLOGY_WORDS and _APOLOGISES.match(text))
        or _WISHES.match(expanded)
    )


def is_empty_lead_in(expanded: str) -> bool:
    """True for "You can do this in two ways:"."""
    text = expanded.lower()
    if purpose := _PURPOSE.match(text):
        text = text[purpose.end() :]
    return set(words_of(text)) <= _LEAD_IN_WORDS
