"""An embedding model, on either backend: texts that fit its window in, unit vectors out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from gauss_uq.models.local.files import ModelFiles, quiet_transformers
from gauss_uq.models.local.int8.model import Int8Model
from gauss_uq.models.local.tokens import plain_tokenizer
from gauss_uq.models.local.torch_backend import TorchBackend
from gauss_uq.retrieval.passages import Vectors

_MAX_WINDOW = 512


@dataclass(frozen=True)
class Encoder:
    """Thread-safe. `window` is the most tokens that a text may have."""

    tokenizer: Tokenizer
    window: int
    batch_tokens: int
    encode: Callable[[list[str]], Vectors]


def unit_rows(vectors: Vectors) -> Vectors:
    lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return np.asarray(vectors / lengths, np.float32)


def int8_encoder(folder: Path, window: int) -> Encoder:
    model = Int8Model(folder)

    def encode(texts: list[str]) -> Vectors:
        return unit_rows(model([model.tokenizer.encode(text.strip()) for text in texts]))

    return Encoder(model.tokenizer, window, model.batch_tokens, encode)


def load_torch_encoder(files: ModelFiles, backend: TorchBackend) -> tuple[Encoder, Any]:
    """The encoder, and the SentenceTransformer behind it."""

    def forward(texts: list[str]) -> list[Vectors]:
        with backend.running():
            return list(model.encode(texts, batch_size=len(texts), show_progress_bar=False))

    batched = backend.batched(forward, lambda text: len(tokenizer.encode(text)))

    def encode(texts: list[str]) -> Vectors:
        return unit_rows(np.asarray(batched(texts), np.float32))

    with files.loading(), backend.loading():
        from sentence_transformers import SentenceTransformer

        quiet_transformers()
        model = SentenceTransformer(str(files.folder), device="cpu", local_files_only=True)
        model = backend.place(model)
        # A static embedding model has a bare tokenizer, and no limit.
        serialized = getattr(model.tokenizer, "backend_tokenizer", model.tokenizer).to_str()
        tokenizer = plain_tokenizer(serialized)
        prompt = model.prompts.get(model.default_prompt_name) or ""
        limit = int(min(model.max_seq_length or _MAX_WINDOW, _MAX_WINDOW))
        # The first call configures the model's tokenizer, which threads can't do at once.
        encode(["The model works."])
    window = limit - len(tokenizer.encode(prompt).ids)
    return Encoder(tokenizer, window, backend.batch_tokens, encode), model
