"""The bodies of `POST /score` and `POST /filter`."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, field_validator, model_validator

from .documents import Document
from .fields import (
    Action,
    Count,
    Detail,
    Edge,
    FieldError,
    FilledText,
    Identifier,
    Input,
    Items,
    Note,
    Number,
    Probability,
    Text,
    plain_json,
)
from .messages import Message
from .options import Options, Sampling

MAX_MESSAGES = 10_000
MAX_METADATA_BYTES = 4096
MAX_METADATA_DEPTH = 8


def _check_edges(edges: Sequence[Edge] | None, facts: Sequence[str] | None) -> None:
    if edges is None:
        return
    if facts is None:
        raise FieldError("causal_edges", "needs `facts`, since its pairs are indices into them")
    if any(max(edge) >= len(facts) or edge[0] == edge[1] for edge in edges):
        raise FieldError(
            "causal_edges", f"each pair must join two different facts, indices below {len(facts)}"
        )


class Sample(Input):
    """Another answer to the same query, with what the caller already knows of it."""

    text: Text = Field(description="The answer.")
    facts: Items[FilledText] | None = Field(None, description="Its facts.")
    causal_edges: Items[Edge] | None = Field(
        None, description="Pairs `[i, k]` in which its fact i leads to its fact k."
    )

    @model_validator(mode="after")
    def _edges_fit(self) -> Self:
        _check_edges(self.causal_edges, self.facts)
        return self


class SupportVerdict(Input):
    """A three-way verdict. What is left of 1 is the probability of "not mentioned"."""

    supported: Probability = Field(description="Probability that the sample supports the fact.")
    contradicted: Probability = Field(description="Probability that it contradicts the fact.")

    @model_validator(mode="after")
    def _is_a_distribution(self) -> Self:
        if self.supported + self.contradicted > 1 + 1e-6:
            raise ValueError("`supported` and `contradicted` must add up to at most 1")
        return self


def _shape(value: object) -> str:
    return "<object>" if isinstance(value, dict | Input) else "<plain>"


SampleInput = Annotated[
    Annotated[Text, Tag("<plain>")] | Annotated[Sample, Tag("<object>")], Discriminator(_shape)
]
DocumentInput = Annotated[
    Annotated[Text, Tag("<plain>")] | Annotated[Document, Tag("<object>")], Discriminator(_shape)
]
Support = Annotated[
    Annotated[Probability | None, Tag("<plain>")] | Annotated[SupportVerdict, Tag("<object>")],
    Discriminator(_shape),
]


class ScoreRequest(Input):
    """An answer to score, or a prompt whose answers are to be drawn and scored.

    These are the main arguments. Each field has its own description below.

    Args:
        response: The answer to score. Without it, one of the samples is scored.
        samples: Other answers to the same prompt, to compare it with.
        documents: The sources that it should follow, as strings or `Document` objects.
        query: The prompt, from which an LLM draws samples if none are given. For a chat, use
            `messages` instead.
        options: How to score, as `Options` or a mapping of its fields.

    Example:
        request = ScoreRequest(
            response="Mars has nine moons.",
            samples=["Mars has two moons.", "Two moons orbit Mars."],
            options={"judge": "nli"},
        )
    """

    query: Text | None = Field(None, description="The prompt, as a string. A blank one means none.")
    messages: Annotated[Items[Message], Field(min_length=1, max_length=MAX_MESSAGES)] | None = (
        Field(None, description="The prompt, as chat messages.")
    )
    response: FilledText | None = Field(
        None, description="The answer to score. Without it, one of the samples is scored."
    )
    samples: Annotated[Items[SampleInput], Field(min_length=1)] | None = Field(
        None,
        description="Other answers to the same prompt. Without them or `documents`, the "
        "LLM is sampled.",
    )
    documents: Items[DocumentInput] | None = Field(
        None,
        description="The sources that the answer should follow: strings, or objects with `text` "
        "or `data`. With them, no samples are drawn unless `n_samples` asks.",
        # Stored hashes of requests that predate this field must still match.
        exclude_if=lambda documents: documents is None,
    )
    facts: Items[FilledText] | None = Field(None, description="The response's facts, if known.")
    causal_edges: Items[Edge] | None = Field(
        None, description="Pairs `[i, k]` in which fact i leads to fact k."
    )
    support: Items[Items[Support]] | None = Field(
        None,
        description="`support[fact][sample]`, if already judged: a number in [0, 1], "
        "`{supported, contradicted}`, or null for no verdict. Needs `facts` and `samples`.",
    )
    n_samples: Count | None = Field(
        None,
        description="References to draw when there are no `samples`. Default: 10, or none "
        "with documents.",
    )
    sampling: Sampling = Field(default_factory=Sampling, description="How to draw samples.")
    options: Options = Field(default_factory=Options, description="How to score.")
    include: Items[Detail] = Field([], description="What to return under the result's `details`.")
    metadata: dict[str, Any] | None = Field(
        None, description=f"The caller's own data, up to {MAX_METADATA_BYTES} bytes of JSON."
    )
    calibration: Identifier | None = Field(
        None, description="A stored calibration's id. Adds `probability_false` to each fact."
    )

    @field_validator("query")
    @classmethod
    def _blank_query_is_none(cls, query: str | None) -> str | None:
        return query if query and query.strip() else None

    @field_validator("metadata")
    @classmethod
    def _metadata_is_small_json(cls, metadata: dict[str, Any] | None) -> dict[str, Any] | None:
        if len(plain_json(metadata, MAX_METADATA_DEPTH)) > MAX_METADATA_BYTES:
            raise ValueError(f"must be at most {MAX_METADATA_BYTES} bytes of JSON")
        return metadata

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        self._check()
        return self

    def _check(self) -> None:
        if self.query is not None and self.messages is not None:
            raise FieldError("messages", "send `query` or `messages`, not both")
        if self.samples is None and self.documents is not None and self.n_samples is None:
            if self.response is None:
                raise FieldError("response", "send the answer to check against the `documents`")
        elif self.samples is None and not self.prompt:
            raise FieldError(
                "samples",
                "send other answers to compare with, or a `query` to draw them for"
                + (", or `documents` to check against" if self.documents is None else ""),
            )
        if self.response is None:
            if self.facts is not None:
                raise FieldError("facts", "needs the `response` that they come from")
        elif self.options.anchor != "first":
            raise FieldError("options.anchor", "chooses among samples; leave out `response`")
        _check_edges(self.causal_edges, self.facts)
        if self.support is not None:
            self._check_support(self.support)

    def _check_support(self, support: list[list[Support]]) -> None:
        if self.facts is None or self.samples is None:
            raise FieldError("support", "needs `facts` and `samples`")
        rows, columns = len(self.facts), len(self.samples)
        if len(support) != rows or any(len(row) != columns for row in support):
            raise FieldError(
                "support",
                f"must have one row for each fact ({rows}), "
                f"and in each row one entry for each sample ({columns})",
            )

    @property
    def prompt(self) -> list[Message]:
        """The prompt as chat messages; empty if there is none."""
        if self.query is not None:
            return [Message(role="user", content=self.query)]
        return self.messages or []

    @property
    def question(self) -> str | None:
        """What the user asked last."""
        return next((turn.text for turn in reversed(self.prompt) if turn.role == "user"), None)

    @property
    def sample_objects(self) -> list[Sample]:
        """`samples`, each as an object."""
        return [Sample(text=s) if isinstance(s, str) else s for s in self.samples or []]

    @property
    def document_objects(self) -> list[Document]:
        """`documents`, each as an object."""
        return [Document(text=d) if isinstance(d, str) else d for d in self.documents or []]


class FilterRequest(ScoreRequest):
    """A scoring request, or a finished job's id, and one rule for dropping facts.

    It takes the arguments of `ScoreRequest`, and exactly one of the three rules.

    Args:
        max_uncertainty: Drop every fact whose uncertainty is above this.
        top_k_percent: Drop this percentage of the facts, most uncertain first.
        error_rate: With `calibration`, the share of answers that may keep a false fact.
        action: What to do with a dropped fact: "remove", "mark" or "correct".
        mark_note: With "mark", the note that follows each.
        job_id: A job that succeeded, in place of the texts.

    Example:
        request = FilterRequest(
            response="Mars has nine moons.", samples=["Mars has two moons."], max_uncertainty=0.5
        )
    """

    job_id: Identifier | None = Field(
        None,
        description="A job that succeeded, in place of the texts. No model is called, except to "
        "`correct` it, or to score it in the version of a `calibration`.",
    )
    top_k_percent: Annotated[Number, Field(ge=0, le=100)] | None = Field(
        None, description="Drop this percentage of the facts, most uncertain first."
    )
    rule: Literal["rank", "percentile"] | None = Field(
        None,
        description="With `top_k_percent`. `rank` (default) drops an exact count; `percentile` "
        "is the paper's rule, and keeps ties.",
    )
    max_uncertainty: Probability | None = Field(
        None, description="Drop every fact whose uncertainty is above this."
    )
    error_rate: Annotated[Number, Field(gt=0, lt=1)] | None = Field(
        None, description="With `calibration`: the share of answers that may keep a false fact."
    )
    action: Action = Field(
        "remove",
        description="What to do with a dropped fact. `mark` puts a note after it. `correct` puts "
        "what the evidence says in its place and checks that, or else removes it.",
        # Stored hashes of requests that predate these two fields must still match.
        exclude_if=lambda action: action == "remove",
    )
    mark_note: Note | None = Field(
        None,
        description="With `action: mark`: the note, as one line of Markdown. Default: the "
        "service's, which is `[unverified]` unless it is set.",
        examples=["*(please check this)*"],
        exclude_if=lambda note: note is None,
    )

    def _check(self) -> None:
        rules = (self.top_k_percent, self.max_uncertainty, self.error_rate)
        if sum(rule is not None for rule in rules) != 1:
            raise FieldError(
                "top_k_percent",
                "send exactly one of `top_k_percent`, `max_uncertainty`, "
                "or `calibration` with `error_rate`",
            )
        if self.rule is not None and self.top_k_percent is None:
            raise FieldError("rule", "applies only with `top_k_percent`")
        if self.error_rate is not None and self.calibration is None:
            raise FieldError("error_rate", "needs a `calibration`")
        if self.mark_note is not None and self.action != "mark":
            raise FieldError("mark_note", "applies only with `action: mark`")
        if self.job_id is None:
            super()._check()
            return
        for name, field in ScoreRequest.model_fields.items():
            is_default = getattr(self, name) == field.get_default(call_default_factory=True)
            if not is_default and name not in ("metadata", "calibration"):
                raise FieldError(name, "can't go with `job_id`, which is already scored")
