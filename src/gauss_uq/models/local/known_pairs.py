"""Pairs that any working judge gets right."""

from gauss_uq.models.local.classifier import CONTRADICTED, SUPPORTED, Classifier
from gauss_uq.retrieval.passages import Pair

_KNOWN = (
    ("The bridge opened in 1932 and carries trains.", "The bridge opened in 1932.", SUPPORTED),
    ("Marta is a doctor who lives in Lisbon.", "Marta lives in Lisbon.", SUPPORTED),
    ("A brown dog is running on the beach.", "An animal is running.", SUPPORTED),
    ("The shop is open every day.", "The shop is never open.", CONTRADICTED),
    ("Marta was born in Lisbon.", "Marta was not born in Lisbon.", CONTRADICTED),
    ("The team won the final.", "The team lost the final.", CONTRADICTED),
)


def known_pairs_missed(classifier: Classifier) -> int:
    return sum(
        classifier.classify([classifier.encode(Pair(premise, hypothesis))])[0].argmax() != verdict
        for premise, hypothesis, verdict in _KNOWN
    )
