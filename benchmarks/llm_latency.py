"""How long a 10-sample job takes against its longest chain of dependent LLM calls.

    python benchmarks/llm_latency.py [--delay SECONDS] [--concurrency CALLS]

The service and its local models are real. The LLM is the tests' scripted server, which takes a
fixed time over every call, so this measures how well calls overlap, not any model's speed. Every
answer has 10 sentences and 20 facts, and is new to the caches. Exits with 1 if a target is missed,
except by `judge: llm`, whose time depends on the concurrency. Run it on idle cores.
"""

import argparse
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from gauss_uq import Client

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.scripted_llm import ScriptedLLM
from support.service import running_service

MOST_TIME_PER_CHAIN = 1.5
MOST_CALLS = 12
ROUNDS = 3


@dataclass(frozen=True)
class Case:
    """`chain` names the calls that must each wait for the one before."""

    name: str
    chain: tuple[str, ...]
    options: dict = field(default_factory=dict)
    has_response: bool = False
    max_n: int | None = None

    @property
    def is_per_fact(self) -> bool:
        """Its 200 judge calls go in waves, as many at a time as the concurrency allows."""
        return self.options.get("judge") == "llm"


CHAIN = ("sample", "decompose", "check facts", "judge")
CASES = [
    Case("query", CHAIN),
    Case("query and response", CHAIN[1:], has_response=True),
    Case("decompose: all", CHAIN, {"decompose": "all"}),
    Case("decompose: none", ("sample", "judge"), {"decompose": "none"}),
    Case("judge: llm", CHAIN, {"judge": "llm"}),
    Case("server ignores n", CHAIN, max_n=1),  # last, since the worker remembers it
]


def answer(draw: int) -> str:
    return " ".join(
        f"Ship {ship} left the port on day {draw}, and ship {ship} came home in week {draw}."
        for ship in range(10, 20)
    )


def measure(case: Case, llm: ScriptedLLM, client: Client, job: int) -> tuple[float, int]:
    """One job's seconds, and the calls that reached the server besides sampling."""
    llm.max_n = case.max_n
    llm.calls.clear()
    started = time.perf_counter()
    result = client.score(
        query=f"What did the fleet do in year {job}?",
        response=answer(10_000 + job) if case.has_response else None,
        options=case.options,
    )
    seconds = time.perf_counter() - started
    facts = 10 if case.options.get("decompose") == "none" else 20
    assert (len(result.facts), result.sample_counts.used, result.warnings) == (facts, 10, [])
    return seconds, len(llm.calls) - len(llm.calls_of("sample"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--delay", type=float, default=1.0, help="seconds for each LLM call")
    parser.add_argument("--concurrency", default="", help="GAUSS_UQ_LLM_CONCURRENCY")
    arguments = parser.parse_args()
    missed = False
    with ScriptedLLM(sample=answer) as llm, tempfile.TemporaryDirectory() as folder:
        env = {"GAUSS_UQ_LLM_URL": llm.url, "GAUSS_UQ_LLM_CONCURRENCY": arguments.concurrency}
        with running_service(folder, env) as service, Client(service.url) as client:
            for job, judge in enumerate(("llm", "llm_batch")):  # each judge's one-off check
                measure(Case("warm-up", CHAIN, {"judge": judge}), llm, client, job)
            llm.delay = arguments.delay
            print(f"{'case':<20}{'chain':>6}{'seconds':>9}{'ratio':>7}{'calls':>7}")
            for number, case in enumerate(CASES, 1):
                runs = [measure(case, llm, client, 10 * number + i) for i in range(ROUNDS)]
                seconds, calls = median(run[0] for run in runs), max(run[1] for run in runs)
                ratio = seconds / (len(case.chain) * arguments.delay)
                is_miss = ratio > MOST_TIME_PER_CHAIN or (not case.options and calls > MOST_CALLS)
                missed |= is_miss and not case.is_per_fact
                row = f"{case.name:<20}{len(case.chain):>6}{seconds:>9.2f}{ratio:>7.2f}{calls:>7}"
                print(row + ("  over target" if is_miss else ""), flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
