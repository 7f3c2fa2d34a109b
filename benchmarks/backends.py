"""How far the default backend is from fp32, what batching changes, and where the time goes.

    python benchmarks/backends.py wikibio.jsonl --rows 8 --samples 3

GAUSS_UQ_NLI_MODEL and the other settings apply, so this also gives another model's cost.
"""

import argparse
import time

import numpy as np
from judge_variants import add_row_arguments, chosen_rows

from gauss_uq import Scorer
from gauss_uq.cache import MemoryCache, NoCache
from gauss_uq.files import Row
from gauss_uq.run import Run
from gauss_uq.settings import load_settings

READ_ALONE = 20


def profile(scorer: Scorer, rows: list[Row]) -> tuple[np.ndarray, list]:
    """Print each step's CPU time; return the facts' scores and the pairs that were read."""
    judge, embedder = scorer.models.nli, scorer.models.embedder
    scorer.score(response="The model is warm.", samples=["The model has run once."])
    pairs, texts = [], []
    read, embed = judge.read, embedder.embed
    judge.read = lambda asked, run: read((pairs.append(pair) or pair for pair in asked), run)
    embedder.embed = lambda asked, run: texts.extend(asked) or embed(asked, run)

    def score() -> tuple[np.ndarray, float]:
        started = time.process_time()
        scores = [fact.uncertainty for row in rows for fact in scorer.score(row.request).facts]
        return np.array(scores), time.process_time() - started

    scores, total = score()
    _, outside_models = score()  # everything is cached now
    judge.read, embedder.embed = read, embed
    pairs, started = list(dict.fromkeys(pairs)), time.process_time()
    embed(texts, Run())
    embedding = time.process_time() - started
    judging = total - embedding - outside_models
    print(
        f"{judge.backend}: {total:.1f} CPU s; judge {judging / total:.0%}, embedder "
        f"{embedding / total:.0%}, the rest {outside_models / total:.0%}; "
        f"{len(pairs) / judging:.1f} pairs and {len(set(texts)) / embedding:.0f} texts a CPU second"
    )
    return scores, pairs


def probabilities(scorer: Scorer, pairs: list, cache) -> np.ndarray:
    readings = scorer.models.nli.read(pairs, Run(cache=cache))
    return np.exp([readings[pair] for pair in pairs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_row_arguments(parser)
    rows = chosen_rows(parser.parse_args())
    pairs, scores, readings = [], [], []
    for precision in ("auto", "fp32"):
        cache = MemoryCache()
        with Scorer(load_settings(local_precision=precision), cache=cache) as scorer:
            found, read = profile(scorer, rows)
            pairs = pairs or read
            scores.append(found)
            readings.append(probabilities(scorer, pairs, cache))
            alone = [probabilities(scorer, [pair], NoCache())[0] for pair in pairs[:READ_ALONE]]
            gap = np.abs(alone - readings[-1][:READ_ALONE]).max()
            print(f"  A probability alone and in a batch differs by {gap:.1e} at most")

    same = np.mean(readings[0].argmax(1) == readings[1].argmax(1))
    gaps, score_gaps = np.abs(readings[0] - readings[1]).max(1), np.abs(scores[0] - scores[1])
    print(f"{len(pairs)} pairs: {same:.1%} of the model's verdicts agree")
    print(f"  Gap in probability: mean {gaps.mean():.3f}, largest {gaps.max():.3f}")
    print(f"  Gap in a fact's score: mean {score_gaps.mean():.3f}, largest {score_gaps.max():.3f}")


if __name__ == "__main__":
    main()
