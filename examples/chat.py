"""A terminal chat that shows only the facts that its model repeats.

    gauss-uq serve --llm-url http://127.0.0.1:11434/v1
    pip install openai
    python examples/chat.py --model MODEL

It is an ordinary OpenAI program with another `base_url`. The service's key, if it has one, is
read from GAUSS_UQ_API_KEY.
"""

import argparse
import os
import re
import sys
from collections import Counter

from openai import APIError, OpenAI

Messages = list[dict[str, str]]


def show(text: str) -> None:
    # A terminal would act on control characters.
    print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text), end="", flush=True)


def note(report: dict) -> str:
    """What the check did, from the choice's entry in `gauss_uq`."""
    if report["error"]:
        return report["error"]["detail"]
    result = report["result"]
    if result is None or not result["facts"]:
        return "No fact was checked."
    notes = [f"Facts removed: {len(result['filter']['dropped'])} of {len(result['facts'])}."]
    # The filter leaves unchecked parts in, so the reader must be told of them.
    if reasons := Counter(part["reason"] for part in result["unchecked"]):
        notes.append(f"Parts not checked: {', '.join(f'{n} {r}' for r, n in reasons.items())}.")
    return " ".join([*notes, *(warning["message"] for warning in result["warnings"])])


def answer(client: OpenAI, model: str, messages: Messages) -> str | None:
    """Print the checked answer. Returns it, or None if it was withheld."""
    text, finish_reason = "", None
    for chunk in client.chat.completions.create(
        model=model, messages=messages, stream=True, extra_body={"gauss_uq": {"action": "remove"}}
    ):
        for choice in chunk.choices:
            show(choice.delta.content or choice.delta.refusal or "")
            text, finish_reason = text + (choice.delta.content or ""), choice.finish_reason
    show(f"\n[{note(chunk.gauss_uq['choices'][0])}]\n\n")
    return None if finish_reason == "content_filter" else text


def main() -> None:
    parser = argparse.ArgumentParser(description="Chat, with uncertain facts removed.")
    parser.add_argument("--model", required=True, help="the model's name on its server")
    parser.add_argument("--url", default="http://127.0.0.1:8000", help="the gauss-uq service")
    args = parser.parse_args()
    key = os.environ.get("GAUSS_UQ_API_KEY") or "none"
    client = OpenAI(base_url=f"{args.url.rstrip('/')}/v1", api_key=key)

    history: Messages = []
    print("Ask a question. Ctrl-D ends the chat.")
    for question in filter(None, map(str.strip, sys.stdin)):
        messages = [*history, {"role": "user", "content": question}]
        try:
            text = answer(client, args.model, messages)
        except APIError as error:
            show(f"[No answer: {error.message}]\n\n")
            continue
        # The model sees only what was kept, or it would repeat a dropped fact in every sample.
        if text:
            history = [*messages, {"role": "assistant", "content": text}]


if __name__ == "__main__":
    main()
