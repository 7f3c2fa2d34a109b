"""Read a chat completion, whole or streamed, into choices."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import httpx
from pydantic import BaseModel, ValidationError

from gauss_uq.models.llm.failures import CallError, read_error
from gauss_uq.models.llm.tokens import likely_tokens_in
from gauss_uq.text import strip_thinking


class Alternative(BaseModel):
    token: str
    logprob: float | None = None


class Token(Alternative):
    top_logprobs: list[Alternative] | None = None


class _Logprobs(BaseModel):
    content: list[Token] | None = None


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(str(p.get("text")) for p in self.content if p.get("type") == "text")
        return self.content or self.refusal or ""


class _Part(BaseModel):
    index: int | None = None
    message: _Message | None = None
    delta: _Message | None = None
    logprobs: _Logprobs | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Part] | None = None
    usage: _Usage | None = None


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
    tokens: list[Token] = field(default_factory=list)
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


class Reply:
    """Collects one attempt's choices. `on_choice` hears of each as soon as it can be trusted."""

    def __init__(self, ignored: tuple[str, ...], on_choice: Callable[[Choice], None]) -> None:
        self.finished: list[Choice] = []
        self.is_complete = False
        self.prompt_tokens: int | None = None
        self._counts: list[int] = []
        self._choices: dict[int, Choice] = {}
        self._ignored = ignored
        self._on_choice = on_choice
        self._announced = 0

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

    def read(self, response: httpx.Response) -> None:
        if "text/event-stream" in response.headers.get("content-type", ""):
            self._read_stream(response)
        else:
            self._add(response.read())
            self._finish_all()
        if not self._choices:
            raise CallError("transient", "sent a reply that is no chat completion")
        if len(self.finished) < len(self._choices):
            raise CallError("transient", "dropped the connection")
        self.is_complete = True

    def announce(self) -> None:
        while self._announced < len(self.finished):
            self._announced += 1
            self._on_choice(self.finished[self._announced - 1])

    def _read_stream(self, response: httpx.Response) -> None:
        for data in _events(response):
            if data == b"[DONE]":
                self._finish_all()
                continue
            self._add(data)
            # Ollama, which ignores `n`, shows only in the closing usage that it cut the prompt.
            if len(self._choices) > 1:
                self.announce()

    def _add(self, data: bytes) -> None:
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
            message = part.message or part.delta or _Message()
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


def _parse(data: bytes) -> _Completion:
    try:
        document = load_json(data.decode(errors="replace"))
        if isinstance(document, dict) and document.get("error"):
            # Once a stream has begun, an error can only come inside it.
            code = document["error"].get("code") if isinstance(document["error"], dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else 500
            raise read_error(status, data, httpx.Headers())
        return _Completion.model_validate(document)
    except (ValueError, ValidationError, RecursionError):
        raise CallError("transient", "sent a reply that is no chat completion") from None


def _events(response: httpx.Response) -> Iterator[bytes]:
    # `iter_lines` would also split at U+2028 and its like, which may stand inside a sample.
    rest = b""
    for chunk in chain(response.iter_bytes(), [b"\n"]):  # the last line may lack its end
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line[5:].strip()):
                yield data


def _positive(count: int | None) -> int | None:
    return count if count is not None and count > 0 else None
