"""What every step of one gathering shares."""

from dataclasses import dataclass

from gauss_uq.models.registry import Models
from gauss_uq.pipeline.plan import Plan
from gauss_uq.pipeline.tasks import Tasks
from gauss_uq.run import Run
from gauss_uq.schema import ScoreRequest


@dataclass(frozen=True)
class Context:
    request: ScoreRequest
    plan: Plan
    models: Models
    tasks: Tasks
    run: Run
