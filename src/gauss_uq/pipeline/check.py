"""Check an anchor's facts against the references."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gauss_uq.method.arrays import Floats, Mask
from gauss_uq.models.protocols import Findings
from gauss_uq.models.registry import Models
from gauss_uq.pipeline.answers import Answer
from gauss_uq.pipeline.facts import AnchorFact
from gauss_uq.pipeline.plan import Plan
from gauss_uq.pipeline.retrieve import Embeddings, to_passage
from gauss_uq.retrieval.v1.premises import closest_sentences
from gauss_uq.run import Run
from gauss_uq.schema import Support, SupportVerdict


@dataclass(frozen=True)
class CheckedFacts:
    """What S references say of n facts. `AnchorEvidence` describes the arrays."""

    verdicts: Floats
    yes_no: Mask
    closest: NDArray[np.int32]

    @classmethod
    def unmentioned(cls, facts: int, references: int) -> "CheckedFacts":
        shape = (facts, references)
        return cls(np.zeros((*shape, 2)), np.zeros(shape, bool), np.zeros(shape, np.int32))


def check_facts(
    facts: Sequence[AnchorFact],
    anchor: Answer,
    references: Sequence[Answer],
    embeddings: Embeddings,
    query: str | None,
    plan: Plan,
    models: Models,
    run: Run,
    support: Sequence[Sequence[Support]] | None = None,
) -> CheckedFacts:
    """Each reference's verdict on each fact, and the sentence to quote for it.

    Args:
        references: A column for each. The anchor itself, a refusal and a blank answer are not
            read, and mention nothing.
        embeddings: Of the facts' statements and the references' sentences.
        support: The request's own verdicts, which take the judge's place.
    """
    checked = CheckedFacts.unmentioned(len(facts), len(references))
    read = [i for i, each in enumerate(references) if each.sentences and each is not anchor]
    if not facts or not read:
        return checked
    claimed = to_passage(anchor, [fact.statement for fact in facts], embeddings, query)
    passages = [to_passage(references[i], references[i].sentences, embeddings, query) for i in read]
    if support is None:
        findings = models.judge(plan.judge, plan.options.scoring_version).judge(
            claimed, passages, run
        )
    else:
        findings = Findings(np.array([[_probabilities(row[i]) for i in read] for row in support]))
        checked.yes_no[:, read] = [[isinstance(row[i], float) for i in read] for row in support]
    checked.verdicts[:, read] = findings.verdicts
    if findings.closest is None:
        checked.closest[:, read] = np.transpose(closest_sentences(claimed, passages, run))
    else:
        checked.closest[:, read] = findings.closest
    return checked


def _probabilities(cell: Support) -> tuple[float, float]:
    if isinstance(cell, SupportVerdict):
        return cell.supported, cell.contradicted
    return (np.nan, np.nan) if cell is None else (cell, 1 - cell)
