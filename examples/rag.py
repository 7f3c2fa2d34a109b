"""Retrieve passages, answer from them, and show only what they bear out.

    python examples/rag.py
    python examples/rag.py --llm-url http://127.0.0.1:11434/v1 --model MODEL "Is delivery free?"

Without an LLM, the answer is a canned one with a planted error. The check itself needs no LLM and
no service. The model can be on any OpenAI-compatible server; its key is read from OPENAI_API_KEY.
"""

import argparse
import os
import re
import sys

import httpx

from gauss_uq import GaussError, Result, Scorer
from gauss_uq.render.printable import one_line, printable

Passage = dict[str, str]

KNOWLEDGE_BASE = {
    "returns": "You can return shoes within 30 days of delivery. Returned shoes must be unworn.",
    "refunds": "A refund for returned shoes is paid to the original card within 5 working days.",
    "delivery": "Delivery is free on orders over $50. Parcels arrive in 2 to 4 working days.",
    "warranty": "Boots have a warranty of two years. The warranty doesn't cover laces.",
    "stores": "Our stores in Leeds and York open at 9 am. They are closed on Sundays.",
}
CANNED_QUESTION = "Can I return shoes, and when is the refund paid?"
CANNED_ANSWER = (
    "You can return shoes within 60 days of delivery. Returned shoes must be unworn. "
    "The refund is paid to the original card within 5 working days."
)
PASSAGES = 2
MAX_UNCERTAINTY = 0.5


def keywords(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"\w{4,}", text.casefold())}


def retrieve(question: str) -> list[Passage]:
    """The passages that share most words with the question. Your own search goes here."""
    shared = {name: keywords(question) & keywords(text) for name, text in KNOWLEDGE_BASE.items()}
    best = sorted(shared, key=lambda name: len(shared[name]), reverse=True)[:PASSAGES]
    return [{"id": name, "text": KNOWLEDGE_BASE[name]} for name in best if shared[name]]


def ask(url: str, model: str, question: str, passages: list[Passage]) -> str:
    context = "\n".join(passage["text"] for passage in passages)
    messages = [
        {"role": "system", "content": f"Answer briefly, from these passages only.\n\n{context}"},
        {"role": "user", "content": question},
    ]
    key = os.environ.get("OPENAI_API_KEY")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        with httpx.Client(base_url=url, headers=headers, timeout=300) as llm:
            reply = llm.post("chat/completions", json={"model": model, "messages": messages})
        return reply.raise_for_status().json()["choices"][0]["message"]["content"] or ""
    except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
        sys.exit(f"No answer: the model's server failed ({type(error).__name__}).")


def show(result: Result) -> None:
    # A terminal would act on control characters, so the model's text is made printable.
    for fact in result.facts:
        print(f"{fact.verdict or 'no verdict'}: {one_line(fact.text)}")
        for mark in fact.marks:
            if mark.expected is not None:
                print(f"    {mark.text!r} should be {mark.expected!r}")
        for source in fact.sources:
            print(f"    [{source.id}] {source.quote}")
    # The filter leaves unchecked text in, so the reader must be told of it.
    for part in result.unchecked:
        print(f"unchecked: {one_line(part.text)}")
    for warning in result.warnings:
        print(f"Warning: {warning.message}")
    kept = result.filter.text if result.filter else ""
    print(f"\nFiltered answer: {printable(kept) or '(nothing was borne out)'}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Answer from a help centre, and check the answer.")
    parser.add_argument("question", nargs="?", default=CANNED_QUESTION, help="needs an LLM")
    parser.add_argument("--llm-url", help="the model's server, ending in /v1")
    parser.add_argument("--model", help="the model's name on that server")
    args = parser.parse_args()
    if bool(args.llm_url) != bool(args.model):
        parser.error("--llm-url and --model go together")
    if not args.llm_url and args.question != CANNED_QUESTION:
        parser.error("your own question needs --llm-url and --model")

    passages = retrieve(args.question)
    print(f"Question: {args.question}")
    print(f"Retrieved: {', '.join(passage['id'] for passage in passages) or 'nothing'}")
    if args.llm_url:
        answer = ask(args.llm_url, args.model, args.question, passages)
        print(f"Answer: {printable(answer)}\n")
    else:
        answer = CANNED_ANSWER
        print(f"Answer (canned, with a planted error): {answer}\n")
    try:
        with Scorer() as scorer:
            result = scorer.filter(
                query=args.question,
                response=answer,
                documents=passages,
                max_uncertainty=MAX_UNCERTAINTY,
            )
    except GaussError as error:
        sys.exit(f"The answer couldn't be checked. {error.detail}")
    show(result)


if __name__ == "__main__":
    main()
