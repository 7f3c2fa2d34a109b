"""gauss-uq and UQLM on the same rows, facts, samples, NLI model and cores.

    python benchmarks/versus_uqlm.py wikibio.jsonl --rows 12 --samples 10

Each side runs in a process of its own, with warm models and cold caches. The first run installs
UQLM from PyPI into --environment.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from judge_variants import accuracy, add_row_arguments, chosen_rows, fact_scores, score_rows
from stopwatch import stopwatch
from workloads import machine

from gauss_uq import Scorer
from gauss_uq.cores import usable_cores
from gauss_uq.files import Row
from gauss_uq.schema import SCORING_VERSION
from gauss_uq.settings import load_settings

UQLM = "uqlm==0.6.7"
# UQLM needs the older transformers, and holds NumPy at 1.x, which the newest pyarrow refuses.
PINS = ["transformers<5", "pyarrow<22"]


def uqlm_python(environment: Path) -> Path:
    python, finished = environment / "bin" / "python", environment / f"{UQLM}.installed"
    if not finished.exists():
        print(f"Installing {UQLM} into {environment}", flush=True)
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        # Both sides get the same release of torch.
        torch = f"torch=={version('torch').partition('+')[0]}"
        for packages in ([torch], [torch, UQLM, *PINS]):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        finished.touch()
    return python


def run_side(command: list, task: dict | None = None, **environment: str) -> dict:
    output = subprocess.run(
        command,
        input=json.dumps(task),
        stdout=subprocess.PIPE,
        env=os.environ | environment,
        text=True,
        check=True,
    )
    return json.loads(output.stdout.splitlines()[-1])


def our_side(rows: list[Row]) -> dict:
    with Scorer() as scorer:
        scorer.score(response="The model is warm.", samples=["The model has run once."])
        with stopwatch() as cost:
            results = score_rows(scorer, "default", rows)
    return cost | {
        "backend": results[0].models.backend,
        "pairs": sum(result.usage.judge_pairs for result in results),
        "scores": {"gauss_plus": fact_scores(results, "gauss_plus")},
    }


def report(title: str, side: dict, rows: list[Row]) -> None:
    print(
        f"\n{title}: {side['cpu']:.1f} CPU s, {side['wall']:.1f} s, "
        f"{len(rows) / side['wall']:.3f} answers a second, {side['memory'] / 1e9:.2f} GB at most"
    )
    for name, scores in side["scores"].items():
        print(f"  {name:22} {accuracy(scores, rows)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_row_arguments(parser)
    parser.add_argument("--environment", type=Path, default=Path(tempfile.gettempdir(), "uqlm"))
    parser.add_argument("--our-side", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    rows = chosen_rows(arguments)
    if arguments.our_side:
        print(json.dumps(our_side(rows)))
        return

    python, settings = uqlm_python(arguments.environment), load_settings()
    task = {
        "model": settings.nli_model_of(SCORING_VERSION),
        "cores": settings.local_threads or usable_cores(),
        "facts": [row.request["facts"] for row in rows],
        "samples": [row.request["samples"] for row in rows],
    }
    pairs = sum(len(row.request["facts"]) * len(row.request["samples"]) for row in rows)
    print(machine())
    print(f"{len(rows)} answers, {pairs} pairs of a fact and a sample, {task['model']}")

    uqlm = run_side([python, Path(__file__).with_name("uqlm_side.py")], task)
    report(UQLM, uqlm, rows)
    ours = run_side([sys.executable, *sys.argv, "--our-side"], GAUSS_UQ_DEVICE="cpu")
    report(f"gauss-uq, {ours['backend']}, {ours['pairs']} pairs read", ours, rows)
    wall, cpu = uqlm["wall"] / ours["wall"], uqlm["cpu"] / ours["cpu"]
    print(f"\n{wall:.1f} times as fast ({cpu:.1f} by CPU time)")


if __name__ == "__main__":
    main()
