"""Choosing what the NLI model reads for a fact and a reference.

A small model reads one or two sentences far better than a whole answer, and several times faster.
Every sentence of the reference is a candidate, however long the reference is.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gauss_uq.models.local.classifier import Pair
from gauss_uq.models.local.subjects import Sentence, find_subjects, is_same_name
from gauss_uq.models.local.terms import Kind, Terms, initialisms, terms_of
from gauss_uq.models.protocols import Passage
from gauss_uq.run import Run

_WEIGHTS: dict[Kind, float] = {"number": 2.0, "name": 1.5, "word": 1.0}
_SECOND_SENTENCE = 0.2  # the share of a fact's terms that it must add to the first
_SAME_SUBJECT = 0.3  # decides between "It opened in 1793." and "It opened in 1889."
_UNNAMED_COSINE = 0.3
_RELATED_COSINE = 0.5
_RELATED_COVERAGE = 0.5


@dataclass(frozen=True)
class Comparison:
    """A fact set against one reference.

    Attributes:
        pair: The reference's sentences that bear most on the fact, and the fact.
        cosine: Between the fact and the reference's closest sentence.
        coverage: The weighted share of the fact's terms that the reference has anywhere.
        missing_numbers: How many of the fact's numbers it has nowhere.
        missing_names: The same for the words of its names.
        numbers_clash: The premise has most of the fact's words, but another number.
    """

    pair: Pair
    cosine: float
    coverage: float
    missing_numbers: int
    missing_names: int
    numbers_clash: bool

    @property
    def is_related(self) -> bool:
        """False if the reference is near the fact in neither meaning nor words."""
        is_near = self.cosine >= _RELATED_COSINE or self.coverage >= _RELATED_COVERAGE
        return is_near or self.numbers_clash


def compare(facts: Passage, references: Sequence[Passage], run: Run) -> list[list[Comparison]]:
    """`result[reference][fact]`."""
    return [
        [reference.compare(*claim) for claim in claims]
        for reference, claims in _meetings(facts, references, run)
    ]


def closest_sentences(facts: Passage, references: Sequence[Passage], run: Run) -> list[list[int]]:
    """`result[reference][fact]`: the index of the sentence that bears most on the fact."""
    return [
        [reference.choose(*claim)[0] for claim in claims]
        for reference, claims in _meetings(facts, references, run)
    ]


def _meetings(
    facts: Passage, references: Sequence[Passage], run: Run
) -> Iterator[tuple["_Reference", Iterator[tuple["_Claim", NDArray[np.float32]]]]]:
    """Each reference, with every claim and its cosines to that reference's sentences."""
    claims = [_Claim(sentence) for sentence in find_subjects(facts.statements)]
    topic = _topic(claims[0].sentence, facts.query)
    for passage in references:
        run.check()
        cosines = facts.vectors @ passage.vectors.T
        yield _Reference(passage.statements, topic), zip(claims, cosines, strict=True)


def _topic(first_fact: Sentence, query: str | None) -> str | None:
    """The answer's first subject, unless the query lacks it: then it may be what was asked for."""
    name = terms_of(first_fact.subject or "")
    is_given = query is None or not name.keys().isdisjoint(terms_of(query))
    return first_fact.subject if is_given else None


class _Claim:
    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.terms = terms_of(sentence.text)
        self.subject = terms_of(sentence.subject or "")
        self.predicate = {t: kind for t, kind in self.terms.items() if t not in self.subject}
        self.initialisms = initialisms(sentence.text)


class _Reference:
    def __init__(self, statements: Sequence[str], topic: str | None) -> None:
        self._sentences = find_subjects(statements, topic)
        self._places: dict[str, list[int]] = defaultdict(list)
        self._subjects = {sentence.subject for sentence in self._sentences if sentence.subject}
        self._unnamed = [i for i, s in enumerate(self._sentences) if s.pronoun and s.subject]
        for index, sentence in enumerate(self._sentences):
            text = sentence.naming(sentence.subject)
            for term in {*terms_of(text), *initialisms(text)}:
                self._places[term].append(index)
        # Every fact may name the topic, so finding it in the reference says nothing.
        self._topic = terms_of(self._sentences[0].subject or "")

    def compare(self, claim: _Claim, cosines: NDArray[np.float32]) -> Comparison:
        found = {term for term in claim.terms if term in self._places}
        for initialism, terms in claim.initialisms.items():
            if initialism in self._places:
                found |= terms
        telling = {term: kind for term, kind in claim.terms.items() if term not in self._topic}
        missing = Counter(kind for term, kind in telling.items() if term not in found)
        total = sum(_WEIGHTS[kind] for kind in telling.values())
        lost = sum(_WEIGHTS[kind] * count for kind, count in missing.items())
        chosen = [self._sentences[index] for index in sorted(self.choose(claim, cosines))]
        pair = self._pair(claim.sentence, chosen)
        return Comparison(
            pair=pair,
            cosine=float(cosines.max()),
            coverage=(total - lost + 0.1) / (total + 0.2),  # one half for a fact with no terms
            missing_numbers=missing["number"],
            missing_names=missing["name"],
            numbers_clash=missing["number"] > 0 and _has_another_number(pair.premise, telling),
        )

    def choose(self, claim: _Claim, cosines: NDArray[np.float32]) -> list[int]:
        """The sentences to read, the one that bears most on the claim first."""
        shares = self._shares(claim.predicate)
        fit = cosines + shares + _SAME_SUBJECT * self._shares(claim.subject)
        best = int(fit.argmax())
        if shares.any():
            # If the best sentence only names the subject, less is enough to bring in another.
            second = self._completing(
                claim.terms if shares[best] else claim.predicate, cosines, best
            )
        else:
            second = self._closest_unnamed(claim, cosines, best)
        topics = claim.terms.keys() | terms_of(self._sentences[best].subject or "")
        if second is None or _is_about_another(self._sentences[second], topics):
            return [best]
        # The fact's number belongs to something else, and its own subject has another.
        is_mixed_up = _is_about_another(self._sentences[best], claim.terms.keys() | claim.subject)
        if is_mixed_up and _has_another_number(self._sentences[second].text, claim.predicate):
            return [second]
        return [best, second] if shares[best] else [second, best]

    def _completing(self, terms: Terms, cosines: NDArray[np.float32], best: int) -> int | None:
        """The sentence with most of the terms that the best one lacks, if those are many."""
        added = self._shares(terms, beyond=best)
        second = int((added + 0.01 * cosines).argmax())
        return second if added[second] >= _SECOND_SENTENCE else None

    def _closest_unnamed(
        self, claim: _Claim, cosines: NDArray[np.float32], best: int
    ) -> int | None:
        """Embeddings favour any sentence with the fact's name over "Its colour is orange"."""
        near = [i for i in self._unnamed if i != best and cosines[i] >= _UNNAMED_COSINE]
        return None if claim.sentence.pronoun else max(near, key=cosines.item, default=None)

    def _shares(self, terms: Terms, beyond: int | None = None) -> NDArray[np.float64]:
        """Each sentence's weighted share of the terms, less those in the sentence `beyond`."""
        shares = np.zeros(len(self._sentences))
        for term, kind in terms.items():
            if (places := self._places.get(term)) and beyond not in places:
                shares[places] += _WEIGHTS[kind]
        return shares / (sum(_WEIGHTS[kind] for kind in terms.values()) or 1)

    def _pair(self, fact: Sentence, chosen: list[Sentence]) -> Pair:
        if not fact.pronoun:
            return Pair(" ".join(s.naming(_name_for(fact, s)) for s in chosen), fact.text)
        # Two pronouns are read as one subject, which is right unless the reference, which knows
        # the fact's subject, is here speaking of another.
        topics = terms_of(fact.subject or "").keys()
        if fact.subject in self._subjects and all(_is_about_another(s, topics) for s in chosen):
            return Pair(" ".join(s.naming(s.subject) for s in chosen), fact.naming(fact.subject))
        return Pair(" ".join(sentence.text for sentence in chosen), fact.text)


def _has_another_number(premise: str, fact: Terms) -> bool:
    terms = terms_of(premise)
    shared = [term in terms for term, kind in fact.items() if kind != "number"]
    others = any(kind == "number" and term not in fact for term, kind in terms.items())
    return others and 2 * sum(shared) >= len(shared)


def _name_for(fact: Sentence, sentence: Sentence) -> str | None:
    if sentence.subject and is_same_name(sentence.subject, fact.wording):
        return fact.wording
    return sentence.subject


def _is_about_another(sentence: Sentence, topics: Set[str]) -> bool:
    """Whether its subject is a name that shares nothing with the topics."""
    name = terms_of(sentence.subject or "")
    return "name" in name.values() and topics.isdisjoint(name)
