"""Field types and the base class that requests share."""

from typing import Annotated, Literal, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

T = TypeVar("T")

Method = Literal["gauss_plus", "gauss", "gen_binary"]
Decompose = Literal["all", "anchor", "none"]
JudgeKind = Literal["nli", "llm", "llm_batch"]
Structure = Literal["cosine", "heat", "causal"]
AnchorStrategy = Literal["first", "medoid", "median", "all"]
Baseline = Literal["luq", "dis_single", "dis_rating"]
Detail = Literal["samples", "support", "couplings"]

METHODS: tuple[Method, ...] = get_args(Method)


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


Text = Annotated[str, AfterValidator(_encodable)]
FilledText = Annotated[Text, AfterValidator(_not_blank)]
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


class Input(BaseModel):
    """Something that a caller sends. An unknown field is an error."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, data: object) -> object:
        if isinstance(data, dict) and len(data) > _MAX_FIELDS:
            raise ValueError(f"has {len(data):,} fields, far more than it takes")
        return data
