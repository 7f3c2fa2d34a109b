"""Settings. Each field is read from the environment variable `GAUSS_UQ_<FIELD>`."""

from typing import Any

import pydantic_settings
from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from gauss_uq.errors import SettingsError
from gauss_uq.settings.evaluation import EvaluationSettings
from gauss_uq.settings.filtering import FilterSettings
from gauss_uq.settings.gateway import GatewaySettings
from gauss_uq.settings.limits import Limits
from gauss_uq.settings.llm import LLMSettings
from gauss_uq.settings.local import LocalModelSettings
from gauss_uq.settings.proxy import ProxySettings
from gauss_uq.settings.serve import ServeSettings

ENV_PREFIX = "GAUSS_UQ_"


class Settings(
    LocalModelSettings,
    LLMSettings,
    Limits,
    FilterSettings,
    GatewaySettings,
    ProxySettings,
    ServeSettings,
    EvaluationSettings,
    BaseSettings,
):
    """Every setting. Keyword arguments override the environment."""

    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX, env_ignore_empty=True, hide_input_in_errors=True, extra="forbid"
    )


def env_name(field: str) -> str:
    return ENV_PREFIX + field.upper()


def load_settings(**overrides: Any) -> Settings:
    """Settings from the environment, under the overrides that aren't None."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        causes = (
            f"{env_name(str(cause['loc'][0]))}: {cause['msg']}" if cause["loc"] else cause["msg"]
            for cause in error.errors()
        )
        raise SettingsError("; ".join(causes)) from None
    except pydantic_settings.SettingsError as error:
        raise SettingsError(str(error)) from None
