"""Settings of `gauss-uq evaluate` and `gauss-uq calibrate`."""

from pathlib import Path

from pydantic import BaseModel, Field, HttpUrl, SecretStr


class EvaluationSettings(BaseModel):
    evaluation_cache: Path = Field(
        Path("gauss-uq-cache.sqlite"),
        description="The file in which `evaluate` and `calibrate` keep model work.",
    )
    serper_api_key: SecretStr | None = Field(
        None, description="The key of the Serper search API, for `--serper`."
    )
    serper_url: HttpUrl = Field(
        HttpUrl("https://google.serper.dev/search"), description="Serper's search endpoint."
    )
