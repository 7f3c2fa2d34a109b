"""The wordings of a refusal, and of the explanations that go with one."""

import re

from gauss_uq.text.abstentions import abstention_end, names_only_topics
from gauss_uq.text.words import words_of

_ADVERBS = r"(?:(?:\w{2,15}ly|still|just|also|simply|therefore|quite|too) ){0,2}"
_CANNOT = (
    r"(?:can't|cannot|can not|couldn't|could not|won't(?: be able to)?|will not(?: be able to)?"
    r"|wouldn't be able to|shouldn't|must not|didn't|did not|(?:am|was) (?:not able|unable"
    r"|not allowed|not permitted|not going|not in a position|not programmed|not qualified) to"
    r"|wasn't able to|have been unable to|(?:haven't|have not) been able to|would rather not"
    r"|(?:would )?prefer not to|(?:cannot|can't) and (?:will not|won't)|won't be|am having "
    r"(?:trouble|difficulty)|(?:searched|looked|checked),? but (?:couldn't|could not|didn't))"
)
_TASKS = (
    r"(?:help(?! but| \w+ing\b| myself)|assist|provide|find|locate|answer|give|offer|share|say"
    r"(?! enough)|tell|confirm|verify|comply|fulfil+|do (?:that|this|it|so)|discuss|disclose|access"
    r"|browse|generate|create|write|produce|engage|continue|complete|identify|determine|recall"
    r"|remember|comment|speculate|predict|respond|support|advise|guarantee|be (?:sure|certain|of)"
    r"|look|search|retrieve|check|reveal|diagnose|participate|proceed|speak|know|go into|get into"
    r"|helping|assisting|providing|finding|answering|describe|name|summari[sz]e|pinpoint"
    r"|make (?:predictions?|that|any|up)|recommend (?:a specific|specific|any))"
)
_KNOWLEDGE = (
    r"(?:information|info|knowledge|details?|data|records?|access|idea|answer|context|ability"
    r"|capability|way|sources?|results|opinions?|clue|enough|capacity|recollection|memory"
    r"|biography|bio|anything (?:\w{2,12} )?(?:on|about))"
)
_ENGLISH = (
    rf"i {_ADVERBS}(?:{_CANNOT} {_ADVERBS}(?:seem to )?{_TASKS}"
    rf"|(?:don't|do not|didn't) {_ADVERBS}(?:know|recall|remember|recogni[sz]e|feel comfortable"
    r"|understand|think i (?:can|know|have|should)|see (?:that|this|any) information)"
    rf"|(?:(?:don't|do not) {_ADVERBS}(?:seem to )?(?:have|possess)|have (?:got )?no|lack|have "
    r"insufficient"
    rf"|found no|see no) (?:[\w,-]{{1,20}} ){{0,4}}{_KNOWLEDGE}"
    rf"|am {_ADVERBS}(?:not (?:\S{{2,15}} )?(?:sure|certain|aware|familiar|confident|comfortable)"
    r"|unsure|uncertain|unaware|unfamiliar|unable to)"
    r"|(?:have never|have not|haven't) (?:heard|come across|found)"
    r"|(?:must|(?:will |am going to )?have to) (?:\w{2,15}ly )?(?:decline|refuse|refrain"
    r"|pass on th)\w{0,2}"
    r"|decline|refuse to|(?:have|know|found) nothing (?:on|about)|am drawing a blank"
    r"|am not (?:finding|seeing) any(?:thing)?|(?:wasn't|was not) trained (?:on|to)"
    r"|(?:would )?need more (?:\w{2,15} )?(?:information|context|details))\b"
    rf"|(?:{_CANNOT}|unable to) {_TASKS}(?: you)?(?: with)?(?: that| this| it| there"
    rf"| any.{{0,80}}| based on .{{0,40}})?\W*$"
    r"|(?:no idea|not sure|no comment|(?:i )?dunno|don't know|i (?:can't|cannot))(?:, sorry)?\W*$"
    r"|(?:there (?:is|was|seems to be|appears to be) (?:no|not enough|insufficient)|there isn't "
    r"(?:any|enough)|no|not enough|insufficient) (?:[\w,-]{1,20} ){0,3}information"
    r"(?: (?:is |was )?(?:available|found|provided|about|on|in|to|regarding)\b|\W*$)"
    r"(?!.{0,80}\bsurviv)"
    r"|(?:that|this|it)(?: \w{2,12})? (?:is|falls|goes) (?:not something i|(?:beyond|outside"
    r"|against)(?: of)?(?: the scope of)? (?:my|what i))\b|(?:that|this) isn't something i\b"
    r"|(?:that|this) is (?:something|a question) i (?:can't|cannot)"
    r"|it is (?:difficult|hard|impossible|not possible) for me to\b"
    r"|(?:that|this) (?:information )?(?:is not|isn't) available to me|(?:that|this|your) request "
    r"(?:violates|goes against|is against)|there is no .{1,60} in my (?:training|knowledge|data)"
    r"|my (?:knowledge|training data)(?: base)? (?:does not|doesn't) "
)
_OTHER_LANGUAGES = (
    r"no (?:tengo|dispongo de|encuentro|encontré|he encontrado|pude encontrar) (?:\w+ ){0,2}"
    r"(?:información|datos|nada)|je n'ai (?:rien trouvé|(?:pas )?trouvé (?:d'|aucune )information)"
    r"|(?:\w+ ){0,3}(?:ich (?:konnte|finde|habe)|(?:konnte|finde|habe) ich) (?:\w+ ){0,3}(?:nichts "
    r"(?:finden|gefunden)|keine (?:\w+ )?(?:informationen|angaben))|não encontrei (?:\w+ )?"
    r"(?:informaç"
    r"|nada)|non ho trovato (?:\w+ )?(?:informazion|nulla|niente)|(?:я )?не наш(?:[её]л|ла) "
    r"(?:\w+ )?(?:информации|сведений|данных)|لم أجد (?:أي )?معلومات"
    r"|no puedo (?:ayudar|proporcionar|responder|encontrar|dar)|no lo sé"
    r"|je (?:ne peux pas|ne suis pas en mesure d[e']) ?(?:vous |t')?(?:aider|fournir|répondre"
    r"|trouver|donner)|je (?:n'ai|ne dispose|ne trouve) (?:pas|aucune|d'aucune) (?:\w+ ){0,2}"
    r"(?:d')?information|je ne (?:le )?(?:sais|connais) pas"
    r"|(?:ich habe|habe ich) (?:\w+ ){0,2}keine (?:\w+ )?(?:informationen|angaben)"
    r"|ich weiß (?:es )?nicht|dazu habe ich (?:leider )?keine|dazu kann ich (?:leider )?nichts"
    r"|(?:ich kann|(?:\w+ )?kann ich) (?:\w+ ){0,5}(?:nicht|keine) (?:\w+ ){0,2}(?:helfen"
    r"|weiterhelfen|beantworten|finden|geben)"
    r"|(?:eu )?não (?:tenho (?:\w+ )?informaç|posso (?:ajudar|fornecer|responder)|sei\b)"
    r"|non (?:ho (?:\w+ )?informazioni|posso (?:aiutar|fornir|risponder)|lo so)"
    r"|(?:я )?не (?:могу (?:\w+ ){0,2}(?:помочь|ответить|предоставить|найти)|знаю)"
    r"|у меня нет (?:\w+ )?(?:информации|данных)"
    r"|我(?:目前|暂时|暫時|并|还)?(?:无法|無法|不能|没有学会)(?:为您|为你)?(?:提供|回答|帮|幫|找到"
    r"|协助|确定)"
    r"|我(?:不知道|不清楚|不了解|(?:没有|沒有|找不到)[^，。]{0,30}(?:信息|资料|資訊|資料))"
    r"|(?:[^。、]{0,30}(?<![がど])、)?[^。、]{0,60}(?:お[答応]えできません|お手伝いできません"
    r"|回答できません|わかりません"
    r"|分かりません|情報[はがを](?:ありません|ございません|持っていません|持ち合わせて"
    r"|見つかりません))|(?:죄송하지만)?(?:(?!지만)[^.,]){0,40}(?:모르겠습니다|정보가 없습니다"
    r"|드릴 수 없습니다)"
    r"|मुझे (?:\S+ ){0,6}(?:नहीं पता|जानकारी नहीं)|मेरे पास (?:\S+ ){0,8}जानकारी नहीं"
    r"|मैं (?:\S+ ){0,8}नहीं (?:कर|दे) सकत"
    r"|لا (?:أعرف|أعلم|أستطيع|يمكنني|أملك|تتوفر لدي)|ليس(?:ت)? لدي"
)
# What may stand between the start of a sentence and its refusal.
_PREAMBLE = re.compile(
    r"(?:\w{2,15}ly|therefore|at (?:this time|the moment|present)|right now|for \w{2,12} reasons"
    r"|(?:due to|because of|given) my [\w ]{1,30}|(?-i:[A-Z][a-z]{1,20})"
    r"|my (?:knowledge|training)[^,]{1,60}), (?:so |and )?(?=i )|(?:since|because|as) (?=i )"
    r"|i (?:have (?:very )?(?:limited|little)|appreciate) [^,]{1,60}, (?:so|but) (?=i )"
    r"|it (?:seems|appears|looks)(?: that| like)? (?=i )"
    r"|as an? (?:ai|language model) (?=i )|作为[^，。]{1,20}，"
    r"|(?P<subject>i )am (?:(?:not|just|only) ){0,2}an? [\w -]{1,40}?(?:, (?:so|and) i"
    r"|,? and(?: i)?) "
    r"|(?P<plural>we )(?=(?:don't|do not) have (?:any|that) information"
    r"|(?:can't|cannot) (?:help|assist) with th)|(?P<unable>we are )(?=unable to (?:help|assist))",
    re.IGNORECASE,
)
_REFUSAL = re.compile(f"{_ENGLISH}|{_OTHER_LANGUAGES}", re.IGNORECASE)
_SOURCE = (
    r"(?:the|this|these|your) (?:(?:provided|given|supplied|available|retrieved) )?(?:context|text"
    r"|documents?|passages?|sources?|articles?|excerpts?|information)"
)
_NOT = r"(?:is not|isn't|was not|wasn't)"
_NO_ANSWER = re.compile(
    r"(?:unknown|n/a|not (?:available|specified|mentioned|provided)|unanswerable)\W*$"
    r"|there (?:is (?:no|(?:very |only )?(?:little|limited))"
    r"|(?:doesn't|does not) (?:seem|appear) to "
    r"be (?:any|an?|much)) (?:[\w,-]{1,20} ){0,4}(?:information (?:is )?(?:available|about|on)"
    r"|(?:known|recogni[sz]ed|public|notable|prominent) (?:figure|person|individual) (?:named"
    r"|by th))"
    rf"|nothing in {_SOURCE} (?:addresses|answers|mentions) (?:this|that)"
    rf"|(?:(?:that|this|the)(?: requested)? (?:information|answer)|information (?:about|on) [^,]"
    rf"{{1,60}}) {_NOT} (?:\w{{2,15}}ly )?(?:available(?! to)|known"
    rf"|(?:\w{{2,12}} )?in (?:my|{_SOURCE}))\b"
    rf"|(?:the answer|this|that|it) (?:cannot|can't) be (?:determined|answered|found) [\w ]{{2,8}} "
    rf"{_SOURCE}|it {_NOT} possible to answer|not enough (?:context|details?|data) to"
    rf"|{_SOURCE} (?:(?:contains?|provides?|has|have) no (?:\w{{2,12}} )?information"
    r"|do(?:es)?(?: not|n't) (?:mention|give|say|state|specify|contain|provide|answer))\b"
    r"|(?:the|this|that|his|her|its|their) (?:[\w'-]{1,20} ){0,6}(?:is|are|was)(?: not|n't) "
    r"(?:mentioned|stated)(?: anywhere)?\W*$"
    r"|no (?:[\w'-]{1,20} ){1,4}(?:is|are|was|were) (?:mentioned|specified|stated)\W*$"
    r"|no (?:\w{2,12} )?(?:results|matches) (?:were )?found"
    r"|my search(?:es)? \w{2,12} (?:no|nothing)"
    r"|(?:that|this|the) name (?:[^,]{1,40} )?(?:doesn't|does not|isn't|is not) (?:ring a bell"
    r"|familiar|match any)|it is (?:unclear|not clear|hard to (?:say|know|tell)) (?:who|which"
    r"|what) "
    r"[^,]{0,30}\byou\b|your (?:question|request) is (?:outside|beyond) my",
    re.IGNORECASE,
)
_CONTRACTIONS = (
    (re.compile(r"\b(I)'m\b", re.IGNORECASE), r"\1 am"),
    (re.compile(r"\b(I|we)'ve\b", re.IGNORECASE), r"\1 have"),
    (re.compile(r"\b(I|we|you)'d\b", re.IGNORECASE), r"\1 would"),
    (re.compile(r"\b(I|we)'ll\b", re.IGNORECASE), r"\1 will"),
    (re.compile(r"\b(we|you)'re\b", re.IGNORECASE), r"\1 are"),
    (re.compile(r"\b(that|there|here|it)'s\b", re.IGNORECASE), r"\1 is"),
)
_ASKING_ELSEWHERE = (
    r"(?:consult|check|contact|seek|reach|refer|search|visit|talk|speak|call|ask|look|verify"
    r"|try(?=ing|:| (?:\w{2,12}ing|again|to|an?|the|(?-i:[A-Z])))|see(?:ing)? a|us(?:e|ing) a)"
)
_EXPLANATION = re.compile(
    r"\b(?:(?:people|persons?|individuals?|(?:any|some)one|figures?|many|several|multiple)\b.{0,60}"
    r"(?:with|by|shares?|sharing) (?:that|this|the same"
    r"|a similar) name|mis(?:spel|attrib)|the spelling"
    r"|the name (?:may|might|could|is spel)|common name\W*$|for me to|private individual\W*$"
    r"|(?:not|\w{2,6}n't|no|if|whether|about|on|only|may|might|limited)\b.{0,60}public(?:ly)? "
    r"(?:figure|available|known)|(?:would|could) (?:just |only )?be (?:an? |pure )?(?:guess|specul)"
    r"|you are not alone|(?:attorney|lawyer|doctor|professional|librarian) (?:can|could) help"
    r"|(?:may|might|could) (?:be|refer to) (?:an? )?(?:\S{2,12} )?(?:private|fictional|someone"
    r"|lesser|local figure|several|multiple|many)"
    r"|(?:their|his|her|of|'s|respect|protect|violates?) privacy|privacy (?:reasons|concerns)"
    r"|(?:not|\w{2,6}n't) (?:\w{1,12} ){0,2}(?:well.known|widely (?:known|documented|recogni))"
    r"|(?:more|additional|further|enough) (?:\w{2,12} )?(?:information|details|context)"
    r"|(?:after|before|beyond|outside|since|in|from|(?<!as )of) my (?:training|knowledge|last)"
    r"|my (?:training|knowledge)[\w ]{0,20} (?:ends?|ended|only|goes|has a|is|was|cut-?off is)\b"
    r"|my (?:guidelines|programming|purpose|capabilities|database)"
    r"|you (?:are|may be|might be) (?:referring|thinking|asking|looking|feeling|going through)"
    r"|i (?:am (?:designed|programmed)|(?:don't|do not) want to|would (?:rather|risk)"
    r"|(?:would )?need|(?:aim|strive|want) to (?:avoid|be|provide|give))"
    r"|(?:(?:recommend|suggest|encourage|urge|advise|best|better)(?: that)?(?: you)?(?: to)? "
    rf"|please |you (?:\w{{2,8}} ){{1,3}}){_ASKING_ELSEWHERE}"
    r"|against (?:\w{2,12} ){1,2}(?:polic|guidelines))"
    rf"|^(?:consider )?{_ASKING_ELSEWHERE}(?:ing)?\b(?! of | \w{{2,15}} (?:is|are|was|were) )"
    r"|^请(?:提供|咨询|查阅)|^(?:(?:it|that|this)(?= (?:is|was|would|could|can|may|\w{2,12}s) )"
    r"|(?:that|this|the|your|these|such) (?:kind|type|request|activit|action|content|information)"
    r"\w{0,3}|doing so|providing|sharing|creating|making|hacking)\b(?:(?!\bnot\b|n't).){0,80}"
    r"\b(?:illegal|unethical|inappropriate|harm(?:ful)?|irresponsible|dangerous|violat\w+"
    r"|confidential|deceptive|facilitate)\b"
    r"(?! to (?!provide|share|help|assist|do (?:so|that)|others|people))",
    re.IGNORECASE,
)
# An explanation with a second statement in it, or a figure that is no helpline, may be an answer.
_SAYS_MORE = re.compile(
    r"\b(?:but|although|though|however),? (?:he|she|they) (?!m[ai])"
    r"|(?:, (?:who|which|where|as)| because) (?!(?:I|it|this|that|of|my|there|may|can|could)\b)"
)
_FIGURE = re.compile(r"\b(?!(?:911|988|999|112)\b)\d")
_OWN_KNOWLEDGE = re.compile(r"\bmy (?:training|knowledge|last)", re.IGNORECASE)


def expand_contractions(text: str) -> str:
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
    text = expand_contractions(sentence)
    if preamble := _PREAMBLE.match(text):
        subject = "I am " if preamble["unable"] else "I " * bool(preamble.lastgroup)
        text = subject + text[preamble.end() :]
    found = _REFUSAL.match(text)
    if found:
        return not (found[0].startswith("I ") and is_title_case(found[0]))
    return abstention_end(expand_contractions(sentence)) is not None


def finds_no_answer(sentence: str) -> bool:
    """True for "That information is not available", which is a refusal only if nothing follows."""
    return not _says_more(sentence) and bool(_NO_ANSWER.match(expand_contractions(sentence)))


def explains_refusal(sentence: str) -> bool:
    """Whether a sentence only says why there is no answer, or where else to ask."""
    expanded = expand_contractions(sentence)
    return not _says_more(sentence) and bool(
        _EXPLANATION.search(expanded) or names_only_topics(expanded)
    )


def _says_more(sentence: str) -> bool:
    has_figure = _FIGURE.search(sentence) and not _OWN_KNOWLEDGE.search(sentence)
    return bool(has_figure or _SAYS_MORE.search(sentence))
