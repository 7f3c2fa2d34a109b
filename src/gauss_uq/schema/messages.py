"""Chat messages, as OpenAI's chat completions API and its client write them."""

import difflib
import json
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    SerializerFunctionWrapHandler,
    Tag,
    model_serializer,
    model_validator,
)

from .fields import FieldError, Input, Items, Text, plain_json

_MAX_DEPTH = 32
_REPLY_FIELDS = {"content", "refusal", "tool_calls", "function_call", "audio"}


def _as_mapping(value: object) -> object:
    """Programs keep the `openai` client's own objects in their lists of messages."""
    if isinstance(value, BaseModel) and not isinstance(value, Input):
        return value.model_dump(mode="json", exclude_unset=True)
    return value


_JsonObject = Annotated[dict[str, Any], BeforeValidator(_as_mapping)]


class _Forwarded(Input):
    """Something that goes to the generator as it was sent: with no field added or dropped."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _takes_objects(cls, data: object) -> object:
        return _as_mapping(data)

    @model_serializer(mode="wrap")
    def _as_sent(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        sent = self.model_fields_set
        return {name: value for name, value in handler(self).items() if name in sent}


class ContentPart(_Forwarded):
    """Text, or an image, a sound or a file in the field that `type` names, such as `image_url`."""

    type: Text = Field(
        description="`text`, `refusal`, `image_url`, `input_audio`, `file`, or another kind that "
        "the generator takes.",
        examples=["text"],
    )
    text: Text | None = Field(None, description="The text.", examples=["Who designed it?"])
    refusal: Text | None = Field(None, description="A refusal.", examples=["I can't say."])

    @model_validator(mode="after")
    def _has_its_content(self) -> Self:
        others = self.model_extra or {}
        plain_json(others, _MAX_DEPTH)
        if self.is_media and others.get(self.type) is None:
            raise ValueError("needs `text`, or the field that its `type` names")
        return self

    @property
    def is_media(self) -> bool:
        return self.text is None and self.refusal is None


def _shape(content: object) -> str:
    return "<object>" if isinstance(content, list | tuple) else "<plain>"


_Content = Annotated[
    Annotated[Text | None, Tag("<plain>")] | Annotated[Items[ContentPart], Tag("<object>")],
    Discriminator(_shape),
]


class Message(_Forwarded):
    """One turn of a chat. An assistant's turn may also hold any other field of a server's reply."""

    role: Literal["system", "developer", "user", "assistant", "tool", "function"] = Field(
        description="Who speaks."
    )
    content: _Content = Field(
        None, description="What they say: text, or parts. Null in a turn that only calls a tool."
    )
    name: Text | None = Field(None, description="The speaker or the function.", examples=["ada"])
    refusal: Text | None = Field(
        None, description="The assistant's refusal.", examples=["I can't say."]
    )
    tool_calls: Items[_JsonObject] | None = Field(
        None,
        description="The tools that the assistant calls.",
        examples=[[{"id": "a", "type": "function", "function": {"name": "f", "arguments": "{}"}}]],
    )
    tool_call_id: Text | None = Field(
        None, description="The call that a `tool` turn answers.", examples=["a"]
    )

    @model_validator(mode="after")
    def _is_a_turn(self) -> Self:
        others = self.model_extra or {}
        for name, value in others.items():
            if self.role != "assistant" and value is not None:
                known = list(Message.model_fields)
                nearest = difflib.get_close_matches(name[:80].lower(), known, n=1, cutoff=0)[0]
                raise FieldError(name, f"unknown field; the nearest is `{nearest}`")
        if others or self.tool_calls:
            plain_json([others, self.tool_calls], _MAX_DEPTH)
        may_be_null = self.role in ("assistant", "tool", "function")
        if self.content is None and not (may_be_null and self.model_fields_set & _REPLY_FIELDS):
            raise FieldError("content", "must be a string or a list of parts")
        return self

    @property
    def text(self) -> str:
        """The text of `content`, with a line break between parts."""
        if not isinstance(self.content, list):
            return self.content or ""
        return "\n".join(filter(None, (part.text or part.refusal for part in self.content)))

    @property
    def media(self) -> list[dict[str, Any]]:
        """Its images, sounds and files, each as a part."""
        parts = self.content if isinstance(self.content, list) else []
        media = [part.model_dump() for part in parts if part.is_media]
        if audio := (self.model_extra or {}).get("audio"):
            media.append({"type": "audio", "audio": audio})
        return media

    @property
    def other_fields(self) -> dict[str, str]:
        """Whatever else a chat template may write out, such as tool calls, as JSON."""
        return {
            name: json.dumps(value, ensure_ascii=False)
            for name, value in self
            if value and name not in ("role", "content", "audio")
        }
