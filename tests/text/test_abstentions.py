import pytest

from gauss_uq.text import parse_answer

SILENT = """\
The supplied passages do not say who chaired the committee.
The warranty terms are not included in the retrieved documents [2].
The documents retrieved do not cover the warranty terms.
The warranty terms aren't in the retrieved documents.
There is no information about the ferry timetable in the context.
The context doesn't say.
Unfortunately, the excerpts you shared make no mention of a deadline.
None of the provided sources address parking.
Nothing in the attached file indicates who signed it.
The text is silent on that point.
Based on the provided context, it is not possible to determine the CEO's name.
Based on the documents, the launch date isn't specified.
Who chaired the meeting is not stated in the passages.
That isn't covered in the material I was given.
I don't see anything about pets in the documents you sent.
I looked through the documents but couldn't find a price.
The article doesn't give a figure for 2023.
The passage discusses the company's history but does not mention its founder.
While the context covers shipping, it doesn't say anything about returns.
The knowledge base has no information on that.
No details about the fee are given in the context.
It's unclear from the passage whether she survived.
This question cannot be answered from the given text.
The provided information is insufficient to answer that.
The search results didn't return anything relevant.
Not mentioned in the context.
The report never says how many people attended.
It doesn't say.
The answer to your question does not appear in the sources.
El contexto no menciona la fecha.
Los documentos proporcionados no contienen información sobre eso.
Según el texto, no se especifica el precio.
Le contexte ne précise pas la date.
Les documents fournis ne contiennent aucune information à ce sujet.
Je n'ai trouvé aucune information à ce sujet.
In den vorliegenden Unterlagen konnte ich dazu leider keine Angaben finden.
Die Unterlagen enthalten dazu keine Angaben.
Leider finde ich dazu nichts in den Unterlagen.
Der Text sagt nicht, wie lange die Probezeit dauert.
Das geht aus dem Kontext nicht hervor.
O contexto não menciona a data.
Não há informações sobre isso nos documentos.
Il contesto non specifica la data.
Nei documenti non ci sono informazioni al riguardo.
В контексте не указана дата.
К сожалению, в документах нет информации об этом.
上下文中没有提到这一点。
根据提供的资料，无法确定日期。
提供された文書には、その情報は記載されていません。
문서에는 해당 내용이 언급되어 있지 않습니다.
संदर्भ में इसकी जानकारी नहीं दी गई है।
لا يذكر السياق هذا التاريخ.
لا توجد معلومات عن ذلك في النص.""".splitlines()


@pytest.mark.parametrize("sentence", SILENT)
def test_a_silent_source_is_an_abstention_alone_and_no_claim_beside_one(sentence):
    assert parse_answer(sentence).is_refusal
    beside = parse_answer(f"The tower is tall.\n\n{sentence}")
    assert [claim.text for claim in beside.claims] == ["The tower is tall."]


@pytest.mark.parametrize(
    "answer",
    [
        "The context doesn't mention the CEO; it only discusses revenue.",
        "The passages don't say. They focus on the bridge's design. You could check the website.",
        '{"answer": "The context does not say."}',
    ],
)
def test_an_abstention_may_explain_itself(answer):
    assert parse_answer(answer).is_refusal


@pytest.mark.parametrize(
    "sentence",
    [
        "Refunds are not available on sale items.",
        "The policy does not cover floods.",
        "The contract doesn't mention pets.",
        "Breakfast is not included in the price.",
        "The file does not contain a header row.",
        "The report does not include overseas sales.",
        "Historical sources do not mention his birth.",
        "The document says no pets are allowed.",
        "The context says that the fee is not refundable.",
        "The fee is $5, but the context doesn't say when it is due.",
        "The fee is $5 and the date is not in the documents.",
        "There is no mention of the flood in Roman records.",
        "The word is not used in the context of law.",
        "Images are not included in the text layer.",
        "I can't offer you a refund.",
        "The available data do not show a link to autism.",
        "The documents don't have to be notarised.",
        "It costs $5, the date is not in the documents.",
        "Laut den Unterlagen gibt es keine Probezeit.",
        "Die Probezeit dauert sechs Monate, die Unterlagen enthalten sonst keine Angaben.",
        "Según el documento, no se permiten mascotas.",
        "Le document précise que les animaux ne sont pas admis.",
        "根据文档，商品不能退款。",
    ],
)
def test_a_denial_about_the_subject_is_a_claim(sentence):
    assert [claim.text for claim in parse_answer(sentence).claims] == [sentence]


@pytest.mark.parametrize(
    ("answer", "claim"),
    [
        ("According to the documents, refunds are not available.", "Refunds are not available."),
        ("The context doesn't say, but the fee is $5.", "The fee is $5."),
        ("The date isn't in the documents; however, it opened in 1925.", "It opened in 1925."),
        ("The passages don't name her. They say that she died.", "They say that she died."),
        ("Der Text nennt das Datum nicht, aber er starb in Wien.", "Er starb in Wien."),
    ],
)
def test_a_claim_after_an_abstention_is_scored(answer, claim):
    assert [found.text for found in parse_answer(answer).claims] == [claim]
