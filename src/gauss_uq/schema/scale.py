"""What decides a score's scale, and its hash: the fingerprint."""

import hashlib
import re
from typing import Self

from pydantic import Field

from .fields import Input, Integer, Number, Text
from .options import UsedOptions
from .result import Result, UsedModels

# The default. A change that moves scores needs a new version, since calibrations rely on the old.
SCORING_VERSION = 2

_REVISION = re.compile(r"@[0-9a-f]{40}$")


def without_revision(model: str) -> str:
    """A local model's name as the settings give it.

    The revision is part of the name because a new field would change every stored fingerprint.
    """
    return _REVISION.sub("", model)


class Scale(Input):
    """Two scores are comparable when all of these agree."""

    embedder: Text = Field(description="The embedding model.")
    judge: Text = Field(description="The kind of judge, and `+documents` if it read documents.")
    judge_model: Text = Field(description="The judge's model.")
    decomposer: Text | None = Field(
        description="The model that finds atomic facts.", examples=["Qwen/Qwen3-8B"]
    )
    method: Text = Field(description="The score.")
    alpha: Number = Field(description="α.")
    smoothing: Number = Field(description="β.")
    similarity_weight: Number = Field(description="λ.")
    structure: Text = Field(description="What the graphs' edges hold.")
    decompose: Text = Field(description="Which texts are broken into atomic facts.")
    scoring_version: Integer = Field(description="The version of the judge and the score.")

    @classmethod
    def build(cls, options: UsedOptions, models: UsedModels, version: int | None = None) -> Self:
        return cls(
            judge=options.judge + "+documents" * (options.documents is not None),
            embedder=models.embedder,
            judge_model=models.judge,
            decomposer=models.decomposer,
            scoring_version=options.scoring_version if version is None else version,
            **options.model_dump(include=set(cls.model_fields) - {"scoring_version", "judge"}),
        )

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls.build(result.options, result.models, result.scoring_version)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]
