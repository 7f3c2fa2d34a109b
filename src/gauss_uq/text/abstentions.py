"""The wordings of "the context doesn't say"."""

import re

from gauss_uq.text.words import AUXILIARIES, count_verbs, has_digit, length_in_words, words_of

_GIVEN = (
    r"(?:provided|given|supplied|available|retrieved|attached|shared|uploaded|above|included|cited"
    r"|referenced|accessible|pasted|quoted|presented|reviewed|indexed)"
)
_GIVEN_AFTER = (
    rf"(?:(?:that )?(?:(?:was |were )?{_GIVEN}(?: (?:to|with) me| here| above)?|at hand|here|below"
    r"|(?:you|i|we)(?: have| was| were| can)? (?:provided|gave|shared|sent|supplied|uploaded|pasted"
    r"|attached|found|retrieved|searched|reviewed|checked|see|access|(?:been )?given|received"
    r"|(?:have )?access to|have(?: here| available| on hand)?)(?: me| with me)?))"
)
_DETERMINER = r"(?:(?:any|either) of )?(?:the|this|these|those|that|your|our|my|any)"
# Nouns that name what the model was given to read, whatever verb follows.
_CONTEXT = (
    r"(?:contexts?|passages?|excerpts?|extracts?|snippets?|documents?|documentation|docs|texts?"
    r"|sources?|articles?|(?:search|retrieval) results|knowledge ?base|(?:source|reference) "
    r"(?:materials?|texts?|documents?)|help (?:pages|articles|cent(?:er|re))|faqs?)"
)
# Nouns that do so only with a word such as "provided", or with a verb such as "mention".
_WRITING = (
    r"(?:information|info|materials?|data|content|files?|pages?|reports?|transcripts?|notes|results"
    r"|records|manual|handbook|guide|paragraphs?|sections?|chunks?|tables?|pdf|references"
    r"|resources|details|e-?mails?|conversation|minutes|summary|paper|author)"
)
_SOURCE = (
    rf"(?:(?:{_DETERMINER} )?(?:currently )?{_GIVEN} (?:\w{{2,15}} )?(?:{_CONTEXT}|{_WRITING})"
    rf"|{_DETERMINER} (?:\w{{2,15}} )?(?:{_CONTEXT}|{_WRITING}) {_GIVEN_AFTER}"
    rf"|{_DETERMINER} (?:current |two |three |policy |support )?{_CONTEXT}|^context|(?<=in )context"
    r"|what (?:you|i)(?: have| was)? (?:provided|shared|sent|given|been given|gave me|have))\b"
)
_ANY_SOURCE = rf"(?:{_SOURCE}|{_DETERMINER} {_WRITING}\b)"
_ADVERB = r"(?:(?:\w{2,15}ly|also|even|still|just|seems? to|appears? to) ){0,2}"
_NOT = rf"{_ADVERB}(?:(?:do|does|did)(?: not|n't)|fails? to|never|cannot|can't) {_ADVERB}"
_SAYS = (
    r"(?:say|mention|specif[yi]|stat|indicat|tell|explain|address|discuss|answer|describ|nam"
    r"|identif[yi]|clarif[yi]|detail|reveal|disclos|talk|speak|touch|elaborat|mak(?=es? (?:it )?"
    r"(?:clear|any (?:mention|reference))))(?:e|es|s|ed)?\b"
)
_HOLDS = (
    r"(?:(?:contain|includ|provid|giv|cover|list|show|offer|referenc|refer|outlin|confirm|defin"
    r"|suppl[yi]|hold|return|yield)(?:e|es|s|ed)?|have(?! to)|has|go into|deal with)\b"
)
_INFORMATION = (
    r"(?:information|info|details?|mention|references?|indication|answers?|specifics|data|guidance"
    r"|context|anything|nothing)\b"
)
_SOME = r"(?:[\w,-]{1,20} ){0,3}"
_TOLD = (
    r"(?:mentioned|specified|stated|provided|given|included|listed|covered|addressed|discussed"
    r"|described|available|found|present|contained|indicated|detailed|named|identified|shown"
    r"|explained|answered|documented|disclosed|defined|referenced|clear|evident|determined"
    r"|inferred|confirmed|established|verified|derived|outlined|reported|spelled out)"
)
_WITHIN = r"(?:anywhere )?(?:in|within|from|by|among|using|with|based (?:\w{2,12} )?on|part of)"
_PREAMBLE = re.compile(
    rf"(?:(?:based|going) (?:\w{{2,12}} )?(?:on|by)|according to|from|in|given|per|judging by|with"
    rf"|looking (?:at|through)|(?:after|upon|having) \w{{2,12}}(?: through)?) (?:only )?"
    rf"(?P<source>{_ANY_SOURCE})(?: alone)?,? |(?:\w{{2,15}}ly|sorry|no(?=,)|but|however|also"
    rf"|note:?"
    r"|answer:|please note),? (?:that )?|it (?:seems|appears|looks)(?: that| like)? ",
    re.IGNORECASE,
)
_TOPICS = (
    rf"{_ADVERB}(?:discuss|cover|describ|mention|focus|talk|deal|address|list|outlin|explain|refer"
    r"|is about|are about|concern)(?:e|es|s)?\b(?:(?!\b(?:that|is|are|was|were|as)\b)[^;\d]){0,160}"
)
# Tells "in the text" from "in the text layer".
_ENDS_PHRASE = r"(?! (?!(?:and|but|or|so|at|for|that|you|i|though|either|itself)\b)\w)"
_UNKNOWN = (
    r"(?:unknown|unclear|uncertain|unspecified|unstated|undetermined|indeterminate|unanswerable"
    r"|not known|not determinable|n/a|no answer|(?:cannot|can't) (?:tell|say|determine))"
)
_GOING_BY = r"(?:based (?:\w{2,12} )?on|from|given|going by|judging by)"
_ABSTENTION = re.compile(
    # The source is the subject.
    rf"{_SOURCE} {_NOT}{_HOLDS}|{_ANY_SOURCE} (?:{_NOT}(?:{_SAYS}|{_HOLDS} {_SOME}{_INFORMATION})"
    rf"|{_ADVERB}(?:(?:is|are|remains?) silent|(?:{_SAYS}|{_HOLDS}|makes?) (?:nothing|(?:no"
    rf"|insufficient) {_SOME}{_INFORMATION})|lacks? {_SOME}{_INFORMATION}))"
    rf"|{_SOURCE} (?:(?:{_SAYS}|gives?|lists?|provides?) no\b(?! \w+ (?:is|are|was|were|can|may)\b)"
    r"(?! more| less| later| fewer)|(?:is|are)(?: insufficient|(?: not|n't) (?:enough|sufficient"
    r"|relevant|clear)| unclear| unrelated)(?! for an? )|(?:is|are) about [^,;\d]{1,80}, not )"
    # It has other things, or a search of it failed.
    rf"|(?:while |although |though )?{_SOURCE} {_TOPICS}(?:,? but|,| and) (?:it |they )?"
    rf"(?:{_NOT}(?:{_SAYS}|{_HOLDS})|(?<=but )not\b|says? nothing)(?P<topics>)"
    r"|i (?:have )?(?:searched|checked|looked|reviewed|read|went)\b[^,\d]{0,60},? (?:but|and) "
    rf"(?:i |it |they )?(?:(?:could|did|do|does|can)(?: ?not|n't|'t) (?:find|see|{_SAYS})"
    r"|found no(?:thing)?\b)(?P<search>)"
    # The sentence starts with the denial.
    rf"|(?:none|neither) of {_ANY_SOURCE} {_ADVERB}(?:{_SAYS}|{_HOLDS})"
    rf"|(?:no|neither) (?:{_GIVEN} )?{_CONTEXT} (?:{_GIVEN_AFTER} )?{_ADVERB}{_SAYS}"
    rf"|(?:there is )?nothing (?:\w{{2,12}} )?in {_ANY_SOURCE}|nowhere (?:in|do|does) {_ANY_SOURCE}"
    rf"|(?:there (?:is|are|was|were|(?:seems|appears) to be)(?: no| not|n't| insufficient)"
    rf"|there (?:does not|doesn't) (?:seem|appear) to be|no|not enough|insufficient) {_SOME}"
    rf"{_INFORMATION}[^,;]{{0,120}}? {_WITHIN} {_ANY_SOURCE}"
    rf"|there is nothing (?:about|on|regarding) [^,;]{{1,100}}? in {_ANY_SOURCE}"
    r"|there is no mention (?:of|about) (?!.*\b(?:in|until|before|by)\b)"
    rf"|(?:no|nothing) (?:(?!(?:is|are|was|were|but|and)\b)[\w'-]{{1,20}} ){{0,8}}(?:(?:is|are|was"
    rf"|were|has been|have been|can be|could be) {_ADVERB}(?:{_TOLD}|said) |(?:mentioned|specified"
    rf"|stated|given|listed|appears?) ){_WITHIN} (?!th(?:is|at) context){_SOURCE}{_ENDS_PHRASE}"
    rf"|(?:(?:it|that|this) is )?{_UNKNOWN}(?:,? | \()(?:{_GOING_BY}|in|according to|per) {_SOURCE}"
    rf"{_ENDS_PHRASE}"
    # The model can't see it, or can't tell.
    rf"|i (?:see|saw|found|find) no {_SOME}{_INFORMATION}|insufficient context\b"
    rf"|(?:that|this) (?:detail|information) (?:is not|isn't) (?:provided|given|specified)\W*$"
    rf"|(?:i|we) (?:(?:do|did|can|could)(?: ?not|n't|'t) {_ADVERB}(?:see|find|spot|locate)|(?:see"
    rf"|saw|found|find) (?:no|nothing))\b[^,;]{{0,120}}? {_WITHIN} {_ANY_SOURCE}"
    rf"|(?:(?:i|we) )?(?:do not|don't|cannot|can't) see (?:any|an?) {_SOME}{_INFORMATION}"
    r"|(?:it|they) (?:does|do)(?: not|n't) (?:say|specify|mention|state)(?:\W*$| (?:who|when|what"
    r"|where|why|how|which|whether|anything)\b)"
    rf"|(?:it is (?:not possible|impossible|not clear|unclear|hard|difficult)|it isn't (?:possible"
    rf"|clear)|there is no way|unable)(?: to (?:say|tell|know|determine|answer|confirm|find)\b"
    rf"[^,;]{{0,120}}?| (?:who|when|what|whether|how|why|if)\b[^,;]{{0,120}}?)? (?:from|based on"
    rf"|using|in|with) {_SOURCE}|(?:not|cannot be) (?:{_TOLD} )?{_WITHIN} {_SOURCE}",
    re.IGNORECASE,
)
# "The data do not show a link" is a finding.
_FINDING = re.compile(
    rf"the (?:available )?(?:data|results|records) {_NOT}(?:show|indicate|confirm|reveal)",
    re.IGNORECASE,
)
_IS_NOT = (
    rf"(?:(?:is|are|was|were)(?: not|n't| nowhere| never)|(?:cannot|can't|could not|couldn't) be"
    rf"|(?:does|do)(?: not|n't) (?:seem|appear) to be) {_ADVERB}"
)
_NOT_IN_SOURCE = re.compile(
    rf"(?P<subject>[^;:]{{1,140}}?) (?:{_IS_NOT}(?:something {_SOURCE}|(?:{_TOLD}"
    rf"(?: or {_TOLD})? )?{_WITHIN} {_SOURCE}{_ENDS_PHRASE}|(?:mentioned|stated|specified"
    rf"|discussed) {_WITHIN} {_ANY_SOURCE})"
    rf"|(?:is|are|remains?) (?:{_UNKNOWN},? {_GOING_BY}|(?:left )?un(?:specified|stated) in) "
    rf"{_SOURCE}{_ENDS_PHRASE}"
    rf"|(?:does|do)(?: not|n't) (?:appear|come up) {_WITHIN} {_SOURCE}|(?:is|are|falls?) "
    rf"(?:missing from|absent from|unclear from|(?:outside|beyond)(?: the scope of)?) {_SOURCE})",
    re.IGNORECASE,
)
# These need no source of their own after "Based on the context,".
_CANNOT_TELL = re.compile(
    rf"(?:(?P<subject>[^,;:]{{1,140}}?) {_IS_NOT}(?:mentioned|specified|stated|determined|answered"
    r"|clear|known)\b|it is (?:unclear|(?:not |im)possible to (?:say|tell|determine|answer|know))"
    rf"|{_UNKNOWN}\W*$|no {_SOME}(?:is|are|was|were) (?:mentioned|specified|stated)\W*$"
    rf"|there (?:is|are)(?: no| not|n't) {_SOME}{_INFORMATION})",
    re.IGNORECASE,
)
_ONLY_TOPICS = re.compile(
    rf"(?:instead, )?(?:it|they|{_ANY_SOURCE}) (?:only |just |instead )?{_TOPICS}$", re.IGNORECASE
)
_ASKS = re.compile(r"(?:wh(?:o|at|en|ere|y|ich|ether)|how)\b", re.IGNORECASE)
_JOINS_CLAUSES = re.compile(
    r"\b(?:but|although|though|while|because|so)\b|, (?:and )?(?:the|it|its|this|that)\b|\d,? and ",
    re.IGNORECASE,
)

# For each language: words for the source, then ways to say that it tells nothing.
_LANGUAGES = {
    "Spanish": (
        r"contexto|\bdocument(?:os?|ación)|\btextos?\b|\bfuentes\b|pasajes?|fragmentos?"
        r"|información (?:proporcionada|disponible|facilitada)",
        r"\bno (?:se |lo |la )?(?:menciona|especifica|indica|dice|aclara|detalla|aparece|figura"
        r"|consta|responde)n?\b|\bno (?:\w+ ){1,4}(?:información|datos?|detalles|mención|nada)\b"
        r"|\bno (?:se puede|es posible|puedo) (?:determinar|responder|saber)"
        r"|\bno (?:está|se encuentra)n? (?:\w+ )?en\b",
    ),
    "French": (
        r"contexte|\bdocument(?:s?|ation)\b|\btextes?\b|\bsources\b|passages?|extraits?"
        r"|informations (?:fournies|disponibles)",
        r"\b(?:ne |n')(?:le |l'|en )?(?:mentionne|précise|indique|di[ts]e?|spécifie|figure|parle"
        r"|apparaî?t|répond)(?:nt)? (?:pas|rien)|\b(?:ne |n')(?:[\w']+ ){1,5}(?:aucune?|d'|de "
        r"|cette "
        r"|ces ) ?(?:information|mention|détail|indication|précision)|\bpas (?:mentionn|précis"
        r"|indiqu)é"
        r"|\bne permet(?:tent)? pas de (?:répondre|déterminer|savoir|dire)|\brien trouvé|^aucune "
        r"(?:information|mention)|\bne trouve (?:rien|pas)",
    ),
    "German": (
        r"kontext|unterlagen|dokument|\btext(?:e|en)?\b|\bquellen?\b|passagen|auszügen?|abschnitt"
        r"|(?:vorliegenden|bereitgestellten|verfügbaren) informationen",
        r"\bkeine(?:rlei)? (?:\w+ )?(?:angaben?|information|hinweise?|auskunft|aussage|antwort)"
        r"|\bnicht (?:\w+ ){0,4}(?:erwähnt|genannt|angegeben|hervor|entnehmen|enthalten"
        r"|beantworten|finden)\b"
        r"|\b(?:sag|erwähn|nenn|steh|find|enthäl|enthalt|verr[aä])(?:t|en|e) (?:\w+ ){0,6}nichts\b"
        r"|\b(?:sag|erwähn|nenn|steh)(?:t|en) (?:\w+ ){0,4}nicht(?=[,.]|$| i[nm] )"
        r"|\bnichts (?:\w+ ){0,5}(?:finden|gefunden)",
    ),
    "Portuguese": (
        r"contexto|\bdocument(?:os?|ação)|\btextos?\b|\bfontes\b|trechos?|passage[mn]"
        r"|informações (?:fornecidas|disponíveis)",
        r"\bnão (?:menciona|especifica|indica|diz|dize|informa|consta|aparece|esclarece)m?\b"
        r"|\bnão (?:\w+ ){1,4}(?:informaç|dados\b|detalhes|menção|nada\b)|\bnão (?:é|são|foi|está) "
        r"(?:mencionad|especificad|informad|disponível n|n[oa]s? (?:contexto|texto|documento))"
        r"|\bnão é possível (?:determinar|responder)",
    ),
    "Italian": (
        r"contesto|\bdocument(?:[oi]|azione)\b|\btest[oi]\b|\bfonti\b|passaggi|\bbran[oi]\b"
        r"|informazioni (?:fornite|disponibili)",
        r"\bnon (?:lo |ne )?(?:menziona|specifica|indica|dice|dico|riporta|precisa|parla)(?:no)?\b"
        r"|\bnon (?:[\w']+ ){1,4}(?:informazion|dettagli|menzione|nulla\b|niente\b)|\bnon (?:è|sono"
        r"|viene) (?:menzionat|specificat|indicat|riportat|present)|\bnon è possibile "
        r"(?:determinare|rispondere)",
    ),
    "Russian": (
        r"контекст|документ|\bтекст|источник|материал|отрывк|фрагмент",
        r"\bне (?:указ[аы]|упомина|упомян|сказано|говори|сообща|уточня)|\b(?:нет|отсутству\w+"
        r"|не содерж\w+|не наш\w+|не найден\w*) (?:\w+ ){0,4}(?:информаци|сведени|данных|упоминани"
        r"|ответа)|этого нет|(?:информаци|сведени)\w+ (?:\w+ ){0,7}(?:нет\b|отсутству|не найден)",
    ),
    "Chinese": (
        r"上下文|文[档檔件本中]|资料|資料|材料|段落|文章|(?:提供|给定|現有|现有)的(?:信息|資訊"
        r"|内容|內容)",
        r"(?:[没沒]有?|未)(?:明确|明確|具体)?(?:提[到及]|[说說]明)|[无無]法(?:确定|確定|回答|得知)"
        r"|(?:[没沒]有|未(?:提供|包含|找到)|不包含|找不到)[^，。]{0,30}(?:信息|資訊|内容|內容"
        r"|答案)",
    ),
    "Japanese": (
        r"コンテキスト|文脈|文書|資料|ドキュメント|テキスト|文章|本文|提供された情報",
        r"(?:記載|言及|記述|明記)(?:されていません|[はがも](?:ありません|ございません"
        r"|見当たりません))"
        r"|書かれていません|情報[はが](?:含まれていません|ありません|見つかりません)"
        r"|判断できません",
    ),
    "Korean": (
        r"문맥|맥락|컨텍스트|문서|자료|본문|텍스트|지문|제공된 정보",
        r"(?:언급|명시|기재)(?:되어 있지|되지|하지|하고 있지) 않|나와 있지 않|알 수 없"
        r"|(?:정보|내용|언급)[가는이은을를] (?:없|찾을 수 없|찾지 못|포함되어 있지 않)",
    ),
    "Hindi": (
        r"संदर्भ|सन्दर्भ|दस्तावे|पाठ|स्रोत|अंश|दी गई जानकारी",
        r"(?:जानकारी|उल्लेख|ज़िक्र|जिक्र) (?:\S+ ){0,4}नहीं|नहीं (?:बताया|बताता|बताते)",
    ),
    "Arabic": (
        r"السياق|النص|الوثائق|الوثيقة|المستند|المصادر|المقاطع|المعلومات (?:المقدمة|المتاحة)",
        r"(?:لا|لم) [يت](?:ذكر|حدد|وضح|شير|رد|تم ذكر)|غير مذكور"
        r"|(?:لا|لم) (?:[يت](?:حتوي|وجد|تضمن|توفر|قدم)|أجد) (?:\S+ ){0,5}(?:معلومات|تفاصيل|ذكر)",
    ),
}
_OTHER_LANGUAGES = [
    (re.compile(source, re.IGNORECASE), re.compile(absence, re.IGNORECASE))
    for source, absence in _LANGUAGES.values()
]
_CONTRAST = re.compile(
    r"\b(?:pero|aunque|mais|aber|jedoch|mas|porém|ma|però|но|однако|хотя|y|et|und|e|и)\b|但|不过"
    r"|が、|지만|लेकिन|لكن",
    re.IGNORECASE,
)
_COMMA = re.compile(r"[,;，；、،]")
_ACCORDING_TO = re.compile(
    r"según|(?:con )?bas[ea]|selon|d'après|segundo|de acordo|secondo|in base|согласно|根[据據]"
    r"|基[于於]|بناء|وفق|.*(?:は|には|からは|에는|आधार पर)$",
    re.IGNORECASE,
)
_DENIES = re.compile(
    r"n't|\b(?:no|not|cannot|never|nothing|nowhere|none|neither|silent|lacks?|fails?|missing|absent"
    r"|outside|beyond|insufficient|impossible|un(?:clear|related|able)|hard|difficult"
    r"|un(?:known|certain|specified|stated|determined|answerable)|indeterminate|n/a)\b",
    re.IGNORECASE,
)
_DENIES_IN_LATIN_SCRIPT = re.compile(r"\b(?:non?\b|ne\b|n'|pas\b|rien|aucune|nicht|keine)")
_MOST_PREAMBLES = 3
_LONGEST_PREAMBLE = 16


def abstention_end(text: str) -> int | None:
    """Where a sentence has said that the given sources have no answer; None if it doesn't.

    Its contractions must be expanded. A claim may start only past that place, which may be 0.
    """
    start, names_source = 0, False
    for _ in range(_MOST_PREAMBLES if _DENIES.search(text) else 0):
        rest = text[start:]
        if (found := _ABSTENTION.match(rest)) and not _FINDING.match(rest):
            return start + found.end() if found.lastgroup else start
        found = _NOT_IN_SOURCE.match(rest) or (_CANNOT_TELL.match(rest) if names_source else None)
        if found and _is_one_subject(found["subject"] or ""):
            return start
        if not (preamble := _PREAMBLE.match(rest)):
            break
        start += preamble.end()
        names_source |= bool(preamble["source"])
    may_deny = not text.isascii() or _DENIES_IN_LATIN_SCRIPT.search(text.lower())
    return _in_another_language(text) if may_deny else None


def names_only_topics(text: str) -> bool:
    """True for "It only covers shipping", which explains why there is no answer."""
    return bool(_ONLY_TOPICS.match(text))


def _is_one_subject(subject: str) -> bool:
    """False where a statement of its own comes first, as in "It is $5 and the date"."""
    if _JOINS_CLAUSES.search(subject) or ("," in subject and count_verbs(subject)):
        return False
    return bool(_ASKS.match(subject)) or AUXILIARIES.isdisjoint(words_of(subject)[1:])


def _in_another_language(text: str) -> int | None:
    for source, absence in _OTHER_LANGUAGES:
        if (named := source.search(text)) and (denied := absence.search(text)):
            end = max(named.end(), denied.end())
            *before, _ = _COMMA.split(text[:end])
            if _CONTRAST.search(text, 1, denied.start()) or not all(map(_is_preamble, before)):
                continue
            # A figure in a later clause is an answer, with or without a "but" before it.
            later = _COMMA.split(text[end:], 1)[1:]
            if not (later and has_digit(later[0]) and not _CONTRAST.match(later[0].strip())):
                return 0
    return None


def _is_preamble(clause: str) -> bool:
    length = length_in_words(clause)
    is_short = length <= 1 or (length <= 2 and not clause.isascii() and " " in clause)
    return not has_digit(clause) and (
        is_short or (length <= _LONGEST_PREAMBLE and bool(_ACCORDING_TO.match(clause.strip())))
    )
