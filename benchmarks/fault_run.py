"""Kill every part of a running service, and check that each accepted job still ends, once.

    python benchmarks/fault_run.py

The jobs first run undisturbed. They then run again under another API key, so with cold caches,
in waves. In the middle of each wave one part gets SIGKILL; a worker gets it while it holds a job.
Prints a report as JSON, and exits with 1 if a promise was broken.
"""

import argparse
import json
import os
import random
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

import httpx
from private_service import PARTS, PrivateService, private_service, small_job, wait_for
from prometheus_client.parser import text_string_to_metric_families

CALM, STORMY = "key-of-the-calm-run", "key-of-the-stormy-run"
PATIENCE = 300


@dataclass
class Errand:
    """One job, as its client saw it."""

    number: int
    body: dict
    id: str | None = None
    final: dict | None = None
    setbacks: Counter = field(default_factory=Counter)

    def run(self, client: httpx.Client) -> None:
        """Post until accepted, then poll until it ends. `final` stays None if it was lost."""
        give_up = time.monotonic() + PATIENCE
        while time.monotonic() < give_up:
            try:
                reply = self.post(client) if self.id is None else self.poll(client)
            except httpx.TransportError:
                reply = None
            if reply is None or reply.status_code == 503:
                self.setbacks["no connection" if reply is None else "503"] += 1
                time.sleep(0.2)
            elif not reply.is_success:
                self.setbacks[str(reply.status_code)] += 1
                return
            else:
                self.id = reply.json()["id"]
                if reply.json()["finished_at"]:
                    self.final = reply.json()
                    return

    def post(self, client: httpx.Client) -> httpx.Response:
        return client.post("/score", json=self.body, headers={"Idempotency-Key": str(self.number)})

    def poll(self, client: httpx.Client) -> httpx.Response:
        return client.get(f"/jobs/{self.id}", params={"wait": 20})

    def scores(self) -> list[float]:
        result = self.final["result"]
        return [score for one in (result, *result["facts"]) for score in one["scores"].values()]


def held_jobs(service: PrivateService, pid: int) -> set[str]:
    held = set()
    for entry in service.log.entries():
        if entry.get("pid") == pid and entry["message"] == "attempt started":
            held.add(entry["job_id"])
        elif entry.get("pid") == pid and entry["message"] == "attempt ended":
            held.discard(entry["job_id"])
    return held


def strike(service: PrivateService, part: str, wave: list[Errand], after: int) -> float:
    """Kill `part` once `after` of the wave's jobs have ended. Returns the time of the kill."""
    pid = service.pid(part)
    wait_for(lambda: sum(errand.final is not None for errand in wave) >= after, "the wave")
    if part.endswith("worker"):
        wait_for(lambda: held_jobs(service, pid) or all(e.final for e in wave), "a running job")
    os.kill(pid, signal.SIGKILL)
    killed_at = time.time()
    wait_for(lambda: service.pid(part) != pid, f"a new {part}")
    return killed_at


def is_ready(client: httpx.Client) -> bool:
    time.sleep(0.1)
    with suppress(httpx.TransportError):
        return client.get("/readyz").is_success
    return False


def resume_times(service: PrivateService, wave: list[Errand], killed_at: float) -> list[float]:
    ids = {errand.id for errand in wave}
    return [
        datetime.fromisoformat(entry["time"]).timestamp() - killed_at
        for entry in service.log.entries()
        if entry["message"] == "attempt started" and entry["attempt"] > 1 and entry["job_id"] in ids
    ]


def jobs_ended(client: httpx.Client) -> int:
    families = text_string_to_metric_families(client.get("/metrics").text)
    ended = next(family for family in families if family.name == "gauss_uq_jobs_ended")
    return int(sum(sample.value for sample in ended.samples))


def run(options: argparse.Namespace) -> dict:
    rng = random.Random(options.seed)
    bodies = [small_job(rng) for _ in range(options.jobs)]
    calm, stormy = ([Errand(*numbered) for numbered in enumerate(bodies)] for _ in range(2))
    victims = rng.sample(PARTS * options.kills, len(PARTS) * options.kills)
    resumes: dict[str, list[float]] = {part: [] for part in PARTS}
    with (
        private_service(api_keys=f"{CALM},{STORMY}") as service,
        service.client(CALM) as calm_client,
        service.client(STORMY) as client,
        ThreadPoolExecutor(options.clients) as clients,
    ):
        list(clients.map(lambda errand: errand.run(calm_client), calm))
        for turn, part in enumerate(victims):
            wave = stormy[turn :: len(victims)]
            running = clients.map(lambda errand: errand.run(client), wave)
            killed_at = strike(service, part, wave, after=rng.randint(1, max(len(wave) // 3, 1)))
            list(running)
            wait_for(lambda: is_ready(client), "the service to recover")
            resumes[part] += resume_times(service, wave, killed_at)
            print(f"killed {part}, wave {turn + 1} of {len(victims)}", file=sys.stderr)
        ended = [errand for errand in stormy if errand.final]
        changed = sum(
            errand.final != errand.poll(client).json() or errand.final != errand.post(client).json()
            for errand in ended
        )
        endings = jobs_ended(client) - len(calm)
    succeeded = [errand for errand in ended if errand.final["state"] == "succeeded"]
    gaps = [
        abs(one - other)
        for errand in succeeded
        for one, other in zip(errand.scores(), calm[errand.number].scores(), strict=True)
    ]
    return {
        "jobs": len(stormy),
        "backend": calm[0].final["result"]["models"]["backend"],
        "kills": dict(Counter(victims)),
        "lost": len(stormy) - len(ended),
        "failed": len(ended) - len(succeeded),
        "changed_after_ending": changed,
        "extra_endings": endings - len(ended),
        "largest_score_gap": max(gaps, default=0),
        "attempts_repeated": {part: len(times) for part, times in resumes.items()},
        "slowest_resume_seconds": {p: round(max(t), 1) for p, t in resumes.items() if t},
        "client_retries": dict(sum((errand.setbacks for errand in stormy), Counter())),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=500)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--kills", type=int, default=3, help="of each part")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tolerance", type=float, default=0.02, help="for any score")
    parser.add_argument("--resume-within", type=float, default=15, help="seconds")
    options = parser.parse_args()
    report = run(options)
    print(json.dumps(report, indent=2))
    sys.exit(
        any(report[name] for name in ("lost", "failed", "changed_after_ending", "extra_endings"))
        or report["largest_score_gap"] > options.tolerance
        or max(report["slowest_resume_seconds"].values(), default=0) > options.resume_within
    )


if __name__ == "__main__":
    main()
