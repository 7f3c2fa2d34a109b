"""The model work that only the baselines need."""

from collections.abc import Sequence

import numpy as np

from gauss_uq.method.arrays import Floats
from gauss_uq.models.registry import Models
from gauss_uq.pipeline.answers import Answer
from gauss_uq.pipeline.parallel import parallel_map
from gauss_uq.pipeline.plan import Plan
from gauss_uq.pipeline.retrieve import Embeddings, to_passage
from gauss_uq.run import Run
from gauss_uq.schema import ScoreRequest


def judge_for_luq(
    answers: Sequence[Answer],
    embeddings: Embeddings,
    query: str | None,
    plan: Plan,
    models: Models,
    run: Run,
) -> list[Floats]:
    """For each answer with sentences, their verdicts from every other answer that isn't blank."""
    passages = {
        a.position: to_passage(a, a.sentences, embeddings, query) for a in answers if a.sentences
    }

    def judge(position: int | None) -> Floats:
        own = passages[position]
        others = [a.position for a in answers if not a.is_blank and a.position != position]
        verdicts = np.zeros((len(own.statements), len(others), 2))
        if read := [i for i, other in enumerate(others) if other in passages]:
            references = [passages[others[i]] for i in read]
            verdicts[:, read] = (
                models.judge(plan.judge, plan.options.scoring_version)
                .judge(own, references, run)
                .verdicts
            )
        return verdicts

    return parallel_map(judge, list(passages), run)


def rate_own_facts(
    statements: Sequence[str], request: ScoreRequest, plan: Plan, models: Models, run: Run
) -> dict[str, list[float | None]]:
    """Ask the answering model about each fact, once for each `dis_` baseline."""
    names = [name for name in plan.options.baselines if name != "luq"]
    if not names or not statements:
        return {}
    rater = models.llms.rater(request.sampling.model)
    ratings = parallel_map(
        lambda name: rater.rate(name, statements, request.question, run), names, run
    )
    return dict(zip(names, ratings, strict=True))
