"""An NLI model: a premise and a hypothesis in, three log-probabilities out."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from gauss_uq.models.local.files import ModelFiles, quiet_transformers
from gauss_uq.models.local.runtimes import TorchBackend
from gauss_uq.models.local.tokens import plain_tokenizer

Inputs = dict[str, NDArray[np.int64]]
Forward = Callable[[Inputs], NDArray[np.float32]]

SUPPORTED, CONTRADICTED, NEUTRAL = range(3)
_LABELS = {
    **dict.fromkeys(("entailment", "entails", "supports", "supported"), SUPPORTED),
    **dict.fromkeys(("contradiction", "contradicts", "refutes", "refuted"), CONTRADICTED),
    **dict.fromkeys(("neutral", "not enough info", "not_enough_info", "nei"), NEUTRAL),
}
# NLI models are trained on short pairs, and attention costs the square of the length.
_MAX_WINDOW = 256


class Pair(NamedTuple):
    premise: str
    hypothesis: str


def label_columns(files: ModelFiles) -> list[int]:
    """The model's output columns for supported, contradicted and neutral."""
    names: Mapping[str, str] = files.read_json("config.json").get("id2label", {})
    columns = {_LABELS.get(str(name).lower()): int(column) for column, name in names.items()}
    if len(names) != 3 or set(columns) != {SUPPORTED, CONTRADICTED, NEUTRAL}:
        raise files.error(
            f"has the labels {list(names.values())[:5]}, so it can't be the judge. "
            "`id2label` in its config.json must name entailment, contradiction and neutral."
        )
    return [columns[SUPPORTED], columns[CONTRADICTED], columns[NEUTRAL]]


class Classifier:
    """Thread-safe. `window` is the most tokens that a pair's two texts may have together."""

    def __init__(
        self, files: ModelFiles, tokenizer: Tokenizer, forward: Forward, batch_tokens: int
    ) -> None:
        config = files.read_json("config.json")
        self.tokenizer = tokenizer
        self.batch_tokens = batch_tokens
        positions = config.get("max_position_embeddings") or _MAX_WINDOW
        self.window = min(positions - 2, _MAX_WINDOW) - tokenizer.num_special_tokens_to_add(True)
        self._forward = forward
        self._columns = label_columns(files)
        self._padding = config.get("pad_token_id") or 0
        self._has_segments = config.get("type_vocab_size", 0) > 1

    def encode(self, pair: Pair) -> Encoding:
        return self.tokenizer.encode(pair.premise, pair.hypothesis)

    def inputs(self, encodings: Sequence[Encoding]) -> Inputs:
        width = max(len(encoding.ids) for encoding in encodings)

        def padded(rows: list[list[int]], fill: int) -> NDArray[np.int64]:
            return np.array([row + [fill] * (width - len(row)) for row in rows], np.int64)

        inputs = {
            "input_ids": padded([encoding.ids for encoding in encodings], self._padding),
            "attention_mask": padded([encoding.attention_mask for encoding in encodings], 0),
        }
        if self._has_segments:
            inputs["token_type_ids"] = padded([encoding.type_ids for encoding in encodings], 0)
        return inputs

    def classify(self, encodings: Sequence[Encoding]) -> NDArray[np.float64]:
        """Log-probabilities of supported, contradicted and neutral; shape (pairs, 3)."""
        logits = self._forward(self.inputs(encodings))[:, self._columns].astype(np.float64)
        return np.asarray(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))


def load_torch_classifier(files: ModelFiles, backend: TorchBackend) -> Classifier:
    label_columns(files)  # refuse the wrong kind of model before reading its weights
    with files.loading(), backend.loading():
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        quiet_transformers()
        tokenizer = AutoTokenizer.from_pretrained(files.folder).backend_tokenizer
        model = backend.place(AutoModelForSequenceClassification.from_pretrained(files.folder))

    def forward(inputs: Inputs) -> NDArray[np.float32]:
        with backend.running():
            tensors = {name: torch.from_numpy(x).to(backend.device) for name, x in inputs.items()}
            return np.asarray(model(**tensors).logits.float().cpu().numpy())

    return Classifier(files, plain_tokenizer(tokenizer.to_str()), forward, backend.batch_tokens)
