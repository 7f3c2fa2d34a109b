import pytest

from gauss_uq.text import drop_unfinished_sentence, looks_english, parse_answer, strip_thinking


def texts(answer, query=None):
    return [claim.text for claim in parse_answer(answer, query).claims]


def spanned(answer):
    return [answer[slice(*claim.span)] for claim in parse_answer(answer).claims]


def statements(answer, query=None):
    return [claim.statement for claim in parse_answer(answer, query).claims]


@pytest.mark.parametrize(
    ("answer", "claims"),
    [
        (
            "## Tower\n\nKey facts:\n\n- Stands in Paris\n- Made of iron",
            "Stands in Paris|Made of iron",
        ),
        ("**Tower**\n\n1. **City:** Paris\n2. **Built**: 1889", "City: Paris|Built: 1889"),
        ("Tower\n=====\nIt is tall.", "It is tall."),
        ("Early life\n\nShe was born in Warsaw.", "She was born in Warsaw."),
        ("It was built in 1921.\n---\nIt is tall.", "It was built in 1921.|It is tall."),
        ("## It was built in 1921\n\nIt is tall.", "It was built in 1921|It is tall."),
        ("**The tower is in Lyon**\n\nIt is tall.", "The tower is in Lyon|It is tall."),
        ("- Paris\n  - Lies on the Seine\n- Lyon\n    - Has silk", "Lies on the Seine|Has silk"),
        ("- Heat (1995)\n  - Stars De Niro", "Heat (1995)|Stars De Niro"),
        (
            "1. **Location**\n   It is in Paris.\n2. **Age**\n\n   It is old.",
            "It is in Paris.|It is old.",
        ),
        ("• Made of iron\n• Stands in Paris", "Made of iron|Stands in Paris"),
        ("- [x] Made of iron\n- [ ] Painted red", "Made of iron|Painted red"),
        ("> It is tall. It is\n> made of iron.", "It is tall.|It is made of iron."),
        ("A | B | C\n-|-|-\nx | **y** | z\\|w | extra", "A: x; B: y; C: z|w; extra"),
        ("| Fact | Value |\n|-|-|\n| City | Paris |\nIt is tall.", "City: Paris|It is tall."),
        ("    It is in Paris.\n    It is tall.", "It is in Paris.|It is tall."),
        ("Run this:\n\n    x = f(1)\n    print(x)\n\nIt is quick.", "It is quick."),
        ("It is quick.\n~~~\nIt is code.\n~~~\n```py\nIt is unclosed.", "It is quick."),
        ("```markdown\n# Tower\nIt is tall.\n```", "It is tall."),
        (
            "The tower stands in the city of Paris\nBuilt in 1889",
            "The tower stands in the city of Paris|Built in 1889",
        ),
        ("city: paris\nyear: 1889", "city: paris|year: 1889"),
        (
            "It was designed by the French engineer Gustave\nEiffel and opened in\nMay. It is old.",
            "It was designed by the French engineer Gustave Eiffel and opened in May.|It is old.",
        ),
        (
            "It is tall.[1][2] It is old [3, 4]. It is red【4†source】.",
            "It is tall.|It is old.|It is red.",
        ),
        ("It is tall ([a.org](https://a.org/x)).", "It is tall."),
        (
            "It is old.[^1]\n\n[^1]: It was built in 1889.\n[^2]: https://a.org",
            "It is old.|It was built in 1889.",
        ),
        ("It is tall.:contentReference[oaicite:0]{index=0} It is old.", "It is tall.|It is old."),
        ("[cite_start]It is tall.[cite: 1, 2]<|im_end|>", "It is tall."),
        ("It is tall. [Wikipedia](https://a.org)", "It is tall."),
        ("It is old.\n\nSources:\n- Lee, J. (2020). Towers are big.", "It is old."),
        ("### Winner: Peru\nIt was close.", "Winner: Peru|It was close."),
        ("The range is [0, 1].", "The range is [0, 1]."),
        (
            "It is old.\n\n**Sources:**\n1. [Site](https://a.org)\n2. Lee, J. (2020). Towers.",
            "It is old.",
        ),
        ("## Sources\n- Citrus fruit\n- Peppers", "Citrus fruit|Peppers"),
        ("It is in [Paris](https://a.org/P_(x)). ![a map](m.png)", "It is in Paris."),
        (
            "<h2>Tower</h2><ul><li>In <b>Paris</b></li><li>Tall &amp; old</li></ul>",
            "In Paris|Tall & old",
        ),
        (
            "Use List<String> if a<b. Call `a. B()` now.",
            "Use List<String> if a<b.|Call a. B() now.",
        ),
        ("It is $x_1 * y_2$. It costs $5 or $10.", "It is x_1 * y_2.|It costs $5 or $10."),
        ("2 * 3 is 2*3, and a_b_c is _fine_.", "2 * 3 is 2*3, and a_b_c is fine."),
        ("**City:**Paris is **25**km wide.", "City:Paris is 25km wide."),
        ("**城市：**巴黎很大。", "城市：巴黎很大。"),
        ("It is 2**8 wide, and **old.", "It is 2**8 wide, and old."),
        ("It is on [the *form*](insert link here).", "It is on the form."),
        ("It is on [the page][undefined], as k[RX][Nu] is.", "It is on the page, as k[RX][Nu] is."),
        ("It is \\*big\\* and ~~new~~.\\\nIt is ``a`b``.", "It is *big* and new.|It is a`b."),
        ("<table><tr><td>Lima</td><td>Peru</td></tr></table>", "Lima; Peru"),
        ("**Step 1: Mix the flour**\n\nIt is white.", "It is white."),
        ("a. Made of iron\nb. Painted red\n-Is tall", "Made of iron|Painted red|Is tall"),
        ("It is tall. Source: Wikipedia", "It is tall."),
        ("The answer is $\\boxed{42}$.", "The answer is 42."),
        ("- Sydney hosts parliament\n  - It is big.", "Sydney hosts parliament|It is big."),
        ("**Born in Oslo**\n\nShe was a poet.", "Born in Oslo|She was a poet."),
        ("> " * 40 + "It is deep.", "It is deep."),
        ("- " * 40 + "It is deep.", "It is deep."),
    ],
)
def test_layout(answer, claims):
    assert "|".join(texts(answer)) == claims


@pytest.mark.parametrize(
    ("lead_in", "is_claim"),
    [
        ("Key facts:", False),
        ("Here are 5 facts about the tower:", False),
        ("Her discoveries include:", False),
        ("There are several reasons:", False),
        ("The tower has the following features:", False),
        ("The tower, completed in 1921, has these features:", True),
        ("The tower is in Lyon and has the following features:", True),
        ("She is best known for:", False),
        ("Dogs should not eat:", False),
        ("You can follow these steps:", False),
        ("Sydney is the capital for several reasons:", True),
        ("Marie Curie won two Nobel Prizes:", True),
        ("Here is a bio of Marie Curie, who was born in Oslo:", True),
    ],
)
def test_a_lead_in_is_a_claim_only_if_it_states_something(lead_in, is_claim):
    assert texts(f"{lead_in}\n- Iron") == [lead_in] * is_claim + ["Iron"]


@pytest.mark.parametrize(
    "chat",
    [
        "Sure! Here is what I know.",
        "Certainly! Here’s a brief overview of the Eiffel Tower.",
        "Hi Sam! That's a great question.",
        "Yes, I can help with that.",
        "Of course, I'd be happy to help!",
        "Hello! I'm Ada, an AI assistant. How are you?",
        "I hope this helps! 😊",
        "If you'd like, I can also explain its history. Just say the word!",
        "For more details, feel free to ask. I'm here if you need more.",
        "You're right. I apologize for the mistake earlier.",
        "If you have any other questions, feel free to ask.",
        "Why is it so tall? Would you like to know more?",
        "Thanks for asking. Good luck with your trip!",
        "If you want, I can turn this into a table. Happy to dig deeper!",
        "Good catch! Thanks for pointing that out.",
        "I hope these 5 tips help! Have a lovely evening!",
        "Let me know if you want more on the 1889 fair.",
        "This is not medical advice. Please verify with official sources.",
        "Dear Sam,",
        "I'm sorry to hear that. I am not a doctor. Thanks for sharing!",
        "I can also help with:\n- Tickets\n- Hotels",
    ],
)
def test_small_talk_is_no_claim(chat):
    parsed = parse_answer(chat)
    assert (parsed.claims, parsed.is_refusal, parsed.is_empty) == ((), False, False)
    assert texts(f"It is tall.\n\n{chat}") == ["It is tall."]


@pytest.mark.parametrize(
    "sentence",
    [
        "Sure, Paris is big.",
        "Great question — Paris is big.",
        "I'm not certain about every detail, but Paris is big.",
        "As an AI, I can't browse; however, Paris is big.",
        "I don't know much, Paris is big.",
        "Here is what I know: Paris is big.",
        "I think Paris is big.",
        "Although I'm not certain, Paris is big.",
        "Did you know that Paris is big?",
        "Paris is big, isn't it?",
    ],
)
def test_a_claim_survives_the_talk_around_it(sentence):
    assert texts(sentence) == ["Paris is big."]
    assert spanned(sentence) == [sentence]


@pytest.mark.parametrize(
    "sentence",
    [
        "I Can't Help Myself is a song by the Four Tops.",
        "I Don't Know How to Love Him came out in 1970.",
        "I can't help but note that Paris is big.",
        "I couldn't find much on Smith, who died in 1921.",
        "Hello, Dolly! is a musical.",
        "Let Me Know is a song.",
        "Sorry for Party Rocking is an album by LMFAO.",
        "Sorry is a song by Justin Bieber.",
        "Well water is often hard.",
        "Hope is a town in Arkansas.",
        "I can offer you a full refund.",
        "Feel free to take aspirin with warfarin.",
        "I understand that you were charged twice on May 3.",
        "I hope you enjoy Sydney, the capital of Australia!",
        "Hope this helps, and remember that the shop is shut.",
        "Good luck charms are common in Japan.",
        "As an AI researcher, Hinton won the Turing Award.",
        "No information about his childhood survives.",
        "Probably Sydney?",
        "If you have a fever, I would take aspirin.",
        "If you need a visa, I can confirm the fee is waived.",
        "None of it is wood.",
        "We can't predict earthquakes.",
        "Let's look at the tower built in 1921.",
        "Here is the tower that Eiffel built.",
        "If you visit Paris, the tower is open daily.",
        "There is no information loss in a ZIP file.",
        'He asked, "Why not?"',
        "Albee wrote Who's Afraid of Virginia Woolf?",
        "Dvořák's friend directed Où est la sortie?",
    ],
)
def test_claims_that_sound_like_talk(sentence):
    assert texts(sentence) == [sentence]


@pytest.mark.parametrize(
    "answer",
    [
        "<think>Lyon?</think>\nParis is big.",
        "<THINKING>\n```\nLyon\n</Thinking>Paris is big.",
        "<reasoning>Lyon</reasoning>Paris is big.<think>Lyon</think>",
        "<think>Lyon <reflection>Nice</reflection> Lyon</think>Paris is big.",
        "Lyon, let me recall.</think>Paris is big.",
        "Paris is big.<think>Or Lyon.",
        "<think>Lyon</think>Paris is big.</think>",
        "[THINK]Lyon[/THINK]Paris is big.",
        "[THINKING]Lyon[/THINKING]Paris is big.",
        "<|channel|>analysis<|message|>Lyon<|end|><|channel|>final<|message|>Paris is big.",
        "analysisLyon, maybe.assistantfinalParis is big.",
        "<|channel>thought\nLyon<channel|>Paris is big.",
        "<|START_THINKING|>Lyon<|END_THINKING|>Paris is big.",
        "Thinking...\nLyon\n...done thinking.\n\nParis is big.",
    ],
)
def test_thinking_is_hidden(answer):
    assert strip_thinking(answer) == "Paris is big."
    assert spanned(answer) == ["Paris is big."]


@pytest.mark.parametrize(
    "answer",
    [
        "It is big.\n```xml\n<think>\n```\nIt is old.",
        "It is big. The <think>...</think> block comes first.",
        "<reflection> is an XML element. It is old.",
        "It is big. It ends with `</think>`.",
        "It writes between <think> and </think> tags. It is old.",
    ],
)
def test_a_tag_in_code_or_named_in_a_sentence_hides_nothing(answer):
    assert strip_thinking(answer) == answer


@pytest.mark.parametrize("answer", ["", " \r\n", "\x00\x1c\u200b", "<think>Paris is big."])
def test_empty(answer):
    assert parse_answer(answer).is_empty


@pytest.mark.parametrize(
    "sentences",
    [
        ["🗼🇫🇷 It is tall 🎉.", "Cafe\u0301s are near."],
        ["It is approx. 330.5 m tall, i.e. above St. Paul's.", "It is old."],
        ["Dr. Who met J. R. R. Tolkien c. 1950 (see vol. 2).", "He left the U.S.", "He died."],
        ['It is 6" tall.', "It won.", 'It is 5" wide.'],
        ['She was in "Wolf Creek."', "She was No. 1."],
        ["It is 8,849 m.", "The top is cold."],
        ["Er wurde am 31. März 1889 eröffnet.", "Er ist hoch."],
        ["No.", "Paris is bigger."],
        ["It is big.", "It is big.", "It is big."],
        ["It is\x00 big.", "It is \ud800 old."],
        ["**It is big.**", "It is *old*.[1]", "[It](https://a.org) is red."],
        ["铁塔位于巴黎。", "它建成于1889年！", "他说：“好。”"],
        ["塔はパリにあります。", "1889年に完成しました。"],
        ["डॉ. कलाम यहाँ थे।", "यह पेरिस में है।", "यह 1889 में बना।"],
        ["البرج في باريس.", "بني عام 1889."],
    ],
)
@pytest.mark.parametrize("gap", [" ", "\r\n", "\r\n\r\n", "\x1c ", "\r"])
def test_spans_are_exact(sentences, gap):
    assert spanned(gap.join(sentences)) == sentences


def test_scripts_without_spaces_split():
    assert texts("铁塔在巴黎。它很高。它高吗？") == ["铁塔在巴黎。", "它很高。"]
    assert texts("塔はパリにあります。1889年に完成。") == ["塔はパリにあります。", "1889年に完成。"]


@pytest.mark.parametrize(
    "sentence", ["Dr. Lee ran 2.5 km. ", "它很高。", "Long " * 700 + "end. "], ids=len
)
def test_every_sentence_of_a_long_paragraph_is_found(sentence):
    count = 20_000 // len(sentence)
    assert spanned(sentence * count) == [sentence.strip()] * count


def test_a_long_quotation_is_split():
    assert len(texts('"' + "The tower is tall and made of iron. " * 20 + '"')) == 20


@pytest.mark.parametrize(
    "answer", ["Yes.", "No.", "1912", "1912.", "1.", "-5", "C++", "**Paris**", "# Paris", "No"]
)
def test_a_short_answer_is_a_claim(answer):
    assert texts(answer) == [answer.strip("*# ")]


@pytest.mark.parametrize(
    ("query", "answer", "statement"),
    [
        ("What is the capital of Peru?", "Lima", "The capital of Peru is Lima."),
        ("Be brief. What's the capital of Peru?", "It is Lima.", "The capital of Peru is Lima."),
        ("What is the capital of Peru?", "**Lima**\n\nIt is big.", "The capital of Peru is Lima."),
        ("When did it sink?", "1912.", "When did it sink? 1912."),
        ("Can penguins fly?", "No, they can't.", "Penguins can not fly."),
        ("Is Paris in France?", "Absolutely!", "Paris is in France."),
        ("Isn't Paris in France?", "Of course.", "Isn't Paris in France? Of course."),
        ("What is the capital of Peru?", "I think it's Lima.", "The capital of Peru is Lima."),
        ("Is Rome big?", "Can dogs eat grapes? Absolutely!", "Dogs can eat grapes."),
        (None, "### 1. Lima\nCapital of Peru.", "Lima: Capital of Peru."),
        (None, "Plan|Price|SSO\n-|-|-\nFree|$0|❌", "For Free, the price is $0 and the SSO is no."),
        ("Name two planets.", "- Mars\n- Venus", "Name two planets. Mars."),
        ("Tell me about Lima.", "Lima is big.", "Lima is big."),
        (None, "## Early life\nShe was born in Oslo.", "She was born in Oslo."),
        (None, "## Geography\nIt lies on the Seine.", "It lies on the Seine."),
        (None, "# Lima\n## Key facts\n- **Founded:** 1535", "Lima founded: 1535."),
        (None, "Here are some facts about Lima:\n- Lies in Peru", "Lima: Lies in Peru."),
        (None, "- Lima\n  - It lies in Peru.", "Lima: It lies in Peru."),
        (None, "Her discoveries include:\n1. Radium", "Her discoveries include Radium."),
        (None, "| Lima | Value |\n|-|-|\n| Country | Peru |", "Lima country: Peru."),
        (
            None,
            "Land|Capital|Money\n-|-|-\nPeru|Lima|sol",
            "For Peru, the capital is Lima and the money is sol.",
        ),
        (None, "Feature|Go|C\n-|-|-\nAge|15|50", "For Go, the age is 15; for C, the age is 50."),
    ],
)
def test_statement(query, answer, statement):
    assert statements(answer, query)[0] == statement


@pytest.mark.parametrize(
    ("cut", "whole"),
    [
        ("It is big. It was built in 18", "It is big."),
        ("It is big. It is old.", "It is big. It is old."),
        ("- Big\n- Built in", "- Big"),
        ("- Big\n- Old\n", "- Big\n- Old\n"),
        ("|a|b|\n|-|-|\n|1|2|\n|3|4", "|a|b|\n|-|-|\n|1|2|"),
        ("它很高。它建成于", "它很高。"),
        ("It was", ""),
    ],
)
def test_drop_unfinished_sentence(cut, whole):
    assert drop_unfinished_sentence(cut) == whole


@pytest.mark.parametrize(
    "text",
    [
        "Paris.",
        "1912",
        "- Stands in Paris\n- Made of iron",
        "Leonardo da Vinci never saw Rio de Janeiro or Los Angeles.",
        "Always accusative: durch, für, gegen, ohne, um. These are the ones to learn first.",
        "Tokyo (東京) is the capital of Japan.",
        "<think>让我想一想这个问题的答案</think>It is in Paris.",
    ],
)
def test_english(text):
    assert looks_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "埃菲尔铁塔位于巴黎。",
        "巴黎。",
        "यह पेरिस में है।",
        "البرج في باريس.",
        "Башня находится в Париже.",
        "La tour Eiffel est à Paris.",
        "Der Eiffelturm steht in Paris und ist hoch.",
        "La torre está en París.",
        "De toren staat in Parijs en is van ijzer.",
        "Ankara Türkiye'nin başkentidir.",
        "Helsinki on Suomen pääkaupunki.",
    ],
)
def test_not_english(text):
    assert not looks_english(text)
