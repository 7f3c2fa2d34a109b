"""An NLI model: a premise and a hypothesis in, three log-probabilities out."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from gauss_uq.models.local.files import ModelFiles, quiet_transformers
from gauss_uq.models.local.tokens import plain_tokenizer
from gauss_uq.models.local.torch_backend import TorchBackend
from gauss_uq.retrieval.passages import Pair

Forward = Callable[[Sequence[Encoding]], NDArray[np.float32]]
# The logits, and each pair's hidden states, of shape (tokens, layers, width).
WithStates = tuple[NDArray[np.float32], list[NDArray[np.float32]]]
ForwardWithStates = Callable[[Sequence[Encoding]], WithStates]
STATE_LAYERS = 4

SUPPORTED, CONTRADICTED, NEUTRAL = range(3)
_LABELS = {
    **dict.fromkeys(("entailment", "entails", "supports", "supported"), SUPPORTED),
    **dict.fromkeys(("contradiction", "contradicts", "refutes", "refuted"), CONTRADICTED),
    **dict.fromkeys(("neutral", "not enough info", "not_enough_info", "nei"), NEUTRAL),
}
# NLI models are trained on short pairs, and attention costs the square of the length.
_MAX_WINDOW = 256
_READS_FIRST_TOKEN = ("bert", "roberta", "xlm-roberta", "deberta-v2", "electra")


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
        self,
        files: ModelFiles,
        tokenizer: Tokenizer,
        forward: Forward,
        with_states: ForwardWithStates,
        batch_tokens: int,
    ) -> None:
        config = files.read_json("config.json")
        self.tokenizer = tokenizer
        self.batch_tokens = batch_tokens
        positions = config.get("max_position_embeddings") or _MAX_WINDOW
        self._longest = min(positions - 2, _MAX_WINDOW)
        self.window = self._longest - tokenizer.num_special_tokens_to_add(True)
        self._forward, self._with_states = forward, with_states
        self._columns = label_columns(files)

    def encode(self, pair: Pair) -> Encoding:
        return self.tokenizer.encode(pair.premise, pair.hypothesis)

    def fits(self, encoding: Encoding) -> bool:
        return len(encoding) <= self._longest

    def classify(self, encodings: Sequence[Encoding]) -> NDArray[np.float32]:
        """Log-probabilities of supported, contradicted and neutral; shape (pairs, 3)."""
        return self._normalized(self._forward(encodings))

    def inspect(self, encodings: Sequence[Encoding]) -> WithStates:
        """What `classify` gives, with the hidden states of each pair."""
        logits, states = self._with_states(encodings)
        return self._normalized(logits), states

    def _normalized(self, logits: NDArray[np.float32]) -> NDArray[np.float32]:
        logits = logits[:, self._columns]
        with np.errstate(invalid="ignore"):  # an overflow in half precision is a missing verdict
            return np.asarray(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))


def load_torch_classifier(files: ModelFiles, backend: TorchBackend) -> tuple[Classifier, Any]:
    """The classifier, and the transformers model behind it."""
    with files.loading(), backend.loading():
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        from gauss_uq.models.local.deberta import precompute_positions

        quiet_transformers()
        # Left unset, this would ask on the terminal whether to run a model's own code.
        no_code = {"trust_remote_code": False}
        tokenizer = AutoTokenizer.from_pretrained(files.folder, **no_code).backend_tokenizer
        model = backend.place(
            AutoModelForSequenceClassification.from_pretrained(files.folder, **no_code)
        )
        _skip_unread_tokens(model)
        precompute_positions(model, _MAX_WINDOW)

    def run(encodings: Sequence[Encoding], with_states: bool) -> WithStates:
        width = max(len(encoding.ids) for encoding in encodings)

        def padded(field: str, fill: int = 0) -> Any:
            rows = [getattr(encoding, field) for encoding in encodings]
            filled = [row + [fill] * (width - len(row)) for row in rows]
            return torch.tensor(filled, device=backend.device)

        with backend.running():
            inputs = {
                "input_ids": padded("ids", model.config.pad_token_id or 0),
                "attention_mask": padded("attention_mask"),
            }
            if getattr(model.config, "type_vocab_size", 0) > 1:
                inputs["token_type_ids"] = padded("type_ids")
            if not with_states:
                return model(**inputs).logits.float().cpu().numpy(), []
            logits, states = (t.float().cpu().numpy() for t in logits_and_states(model, inputs))
            return logits, [own[: len(e)] for own, e in zip(states, encodings, strict=True)]

    classify = backend.batched(lambda batch: list(run(batch, False)[0]), Encoding.__len__)
    inspect = backend.batched(lambda b: list(zip(*run(b, True), strict=True)), Encoding.__len__)

    def forward(encodings: Sequence[Encoding]) -> NDArray[np.float32]:
        return np.stack(classify(list(encodings)))

    def with_states(encodings: Sequence[Encoding]) -> WithStates:
        logits, states = zip(*inspect(list(encodings)), strict=True)
        return np.stack(logits), list(states)

    plain = plain_tokenizer(tokenizer.to_str())
    return Classifier(files, plain, forward, with_states, backend.batch_tokens), model


def logits_and_states(model: Any, inputs: Mapping[str, Any]) -> tuple[Any, Any]:
    """Every second layer's states, down from the last but one, which still has every token."""
    import torch

    output = model(**inputs, output_hidden_states=True)
    return output.logits, torch.stack(output.hidden_states[-2::-2][:STATE_LAYERS], dim=2)


def _skip_unread_tokens(model: Any) -> None:
    """The head reads one token, so most of the last layer needn't compute the others."""
    if model.config.model_type in _READS_FIRST_TOKEN:
        model.base_model.encoder.layer[-1].attention.output.register_forward_pre_hook(
            lambda _, tensors: tuple(tensor[:, :1] for tensor in tensors)
        )
