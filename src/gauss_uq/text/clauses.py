"""A sentence's clauses, each worded so that it can be checked alone.

There is no parser here. A sentence is cut only where a joining word is followed by what is plainly
a clause or a verb, and whatever is in doubt stays whole.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gauss_uq.text.claims import Span
from gauss_uq.text.words import AUXILIARIES, FUNCTION_WORDS, LINKING_WORDS, is_verb, word_set

_CONJUNCTION = re.compile(
    r"; (?:and |but |however, )?| [—–-] (?=\D)"
    r"|,? (?P<word>and(?: then| so)?|but|because|while|whereas|although|though) "
    r"|, (?P<after_comma>so|since|yet|then|which|who|where) "
)
_ENCLOSED = re.compile(r"\([^()]{0,300}\)|\"[^\"]{0,300}\"|“[^“”]{0,300}”|\[[^\[\]]{0,300}\]")
_WORD = re.compile(r"[^\s,]+")
# A condition, date or place in front of the subject holds for each of the subject's verbs.
_OPENING = re.compile(
    r"(?i:if|when|once|after|before|unless|until|for|to|in|on|at|with|during|under|by|as|from"
    r"|although|while|because|since)\b.{1,150}?, "
)
_CONDITION = re.compile(r"(?i:if|when|once|unless|until|whether|between|both|neither|either)\b")
_REPORTED = re.compile(r"\b(?:that|whether|if|unless|when|until|as long as|provided)\b")
_LAST_NAME = re.compile(r"(?:[A-ZÀ-Þ][\w.'’-]* ?){1,5}$")
_STARTS_OBJECT = word_set("the a an your its their his her our it them him you any all each every")
_ADVERBS = word_set("also then later still never only often usually always now even just soon")
_NOT_VERBS = word_set(
    "if when once after before until unless while because since so not no all both half such "
    "without within across through throughout behind beyond against toward towards around near "
    "inside outside above below off up down out like per where how what why once twice is"
)
_MODALS = word_set("can could should may might must will would cannot can't won't shouldn't")
_OPEN_A_CLAUSE = word_set("so because while whereas although since where")
_PLURAL_VERBS = word_set("are were have do don't aren't")
_LONGEST_SUBJECT = 200  # characters, with its opening


@dataclass(frozen=True)
class Clause:
    """`span` holds its own words in the sentence; `statement` adds the subject that it shares."""

    span: Span
    statement: str


def split_clauses(sentence: str) -> list[Clause]:
    """The clauses in order. A sentence that can't be cut is one clause.

    >>> [c.statement for c in split_clauses("Ada wrote a program and won a prize.")]
    ['Ada wrote a program', 'Ada won a prize.']
    """
    masked = _ENCLOSED.sub(lambda found: "_" * len(found[0]), sentence)
    clauses: list[Clause] = []
    start, borrowed = 0, ""
    conjunctions = list(_CONJUNCTION.finditer(masked))
    for conjunction, following in zip(conjunctions, [*conjunctions[1:], None], strict=False):
        before = borrowed + sentence[start : conjunction.start()]
        after = sentence[conjunction.end() : following.start() if following else None]
        subject = _subject_for(
            conjunction["word"] or conjunction["after_comma"], conjunction[0], before, after
        )
        if subject is not None:
            clauses.append(Clause((start, conjunction.start()), before))
            start, borrowed = conjunction.end(), subject
    return [*clauses, Clause((start, len(sentence)), borrowed + sentence[start:])]


def has_verb(text: str) -> bool:
    return next(_verbs(_WORD.findall(text[: 2 * _LONGEST_SUBJECT])), None) is not None


def _subject_for(word: str | None, conjunction: str, before: str, after: str) -> str | None:
    """What `after` must borrow to stand alone: "" for nothing, and None if it can't be cut off."""
    words = _WORD.findall(after[:_LONGEST_SUBJECT])
    if len(words) < 2 or len(before[:_LONGEST_SUBJECT].split()) < 2:
        return None
    if word is None:
        return "" if conjunction[0] == ";" or _has_subject(words) else None
    opening = _OPENING.match(before)
    main = before[opening.end() if opening else 0 :][: 2 * _LONGEST_SUBJECT]
    if not opening and _CONDITION.match(before):
        return None
    first_verb = next(_verbs(_WORD.findall(main)), None)
    has_comma, is_long = conjunction[0] == ",", first_verb is not None or len(main.split()) > 5
    if word == "who":
        name = _LAST_NAME.search(before[-80:])
        return f"{name[0]} " if name and is_long else None
    if word == "which":
        if not is_long or not (_starts_with_verb(words) or words[0].endswith("s")):
            return None
        return "They " if words[0] in _PLURAL_VERBS else "It "
    if not has_comma and (first_verb is None or _REPORTED.search(main)):
        return None
    if _starts_with_verb(words):
        if word == "so":
            return ""
        start = opening.end() if opening else 0
        return None if first_verb is None else _shared_subject(before, start, first_verb, words[0])
    if word.startswith("and"):
        # Without a verb before it, "A, B, and C are…" is a list of subjects.
        stands_alone = _is_pronoun(words) or (has_comma and _has_subject(words))
        return "" if stands_alone and (first_verb is not None or "," not in main) else None
    needs_no_verb = (
        word in _OPEN_A_CLAUSE
        and len(words) > 3
        and words[0] not in LINKING_WORDS - {"a", "an", "the"}
    )
    return "" if _has_subject(words) or (needs_no_verb and not words[0].endswith("ing")) else None


def _shared_subject(before: str, start: int, first_verb: int, next_verb: str) -> str | None:
    verb = list(_WORD.finditer(before, start, start + 2 * _LONGEST_SUBJECT))[first_verb]
    subject = before[: verb.start()]
    is_bare = next_verb in ("be", "have") or not (is_verb(next_verb) or next_verb.endswith("s"))
    if is_bare and verb[0] in _MODALS:
        subject = before[: verb.end() + 1]
    elif is_bare and verb[0].endswith("s"):
        return ""  # "The form is online, and return it by May": an order has no subject
    if subject.rstrip().endswith((" who", " which", " that", " to")):
        return None
    return subject if len(subject) <= _LONGEST_SUBJECT else None


def _verbs(words: list[str]) -> Iterator[int]:
    """The places of the words that seem to be verbs."""
    for index, written in enumerate(words):
        word = written.lower().replace("’", "'") if index == 0 else written.replace("’", "'")
        previous = words[index - 1].lower() if index else ""
        if word in AUXILIARIES or word.endswith(("'ll", "'re", "'ve")):
            yield index
        elif word.islower() and word.isalpha() and previous not in ("the", "a", "an", "of", "to"):
            following = words[index + 1] if index + 1 < len(words) else ""
            takes_object = following in _STARTS_OBJECT and not (
                word in FUNCTION_WORDS | _NOT_VERBS | _ADVERBS or word.endswith(("ing", "ly"))
            )
            if is_verb(word) or takes_object:
                yield index


def _starts_with_verb(words: list[str]) -> bool:
    if words[0] in _ADVERBS or words[0].endswith("ly"):
        words = words[1:]
    if not words[0].islower() or "'" in words[0].replace("’", "'").replace("n't", ""):
        return False
    verbs = list(_verbs(words))
    # "fortified milk" has no verb, but "founded the firm" and "died in 1934" have.
    is_adjective = words[0].endswith("ed") and words[1:2] and _is_plain_noun(words[1])
    return verbs[:1] == [0] and not is_adjective


def _is_plain_noun(word: str) -> bool:
    others = FUNCTION_WORDS | _STARTS_OBJECT | _NOT_VERBS | _ADVERBS
    return word.islower() and word not in others and not word.endswith("ly")


def _is_pronoun(words: list[str]) -> bool:
    return re.split("['’]", words[0])[0] in ("he", "she", "it", "they", "you", "we", "there")


def _has_subject(words: list[str]) -> bool:
    """Whether a verb follows a subject. A participle alone, as in "taxes paid", isn't enough."""
    if _is_pronoun(words):
        return True
    return any(
        index > 0
        and not {"that", "which", "who"} & set(words[:index])
        and (index + 1 < len(words) or words[0] == "the")
        for index in _verbs(words)
    )
