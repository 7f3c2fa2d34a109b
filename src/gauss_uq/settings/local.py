"""Settings of the models that run inside gauss-uq."""

from pydantic import BaseModel, Field


class LocalModelSettings(BaseModel):
    embedder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="The embedding model: a hub name or a local folder.",
    )
    nli_model: str = Field(
        "cross-encoder/nli-MiniLM2-L6-H768",
        description="The model of the `nli` judge: a hub name or a local folder.",
    )
