"""Finding documents that may disagree about a clause, before any model reads them."""

import re

import numpy as np

from gauss_uq.method.arrays import Floats
from gauss_uq.retrieval.documents.index import DocumentIndex
from gauss_uq.retrieval.documents.lookups import Lookup
from gauss_uq.retrieval.keywords import keywords, stems_of
from gauss_uq.retrieval.matches import Match, differs_in_denial
from gauss_uq.retrieval.search_terms import SearchTerms
from gauss_uq.retrieval.value_checks import PLAIN_RIVAL, agrees
from gauss_uq.text.values import ValueKind

MOST_SIDES = 4
_CANDIDATES = 400  # segments
_LEAST_SHARE, _LEAST_FIT = 0.4, 0.65
_LONGEST_RUN = 3  # words
_MOST_EXTRA = 3  # words that only the other document has, for each that it shares
# Another value under a condition is an exception, and no disagreement.
_CONDITION = re.compile(r"(?i)\b(?:if|unless|when|except)\b")
# Only one thing can be "the" something, so another name in that place is a disagreement.
_IDENTIFIES = re.compile(r"\b(?:is|was) the\b")


def sides(terms: SearchTerms, index: DocumentIndex, fit: Floats) -> list[int]:
    """Documents that speak of the clause, one for each way of putting it. Empty if all agree."""
    wording = _wording(terms)
    by_wording: dict[object, int] = {}
    seen: set[int] = set()
    for each in np.argsort(-fit, kind="stable")[:_CANDIDATES].tolist():
        document, shared = int(index.owners[each]), wording & index.stems[each]
        if fit[each] < _LEAST_FIT or len(by_wording) == MOST_SIDES:
            break
        if document in seen or len(shared) < _LEAST_SHARE * len(wording):
            continue
        seen.add(document)
        found = index.values(each)
        agreeing = tuple(any(agrees(value, other) for other in found) for value in terms.values)
        denies = differs_in_denial(terms.part.statement, index.excerpts[each].text)
        # With a value to compare, other wording is no other side.
        words = frozenset() if terms.values and all(agreeing) else frozenset(shared)
        by_wording.setdefault((words, agreeing, denies, index.segments[each].literal), document)
    return list(by_wording.values()) if len(by_wording) > 1 else []


def is_same_subject(backing: Lookup, against: Lookup) -> bool:
    """Whether a document that seems to contradict a clause speaks of the same thing.

    A reader takes "Plan B costs $20" to contradict "Plan A costs $10". Two documents disagree only
    if they differ in one thing: a value, a denial, or a few words other than the subject.
    """
    terms, [match], index = against.statement.whole, against.matches, against.index
    place = match.excerpt_to_quote(contradicts=True)
    theirs = index.stems[place]
    ours = set().union(*(backing.index.stems[each] for each in backing.focuses[0].segments))
    words = [word for word in keywords(terms.part.statement) if word.stem in _wording(terms)]
    lacking = [i for i, word in enumerate(words) if word.stem not in theirs]
    shared = len(words) - len(lacking)
    subject = stems_of(terms.sentence.subject or "") | {word.stem for word in words[:1]}
    lacks_subject = any(words[i].stem in subject & ours for i in lacking)
    lacks_name = any(words[i].is_name for i in lacking)
    extra = stems_of(index.segments[place].text) - terms.stems - ours
    if not shared or (_CONDITION.search(index.segments[place].text) and len(extra) > 1):
        return False
    if _has_rival(terms, match) or match.denies or index.segments[place].literal:
        their_subject = keywords(f". {index.sentences[place].subject or ''}")
        is_other = any(word.is_name and word.stem in extra for word in their_subject)
        is_close = len(lacking) <= max(1, len(words) // 3) and len(extra) <= _MOST_EXTRA * shared
        return is_close and not (is_other or lacks_subject or lacks_name)
    telling = [i for i in lacking if words[i].stem in ours]
    is_one_run = bool(telling) and telling[-1] - telling[0] == len(telling) - 1 < _LONGEST_RUN
    is_close = len(lacking) - len(telling) <= 1 and len(extra) <= _LONGEST_RUN + shared
    may_differ = not lacks_subject or bool(_IDENTIFIES.search(terms.part.statement))
    return is_one_run and is_close and may_differ


def _has_rival(terms: SearchTerms, match: Match) -> bool:
    """Another identifier is most often another subject, such as another order."""
    rivals = [
        value.kind
        for value, check in zip(terms.values, match.values, strict=True)
        if check.agreeing is None and check.closeness >= PLAIN_RIVAL
    ]
    return bool(rivals) and ValueKind.IDENTIFIER not in rivals


def _wording(terms: SearchTerms) -> set[str]:
    in_values = stems_of(" ".join(value.text for value in terms.values))
    return {stem for stem in terms.stems - in_values if not stem[0].isdigit()}
