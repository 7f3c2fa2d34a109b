"""Settings of the LLM servers."""

from typing import Literal

from pydantic import BaseModel, Field

Role = Literal["generator", "decomposer", "judge"]


class LLMSettings(BaseModel):
    llm_url: str | None = Field(
        None, description="OpenAI-compatible servers for every role, separated by commas."
    )
    llm_model: str | None = Field(None, description="The model of every role.")
    default_judge: Literal["nli", "llm", "llm_batch"] | None = Field(
        None, description="The judge of a request that names none."
    )

    def has_llm(self, role: Role) -> bool:
        return self.llm_url is not None

    def model_of(self, role: Role) -> str | None:
        """The role's model, unless it is left to be found from the server."""
        return self.llm_model
