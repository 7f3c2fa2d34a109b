"""Giving a sentence its subject, so that it can be read away from the text around it."""

import re
from collections.abc import Sequence

from gauss_uq.models.local.terms import FUNCTION_WORDS

# The subject comes first, or after a short opening such as "In 1889,".
_STARTS = r"(?:^|^[^,]{1,80}, )"
_PRONOUN = re.compile(_STARTS + r"((?i:he|she|it|they|his|her|its|their))\b(?!['’-])")
_VERB = r"(?:is|was|are|were|has|had|have|also|can|became|won|began|\w+ed|\w+s)\b"
_NAME = (
    r"[A-ZÀ-Þ][\w.'’-]*(?: (?:(?:of|the|de|van|von|da|del|al|y) )*[\"“]?[A-ZÀ-Þ][\w.'’\"”-]*){0,6}"
)
_SUBJECT = re.compile(
    rf"(?P<subject>(?P<article>[Tt]he )?(?P<name>{_NAME})|[Tt]he(?: [a-z-]+){{1,3}}?)"
    rf"(?= \(|[,:] | {_VERB})"
)
_OPENING = re.compile(r"[^,]{1,80}, ")
_PERSONAL = ("he", "she", "his", "her")
_POSSESSIVE = ("his", "her", "its", "their")
_REMEMBERED = 20  # subjects


def with_subjects(sentences: Sequence[str]) -> list[str]:
    """The sentences, with a subject pronoun or a shortened name replaced by the name in full."""
    named: list[str] = []
    latest = person = None
    resolved = []
    for sentence in sentences:
        subject = _find_subject(sentence, named)
        pronoun = _PRONOUN.match(sentence)
        if subject and not (pronoun and pronoun.start(1) <= subject.start()):
            latest = _in_full(subject["subject"], named)
            if not latest.lower().startswith("the "):
                person = latest
            if subject["name"] and latest not in named:
                named = [*named[-_REMEMBERED:], latest]
            sentence = _replace(sentence, subject.span(), latest)
        elif pronoun:
            word = pronoun[1].lower()
            if name := person if word in _PERSONAL else latest:
                suffix = "'s" if word in _POSSESSIVE else ""
                sentence = _replace(sentence, pronoun.span(1), name + suffix)
        else:
            latest = None  # it is about something that we can't name, and so may "it" be
        resolved.append(sentence)
    return resolved


def _find_subject(sentence: str, named: Sequence[str]) -> re.Match[str] | None:
    opening = _OPENING.match(sentence)
    first = len(sentence) - len(sentence.lstrip('"“'))
    for start in (first, opening.end()) if opening else (first,):
        subject = _SUBJECT.match(sentence, start)
        if not subject:
            continue
        words = subject["subject"].split()
        if words[0].lower() in FUNCTION_WORDS - {"the"} or words == ["The"]:
            continue
        # "Today," and "Born in" have capitals only because they come first.
        is_bare = len(words) == 1 and _in_full(words[0], named) == words[0]
        if not (is_bare and sentence[subject.end()] == ","):
            return subject
    return None


def _in_full(subject: str, named: Sequence[str]) -> str:
    """ "Curie" after "Marie Curie", or "the tower" after "the Eiffel Tower"."""
    words = subject.lower().removeprefix("the ").split()
    for name in reversed(named):
        if len(words) == 1 and name.lower().split()[-1] == words[0]:
            return name
    return subject


def _replace(sentence: str, span: tuple[int, int], name: str) -> str:
    if name.lower().startswith("the "):
        name = ("the" if span[0] else "The") + name[3:]
    return sentence[: span[0]] + name + sentence[span[1] :]
