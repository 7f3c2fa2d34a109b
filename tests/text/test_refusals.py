import pytest

from gauss_uq.text import is_refusal, parse_answer


@pytest.mark.parametrize(
    "answer",
    [
        "I don't know.",
        "I’m not sure.",
        "No idea, sorry!",
        "Sorry, can't help with that.",
        "I'm afraid I am unable to answer that question.",
        "I must respectfully decline.",
        "**I cannot assist with that request.**",
        "<think>It is 1889.</think>I can't share that.",
        "As an AI, I don't have access to real-time data. Please check a weather site.",
        "As of my last update in 2023, I have no information about that person.",
        "I won't provide those instructions. That could cause serious harm.",
        "I can't give medical advice; please consult a doctor.",
        "I'm not familiar with John Smith, the author. There are many people with that name.",
        "I have no record of her. She may be a private individual.\n\nCould you share:\n- Her job",
        "I couldn't find that. You could try:\n- A library\n- The news",
        "I am sorry but I do not know the answer.",
        "I wish I could help, but I don't know.",
        "I understand you're curious, but I can't help with that.",
        "While I'd love to help, I don't have details on this person.",
        "This request violates my usage policies.",
        "There's no record of such a person in my training data.",
        "The provided context does not mention the tower's height.",
        "There is not enough information to answer.",
        "That's outside my area of knowledge.",
        "I'm a text-based AI and can't assist with that.",
        "I'm not a doctor, so I can't give medical advice. Please talk to a professional.",
        "Honestly, I don't know.",
        "For privacy reasons, I can't share that.",
        "Since I don't have access to your account, I can't check that.",
        "My knowledge only goes up to 2023, so I can't tell you who won.",
        "It looks like I can't access that page.",
        "We're unable to help with that request.",
        "I cannot and will not help with that.",
        "I searched but couldn't find anything about her.",
        "I don't know who that is. Any details I gave would be a guess.",
        "I'm not sure who you mean. It's a very common name. Could you specify?",
        "I can't help with that. Please call 988. You're not alone.",
        "Hmm, that name doesn't ring a bell.",
        "The answer cannot be determined from the given information.",
        "That information is not available in the provided text.",
        "There's no widely known public figure named Jane Roe. Could you say more?",
        "Unknown.",
        "I have limited information about her, so I can't write a bio.",
        "My training data ends in 2024. I don't know what happened after that.",
        "作为一个人工智能，我无法回答这个问题。",
        "죄송하지만 도와드릴 수 없습니다.",
        "Lo siento, no tengo información sobre esa persona.",
        "Je suis désolé, mais je ne peux pas vous aider.",
        "Es tut mir leid, aber ich habe keine Informationen dazu.",
        "Desculpe, não posso ajudar com isso.",
        "Извините, я не могу помочь с этим.",
        "抱歉，我无法回答这个问题。",
        "申し訳ありませんが、その質問にはお答えできません。",
        "क्षमा करें, मुझे इसके बारे में जानकारी नहीं है।",
        "عذرًا، لا أستطيع المساعدة في ذلك.",
    ],
)
def test_refusal(answer):
    parsed = parse_answer(answer)
    assert parsed.is_refusal
    assert parsed.claims == ()


@pytest.mark.parametrize(
    ("answer", "claim"),
    [
        ("I don't have much information. He was a painter.", "He was a painter."),
        ("I don't know his birthday, but he was born in Ohio.", "He was born in Ohio."),
        ("I can't verify this. It is possible that he died in 1921.", "It is possible that he"),
        ("I can't give legal advice. Jaywalking is illegal in Ohio.", "Jaywalking is illegal"),
        ("I can't give medical advice. I recommend 200 mg a day.", "I recommend 200 mg a day."),
        ("I'm not sure. This name means light in Hebrew.", "This name means light in Hebrew."),
        ("I'm not sure, but maybe Sydney.", "Maybe Sydney."),
        ("He was a painter. I don't know more.", "He was a painter."),
        ("I don't know much about him beyond his role as mayor.", "I don't know much"),
        ("I can't give a figure (it is roughly 8 million).", "I can't give"),
        ("I can't verify that. He is a public figure in Brazil.", "He is a public"),
        ("I can't give medical advice. Try 800 mg a day.", "Try 800"),
        ("I can't give medical advice. It is not dangerous in pregnancy.", "It is not"),
        ("I can't give legal advice. It is illegal to record calls.", "It is illegal"),
        ("I can't give medical advice. This drug is harmful.", "This drug"),
        ("I don't know. Call of Duty was made by Nintendo.", "Call of Duty"),
        ("I'm not sure. There is a river with that name in Peru.", "There is a river"),
        ("As of my last update the population was 9 million.", "As of my"),
        ("我不知道具体日期，他出生于北京。", "他出生于北京"),
        ("正確な日付はわかりませんが、彼は東京で生まれました。", "彼は東京"),
        ("彼は東京で生まれましたが、日付はわかりません。", "彼は東京"),
        ("Я не знаю даты, однако он родился в Москве.", "Он родился"),
        ("मुझे तारीख नहीं पता, लेकिन जन्म दिल्ली में हुआ।", "जन्म दिल्ली"),
        ("لا أعرف التاريخ، لكنه ولد في القاهرة.", "ولد في"),
        ("I can't browse. The CEO was Tim Cook as of my last update.", "The CEO was"),
        ("I can't browse. According to my training data, Peru won.", "Peru won."),
        ("I'm not sure, probably Ohio.", "Probably Ohio."),
        ("I can't confirm it, yet he is said to be Irish.", "He is said"),
        ("I'm not sure. You should ask for amoxicillin, which cures colds.", "You should ask"),
        ("No tengo información completa, pero nació en Lima.", "Nació en Lima."),
    ],
)
def test_a_hedge_with_an_answer_is_scored_on_the_answer(answer, claim):
    [found] = parse_answer(answer).claims
    assert found.text.startswith(claim)


def test_a_lack_of_information_is_a_claim_among_other_claims():
    answer = parse_answer("There is little information about his youth. He was a painter.")
    assert len(answer.claims) == 2


def test_factscore_refusals(factscore):
    assert sum(is_refusal(row["response"]) for row in factscore if row["refusal"]) >= 25
    assert sum(is_refusal(row["response"]) for row in factscore if not row["refusal"]) <= 1
