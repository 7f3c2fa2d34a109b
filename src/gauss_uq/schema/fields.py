"""Field types and the base classes that the schema shares."""

import json
import unicodedata
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

T = TypeVar("T")

Method = Literal["gauss_plus", "gauss", "gen_binary"]
Decompose = Literal["all", "anchor", "none"]
JudgeKind = Literal["nli", "llm", "llm_batch"]
Structure = Literal["cosine", "heat", "causal"]
AnchorStrategy = Literal["first", "medoid", "median", "all"]
Baseline = Literal["luq", "dis_single", "dis_rating"]
DocumentRole = Literal["tool", "system", "user"]
Detail = Literal["samples", "support", "couplings"]
Action = Literal["remove", "mark", "correct"]

METHODS: tuple[Method, ...] = get_args(Method)


class FieldError(ValueError):
    """A rule between fields is broken; `field` is the one to change."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def plain_json(value: object, levels: int) -> bytes:
    """A caller's free-form data as JSON. Raises ValueError if it couldn't be stored or sent on."""
    if _nests_deeper(value, levels):
        raise ValueError(f"must nest at most {levels} levels deep")
    try:
        return json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError):
        raise ValueError("must be plain JSON, with finite numbers and valid Unicode") from None


def _nests_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_nests_deeper(child, levels - 1) for child in children)


def _encodable(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(
            f"has a lone surrogate at character {error.start}; send valid Unicode"
        ) from None
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _one_line(text: str) -> str:
    if any(unicodedata.category(each) in ("Cc", "Zl", "Zp") for each in text):
        raise ValueError("must be one line, with no control character")
    return text


Text = Annotated[str, AfterValidator(_encodable)]
FilledText = Annotated[Text, AfterValidator(_not_blank)]
Note = Annotated[FilledText, Field(max_length=200), AfterValidator(_one_line)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Probability = Annotated[Number, Field(ge=0, le=1)]
Integer = Annotated[int, Field(strict=True)]
Count = Annotated[Integer, Field(ge=1)]
Flag = Annotated[bool, Field(strict=True)]
Index = Annotated[Integer, Field(ge=0)]
# Describing every error in a list of a million bad items would take seconds and a gigabyte.
Items = Annotated[list[T], Field(fail_fast=True)]
Edge = tuple[Index, Index]
Identifier = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]

_MAX_FIELDS = 100


def _keep_first_paragraph(schema: dict[str, Any]) -> None:
    if "description" in schema:
        schema["description"] = schema["description"].partition("\n\n")[0]


class Model(BaseModel):
    """Only a docstring's first paragraph goes into the OpenAPI document; the rest is for Python."""

    model_config = ConfigDict(json_schema_extra=_keep_first_paragraph)


class Input(Model):
    """Something that a caller sends. An unknown field is an error."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, data: object) -> object:
        if isinstance(data, dict) and len(data) > _MAX_FIELDS:
            raise ValueError(f"has {len(data):,} fields, far more than it takes")
        return data
