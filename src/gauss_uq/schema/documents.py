"""The sources that an answer should follow: a request's `documents`, and turns of its chat."""

import json
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from .fields import DocumentRole, FieldError, Input, Integer, Text, plain_json
from .messages import Message

MAX_DATA_DEPTH = 30
_LONGEST_ARGUMENT, _LONGEST_SUBJECT = 3, 160  # words; characters
_ROLES: dict[str, DocumentRole] = {
    "tool": "tool",
    "function": "tool",
    "system": "system",
    "developer": "system",
    "user": "user",
}


class Document(Input):
    """A passage, a page or a tool's result. It has `text` or `data`.

    Args:
        text: Prose, Markdown, a table, a transcript, or JSON in a string.
        data: Any JSON, in place of `text`.
        id: Your name for it, which each fact's `sources` repeats.
        title: Its title, which is read with it.

    Example:
        policy = Document(id="returns", text="You can return shoes within 30 days.")
        order = Document(id="order", data={"status": "shipped"})
    """

    id: Annotated[Text, Field(max_length=2048)] | Integer | None = Field(
        None, description="Your name for it, which `sources` repeats.", examples=["returns-policy"]
    )
    title: Text | None = Field(
        None, description="Its title, which is read with it.", examples=["Returns"]
    )
    text: Text | None = Field(
        None,
        description="Prose, Markdown, a table, a transcript, or JSON in a string.",
        examples=["You can return shoes within 30 days."],
    )
    data: Any = Field(
        None, description="Any JSON, in place of `text`.", examples=[{"status": "shipped"}]
    )

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if self.text is None and "data" not in self.model_fields_set:
            raise FieldError("text", "a document needs `text` or `data`")
        if self.text is not None and self.data is not None:
            raise FieldError("data", "send `text` or `data`, not both")
        try:
            plain_json(self.data, MAX_DATA_DEPTH)
        except ValueError as error:
            raise FieldError("data", str(error)) from None
        return self

    @model_serializer(mode="wrap")
    def _keeps_null_data(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A tool may return null, and that must outlast `exclude_none`."""
        fields: dict[str, Any] = handler(self)
        return fields if self.text is not None else {"data": None} | fields

    @property
    def content(self) -> str:
        """Its text, or its data written as JSON."""
        return json.dumps(self.data, ensure_ascii=False) if self.text is None else self.text


def turns_as_documents(
    messages: Sequence[Message], roles: Sequence[DocumentRole]
) -> Iterator[tuple[int, Document]]:
    """The turns that count as documents, each with its position among the messages.

    A tool's result counts only after the last user turn, since an earlier one may be out of date.
    """
    last_asked = max((i for i, turn in enumerate(messages) if turn.role == "user"), default=-1)
    calls = (call for turn in messages[last_asked + 1 :] for call in turn.tool_calls or ())
    subjects: dict[str | None, str | None] = {str(c.get("id")): _subject_of(c) for c in calls}
    for position, turn in enumerate(messages):
        role = _ROLES.get(turn.role)
        if role in roles and turn.text.strip() and (role != "tool" or position > last_asked):
            name = turn.tool_call_id or f"messages[{position}]"
            title = subjects.get(turn.tool_call_id)
            yield position, Document.model_construct(id=name, title=title, text=turn.text)


def _subject_of(call: dict[str, Any]) -> str | None:
    """Gives "city Paris" for a call with `{"city": "Paris"}`, which its result may not repeat.

    A long argument, such as a search query, is the model's own claim, and is left out.
    """
    try:
        arguments = json.loads(call["function"]["arguments"]).items()
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
        return None
    short = (
        f"{name} {value}"
        for name, value in arguments
        if type(value) in (str, int) and 0 < len(str(value).split()) <= _LONGEST_ARGUMENT
    )
    return ", ".join(short)[:_LONGEST_SUBJECT].encode(errors="replace").decode() or None
