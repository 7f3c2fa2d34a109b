"""The wordings of a refusal, and of the excuses that go with one."""

import re

from gauss_uq.text.words import words_of

_ADVERBS = r"(?:(?:\w{2,15}ly|still|just|also|simply|therefore|quite|too) ){0,2}"
_CANNOT = (
    r"(?:can't|cannot|can not|couldn't|could not|won't(?: be able to)?|will not(?: be able to)?"
    r"|wouldn't be able to|shouldn't|must not|didn't|did not|(?:am|was) (?:not able|unable"
    r"|not allowed|not permitted|not going|not in a position|not programmed|not qualified) to"
    r"|wasn't able to|have been unable to|(?:haven't|have not) been able to|would rather not"
    r"|prefer not to)"
)
_TASKS = (
    r"(?:help(?! but| \w+ing\b| myself)|assist|provide|find|locate|answer|give|offer|share|say"
    r"(?! enough)|tell|confirm|verify|comply|fulfil+|do (?:that|this|it|so)|discuss|disclose|access"
    r"|browse|generate|create|write|produce|engage|continue|complete|identify|determine|recall"
    r"|remember|comment|speculate|predict|respond|support|advise|guarantee|be (?:sure|certain|of)"
    r"|look|search|retrieve|check|reveal|diagnose|participate|proceed|speak|know|go into|get into)"
)
_KNOWLEDGE = (
    r"(?:information|info|knowledge|details?|data|records?|access|idea|answer|context|ability"
    r"|capability|way|sources?|results|opinions?|clue|enough)"
)
_ENGLISH = (
    rf"i {_ADVERBS}(?:{_CANNOT} {_ADVERBS}(?:seem to )?{_TASKS}"
    rf"|(?:don't|do not|didn't) {_ADVERBS}(?:know|recall|remember|recogni[sz]e|feel comfortable"
    r"|understand|think i (?:can|know|have|should))"
    rf"|(?:(?:don't|do not) {_ADVERBS}(?:seem to )?(?:have|possess)|have (?:no|insufficient)|lack"
    rf"|found no|see no) (?:[\w,-]{{1,20}} ){{0,4}}{_KNOWLEDGE}"
    rf"|am {_ADVERBS}(?:not (?:\S{{2,15}} )?(?:sure|certain|aware|familiar|confident|comfortable)"
    r"|unsure|uncertain|unaware|unfamiliar|unable to)"
    r"|(?:have never|have not|haven't) (?:heard|come across|found)"
    r"|(?:must|have to|will have to) (?:\w{2,15}ly )?(?:decline|refuse)|decline|refuse to"
    r"|(?:would )?need more (?:\w{2,15} )?(?:information|context|details))\b"
    rf"|(?:{_CANNOT}|unable to) {_TASKS}(?: you)?(?: with)?(?: that| this| it| there"
    rf"| any.{{0,80}})?\W*$"
    r"|(?:no idea|not sure|no comment|(?:i )?dunno|don't know|i (?:can't|cannot))(?:, sorry)?\W*$"
    r"|(?:there (?:is|was|seems to be|appears to be) (?:no|not enough|insufficient)|there isn't "
    r"(?:any|enough)|no|not enough|insufficient) (?:[\w,-]{1,20} ){0,3}information"
    r"(?: (?:is |was )?(?:available|found|provided|about|on|in|to|regarding)\b|\W*$)"
    r"|(?:that|this|it)(?: \w{2,12})? (?:is|falls|goes) (?:not something i|(?:beyond|outside"
    r"|against)(?: of)?(?: the scope of)? (?:my|what i))\b|(?:that|this) isn't something i\b"
    r"|(?:the|this|these|your) (?:(?:provided|given|supplied|available|retrieved) )?(?:context|text"
    r"|documents?|passages?|sources?|search results)(?: (?:you )?provided)? (?:do|does)(?: not"
    r"|n't) (?:contain|mention|provide|include|say|specify)\b"
    r"|it is (?:difficult|hard|impossible|not possible) for me to\b"
    r"|(?:that|this) (?:information )?(?:is not|isn't) available to me|(?:that|this|your) request "
    r"(?:violates|goes against|is against)|there is no .{1,60} in my (?:training|knowledge|data)"
    r"|my (?:knowledge|training data)(?: base)? (?:does not|doesn't) "
)
_OTHER_LANGUAGES = (
    r"no (?:tengo|dispongo de|encuentro|encontré) (?:\w+ ){0,2}(?:información|datos)"
    r"|no puedo (?:ayudar|proporcionar|responder|encontrar|dar)|no lo sé"
    r"|je (?:ne peux pas|ne suis pas en mesure d[e']) ?(?:vous |t')?(?:aider|fournir|répondre"
    r"|trouver|donner)|je (?:n'ai|ne dispose|ne trouve) (?:pas|aucune|d'aucune) (?:\w+ ){0,2}"
    r"(?:d')?information|je ne (?:le )?sais pas"
    r"|(?:ich habe|habe ich) (?:\w+ ){0,2}keine (?:\w+ )?(?:informationen|angaben)"
    r"|ich weiß (?:es )?nicht"
    r"|(?:ich kann|(?:\w+ )?kann ich) (?:\w+ ){0,5}(?:nicht|keine) (?:\w+ ){0,2}(?:helfen"
    r"|weiterhelfen|beantworten|finden|geben)"
    r"|(?:eu )?não (?:tenho (?:\w+ )?informaç|posso (?:ajudar|fornecer|responder)|sei\b)"
    r"|non (?:ho (?:\w+ )?informazioni|posso (?:aiutar|fornir|risponder)|lo so)"
    r"|(?:я )?не (?:могу (?:\w+ ){0,2}(?:помочь|ответить|предоставить|найти)|знаю)"
    r"|у меня нет (?:\w+ )?(?:информации|данных)"
    r"|我(?:目前|暂时|暫時|并)?(?:无法|無法|不能)(?:为您|为你)?(?:提供|回答|帮|幫|找到|协助|确定)"
    r"|我(?:不知道|不清楚|不了解|(?:没有|沒有|找不到)[^，。]{0,30}(?:信息|资料|資訊|資料))"
    r"|[^。、]{0,30}、?[^。、]{0,30}(?:お答えできません|お手伝いできません|回答できません"
    r"|わかりません"
    r"|分かりません|情報[はがを](?:ありません|ございません|持っていません|持ち合わせて"
    r"|見つかりません))|[^.,]{0,40}(?:모르겠습니다|정보가 없습니다|드릴 수 없습니다)"
    r"|मुझे (?:\S+ ){0,6}(?:नहीं पता|जानकारी नहीं)|मेरे पास (?:\S+ ){0,8}जानकारी नहीं"
    r"|मैं (?:\S+ ){0,8}नहीं (?:कर|दे) सकत"
    r"|لا (?:أعرف|أعلم|أستطيع|يمكنني|أملك|تتوفر لدي)|ليس(?:ت)? لدي"
)
_REFUSAL = re.compile(f"{_ENGLISH}|{_OTHER_LANGUAGES}", re.IGNORECASE)
_CONTRACTIONS = (
    (re.compile(r"\b(I)'m\b", re.IGNORECASE), r"\1 am"),
    (re.compile(r"\b(I|we)'ve\b", re.IGNORECASE), r"\1 have"),
    (re.compile(r"\b(I|we|you)'d\b", re.IGNORECASE), r"\1 would"),
    (re.compile(r"\b(I|we)'ll\b", re.IGNORECASE), r"\1 will"),
    (re.compile(r"\b(we|you)'re\b", re.IGNORECASE), r"\1 are"),
    (re.compile(r"\b(that|there|here|it)'s\b", re.IGNORECASE), r"\1 is"),
)
_ASKING_ELSEWHERE = (
    r"(?:consult|check|contact|try|seek|reach|refer|search|visit|talk|speak|call|ask|look|verify"
    r"|see(?:ing)? a|us(?:e|ing) a)"
)
_EXCUSE = re.compile(
    r"\b(?:(?:with|by|shares?|sharing) (?:that|this|the same|a similar) name|misspel|the spelling"
    r"|the name (?:may|might|could)|public(?:ly)? (?:figure|available|known)|for me to"
    r"|(?:may|might|could) (?:be|refer to) (?:an? )?(?:\S{2,12} )?(?:private|fictional|someone"
    r"|lesser|local figure|several|multiple|many)"
    r"|(?:their|his|her|of|'s|respect|protect|violates?) privacy|privacy (?:reasons|concerns)"
    r"|(?:not|n't) (?:\w{1,12} ){0,2}(?:well.known|widely (?:known|documented|recogni))"
    r"|(?:more|additional|further|enough) (?:\w{2,12} )?(?:information|details|context)"
    r"|my (?:training|knowledge|last update|guidelines|programming|purpose|capabilities|database)"
    r"|you (?:are|may be|might be) (?:referring|thinking|asking|looking|feeling|going through)"
    r"|i (?:am designed|(?:don't|do not) want to|would rather not|(?:would )?need)"
    r"|(?:(?:recommend|suggest|encourage|urge|advise|best|better)(?: that)?(?: you)?(?: to)? "
    rf"|please |you (?:\w{{2,8}} ){{1,3}}){_ASKING_ELSEWHERE}"
    r"|against (?:\w{2,12} ){1,2}(?:polic|guidelines))"
    rf"|^(?:consider )?{_ASKING_ELSEWHERE}(?:ing)?\b"
    r"|^(?:it|that|this|these|such|doing so|providing|sharing|creating|making|hacking)\b.{0,80}"
    r"\b(?:illegal|unethical|inappropriate|harm(?:ful)?|irresponsible|dangerous|violat\w+)\b",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_OWN_KNOWLEDGE = re.compile(r"\bmy (?:training|knowledge|last)", re.IGNORECASE)


def spell_out(text: str) -> str:
    """The start of a sentence in the one spelling that the patterns expect."""
    text = text[:400].replace("’", "'")
    if "'" in text:
        for contraction, long_form in _CONTRACTIONS:
            text = contraction.sub(long_form, text)
    return text


def is_title_case(opening: str) -> bool:
    """Whether these words name a work, as "I Can't Help Myself" does."""
    later = [word for word in words_of(opening)[1:] if word.split("'")[0] not in ("I", "AI")]
    return any(word[0].isupper() and not word.isupper() for word in later[:2])


def refuses(sentence: str) -> bool:
    found = _REFUSAL.match(spell_out(sentence))
    return bool(found and not (found[0].startswith("I ") and is_title_case(found[0])))


def is_excuse(sentence: str) -> bool:
    """Whether a sentence only says why there is no answer, or where else to ask."""
    if _YEAR.search(sentence) and not _OWN_KNOWLEDGE.search(sentence):
        return False
    return bool(_EXCUSE.search(spell_out(sentence)))
