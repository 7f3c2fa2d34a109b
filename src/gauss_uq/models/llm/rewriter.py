"""Ask an LLM to put one sentence right, from the quotes that bear on it."""

from collections.abc import Sequence

from pydantic import BaseModel

from gauss_uq.models.llm import prompts
from gauss_uq.models.llm.client import ChatClient
from gauss_uq.models.llm.tokens import size
from gauss_uq.run import Run


class _Rewritten(BaseModel):
    sentence: str


def rewrite_sentence(
    client: ChatClient, sentence: str, quotes: Sequence[str], query: str | None, run: Run
) -> str | None:
    """The new sentence, which no one has checked. Empty if the model declines.

    Returns:
        None if its replies can't be read.

    Raises:
        LLMError: The LLM is down, or the prompt is too long for it.
    """
    prompt = prompts.rewrite(sentence, quotes, query)
    reply = client.ask(prompt, _Rewritten, run, max_tokens=64 + size(sentence))
    return None if reply is None else reply.sentence.strip()
