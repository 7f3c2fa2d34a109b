"""What decides a score's scale, and its hash: the fingerprint."""

import hashlib
from typing import Self

from pydantic import BaseModel, Field

from gauss_uq.schema.options import UsedOptions
from gauss_uq.schema.result import Result, UsedModels

# Raise it with any change to the mathematics, the text stage or a prompt that moves scores.
SCORING_VERSION = 1


class Scale(BaseModel):
    """Two scores are comparable when all of these agree."""

    embedder: str = Field(description="The embedding model.")
    judge: str = Field(description="The kind of judge.")
    judge_model: str = Field(description="The judge's model.")
    decomposer: str | None = Field(
        description="The model that finds atomic facts.", examples=["Qwen/Qwen3-8B"]
    )
    method: str = Field(description="The score.")
    alpha: float = Field(description="α.")
    smoothing: float = Field(description="β.")
    similarity_weight: float = Field(description="λ.")
    structure: str = Field(description="What the graphs' edges hold.")
    decompose: str = Field(description="Which texts are broken into atomic facts.")
    scoring_version: int = Field(description="The version of the scoring and the prompts.")

    @classmethod
    def build(
        cls, options: UsedOptions, models: UsedModels, version: int = SCORING_VERSION
    ) -> Self:
        return cls(
            embedder=models.embedder,
            judge_model=models.judge,
            decomposer=models.decomposer,
            scoring_version=version,
            **options.model_dump(include=set(cls.model_fields)),
        )

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls.build(result.options, result.models, result.scoring_version)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]
