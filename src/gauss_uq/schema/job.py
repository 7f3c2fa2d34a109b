"""Jobs, problem documents and estimates."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from ..errors import GaussError, error_class
from .fields import Model
from .result import Result

JobState = Literal["queued", "running", "succeeded", "failed", "canceled"]


class Problem(BaseModel):
    """An RFC 9457 problem document."""

    type: str = Field(description="A URI that names the kind of problem.")
    title: str = Field(description="The kind of problem, in words.")
    status: int = Field(description="The HTTP status.")
    code: str = Field(description="A stable name to branch on, such as `limit_exceeded`.")
    detail: str = Field(description="The cause and the remedy.")
    field: str | None = Field(
        None, description="The request field at fault, if there is one.", examples=["samples[2]"]
    )

    @classmethod
    def from_error(cls, error: GaussError, **extensions: Any) -> Self:
        return cls(
            type=f"urn:gauss-uq:problem:{error.code}",
            title=error.title,
            status=error.status,
            code=error.code,
            detail=error.detail,
            field=error.field,
            **extensions,
        )

    def to_error(self) -> GaussError:
        return error_class(self.code)(self.detail, field=self.field)


class Progress(BaseModel):
    """How far a job is."""

    stage: str = Field(description="`queued`, `sample`, `decompose`, `embed`, `judge` or `align`.")
    done: int = Field(description="Steps of this stage that are done.")
    total: int = Field(description="Steps in this stage.")


class Job(Model):
    """One scoring or filtering job.

    Attributes:
        id: What to pass to a client's `job`, `result`, `cancel` or `delete`.
        state: "queued" or "running", and in the end "succeeded", "failed" or "canceled".
        result: The `Result`, once it has succeeded.
        error: The problem document, if it failed.

    Example:
        job = client.submit(request)
        result = job.result or client.result(job.id)
    """

    id: str = Field(description="The id to poll.")
    state: JobState = Field(description="`succeeded`, `failed` and `canceled` are final.")
    progress: Progress = Field(description="How far the job is.")
    created_at: datetime = Field(description="When it was accepted.")
    finished_at: datetime | None = Field(None, description="When it ended.")
    metadata: dict[str, Any] | None = Field(None, description="The request's `metadata`.")
    error: Problem | None = Field(None, description="Why it failed.")
    result: Result | None = Field(None, description="Set once it has succeeded.")

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")


class Estimate(Model):
    """What a request would cost with empty caches and no retries.

    Example:
        estimate = scorer.estimate(request)
        print(estimate.llm_calls, estimate.total_tokens)
    """

    llm_calls: int = Field(description="The most calls to an LLM.")
    prompt_tokens: int = Field(description="The most tokens sent.")
    completion_tokens: int = Field(description="The most tokens written.")
    total_tokens: int = Field(description="Their sum.")
    judge_pairs: int = Field(
        description="The most pairs of a fact, or a part of one, and a sample to judge."
    )
