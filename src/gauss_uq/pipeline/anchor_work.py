"""The model work for one answer that is being scored."""

from concurrent.futures import Future

import numpy as np
from numpy.typing import NDArray

from gauss_uq.method.arrays import Floats
from gauss_uq.pipeline.answers import Answer
from gauss_uq.pipeline.context import Context
from gauss_uq.pipeline.evidence import AnchorEvidence, Nodes
from gauss_uq.pipeline.facts import AnchorFacts, FactFinder
from gauss_uq.pipeline.limits import check_judge_pairs
from gauss_uq.pipeline.panel import Hearing, Panel
from gauss_uq.retrieval.v1.premises import closest_sentences
from gauss_uq.schema import Support, SupportVerdict


class AnchorWork:
    """Finds an answer's facts in the background, and has them judged as samples arrive."""

    def __init__(self, answer: Answer, finder: FactFinder, context: Context) -> None:
        self.answer = answer
        self._finder, self._context = finder, context
        self._request, self._plan = context.request, context.plan
        self._hearing: Hearing | None = None
        self._self_ratings: dict[str, Future[list[float | None]]] = {}
        self._facts = context.tasks.start(self._find_facts) if answer.has_facts else None
        self._nodes = context.tasks.start(self._build_nodes)

    @property
    def pairs(self) -> int:
        """Wait for the facts, and count the pairs that a judge must read."""
        return 0 if self._facts is None else self._pairs(self._facts.result())

    def catch_up(self, panel: Panel) -> None:
        """Start judging against the samples that have arrived."""
        facts = self._facts
        if facts is None or self._request.support is not None:
            return
        self._hearing = self._hearing or Hearing(
            self.answer.position, lambda: facts.result().passage, self._context
        )
        self._hearing.catch_up(panel)

    def start_self_ratings(self) -> None:
        """Ask the answering model about each fact, for the `dis_` baselines."""
        for baseline in self._plan.options.baselines:
            if baseline != "luq" and self._facts is not None:
                self._self_ratings[baseline] = self._context.tasks.start(
                    self._context.models.llms.rater(self._request.sampling.model).rate,
                    baseline,
                    self._facts.result().passage.statements,
                    self._request.question,
                    self._context.run,
                )

    def evidence(self, panel: Panel) -> AnchorEvidence:
        """Wait for all of the work."""
        facts = None if self._facts is None else self._facts.result()
        texts = (self.answer.source.facts or []) if facts is None else facts.texts
        shape = (len(texts), len(panel.samples))
        verdicts, yes_no = np.zeros((*shape, 2)), np.zeros(shape, dtype=bool)
        if self._hearing is not None:
            verdicts = self._hearing.verdicts(panel.samples)
        if facts is not None and self._request.support is not None:
            for index in (i for i, sample in enumerate(panel.samples) if sample.sentences):
                column = [row[index] for row in self._request.support]
                verdicts[:, index] = _supplied(column)
                yes_no[:, index] = [isinstance(cell, float) for cell in column]
        return AnchorEvidence(
            sample=self.answer.position,
            response=self.answer.source.text,
            is_refusal=self.answer.parsed.is_refusal,
            facts=texts,
            spans=[None] * len(texts) if facts is None else facts.spans,
            nodes=self._nodes.result(),
            verdicts=verdicts,
            yes_no=yes_no,
            closest=np.zeros(shape, np.int32) if facts is None else self._closest(facts, panel),
            self_ratings={name: rating.result() for name, rating in self._self_ratings.items()},
        )

    def _closest(self, facts: AnchorFacts, panel: Panel) -> NDArray[np.int32]:
        """The sentence to quote for each fact and sample: the judge's choice, if it made one."""
        chosen = {} if self._hearing is None else self._hearing.closest()
        unread = [
            sample
            for sample in panel.samples
            if sample.sentences and sample is not self.answer and sample.position not in chosen
        ]
        if unread:
            passages = [panel.passage(sample) for sample in unread]
            found = closest_sentences(facts.passage, passages, self._context.run)
            chosen |= {s.position: np.array(row) for s, row in zip(unread, found, strict=True)}
        closest = np.zeros((len(facts.texts), len(panel.samples)), np.int32)
        for index, sample in enumerate(panel.samples):
            closest[:, index] = chosen.get(sample.position, 0)
        return closest

    def _find_facts(self) -> AnchorFacts:
        facts = self._finder.of_anchor(self.answer)
        check_judge_pairs(self._pairs(facts), self._context.models.settings)
        return facts

    def _build_nodes(self) -> Nodes | None:
        if self._facts is None:
            return None
        return self._finder.nodes(self.answer, self._facts.result().passage)

    def _pairs(self, facts: AnchorFacts) -> int:
        return len(facts.texts) * self._plan.references if self._request.support is None else 0


def _supplied(column: list[Support]) -> Floats:
    def probabilities(cell: Support) -> tuple[float, float]:
        if isinstance(cell, SupportVerdict):
            return cell.supported, cell.contradicted
        return (np.nan, np.nan) if cell is None else (cell, 1 - cell)

    return np.array([probabilities(cell) for cell in column])
