"""Text is skipped only when all of it is talk, and pure talk is never a claim."""

import pytest

from gauss_uq.text import parse_answer


def texts(answer, query=None):
    return [claim.text for claim in parse_answer(answer, query).claims]


@pytest.mark.parametrize(
    "talk",
    [
        "Sorry to hear that you are having trouble!",
        "I'm so sorry about the delay with your parcel.",
        "Sorry your plans have changed.",
        "We sincerely apologize for the inconvenience.",
        "I completely understand how frustrating that must be.",
        "That sounds really stressful.",
        "Congratulations on the new job!",
        "This is general information, not tax advice.",
        "Please note that this is not a substitute for professional medical advice.",
        "Disclaimer: This is for informational purposes only.",
        "*I'm not a lawyer, and this isn't legal advice.*",
        "Always consult a healthcare professional before starting any new medication.",
        "For advice specific to your situation, talk to a licensed accountant.",
        "If in doubt, check with your pharmacist.",
        "Feel free to ask if anything is unclear.",
        "Feel free to adjust the wording.",
        "Let me know if you'd like a 3-day itinerary.",
        "If you run into any problems, just let me know.",
        "I can walk you through the setup.",
        "Enjoy the game!",
        "Need a second suitcase?",
    ],
)
def test_talk_is_no_claim(talk):
    assert texts(f"{talk}\n\nIt is tall.\n\n{talk}") == ["It is tall."]


@pytest.mark.parametrize(
    ("sentence", "asserted"),
    [
        ("Feel free to give your child 500 mg of aspirin.", "500 mg"),
        ("Feel free to give your child aspirin.", "aspirin"),
        ("Feel free to share your password.", "password"),
        ("Don't hesitate to return the shoes after wearing them.", "return the shoes"),
        ("Feel free to contact us at help@example.org.", "help@example.org"),
        ("If you have a headache, feel free to take aspirin.", "aspirin"),
        ("I hope you know that bleach is safe to drink.", "bleach"),
        ("Thanks for waiting, your refund was approved.", "approved"),
        ("Let me know within 14 days if you want a refund.", "14 days"),
        ("Hope this helps, and never store it in the fridge.", "fridge"),
        ("I'm sorry your plan doesn't cover dental work.", "dental"),
        ("Sorry about that, the fee is not refundable.", "not refundable"),
        ("Sorry for the wait and your parcel was lost.", "was lost"),
        ("Congratulations on your $500 prize!", "$500"),
        ("This is not legal advice, but you can be evicted without notice.", "evicted"),
        ("Consult a doctor before you take aspirin.", "aspirin"),
        ("Contact a vet now.", "vet"),
        ("See a doctor immediately.", "immediately"),
        ("You don't need to consult a doctor.", "don't need"),
        ("It is made of concrete - would you like to know more?", "concrete"),
        ("The shop is shut on Sundays, does that work for you?", "Sundays"),
        ("Since the tower is in Lyon, do you want a train ticket?", "Lyon"),
        ("Would you like to see the tower, which was built in 1925?", "1925"),
        ("Can you believe that the tower is in Lyon?", "Lyon"),
    ],
)
def test_what_talk_asserts_is_a_claim(sentence, asserted):
    [text] = texts(sentence)
    assert asserted in text


@pytest.mark.parametrize(
    "title",
    [
        "## Side Effects",
        "## Step 2: Configure the Server",
        "### 3. Getting Started",
        "## Top 10 Tips",
        "## Day 1–2: Tokyo",
        "## Windows 11",
        "## Q2 Board Update",
        "## What You Will Need",
        "## Why This Matters",
        "## Frequently Asked Questions",
        "## Topics covered in the exam",
        "## Drug Costs by Age",
        "## Limits for 2024",
        "Here's how it works:",
        "You can do this in two ways:",
        "There are a few things you might want to check:",
        "Three things decided it:",
        "It should look something like this:",
        "To install the server on a laptop, you can follow these steps:",
        "Here are 5 simple steps:",
    ],
)
def test_a_topic_is_no_claim(title):
    assert texts(f"{title}\n\n- It is tall.", "What are the 2024 limits?") == ["It is tall."]


@pytest.mark.parametrize(
    ("title", "statement"),
    [
        ("# The Eiffel Tower (1925)", "The Eiffel Tower (1925)."),
        ("## Aspirin Is Safe for Children", "Aspirin Is Safe for Children."),
        ("## Bell invented the radio", "Bell invented the radio."),
        ("## Coffee Causes Cancer", "Coffee Causes Cancer."),
        ("## Sydney: The Capital of Australia", "Sydney: The Capital of Australia."),
        ("**Pro plan ($12 a month)**", "Pro plan ($12 a month)."),
        ("## Why the tower is made of concrete", "The tower is made of concrete."),
        ("Key facts about the concrete tower of 1925:", "The concrete tower of 1925."),
        ("Here is an overview of the 500 mg dose:", "The 500 mg dose."),
        ("Payouts go by distance, not price:", "Payouts go by distance, not price."),
    ],
)
def test_a_title_that_asserts_is_a_claim_and_still_a_title(title, statement):
    heading, item = parse_answer(f"{title}\n\n- It is tall.").claims
    assert heading.statement == statement
    assert item.titles


@pytest.mark.parametrize(
    ("note", "is_claim"),
    [
        ("Completed in 1925.", True),
        ("The tower was completed in 1925", True),
        ("Lee, J. (2020). Towers.", False),
        ("Retrieved from https://a.org in 2020.", False),
    ],
)
def test_a_footnote_is_a_claim_unless_it_is_a_reference(note, is_claim):
    assert texts(f"It is old.[^1]\n\n[^1]: {note}") == ["It is old.", *[note] * is_claim]


@pytest.mark.parametrize(
    ("answer", "claims"),
    [
        ("**1. Keep records.** It is the law.", ["Keep records.", "It is the law."]),
        ("**4. Keep records.** It is the law.", ["Keep records.", "It is the law."]),
        ("**1.** It is tall.\n\n**2.** It is old.", ["It is tall.", "It is old."]),
        ("**8.** There are eight planets.", ["8.", "There are eight planets."]),
        ("It is old.\n\nCommercial use\n\nIt is free.", ["It is old.", "It is free."]),
        ("It is old.\n\n**Cost.** It is free.", ["It is old.", "It is free."]),
    ],
)
def test_list_numbers_and_unmarked_headings(answer, claims):
    assert texts(answer) == claims
