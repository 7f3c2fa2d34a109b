"""Prompts, kept from LiteLLM's call before the model's reply until its call after it."""

import json
from typing import Any

from gauss_uq.jobs.store import PREFIX, AsyncStore, milliseconds
from gauss_uq.jobs.submission import digest
from gauss_uq.settings import Settings

_KEEP_SECONDS = 3600


class PromptStore:
    """In Redis, since the two calls may reach different gateways. Raises UnavailableError."""

    def __init__(self, settings: Settings) -> None:
        self._store = AsyncStore(settings)
        self._keep = str(milliseconds(min(_KEEP_SECONDS, settings.result_ttl)))

    async def put(self, owner: str, call_id: str, messages: Any) -> None:
        await self._store.command(
            "SET", _key(owner, call_id), json.dumps(messages), "PX", self._keep
        )

    async def get(self, owner: str, call_id: str) -> Any:
        """The messages, or None. They stay, since LiteLLM may call more than once for a stream."""
        return json.loads(await self._store.command("GET", _key(owner, call_id)) or "null")

    async def aclose(self) -> None:
        await self._store.close()


def _key(owner: str, call_id: str) -> str:
    return f"{PREFIX}prompt:{digest(owner)}:{digest(call_id)}"
