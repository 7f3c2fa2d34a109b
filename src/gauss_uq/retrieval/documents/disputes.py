"""Finding documents that may disagree about a clause, before any model reads them."""

import re

import numpy as np

from gauss_uq.method.arrays import Floats
from gauss_uq.retrieval.documents.index import DocumentIndex
from gauss_uq.retrieval.documents.lookups import Lookup
from gauss_uq.retrieval.keywords import keywords, stems_of
from gauss_uq.retrieval.matches import differs_in_denial
from gauss_uq.retrieval.search_terms import SearchTerms
from gauss_uq.retrieval.value_checks import PLAIN_RIVAL, agrees

MOST_SIDES = 4
_CANDIDATES = 400  # segments
_LEAST_SHARE, _LEAST_FIT = 0.4, 0.65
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
    terms, [match] = against.statement.whole, against.matches
    place = match.excerpt_to_quote(contradicts=True)
    theirs, ours = against.index.stems[place], backing.index.stems[backing.matches[0].best]
    words = [word for word in keywords(terms.part.statement) if word.stem in _wording(terms)]
    lacking = [i for i, word in enumerate(words) if word.stem in ours - theirs]
    subject = stems_of(terms.sentence.subject or "") | {word.stem for word in words[:1]}
    lacks_subject = any(words[i].stem in subject for i in lacking)
    has_rival = any(c.agreeing is None and c.closeness >= PLAIN_RIVAL for c in match.values)
    if has_rival or match.denies or against.index.segments[place].literal:
        their_subject = against.index.sentences[place].subject or ""
        is_other = any(w.is_name and w.stem not in ours for w in keywords(f". {their_subject}"))
        return not (is_other or lacks_subject or any(words[i].is_name for i in lacking))
    is_one_run = bool(lacking) and lacking[-1] - lacking[0] == len(lacking) - 1 < 3
    return is_one_run and (not lacks_subject or bool(_IDENTIFIES.search(terms.part.statement)))


def _wording(terms: SearchTerms) -> set[str]:
    in_values = stems_of(" ".join(value.text for value in terms.values))
    return {stem for stem in terms.stems - in_values if not stem[0].isdigit()}
