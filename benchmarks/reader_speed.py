"""The reader against plain `transformers` in fp32, and against the CPU's own limit.

    python benchmarks/reader_speed.py DATA

DATA has the folder `ragtruth`. GAUSS_UQ_NLI_MODEL and the other settings apply, so this also
gives another model's cost.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import torch
import workloads
from stopwatch import stopwatch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from gauss_uq import Scorer
from gauss_uq.cache import NoCache
from gauss_uq.cores import usable_cores
from gauss_uq.models.local.classifier import label_columns
from gauss_uq.models.local.files import find_model
from gauss_uq.retrieval.passages import Pair
from gauss_uq.run import Run
from gauss_uq.schema import ScoreRequest

BATCH = 8  # pairs of like length
PLAIN_WINDOW = 512


class PlainReader:
    def __init__(self, name: str) -> None:
        files = find_model(name, "nli_model")
        self.tokenizer = AutoTokenizer.from_pretrained(files.folder)
        self.model = AutoModelForSequenceClassification.from_pretrained(files.folder).float().eval()
        self.columns = label_columns(files)

    @torch.inference_mode()
    def read(self, pairs: Sequence[Pair]) -> np.ndarray:
        """Cuts a document at the model's window, which makes it faster than it should be."""
        batches = []
        for start in range(0, len(pairs), BATCH):
            premises, hypotheses = map(list, zip(*pairs[start : start + BATCH], strict=True))
            options = {"truncation": "only_first", "max_length": PLAIN_WINDOW, "padding": True}
            inputs = self.tokenizer(premises, hypotheses, return_tensors="pt", **options)
            batches.append(self.model(**inputs).logits.softmax(1)[:, self.columns].numpy())
        return np.concatenate(batches)

    def tokens(self, pair: Pair) -> int:
        return len(self.tokenizer(*pair).input_ids)

    def operations(self, tokens: int) -> float:
        """A multiplication and an addition for each weight of the encoder and each token."""
        return 2 * tokens * sum(p.numel() for p in self.model.base_model.encoder.layer.parameters())


def timed(clock: Literal["cpu", "wall"], work: Callable, *arguments) -> tuple:
    with stopwatch() as cost:
        output = work(*arguments)
    return output, cost[clock]


def pairs_read(scorer: Scorer, requests: Sequence[dict]) -> list[Pair]:
    reader, pairs = scorer.models.reader(2), []
    read = reader._read

    def recorded(kind, asked, *rest):
        return read(kind, (pairs.append(pair) or pair for pair in asked), *rest)

    reader._read = recorded
    for request in requests:
        scorer.score(request)
    del reader._read
    return list(dict.fromkeys(pairs))


def multiply_rate(dtype: torch.dtype, size: int = 1024) -> float:
    """Operations a second on one core, at the best of many products."""
    matrix = torch.ones(size, size).to(dtype)
    multiply = torch._int_mm if dtype == torch.int8 else torch.mm
    return 2 * size**3 / min(timed("cpu", multiply, matrix, matrix)[1] for _ in range(9))


def compare_tokens(scorer: Scorer, plain: PlainReader, pairs: list[Pair]) -> None:
    pairs = sorted(pairs, key=plain.tokens)
    tokens, reader = sum(map(plain.tokens, pairs)), scorer.models.reader(2)
    torch.set_num_threads(1)
    readings, ours = timed("cpu", reader.read, pairs, Run())
    expected, theirs = timed("cpu", plain.read, pairs)
    found = np.exp([readings[pair] for pair in pairs])
    print(
        f"{len(pairs)} pairs, {reader.backend}: {tokens / ours:.0f} tokens a CPU second against "
        f"{tokens / theirs:.0f}, {theirs / ours:.1f}×; "
        f"{np.mean(found.argmax(1) == expected.argmax(1)):.1%} of verdicts the same, "
        f"mean gap {np.abs(found - expected).max(1).mean():.3f}"
    )
    dtype = torch.int8 if "int8" in reader.backend else torch.float32
    rate, limit = plain.operations(tokens) / ours, multiply_rate(dtype)
    print(f"  {rate / 1e9:.0f} of the core's {limit / 1e9:.0f} billion {dtype} operations a second")


def compare_answers(scorer: Scorer, plain: PlainReader, requests: Sequence[dict]) -> None:
    ours = theirs = 0.0
    for request in requests:
        result, seconds = timed("wall", scorer.score, request)
        documents = "\n".join(d.content for d in ScoreRequest(**request).document_objects)
        pairs = [Pair(documents, fact.text) for fact in result.facts]
        torch.set_num_threads(usable_cores())
        ours += seconds
        theirs += timed("wall", plain.read, pairs)[1] if pairs else 0
    print(
        f"{len(requests)} RAGTruth answers: {ours:.1f} s against {theirs:.1f}, {theirs / ours:.1f}×"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["tune", "report"], default="report")
    parser.add_argument("--rows", type=int, default=12)
    parser.add_argument("--pairs", type=int, default=600)
    args = parser.parse_args()
    rag = workloads.ragtruth(args.data, args.split, args.rows)
    print(workloads.machine())
    with Scorer(cache=NoCache()) as scorer:
        plain = PlainReader(scorer.settings.nli_model_of(2))
        pairs = pairs_read(scorer, rag + workloads.chat(args.split, args.rows, 10))
        sample = random.Random(0).sample(pairs, min(args.pairs, len(pairs)))
        compare_tokens(scorer, plain, sample)
        compare_answers(scorer, plain, rag)


if __name__ == "__main__":
    main()
