"""A terminal chat that shows only the facts that its model repeats.

    gauss-uq serve
    python examples/chat.py --llm-url http://127.0.0.1:11434/v1 --model MODEL

The model can be on any OpenAI-compatible server; its key is read from OPENAI_API_KEY.
"""

import argparse
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx

from gauss_uq import Client, GaussError
from gauss_uq.render.wording import by_reason
from gauss_uq.schema.gaps import gaps_of

SAMPLES = 5
MAX_UNCERTAINTY = 0.5
# Any other warning withholds the answer, since it may mean that the scores are meaningless.
MILD_WARNINGS = {
    "decomposition_fallback",
    "identical_samples",
    "refusing_samples",
    "unfaithful_facts",
}

Messages = list[dict[str, str]]


class WithheldError(Exception):
    """Why there is no answer to show."""


def ask(llm: httpx.Client, model: str, messages: Messages) -> str:
    body = {"model": model, "messages": messages, "temperature": 1.0}
    try:
        reply = llm.post("chat/completions", json=body).raise_for_status()
        return reply.json()["choices"][0]["message"]["content"] or ""
    except httpx.HTTPStatusError as error:
        raise WithheldError(f"the model's server said {error.response.status_code}") from error
    except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
        raise WithheldError(f"the model's server failed ({type(error).__name__})") from error


def check(gauss: Client, messages: Messages, response: str, samples: list[str]) -> tuple[str, str]:
    """The filtered answer, and a note on it. No path returns the unfiltered one."""
    try:
        result = gauss.filter(
            messages=messages, response=response, samples=samples, max_uncertainty=MAX_UNCERTAINTY
        )
    except GaussError as error:
        raise WithheldError(f"it couldn't be checked. {error.detail}") from error
    if result.status != "scored" or result.filter is None:
        raise WithheldError(f"it couldn't be scored ({result.status})")
    for warning in result.warnings:
        if warning.code not in MILD_WARNINGS:
            raise WithheldError(f"the check can't be relied on. {warning.message}")
    if not result.filter.text:
        raise WithheldError("the model didn't repeat any of its facts")
    notes = [f"Facts removed: {len(result.filter.dropped)} of {len(result.facts)}."]
    # The filter leaves unchecked text in, so the reader must be told of it.
    gaps = gaps_of(result)
    if gaps.are_most:
        raise WithheldError("most of it couldn't be checked")
    if gaps.reasons:
        notes.append(f"Parts not checked: {by_reason(gaps.reasons)}.")
    return result.filter.text, " ".join([*notes, *(each.message for each in result.warnings)])


def chat(llm: httpx.Client, model: str, gauss: Client) -> None:
    history: Messages = []
    print("Ask a question. Ctrl-D ends the chat.")
    for question in filter(None, map(str.strip, sys.stdin)):
        messages = [*history, {"role": "user", "content": question}]
        try:
            # Separate calls, since not every server honours `n`.
            with ThreadPoolExecutor() as pool:
                calls = [pool.submit(ask, llm, model, messages) for _ in range(1 + SAMPLES)]
            response, *samples = (call.result() for call in calls)
            text, note = check(gauss, messages, response, samples)
        except WithheldError as reason:
            print(f"[No answer: {reason}]\n")
            continue
        # A terminal would act on control characters.
        print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text), f"[{note}]\n", sep="\n")
        # The model sees only what was kept, or it would repeat a dropped fact in every sample.
        history = [*messages, {"role": "assistant", "content": text}]


def main() -> None:
    parser = argparse.ArgumentParser(description="Chat, with uncertain facts removed.")
    parser.add_argument("--llm-url", required=True, help="the model's server, ending in /v1")
    parser.add_argument("--model", required=True, help="the model's name on that server")
    parser.add_argument("--url", default="http://127.0.0.1:8000", help="the gauss-uq service")
    args = parser.parse_args()
    key = os.environ.get("OPENAI_API_KEY")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    with (
        httpx.Client(base_url=args.llm_url, headers=headers, timeout=300) as llm,
        Client(args.url) as gauss,
    ):
        chat(llm, args.model, gauss)


if __name__ == "__main__":
    main()
