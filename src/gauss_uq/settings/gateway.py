"""Who may use the gateway."""

import ipaddress
import re

from pydantic import Field, SecretStr, field_validator

from gauss_uq.errors import SettingsError
from gauss_uq.settings.service import ServiceSettings

_KEY = re.compile(r"[!-~]+")


def _split(listed: str) -> list[str]:
    return [item.strip() for item in listed.split(",") if item.strip()]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class GatewaySettings(ServiceSettings):
    api_keys: SecretStr | None = Field(
        None,
        description="Bearer keys, separated by commas. Each key's jobs, caches and calibrations "
        "are its own.",
    )
    allow_no_key: bool = Field(
        False, description="Listen beyond loopback even though no API key is set."
    )
    allowed_hosts: str = Field(
        "",
        description="With no API key: the domain names by which clients may reach the gateway, "
        "separated by commas. IP addresses and `localhost` always work.",
    )

    @field_validator("api_keys")
    @classmethod
    def _keys_fit_a_header(cls, api_keys: SecretStr | None) -> SecretStr | None:
        if api_keys is not None:
            keys = _split(api_keys.get_secret_value())
            if not keys or not all(map(_KEY.fullmatch, keys)):
                raise ValueError("must be keys of printable ASCII with no spaces, joined by commas")
        return api_keys

    def bearer_keys(self) -> list[str]:
        return _split(self.api_keys.get_secret_value()) if self.api_keys else []

    def host_names(self) -> list[str]:
        return _split(self.allowed_hosts.lower())

    def check_exposure(self) -> None:
        """Refuse to let other machines in without a key, unless that was asked for."""
        if not (self.api_keys or self.allow_no_key or is_loopback(self.host)):
            raise SettingsError(
                f"Listening on {self.host or 'every address'} with no API key would let anyone "
                "on the network run jobs. Set GAUSS_UQ_API_KEYS, or set GAUSS_UQ_ALLOW_NO_KEY=1 "
                "if something else controls access."
            )
