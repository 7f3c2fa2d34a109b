"""Read a chat completion, whole or streamed, into choices."""

import json
import re
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import Any

import httpx
from httpx_sse import EventSource
from pydantic import BaseModel, ValidationError

from gauss_uq.models.llm.failures import CallError, read_error
from gauss_uq.models.llm.tokens import likely_tokens_in
from gauss_uq.text import strip_thinking


class TopLogprob(BaseModel):
    token: str
    logprob: float | None = None


class TokenLogprobs(TopLogprob):
    top_logprobs: list[TopLogprob] | None = None


class _LogprobsBody(BaseModel):
    content: list[TokenLogprobs] | None = None


class _MessageBody(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(str(p.get("text")) for p in self.content if p.get("type") == "text")
        return self.content or self.refusal or ""


class _ChoiceBody(BaseModel):
    index: int | None = None
    message: _MessageBody | None = None
    delta: _MessageBody | None = None
    logprobs: _LogprobsBody | None = None
    finish_reason: str | None = None


class _UsageBody(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _CompletionBody(BaseModel):
    choices: list[_ChoiceBody] | None = None
    usage: _UsageBody | None = None


@dataclass
class Choice:
    """One reply of the model.

    Attributes:
        content: What it wrote, with any inline thinking.
        reasoning: Thinking that the server kept apart.
        ignored: Sampling parameters that the server refused.
        may_be_thinking: It had room to think, and was cut off with no sign that it had finished.
    """

    index: int = 0
    content: str = ""
    reasoning: str = ""
    tokens: list[TokenLogprobs] = field(default_factory=list)
    finish_reason: str | None = None
    ignored: tuple[str, ...] = ()
    may_be_thinking: bool = False

    @property
    def text(self) -> str:
        """The answer, without thinking."""
        return strip_thinking(self.content).strip()

    @property
    def truncated(self) -> bool:
        return self.finish_reason in ("length", "max_tokens", "content_filter", "abort", "error")

    @property
    def thought(self) -> bool:
        return bool(self.reasoning.strip()) or self.text != self.content.strip()

    @property
    def was_cut_off_by_thinking(self) -> bool:
        """OpenAI hides thinking, so an empty reply that ran out of tokens counts too."""
        return self.finish_reason == "length" and (self.thought or not self.content)


class CompletionReader:
    """Collects one attempt's choices. `on_choice` gets each once it is known to be usable."""

    def __init__(self, ignored: tuple[str, ...], on_choice: Callable[[Choice], None]) -> None:
        self.finished: list[Choice] = []
        self.is_complete = False
        self.prompt_tokens: int | None = None
        self._counts: list[int] = []
        self._choices: dict[int, Choice] = {}
        self._ignored = ignored
        self._on_choice = on_choice
        self._delivered = 0

    @property
    def has_begun(self) -> bool:
        return bool(self._choices)

    @property
    def completion_tokens(self) -> int | None:
        """What the server reported. llama.cpp reports each choice of a stream apart."""
        if not self.is_complete or not self._counts:
            return None
        is_per_choice = len(self._counts) == len(self._choices)
        return sum(self._counts) if is_per_choice else self._counts[-1]

    @property
    def likely_completion_tokens(self) -> int:
        choices = list(self._choices.values())
        return sum(likely_tokens_in(choice.content + choice.reasoning) for choice in choices)

    async def read(self, response: httpx.Response) -> None:
        if "text/event-stream" in response.headers.get("content-type", ""):
            await self._read_stream(response)
        else:
            self._add((await response.aread()).decode(errors="replace"))
            self._finish_all()
        if not self._choices:
            raise CallError("transient", "sent a reply that is no chat completion")
        if len(self.finished) < len(self._choices):
            raise CallError("transient", "dropped the connection")
        self.is_complete = True

    def deliver(self) -> None:
        while self._delivered < len(self.finished):
            self._delivered += 1
            self._on_choice(self.finished[self._delivered - 1])

    async def _read_stream(self, response: httpx.Response) -> None:
        async for event in EventSource(_with_final_blank_line(response)).aiter_sse():
            if event.data.strip() == "[DONE]":
                self._finish_all()
            elif event.data.strip():
                self._add(event.data)
            # Ollama, which ignores `n`, shows only in the closing usage that it cut the prompt.
            if len(self._choices) > 1:
                self.deliver()

    def _add(self, data: str) -> None:
        completion = _parse(data)
        if completion.usage is not None:
            self.prompt_tokens = _positive(completion.usage.prompt_tokens)
            if count := _positive(completion.usage.completion_tokens):
                self._counts.append(count)
        for position, part in enumerate(completion.choices or []):
            index = position if part.index is None or part.message else part.index
            choice = self._choices.setdefault(index, Choice(index, ignored=self._ignored))
            if choice.finish_reason is not None:
                continue
            message = part.message or part.delta or _MessageBody()
            choice.content += message.text
            choice.reasoning += message.reasoning or message.reasoning_content or ""
            choice.tokens += (part.logprobs.content if part.logprobs else None) or []
            if part.finish_reason:
                self._finish(choice, part.finish_reason)

    def _finish(self, choice: Choice, reason: str) -> None:
        choice.finish_reason = reason
        self.finished.append(choice)

    def _finish_all(self) -> None:
        for choice in self._choices.values():
            if choice.finish_reason is None:
                self._finish(choice, "stop")


def load_json(text: str) -> Any:
    """`json.loads`, with lone surrogates replaced: nothing later could store them."""
    value = json.loads(text)
    if re.search(r"\\u[dD][89a-fA-F]", text):
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def _parse(data: str) -> _CompletionBody:
    try:
        document = load_json(data)
        if isinstance(document, dict) and document.get("error"):
            # Once a stream has begun, an error can only come inside it.
            code = document["error"].get("code") if isinstance(document["error"], dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else 500
            raise read_error(status, data.encode(), httpx.Headers())
        return _CompletionBody.model_validate(document)
    except (ValueError, ValidationError, RecursionError):
        raise CallError("transient", "sent a reply that is no chat completion") from None


def _with_final_blank_line(response: httpx.Response) -> httpx.Response:
    """A server may not end its last event, and `EventSource` would then drop it."""

    async def content() -> AsyncIterator[bytes]:
        async for chunk in response.aiter_bytes():
            yield chunk
        yield b"\n\n"

    return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=content())


def _positive(count: int | None) -> int | None:
    return count if count is not None and count > 0 else None
