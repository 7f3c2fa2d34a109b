"""The LLMs of one worker, by role, for the synchronous pipeline."""

import os
from typing import Literal

from gauss_uq.models.llm.blocking import portal
from gauss_uq.models.llm.catalog import ModelCatalog
from gauss_uq.models.llm.client import ChatClient
from gauss_uq.models.llm.decomposer import LLMDecomposer
from gauss_uq.models.llm.dialect import ModelLimitations
from gauss_uq.models.llm.judges import BatchJudge, LLMJudge, TokenJudge
from gauss_uq.models.llm.rater import LLMRater
from gauss_uq.models.llm.sampler import LLMSampler
from gauss_uq.models.llm.upstreams import Upstreams
from gauss_uq.settings.llm import LLMSettings, Role

JUDGES: dict[str, type[LLMJudge]] = {"llm": TokenJudge, "llm_batch": BatchJudge}


class LLMs:
    """Makes the sampler, the rater, the decomposer and the judges. Any thread may use it.

    A forked child may use it too, and gets connections and limits of its own. What its methods
    return belongs to the process that called them.
    """

    def __init__(self, settings: LLMSettings) -> None:
        self._settings = settings
        self._by_process: dict[int, _ProcessClients] = {}

    def client(self, role: Role, model: str | None = None) -> ChatClient:
        """Raises LLMRequiredError if the role has no server."""
        return portal().call(lambda: self._clients().client(role, model))

    def sampler(self, model: str | None = None) -> LLMSampler:
        return LLMSampler(self.client("generator", model))

    def rater(self, model: str | None = None) -> LLMRater:
        return LLMRater(self.client("generator", model))

    def decomposer(self) -> LLMDecomposer:
        return LLMDecomposer(self.client("decomposer"))

    def judge(self, kind: Literal["llm", "llm_batch"]) -> LLMJudge:
        return portal().call(lambda: self._clients().judge(kind))

    def close(self) -> None:
        """Close this process's connections. Calls in flight finish first."""
        if clients := self._by_process.get(os.getpid()):
            portal().call(clients.upstreams.aclose)

    def _clients(self) -> "_ProcessClients":
        if os.getpid() not in self._by_process:
            self._by_process[os.getpid()] = _ProcessClients(self._settings)
        return self._by_process[os.getpid()]


class _ProcessClients:
    """What one process's calls share. Only the background loop changes it, so it needs no lock."""

    def __init__(self, settings: LLMSettings) -> None:
        self.upstreams = Upstreams(settings)
        self._settings = settings
        self._roles: dict[Role, tuple[ModelCatalog, ModelLimitations]] = {}
        self._judges: dict[str, LLMJudge] = {}

    def client(self, role: Role, model: str | None = None) -> ChatClient:
        replicas = self.upstreams.replicas(role)
        if role not in self._roles:
            self._roles[role] = ModelCatalog(replicas), ModelLimitations()
        return ChatClient(replicas, *self._roles[role], model or self._settings.model_of(role))

    def judge(self, kind: str) -> LLMJudge:
        if kind not in self._judges:
            self._judges[kind] = JUDGES[kind](self.client("judge"))
        return self._judges[kind]
