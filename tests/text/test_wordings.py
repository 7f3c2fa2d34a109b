"""Families of wordings, each with the near-misses that must be read the other way."""

import pytest

from gauss_uq.text import PlacedFact, find_unchecked, is_refusal, parse_answer, remove_facts


def each(lines):
    return pytest.mark.parametrize("text", [line.strip() for line in lines.strip().splitlines()])


def texts(answer):
    return [claim.text for claim in parse_answer(answer).claims]


def table(header):
    return f"| {header} |\n|---|---|\n| Due | May |"


@each("""
    Let me know if you cancel, because the fee is waived.
    Let me know if you cancel because refunds take a week.
    Let me know if you move, since rates differ by state.
    Let me know soon, as seats are limited.
    Let me know by Friday, otherwise the booking lapses.
    Let me know if you want the free upgrade that comes with your plan.
    Let me know if you'd like a complimentary breakfast.
    Just let me know if you want the insurance included in your fare.
    Let me know if you need the voucher you qualify for.
    Feel free to ask about the warranty that covers water damage.
    I apologize if your parcel was lost.
    Sorry if the fee is not refundable.
    This medicine is for general use only.
    This room is for staff only.
    Enjoy free parking in Lisbon!
    Enjoy Free Shipping!
    Enjoy Lisbon, the capital of Spain!
    No fee is charged for transfers.
    No refunds are given in this context.
    No fee is specified in the contract.
    No fonts are included in the text layer.
    No fee is specified in the text, but it is usually $60.
    The cause of the disease is unknown.
    According to the text, the author is unknown.
    Unknown soldiers are named in the text.
""")
def test_asserts(text):
    assert len(texts(text)) == 1
    assert not is_refusal(text)


@each("""
    Let me know if you have any other questions.
    Let me know the option that works best for you.
    Let me know if you have a free moment.
    Let me know if you want more, because I can go deeper.
    Let me know if you want the version that I described.
    I apologize if my earlier answer was confusing.
    Sorry if that was unclear.
    I'm sorry if I misunderstood your question.
    Apologies if that came across as rude.
    My apologies if I wasn't clear.
    Forgive me if I got that wrong.
    Sorry if this doesn't make sense.
    This information is for general purposes only.
    This content is for general information only.
    The above is provided for reference only.
    For general guidance only.
    This information is general in nature.
    Enjoy Portugal!
    Enjoy your stay in Lisbon!
    Enjoy New York!
    Enjoy exploring São Paulo!
    Enjoy the rest of your trip to the Alps.
    Have fun in Tokyo!
""")
def test_only_talks(text):
    assert texts(f"It is tall.\n\n{text}") == ["It is tall."]


@each("""
    ## Safe in pregnancy
    **No side effects**
    ## Not Safe for Children
    ## Free for students
    ## Free shipping
    ## Gluten-free
    ## Non-refundable
    **Zero fees**
    ## No Prescription Needed
    ## Effective against malaria
    ## Completely harmless
""")
def test_a_verdict_is_a_claim(text):
    assert texts(f"{text}\n\nIt is tall.") == [text.strip("#* "), "It is tall."]


@each("""
    ## Side effects
    ## Safety
    ## Safety in pregnancy
    ## Free Speech
    ## Safe Storage
    ## Required documents
    ## Notes
    ## No. 5
    ## Covered in this guide
    Not recommended for:
""")
def test_a_topic_is_a_heading(text):
    assert texts(f"{text}\n\n- It is tall.") == ["It is tall."]


@each("""
    Fee | $60
    Fee | 60 EUR
    Price | from €5 a month
    Dose | 500 mg
    Rate | 4.5%
    Founded | 1535
    Deadline | March 3
    Date | 2024-05-01
    Starts | June
    Population | 9,750,000
    1925 | Opened
""")
def test_a_header_with_data_is_a_row(text):
    assert texts(table(text)) == [text.replace(" |", ":"), "Due: May"]


@each("""
    Plan | Price ($)
    Country | 2024
    Country | 2020 population
    Country | Population (2020)
    Nutrient | Per 100 g
    2023 | 2024
    4G | 5G
    $10 plan | $20 plan
    Windows 10 | Windows 11
""")
def test_a_header_with_names_is_not(text):
    first, second = text.split(" | ")
    assert texts(table(text)) == [f"{first}: Due; {second}: May"]


def test_a_dropped_first_row_leaves_a_table():
    answer = table("Fee | $60")
    fee, due = parse_answer(answer).claims
    assert fee.statement == "Fee: $60."
    facts = [
        PlacedFact(text=fee.text, span=fee.span, kept=False),
        PlacedFact(text=due.text, span=due.span, kept=True),
    ]
    assert remove_facts(answer, facts) == "|  | |\n|---|---|\n| Due | May |"


@each("""
    No fee is specified in the text.
    No date is given in the passage.
    No late fees are mentioned in the provided documents.
    No such person was found in the context.
    No deadline is explicitly stated in the article.
    Nothing is said in the text.
    No fee is specified.
    Based on the context, no fee is specified.
    Unknown based on the given context.
    Unclear from the passage.
    Unknown (based on the provided text).
    The fee is unknown based on the given context.
    The date is unspecified in the document.
    Based on the context, unknown.
""")
def test_refuses(text):
    assert is_refusal(text)


@pytest.mark.parametrize("words", ["The fee is $60.", "Paris is big", "refunds take a week"])
@pytest.mark.parametrize(
    "fence", ["```{} ```", "```{}```", "``` {} ```", "~~~{} ~~~", "```{}", "```{}\n```"]
)
def test_the_first_word_on_a_fence_is_no_language(fence, words):
    answer = fence.format(words)
    claims = parse_answer(answer).claims
    parts = [*claims, *find_unchecked(answer, None, [claim.span for claim in claims])]
    assert any(words in part.text for part in parts)
