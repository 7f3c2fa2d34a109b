"""The answers that facts are judged against, as they arrive."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future

import numpy as np
from numpy.typing import NDArray

from gauss_uq.method.arrays import Floats
from gauss_uq.models.protocols import Findings
from gauss_uq.pipeline.answers import Answer
from gauss_uq.pipeline.context import Context
from gauss_uq.pipeline.evidence import Nodes, SampleEvidence
from gauss_uq.pipeline.facts import FactFinder
from gauss_uq.pipeline.tasks import Tasks
from gauss_uq.retrieval.passages import Passage

Position = int | None
# Answers with claims that arrived together, and so are embedded and judged together.
_Batch = dict[Position, Passage]
# One answer's place in a judge's findings.
_Column = tuple[Findings, int]


class Panel:
    """Embeds each answer that is added, and builds its graph, in the background.

    Only the thread that made it may call it.
    """

    def __init__(self, finder: FactFinder, tasks: Tasks) -> None:
        self.answers: dict[Position, Answer] = {}
        self.batches: list[_Batch] = []
        self._finder = finder
        self._tasks = tasks
        self._passages: _Batch = {}
        self._nodes: dict[Position, Future[Nodes]] = {}

    def add(self, answers: Sequence[Answer]) -> None:
        self.answers |= {answer.position: answer for answer in answers}
        claiming = [answer for answer in answers if answer.sentences]
        passages = self._finder.passages(claiming)
        self.batches.append({a.position: p for a, p in zip(claiming, passages, strict=True)})
        self._passages |= self.batches[-1]
        if passages:
            self._tasks.start(passages[0].embedding)

    @property
    def samples(self) -> list[Answer]:
        """The samples in their order, once all have arrived."""
        return [self.answers[i] for i in range(len(self.answers) - (None in self.answers))]

    def passage(self, answer: Answer) -> Passage:
        """The sentences of an answer that has some."""
        return self._passages[answer.position]

    def start_graph(self, answer: Answer) -> None:
        if answer.sentences and answer.position not in self._nodes:
            self._nodes[answer.position] = self._tasks.start(
                self._finder.of_reference, answer, self.passage(answer)
            )

    def graph_size(self, answer: Answer) -> int:
        """Wait for a graph that was started, and count its nodes."""
        return len(self._nodes[answer.position].result().statements)

    def evidence(self, sample: Answer) -> SampleEvidence:
        nodes = self._nodes.get(sample.position)
        return SampleEvidence(
            state=sample.state,
            text=sample.source.text,
            quotable=[sample.source.text[slice(*claim.span)] for claim in sample.claims]
            or sample.sentences,
            nodes=None if nodes is None else nodes.result(),
        )


class Hearing:
    """One answer's statements, judged against every other answer on the panel."""

    def __init__(self, own: Position, statements: Callable[[], Passage], context: Context) -> None:
        self._own = own
        self._statements = statements
        self._judge = context.models.judge(context.plan.judge)
        self._tasks, self._run = context.tasks, context.run
        self._heard: list[Future[dict[Position, _Column]]] = []

    def catch_up(self, panel: Panel) -> None:
        """Start on the batches that have arrived since the last call."""
        for batch in panel.batches[len(self._heard) :]:
            self._heard.append(self._tasks.start(self._hear, batch))

    def verdicts(self, references: Sequence[Answer]) -> Floats:
        """Wait for the verdicts, shape (n, references, 2). One with no claim mentions nothing."""
        columns = self._columns()
        verdicts = np.zeros((len(self._statements().statements), len(references), 2))
        for index, reference in enumerate(references):
            if reference.position in columns:
                findings, column = columns[reference.position]
                verdicts[:, index] = findings.verdicts[:, column]
        return verdicts

    def closest(self) -> dict[Position, NDArray[np.int32]]:
        """Wait for the sentence that each verdict rests on, if the judge names one."""
        return {
            position: findings.closest[:, column]
            for position, (findings, column) in self._columns().items()
            if findings.closest is not None
        }

    def _columns(self) -> dict[Position, _Column]:
        return {key: column for heard in self._heard for key, column in heard.result().items()}

    def _hear(self, batch: _Batch) -> dict[Position, _Column]:
        others = {key: passage for key, passage in batch.items() if key != self._own}
        if not others:
            return {}
        findings = self._judge.judge(self._statements(), list(others.values()), self._run)
        return {position: (findings, column) for column, position in enumerate(others)}
