"""Settings of the filter."""

from pydantic import BaseModel, Field, field_validator


class FilterSettings(BaseModel):
    mark_note: str = Field(
        "[unverified]",
        max_length=200,
        description="What `action: mark` puts after a fact, unless the request has a `mark_note`. "
        "One line of Markdown.",
    )

    @field_validator("mark_note")
    @classmethod
    def _is_one_visible_line(cls, note: str) -> str:
        if not note.strip() or note.splitlines() != [note]:
            raise ValueError("must be one line that isn't blank")
        return note
