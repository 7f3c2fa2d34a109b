"""The LLMs of one worker, by role."""

import threading
from typing import Literal

import httpx

from gauss_uq.errors import LLMRequiredError, SettingsError
from gauss_uq.models.llm.catalog import Catalog
from gauss_uq.models.llm.client import ChatClient
from gauss_uq.models.llm.decomposer import LLMDecomposer
from gauss_uq.models.llm.dialect import Quirks
from gauss_uq.models.llm.judges import BatchJudge, LLMJudge, TokenJudge
from gauss_uq.models.llm.rater import LLMRater
from gauss_uq.models.llm.replicas import Replica, Replicas
from gauss_uq.models.llm.sampler import LLMSampler
from gauss_uq.models.llm.server import Server, api_root, authorization
from gauss_uq.settings import env_name
from gauss_uq.settings.llm import LLMSettings, Role

JUDGES: dict[str, type[LLMJudge]] = {"llm": TokenJudge, "llm_batch": BatchJudge}


class LLMs:
    """Thread-safe. It opens no connection before the first call, so it may be made before a fork.

    Roles that name the same URL share that server's bound on calls in flight.
    """

    def __init__(self, settings: LLMSettings) -> None:
        self._settings = settings
        self._servers: dict[httpx.URL, Server] = {}
        self._roles: dict[Role, tuple[Replicas, Catalog, Quirks]] = {}
        self._judges: dict[str, LLMJudge] = {}
        self._lock = threading.RLock()

    def client(self, role: Role, model: str | None = None) -> ChatClient:
        """Raises LLMRequiredError if the role has no server."""
        with self._lock:
            if role not in self._roles:
                replicas = self._replicas(role)
                self._roles[role] = replicas, Catalog(replicas), Quirks()
            return ChatClient(*self._roles[role], model or self._settings.model_of(role))

    def sampler(self, model: str | None = None) -> LLMSampler:
        return LLMSampler(self.client("generator", model))

    def rater(self, model: str | None = None) -> LLMRater:
        return LLMRater(self.client("generator", model))

    def decomposer(self) -> LLMDecomposer:
        return LLMDecomposer(self.client("decomposer"))

    def judge(self, kind: Literal["llm", "llm_batch"]) -> LLMJudge:
        with self._lock:
            if kind not in self._judges:
                self._judges[kind] = JUDGES[kind](self.client("judge"))
            return self._judges[kind]

    def close(self) -> None:
        with self._lock:
            for server in self._servers.values():
                server.close()

    def _replicas(self, role: Role) -> Replicas:
        members: dict[httpx.URL, Replica] = {}
        for url in self._settings.urls_of(role):
            try:
                root = api_root(url)
            except (httpx.InvalidURL, UnicodeError):
                setting = env_name(self._settings.field_of(role, "url"))
                raise SettingsError(f"{setting}: one of its URLs is not valid.") from None
            server = self._servers.setdefault(root, Server(root, self._settings.llm_concurrency))
            members[root] = Replica(server, authorization(url, self._settings.key_of(role)))
        if not members:
            raise LLMRequiredError(
                f"No LLM is set for the {role}. "
                f"Set {env_name('llm_url')} or {env_name(f'{role}_url')}."
            )
        return Replicas(role, list(members.values()), self._settings)
