"""Settings of the gateway, the workers and Redis."""

from pydantic import BaseModel, Field


class ServiceSettings(BaseModel):
    host: str = Field("127.0.0.1", description="The address that the gateway listens on.")
    port: int = Field(8000, ge=0, le=65535, description="The gateway's port.")
    redis_url: str | None = Field(
        None, description="Redis, as `redis://`, `rediss://` or `unix://`.", repr=False
    )
