"""Settings of the filter."""

from pydantic import BaseModel, Field


class FilterSettings(BaseModel):
    mark_note: str = Field(
        "[unverified]",
        max_length=200,
        pattern=r"^ *[^\s\p{Cc}][^\p{Cc}\p{Zl}\p{Zp}]*$",
        description="What `action: mark` puts after a fact, unless the request has a `mark_note`. "
        "One line of Markdown.",
    )
