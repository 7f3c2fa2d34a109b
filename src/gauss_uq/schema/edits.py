"""What a filter does to the response's text."""

from pydantic import BaseModel, Field

from .fields import Action

CORRECTIONS_VERSION = 1


class Change(BaseModel):
    """One edit to the response."""

    span: tuple[int, int] = Field(
        description="Half-open code-point offsets into `response`. Empty for an insertion.",
        examples=[[33, 37]],
    )
    before: str = Field(description="The response's text in that span.", examples=["1959"])
    after: str = Field(description="What stands there in `filter.text`.", examples=["1973"])
    facts: list[int] = Field(
        description="The dropped facts that it edits, as indices into `facts`. Empty if it only "
        "takes out thinking, or tidies up after another edit.",
        examples=[[0]],
    )


class Correction(BaseModel):
    """A new wording of one sentence, item, row, field or line, which passed a second check."""

    span: tuple[int, int] = Field(description="The sentence, in `response`.", examples=[[0, 38]])
    changes: list[Change] = Field(description="The edits inside it, in order.")
    uncertainty: float = Field(
        description="The highest score among the new sentence's facts.", examples=[0.04]
    )
    rewritten: bool = Field(
        description="True if an LLM wrote it; false if `expected` replaced the marked words.",
        examples=[False],
    )


class Corrections(BaseModel):
    """The corrections that were found for an answer, whatever the filter's rule."""

    version: int = Field(description="The version of the way they were made.", examples=[1])
    sentences: list[Correction] = Field(description="One for each sentence that has one, in order.")


class Filtered(BaseModel):
    """What `/filter` made of the response."""

    threshold: float | None = Field(description="The uncertainty at the cut; null if none applies.")
    kept: list[int] = Field(description="The facts that pass the rule, as indices into `facts`.")
    dropped: list[int] = Field(description="The rest: those removed, marked or corrected.")
    text: str = Field(description="The response with `changes` applied.")
    action: Action = Field("remove", description="What was done with the dropped facts.")
    corrected: list[int] = Field(
        [], description="Those of `dropped` that were corrected, and not removed.", examples=[[0]]
    )
    changes: list[Change] = Field([], description="Every edit, in order. No two overlap.")
