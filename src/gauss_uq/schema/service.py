"""The gateway's small replies."""

from typing import Literal

from pydantic import BaseModel, Field

from .job import Problem


class Health(BaseModel):
    """The gateway is up."""

    status: Literal["ok"] = Field(description="Always `ok`.")


class Ready(BaseModel):
    """Jobs can run."""

    status: Literal["ready"] = Field(description="Always `ready`.")
    gpu_workers: int = Field(description="Model workers that are ready.")
    cpu_workers: int = Field(description="Alignment workers that are ready.")


class NotReady(Problem):
    """A problem document that says why jobs can't run."""

    missing: list[str] = Field(description="Any of `redis`, `gpu_worker` and `cpu_worker`.")


class StoredCalibration(BaseModel):
    """A calibration that requests can now name."""

    id: str = Field(description="What to send as a request's `calibration`.")
    fingerprint: str = Field(description="The fingerprint of the scores that it fits.")
