"""The async core: every role's LLM servers, on the caller's event loop."""

from typing import get_args

import httpx

from gauss_uq.errors import LLMRequiredError, SettingsError
from gauss_uq.models.llm.pool import ConnectionPool
from gauss_uq.models.llm.replicas import Replicas
from gauss_uq.models.llm.server import Replica, Server, api_root, authorization
from gauss_uq.settings import env_name
from gauss_uq.settings.llm import LLMSettings, Role


class Upstreams:
    """The servers that the settings name. Use one instance on one event loop.

    Roles that name the same URL share that server's limit on calls in flight.

    Example::

        async with aclosing(Upstreams(settings)) as upstreams, cancel_scope(run):
            body = await upstreams.replicas("generator").call(
                lambda replica: replica.send("/models", None, httpx.Response.aread, run, 5.0), run
            )
    """

    def __init__(self, settings: LLMSettings) -> None:
        self._settings = settings
        self._pool = ConnectionPool(u for role in get_args(Role) for u in settings.urls_of(role))
        self._servers: dict[httpx.URL, Server] = {}
        self._roles: dict[Role, Replicas] = {}

    def replicas(self, role: Role) -> Replicas:
        """Raises LLMRequiredError if the role has no server."""
        if role not in self._roles:
            self._roles[role] = Replicas(role, self._members(role), self._settings)
        return self._roles[role]

    async def aclose(self) -> None:
        await self._pool.aclose()

    def _members(self, role: Role) -> list[Replica]:
        members: dict[httpx.URL, Replica] = {}
        for url in self._settings.urls_of(role):
            try:
                root = api_root(url)
            except (httpx.InvalidURL, UnicodeError):
                setting = env_name(self._settings.field_of(role, "url"))
                raise SettingsError(f"{setting}: one of its URLs is not valid.") from None
            server = self._servers.setdefault(root, Server(root, self._settings.llm_concurrency))
            credentials = authorization(url, self._settings.key_of(role))
            members[root] = Replica(server, credentials, self._pool)
        if not members:
            raise LLMRequiredError(
                f"No LLM is set for the {role}. "
                f"Set {env_name('llm_url')} or {env_name(f'{role}_url')}."
            )
        return list(members.values())
