"""How to sample and how to score."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from .fields import (
    AnchorStrategy,
    Baseline,
    Count,
    Decompose,
    DocumentRole,
    FilledText,
    Flag,
    Input,
    Integer,
    Items,
    JudgeKind,
    Method,
    Number,
    Probability,
    Structure,
)

DEFAULT_MAX_TOKENS = 512  # the paper's
SCORING_VERSIONS = (1, 2)


class Sampling(Input):
    """How samples are drawn from the LLM."""

    model: Annotated[FilledText, Field(max_length=256)] | None = Field(
        None,
        description="A model that the generator's server offers. Default: the configured one.",
        examples=["Qwen/Qwen3-8B"],
    )
    temperature: Number = Field(1.0, ge=0, le=2, description="Sampling temperature.")
    top_p: Number = Field(0.95, gt=0, le=1, description="Nucleus sampling's probability mass.")
    seed: Annotated[Integer, Field(ge=0, lt=2**31)] | None = Field(
        None, description="Draw i uses seed + i, on servers that take a seed."
    )
    max_tokens: Annotated[Count, Field(le=2**20)] | None = Field(
        None,
        description="Longest sample. Default: 512, or 1.5 times the response if that is more.",
    )


class Options(Input):
    """How to score. A field that is left out takes the preset's value, or its default."""

    preset: Literal["paper"] | None = Field(
        None, description="`paper`: `gauss`, `decompose: all`, `judge: llm` and 19 references."
    )
    scoring_version: Annotated[Count, Field(le=max(SCORING_VERSIONS))] | None = Field(
        None,
        description="Which judge and score to use; 1 is the first release's. Default: the version "
        "that `calibration` was fitted on, else the newest.",
        examples=[1],
        # Stored hashes of requests that predate this field must still match.
        exclude_if=lambda version: version is None,
    )
    method: Method | None = Field(
        None, description="Which score fills `uncertainty`. Default: `gauss_plus`."
    )
    decompose: Decompose | None = Field(
        None,
        description="Which texts an LLM breaks into atomic facts; the rest are split into "
        "sentences. Default: `anchor` with an LLM, else `none`. With documents alone, `none`.",
    )
    judge: JudgeKind | None = Field(
        None,
        description="`nli` is local, `llm` makes one call for each fact and sample, `llm_batch` "
        "one for each sample. Default: `llm_batch` with an LLM, else `nli`. With documents alone, "
        "`nli`.",
    )
    documents_from: Items[DocumentRole] | None = Field(
        None,
        description="The roles in `messages` whose content counts as documents. Default: "
        '`["tool"]`, the tool results after the last user turn. `[]` takes none.',
        examples=[["tool", "system"]],
        exclude_if=lambda roles: roles is None,
    )
    alpha: Probability = Field(0.5, description="Weight of structure against content (α).")
    smoothing: Probability = Field(
        0.35, description="How much of a fact's `gauss_plus` comes from related facts (β)."
    )
    similarity_weight: Probability = Field(
        0.1, description="Weight of embedding distance against the verdict in `gauss_plus` (λ)."
    )
    structure: Structure = Field("cosine", description="What a graph's edges hold.")
    anchor: AnchorStrategy = Field(
        "first", description="Which sample is scored when there is no `response`."
    )
    baselines: Items[Baseline] = Field([], description="Other methods to add to `scores`.")
    convergence: Flag = Field(False, description="Report how the score settles with more samples.")
    adaptive: Flag = Field(
        False,
        description="Draw samples in rounds, up to `n_samples`, and stop once more are unlikely to "
        "move a fact across 0.5. Supplied `samples` are read in the same rounds.",
        examples=[True],
        exclude_if=lambda adaptive: not adaptive,
    )
    cache: Flag = Field(True, description="False reads and writes no cache.")
    max_llm_tokens: Count | None = Field(
        None, description="Fail before spending more prompt and completion tokens than this."
    )


class UsedOptions(BaseModel):
    """The options that were really used, with defaults filled in."""

    scoring_version: int = Field(
        1,
        description="The version of the judge and the score. The first release had only 1.",
        examples=[1],
    )
    method: Method = Field(description="The score in `uncertainty`.")
    decompose: Decompose = Field(description="Which texts were broken into atomic facts.")
    judge: JudgeKind | Literal["supplied"] = Field(
        description="The judge; `supplied` if the request had `support`."
    )
    alpha: float = Field(description="Weight of structure against content (α).")
    smoothing: float = Field(description="Weight of related facts (β).")
    similarity_weight: float = Field(description="Weight of embedding distance (λ).")
    structure: Structure = Field(description="What the graphs' edges held.")
    anchor: AnchorStrategy = Field(description="How the scored sample was chosen.")
    baselines: list[Baseline] = Field(description="The baselines in `scores`.")
    convergence: bool = Field(description="Whether convergence was measured.")
    adaptive: bool = Field(False, description="Whether the samples came in rounds.")
    documents: int | None = Field(
        None,
        description="How many documents the facts were checked against, turns of `messages` "
        "included. Null if they were checked against samples only.",
        examples=[3],
    )
    sampling: Sampling | None = Field(
        None,
        description="Null unless samples were drawn.",
        examples=[{"temperature": 1.0, "top_p": 0.95, "max_tokens": 512}],
    )
