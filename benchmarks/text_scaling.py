"""How the text stage's time grows with ten times the text, or ten times the samples.

    python benchmarks/text_scaling.py [INPUT ...]

Exits with 1 if any ratio is above 12. Times are CPU seconds, the best of several tries.
"""

import argparse
import gc
import sys
import time
from collections.abc import Callable
from functools import partial

from gauss_uq.text import (
    PlacedFact,
    drop_unfinished_sentence,
    find_unchecked,
    locate_facts,
    looks_english,
    parse_answer,
    remove_facts,
)

SHORT, LONG = 10_000, 100_000  # characters; LONG is the default limit for one text
FEW, MANY = 10, 100  # samples; MANY is the default limit
TARGET = 12
MOST_TRIES = 7

CHAT_ANSWER = (
    "## Tower {n}\n\nSure! It was built in {n}, approx. 2.5 km from **St. Paul's**.[1] Key facts:"
    "\n\n- **City:** Paris\n  - Opened in {n}\n\n| Part | Mass |\n|---|---|\n| Top | {n} t |\n\n"
)
# Each is repeated to fill the text, with a rising number for {n}.
UNITS = {
    "prose": "Kiosk number {n} on the square sells postcards until evening. ",
    "chat answer": CHAT_ANSWER,
    "hard-wrapped": "kiosk number {n} on the square sells postcards to\n",
    "list": "- Kiosk {n} sells postcards\n",
    "table": "| a | {n} |\n|-|-|\n",
    "Chinese": "铁塔建成于{n}年。",
    "refusals": "I'm sorry, but I can't help, ",
    "one word": "a",
    "no stops": "word ",
    "digits": "1",
    "spaces": " ",
    "spaces in a sentence": "a" + " " * 999,
    "line breaks": "\n",
    "dots": ".",
    "initials": "A. ",
    "questions": "Why? ",
    "colons": "a: ",
    "lead-ins": "Key facts:\n",
    "brackets": "[",
    "closed brackets": "[a]",
    "open links": "[a](",
    "images": "![",
    "citations": "a [1]",
    "parentheses": "(a. ",
    "quotes": '"A b. ',
    "asterisks": "*",
    "open emphasis": "*a ",
    "bold": "**a** ",
    "underscores": "_a",
    "backticks": "`a``",
    "fences": "```\n",
    "dollars": "$a ",
    "backslashes": "\\(",
    "angle brackets": "<",
    "tags": "<b>a",
    "open comments": "<!--",
    "open thinking": "<think>",
    "closed thinking": "<think>a</think>b ",
    "pipes": "|",
    "nested quotes": ">",
    "lazy quotes": "> # a\nb\n",
    "nested lists": "- ",
    "headings": "# a\n",
    "control characters": "a\x00",
    "links": "It is [a](https://a.org) (Lee, 2020) and ",
    "JSON": '```json\n{"a": [{"b": {n}, "c": 1}]}\n```\n',
    "code": "```sh\nls \\\n" + "pwd\n" * 500,
    "bad fences": "Run: ```sh\nls```\n\n",
    "silent context": "The context doesn't say, ",
}


def fill(unit: str, length: int) -> str:
    text = "".join(unit.replace("{n}", str(n)) for n in range(length // len(unit) * 2 + 1))
    return text[: length - 1] + "x"


def text_stage(response: str, samples: list[str]) -> None:
    """Everything that a job can ask of the text stage."""
    query = response[:1000]
    answer = parse_answer(response, query)
    looks_english(response)
    # The number of facts is limited; here it grows with the text up to that limit.
    facts = [f"{claim.text[:200]} too" for claim in answer.claims[: len(response) // 200]]
    locate_facts(facts, response, answer)
    placed = [PlacedFact(c.text, c.span, index % 2 == 0) for index, c in enumerate(answer.claims)]
    remove_facts(response, placed, query)
    find_unchecked(response, query, [fact.span for fact in placed if fact.kept and fact.span])
    for sample in samples:
        parse_answer(drop_unfinished_sentence(sample), query)


def seconds(work: Callable[[], None], repeats: int) -> float:
    gc.collect()
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats


def compare(small: Callable[[], None], large: Callable[[], None]) -> tuple[float, float]:
    """Best times. A busy machine only adds time, so a high ratio earns more tries."""
    best_small = best_large = float("inf")
    for _ in range(MOST_TRIES):
        best_small = min(best_small, seconds(small, 10))
        best_large = min(best_large, seconds(large, 1))
        if best_large <= TARGET * best_small:
            break
    return best_small, best_large


def main() -> int:
    cases = {
        name: [partial(text_stage, fill(unit, length), []) for length in (SHORT, LONG)]
        for name, unit in UNITS.items()
    }
    answer = fill(CHAT_ANSWER, 2000)
    cases["samples"] = [partial(text_stage, answer, [answer] * count) for count in (FEW, MANY)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=f"of: {', '.join(cases)}")
    names = parser.parse_args().inputs or list(cases)
    if unknown := [name for name in names if name not in cases]:
        parser.error(f"unknown input {unknown[0]!r}; --help lists them")
    print(f"{'input':22}{'1x, ms':>9}{'10x, ms':>9}{'ratio':>7}")
    worst = 0.0
    for name in names:
        before, after = compare(*cases[name])
        worst = max(worst, after / before)
        print(f"{name:22}{before * 1000:9.1f}{after * 1000:9.1f}{after / before:7.1f}", flush=True)
    print(f"worst ratio {worst:.1f}, target {TARGET}")
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
