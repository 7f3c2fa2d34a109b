"""What the proxy adds to the time to first token, under `annotate` with 50 streams.

    python benchmarks/proxy_latency.py [--streams N] [--rounds N]

The service and its local models are real, and every reply is sampled and checked. The upstream is
the tests' scripted server, in a process of its own. It takes 200 ms to its first token and writes
for as long as all the streams take to open, so that all are open at once. In the `steady` case a
stream opens every 40 ms, and in the `burst` case all open in the same instant.

Each round runs once straight against the upstream and once through the proxy. Exits with 1 if the
ratio of the steady medians is over the target. Run it on idle cores.
"""

import argparse
import asyncio
import json
import multiprocessing
import sys
import time
import uuid
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlsplit

from private_service import private_service

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.scripted_llm import MODEL, Say, ScriptedLLM, biography

FIRST_TOKEN_SECONDS = 0.2
SECONDS_APART = {"steady": 0.04, "burst": 0.0}
MOST_RATIO = 1.10


def serve_upstream(urls: multiprocessing.Queue, writing_seconds: float) -> None:
    def script(call) -> Say:
        end = call.started + FIRST_TOKEN_SECONDS + writing_seconds
        # One sleep, since the server's polling would take CPU time from what is measured.
        return Say(biography(0), pause=lambda: not time.sleep(max(end - time.monotonic(), 0)))

    with ScriptedLLM(delay=FIRST_TOKEN_SECONDS, script=script) as llm:
        urls.put(llm.url)
        time.sleep(86_400)


async def first_token(url: str, after: float, is_checked: bool) -> float:
    """Seconds to one stream's first text. A bare socket keeps the client cheap."""
    await asyncio.sleep(after)
    messages = [{"role": "user", "content": f"Who was Ada Verne? ({uuid.uuid4()})"}]
    body = json.dumps({"model": MODEL, "messages": messages, "stream": True})
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    started = time.perf_counter()
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port, limit=2**20)
    writer.write(f"{head}\r\n\r\n{body}".encode())
    await reader.readuntil(b'"content"')
    seconds = time.perf_counter() - started
    rest = await reader.readuntil(b"[DONE]")
    writer.close()
    assert not is_checked or b'"status":"scored"' in rest, rest
    return seconds


async def run_round(url: str, streams: int, apart: float, is_checked: bool) -> list[float]:
    return await asyncio.gather(*(first_token(url, i * apart, is_checked) for i in range(streams)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--streams", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    streams, urls = arguments.streams, multiprocessing.Queue()
    writing_seconds = streams * SECONDS_APART["steady"]
    multiprocessing.Process(
        target=serve_upstream, args=(urls, writing_seconds), daemon=True
    ).start()
    upstream, ratios = urls.get(), {}
    with private_service(generator_url=upstream) as service:
        asyncio.run(run_round(service.url, 2, 0, True))  # loads the models
        print(f"{'case':<8}{'':<8}{'direct ms':>10}{'proxy ms':>10}{'ratio':>7}")
        for case, apart in SECONDS_APART.items():
            direct, proxied = [], []
            for _ in range(arguments.rounds):
                direct += asyncio.run(run_round(upstream, streams, apart, False))
                proxied += asyncio.run(run_round(service.url, streams, apart, True))
            for name, statistic in (("median", median), ("p95", lambda s: quantiles(s, n=20)[-1])):
                base, through = statistic(direct), statistic(proxied)
                ratios[case, name] = through / base
                row = f"{1000 * base:>10.1f}{1000 * through:>10.1f}{through / base:>7.2f}"
                print(f"{case:<8}{name:<8}{row}", flush=True)
    return int(ratios["steady", "median"] > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
