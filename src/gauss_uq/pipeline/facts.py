"""Find an answer's facts, and make them the nodes of its graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise

from gauss_uq.models.once import Once
from gauss_uq.pipeline.answers import Answer
from gauss_uq.pipeline.context import Context
from gauss_uq.pipeline.evidence import Nodes
from gauss_uq.pipeline.limits import check_response_facts, check_sample_facts
from gauss_uq.retrieval.passages import Passage, Vectors
from gauss_uq.text import Claim, locate_facts

Span = tuple[int, int] | None


@dataclass(frozen=True)
class AnchorFacts:
    """The facts to score: as users see them, where they stand, and as the models read them."""

    texts: list[str]
    spans: list[Span]
    passage: Passage


class FactFinder:
    """Takes the facts that the request supplies, or asks the decomposer, or uses sentences."""

    def __init__(self, context: Context) -> None:
        self._plan, self._models, self._run = context.plan, context.models, context.run
        self._query = context.request.question
        self._decompositions: dict[int | None, Once[list[list[str]]]] = {}

    def passages(self, answers: Sequence[Answer]) -> list[Passage]:
        """The answers' sentences. Each answer must have some."""
        return self._passages([(answer, answer.sentences) for answer in answers])

    def of_anchor(self, answer: Answer) -> AnchorFacts:
        if answer.source.facts is not None:
            texts = answer.source.facts
            spans, statements = self._place(texts, answer)
        else:
            check_response_facts(len(answer.claims), self._models.settings)
            decomposed = self._plan.options.decompose != "none"
            claims = self._faithful_facts(answer) if decomposed else answer.claims
            texts, statements = [c.text for c in claims], [c.statement for c in claims]
            spans = [claim.span for claim in claims]
        check_response_facts(len(texts), self._models.settings)
        [passage] = self._passages([(answer, statements)])
        return AnchorFacts(texts, spans, passage)

    def of_reference(self, answer: Answer, sentences: Passage) -> Nodes:
        """A reference's nodes. Judges read its sentences, so these shape only its graph."""
        statements = answer.source.facts
        if not statements and self._plan.options.decompose == "all":
            statements = [
                fact
                for claim, facts in zip(answer.claims, self._decompose(answer), strict=True)
                for fact in facts or [claim.statement]
            ]
            check_sample_facts(len(statements), answer.position or 0, self._models.settings)
        passage = self._passages([(answer, statements)])[0] if statements else sentences
        return self.nodes(answer, passage)

    def nodes(self, answer: Answer, passage: Passage) -> Nodes:
        edges = answer.source.causal_edges
        if edges is None and self._plan.options.structure == "causal":
            with self._run.stage("decompose"):
                edges = self._models.llms.decomposer().causal_edges(passage.statements, self._run)
        return Nodes(
            statements=list(passage.statements), vectors=passage.vectors, causal_edges=edges
        )

    def _place(self, facts: list[str], answer: Answer) -> tuple[list[Span], list[str]]:
        with self._run.timed("text"):
            spans = locate_facts(facts, answer.source.text, answer.parsed)
        # A supplied fact that is one of the claims is read with that claim's context.
        context: dict[tuple[str, Span], str] = {
            (claim.text, claim.span): claim.statement for claim in answer.claims
        }
        return spans, [context.get(placed, placed[0]) for placed in zip(facts, spans, strict=True)]

    def _decompose(self, answer: Answer) -> list[list[str]]:
        def ask() -> list[list[str]]:
            with self._run.stage("decompose"):
                decomposer = self._models.llms.decomposer()
                return decomposer.decompose(answer.sentences, self._query, self._run)

        # A sample may be wanted as an anchor and as a reference at the same moment.
        return self._decompositions.setdefault(answer.position, Once(ask))()

    def _faithful_facts(self, answer: Answer) -> list[Claim]:
        """Each sentence's atomic facts; the sentence itself if the answer doesn't say them all."""
        facts_by_claim = self._decompose(answer)
        check_response_facts(sum(map(len, facts_by_claim)), self._models.settings)
        unfaithful = self._unsupported(answer, [f for facts in facts_by_claim for f in facts])
        found: list[Claim] = []
        for claim, facts in zip(answer.claims, facts_by_claim, strict=True):
            if facts and unfaithful.isdisjoint(facts):
                found += [Claim(text=fact, span=claim.span, statement=fact) for fact in facts]
            else:
                found.append(claim)
        if unfaithful:
            sentences = sum(not unfaithful.isdisjoint(facts) for facts in facts_by_claim)
            self._run.warn(
                "unfaithful_facts",
                f"For {sentences} of {len(answer.claims)} sentences, the decomposer wrote a fact "
                "that the answer doesn't bear out. Those sentences are scored whole.",
            )
        return found

    def _unsupported(self, answer: Answer, facts: list[str]) -> set[str]:
        verbatim = set(answer.sentences)
        doubtful = [fact for fact in facts if fact not in verbatim]
        if not doubtful:
            return set()
        # A judge that agrees with everything would also agree with an invented fact.
        is_reliable = self._models.judge_is_reliable(self._plan.judge, self._run)
        kind = self._plan.judge if is_reliable else "nli"
        claimed, own = self._passages([(answer, doubtful), (answer, answer.sentences)])
        support = self._models.judge(kind).judge(claimed, [own], self._run).verdicts[:, 0, 0]
        return {fact for fact, e in zip(doubtful, support, strict=True) if not e >= 0.5}

    def _passages(self, groups: Sequence[tuple[Answer, list[str]]]) -> list[Passage]:
        """All are embedded in one batch, when the first is asked for its vectors."""

        def embed() -> Vectors:
            texts = [statement for _, statements in groups for statement in statements]
            with self._run.stage("embed"):
                return self._models.embedder.embed(texts, self._run)

        def rows(start: int, end: int) -> Vectors:
            return vectors()[start:end]

        vectors = Once(embed)
        bounds = pairwise(accumulate((len(statements) for _, statements in groups), initial=0))
        return [
            Passage("\n".join(answer.sentences), tuple(texts), partial(rows, *place), self._query)
            for (answer, texts), place in zip(groups, bounds, strict=True)
        ]
