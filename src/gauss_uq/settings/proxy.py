"""Settings of the OpenAI-compatible proxy, and of LiteLLM's guardrail."""

from typing import Literal

from pydantic import BaseModel, Field, PositiveInt

from gauss_uq.settings.service import Duration

ProxyAction = Literal["annotate", "mark", "remove", "correct", "block"]


class ProxySettings(BaseModel):
    proxy_action: ProxyAction = Field(
        "annotate",
        description="What the proxy does about flagged facts, unless the request says: "
        "`annotate`, `mark`, `remove`, `correct` or `block`.",
    )
    proxy_defaults: str | None = Field(
        None,
        description="Defaults for the other fields of a request's `gauss_uq`, as a JSON object.",
    )
    proxy_timeout: Duration = Field(
        120, description="Seconds that the check may take once the reply is written."
    )
    proxy_on_failure: Literal["withhold", "pass"] = Field(
        "withhold",
        description="What becomes of a reply whose check failed: `withhold` or `pass`. "
        "Under `annotate` it always passes.",
    )
    proxy_by_sentence: bool = Field(
        True,
        description="Whether a stream that is checked against documents is released sentence by "
        "sentence. Turn it off for a model whose thinking has no opening tag.",
    )
    proxy_block_message: str = Field(
        "This answer was withheld because its facts could not be confirmed.",
        pattern=r"\S",
        description="Takes the place of a reply that is blocked, or that has no fact left.",
    )
    proxy_failure_message: str = Field(
        "This answer was withheld because it could not be checked.",
        pattern=r"\S",
        description="Takes the place of a reply whose check failed.",
    )
    proxy_sample_tokens: PositiveInt = Field(
        2048, le=2**20, description="Most tokens in a sample that is drawn for the proxy."
    )
