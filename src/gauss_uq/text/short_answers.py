"""A bare answer, such as "Paris." or "No.", worded so that it can be judged alone."""

import re

from gauss_uq.text.sentences import split_sentences
from gauss_uq.text.words import AUXILIARIES, LINKING_WORDS, count_verbs, words_of

_LONGEST_QUESTION = 300
_PREAMBLE = re.compile(
    r"(?:it(?: is| was|['’]s)|that(?: is| was|['’]s| would be)|(?:the )?(?:final |correct |short )?"
    r"answer(?: is:?|:)) ",
    re.IGNORECASE,
)
YES_OR_NO = re.compile(
    r"(?:(?P<yes>yes|yeah|yep|true|correct|absolutely|certainly|of course|sure)"
    r"|no|nope|false|incorrect|(?:absolutely|certainly|of course) not)"
    r"(?:, (?:it|he|she|they|there|that) [a-z'’]{2,8}(?: not)?)?\W*+",
    re.IGNORECASE,
)
_WHAT_IS = re.compile(r"(?i:what|who|which)(?: (?P<verb>is|was|are|were)|['’]s) (?P<topic>[^,]+)\?")
_NAME = r"[A-Z][\w'’-]*+(?: [A-Z0-9][\w'’-]*+)*+"
_NOUN = rf"(?:(?:the|an?) )?(?:{_NAME}|[\w-]++)"
_IS_IT_SO = re.compile(
    r"(?P<verb>(?i:is|was|are|were|can|could|will|would|should|has|have|do|does|did)) "
    rf"(?P<subject>{_NOUN}(?: of {_NOUN})?) (?P<rest>(?!.*\bor\b)[^,]+)\?"
)


def last_question(query: str | None) -> str:
    """The part of a query that a short answer replies to."""
    tail = " ".join((query or "")[-5 * _LONGEST_QUESTION :].split())
    sentences = [tail[start:end] for start, end in split_sentences(tail)]
    questions = [sentence for sentence in sentences if sentence.endswith(("?", "？", "؟"))]
    return (questions[-1] if questions else tail)[-_LONGEST_QUESTION:]


def affirms(text: str, query: str | None) -> bool:
    """Whether "Absolutely." and the like answer the query, and aren't only polite."""
    question = last_question(query).lower()
    verb, subject, *_ = [*words_of(question), "", ""]
    asks = verb in AUXILIARIES and subject != "you" and question.endswith("?")
    return asks and bool(YES_OR_NO.fullmatch(text))


def bare_answer(text: str) -> str:
    """Gives "Canberra" for "It is Canberra." or "Answer: Canberra"."""
    found = _PREAMBLE.match(text)
    return (text[found.end() :] if found else text).rstrip(".!")


def with_question(answer: str, question: str) -> str:
    """A statement where the question is simple enough to turn round; otherwise both, in order.

    An NLI model takes "Can penguins fly? No." as support for "Penguins can fly."
    """
    verdict = YES_OR_NO.fullmatch(answer)
    if verdict and (asked := _IS_IT_SO.fullmatch(question)):
        verb = asked["verb"].lower() + ("" if verdict["yes"] else " not")
        return f"{asked['subject']} {verb} {asked['rest']}."
    asked = _WHAT_IS.fullmatch(question)
    if asked and not verdict and not count_verbs(asked["topic"]):
        words = words_of(asked["topic"])
        if words and LINKING_WORDS.isdisjoint(words[-1:]) and not {"you", "your"} & set(words):
            return f"{asked['topic']} {asked['verb'] or 'is'} {answer}."
    return f"{question} {answer}."
