"""Settings of the models that run inside gauss-uq."""

from typing import Literal

from pydantic import BaseModel, Field


class LocalModelSettings(BaseModel):
    embedder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="The embedding model: a hub name or a local folder.",
    )
    nli_model: str = Field(
        "cross-encoder/nli-MiniLM2-L6-H768",
        description="The model of the `nli` judge: a hub name or a local folder.",
    )
    device: str = Field(
        "auto",
        pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$",
        description="Where the local models run: `cpu`, `cuda`, `cuda:N` or `mps`. "
        "`auto` takes a GPU when there is one.",
    )
    local_precision: Literal["auto", "fp32"] = Field(
        "auto",
        description="`auto` uses half precision on a GPU, and int8 on a CPU where a check on that "
        "machine shows it to agree with fp32 and to be faster. `fp32` turns both off.",
    )
    local_threads: int | None = Field(
        None,
        ge=1,
        description="CPU cores that the local models may keep busy. "
        "By default, all that the process or its container has.",
    )
