"""Export a model to int8, and compare it with fp32 on this CPU. `store` runs this as a program.

int8 can be silently wrong on one CPU and right on the next, so nothing is taken on trust.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from gauss_uq.models.local.batching import batch_by_length
from gauss_uq.models.local.classifier import Classifier, load_torch_classifier, logits_and_states
from gauss_uq.models.local.encoder import int8_encoder, load_torch_encoder
from gauss_uq.models.local.files import ModelFiles
from gauss_uq.models.local.int8.model import GRAPH_FILE, TOKENIZER_FILE, Int8Model
from gauss_uq.models.local.int8.store import OUTCOME_FILE, Outcome, file_sizes
from gauss_uq.models.local.int8.trial_texts import SCALING_PAIRS, TRIAL_PAIRS, TRIAL_TEXTS
from gauss_uq.models.local.known_pairs import known_pairs_missed
from gauss_uq.models.local.torch_backend import TorchBackend

Item = TypeVar("Item")
Outputs = NDArray[np.floating]

_FP32 = TorchBackend("cpu", half=False)
_CLEAR = 0.7  # a verdict this likely must not change; one near a tie may
_LARGEST_MEAN_GAP = 0.03  # between probabilities
_LEAST_COSINE = 0.99
_LEAST_SPEEDUP = 1.15
_LARGEST_MODEL_BYTES = 1.5e9  # its export would need several times that in memory


def verdicts_agree(fp32: Outputs, int8: Outputs) -> tuple[bool, str]:
    """Compare two sets of probabilities, each of shape (pairs, 3)."""
    same = fp32.argmax(1) == int8.argmax(1)
    gap = np.abs(fp32 - int8).max(1).mean()
    agrees = same[fp32.max(1) >= _CLEAR].all() and gap <= _LARGEST_MEAN_GAP
    return bool(agrees), f"{same.mean():.0%} of verdicts agree, mean gap {gap:.3f}"


def vectors_agree(fp32: Outputs, int8: Outputs) -> tuple[bool, str]:
    cosine = (fp32 * int8).sum(1).min()
    return bool(cosine >= _LEAST_COSINE), f"least cosine {cosine:.4f}"


def decide(
    name: str, agreement: tuple[bool, str], speedup: float, window: int, folder: Path
) -> Outcome:
    accepted = agreement[0] and speedup >= _LEAST_SPEEDUP
    finding = f"{'accepted' if accepted else 'refused'}: {agreement[1]}, {speedup:.2f}× the speed"
    return Outcome(
        model=name, accepted=accepted, finding=finding, window=window, sizes=file_sizes(folder)
    )


def _try_judge(files: ModelFiles, folder: Path) -> Outcome:
    reference, model = load_torch_classifier(files, _FP32)
    encodings = [reference.encode(pair) for pair in TRIAL_PAIRS]
    encodings = [encoding for encoding in encodings if len(encoding.ids) <= reference.window]
    lengths = [len(encoding.ids) for encoding in encodings]
    expected, fp32_seconds = _timed(reference.classify, encodings, lengths)
    examples = [reference.encode(pair) for pair in SCALING_PAIRS]
    (folder / TOKENIZER_FILE).write_text(reference.tokenizer.to_str(), "utf-8")
    _export(model, lambda inputs: logits_and_states(model, inputs), examples, model.config, folder)

    int8 = Int8Model(folder)
    candidate = Classifier(files, int8.tokenizer, int8, int8.with_states, int8.batch_tokens)
    found, seconds = _timed(candidate.classify, encodings, lengths)
    agreement = verdicts_agree(np.exp(expected), np.exp(found))
    if known_pairs_missed(candidate):
        agreement = False, "a known pair is wrong"
    return decide(files.name, agreement, fp32_seconds / seconds, reference.window, folder)


def _try_embedder(files: ModelFiles, folder: Path) -> Outcome:
    reference, model = load_torch_encoder(files, _FP32)
    sizes = {text: len(reference.tokenizer.encode(text).ids) for text in TRIAL_TEXTS}
    texts = [text for text in TRIAL_TEXTS if sizes[text] <= reference.window]
    lengths = [sizes[text] for text in texts]
    expected, fp32_seconds = _timed(reference.encode, texts, lengths)
    examples = [reference.tokenizer.encode(text) for pair in SCALING_PAIRS for text in pair]

    def forward(inputs: dict[str, Any]) -> Any:
        mask = inputs["input_ids"] * 0 + 1
        return model({**inputs, "attention_mask": mask})["sentence_embedding"]

    (folder / TOKENIZER_FILE).write_text(reference.tokenizer.to_str(), "utf-8")
    _export(model, forward, examples, model[0].auto_model.config, folder)

    found, seconds = _timed(int8_encoder(folder, reference.window).encode, texts, lengths)
    agreement = vectors_agree(expected, found)
    return decide(files.name, agreement, fp32_seconds / seconds, reference.window, folder)


def _export(
    model: Any,
    forward: Callable[[dict[str, Any]], Any],
    encodings: Sequence[Encoding],
    config: Any,
    folder: Path,
) -> None:
    import torch

    from gauss_uq.models.local.int8.export import export_int8

    examples = [{"input_ids": torch.tensor([encoding.ids])} for encoding in encodings]
    if getattr(config, "type_vocab_size", 0) > 1:
        for example, encoding in zip(examples, encodings, strict=True):
            example["token_type_ids"] = torch.tensor([encoding.type_ids])
    export_int8(model, forward, examples, folder / GRAPH_FILE, config.model_type == "deberta-v2")


def _timed(
    work: Callable[[list[Item]], Outputs], items: Sequence[Item], lengths: Sequence[int]
) -> tuple[Outputs, float]:
    """Outputs, longest item first, and the CPU time, which other processes don't add to."""
    batches = [[items[i] for i in batch] for batch in batch_by_length(lengths, _FP32.batch_tokens)]
    work(batches[-1][:1])  # pages the weights in
    started = time.thread_time()
    outputs = np.concatenate([work(batch) for batch in batches])
    return outputs, max(time.thread_time() - started, 1e-6)


def run_trial(files: ModelFiles, folder: Path) -> Outcome:
    try:
        weights = [*files.folder.glob("*.safetensors")] or files.folder.glob("*.bin")
        if sum(path.stat().st_size for path in weights) > _LARGEST_MODEL_BYTES:
            return Outcome(model=files.name, accepted=False, finding="refused: too large")
        return (_try_embedder if files.setting == "embedder" else _try_judge)(files, folder)
    except (OSError, MemoryError):
        raise  # says nothing about the model, so it is tried again next time
    except Exception as error:
        finding = f"refused: the export failed ({type(error).__name__}: {str(error)[:200]})"
        return Outcome(model=files.name, accepted=False, finding=finding)


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(name: str, setting: str, source: str, destination: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    folder = Path(destination)
    outcome = run_trial(ModelFiles(name, setting, Path(source), revision=""), folder)
    if not outcome.accepted:
        for file in folder.iterdir():
            file.unlink()
    (folder / OUTCOME_FILE).write_text(outcome.model_dump_json(indent=2), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
