"""Sentence embeddings from a sentence-transformers model."""

from collections.abc import Sequence

import numpy as np

from gauss_uq.cache import cache_key
from gauss_uq.models.local.files import ModelFiles, find_model, is_english_only, quiet_transformers
from gauss_uq.models.local.lanes import batch_by_length, shared_lanes
from gauss_uq.models.local.once import Once
from gauss_uq.models.local.runtimes import TorchBackend, torch_backend
from gauss_uq.models.local.tokens import count_tokens, plain_tokenizer, split_to_fit
from gauss_uq.models.protocols import Vectors
from gauss_uq.run import Run
from gauss_uq.settings import Settings

_CACHE_FORMAT = 1
_STORED = np.dtype("<f4")


class LocalEmbedder:
    """The `Embedder` protocol. A text longer than the model's window is the mean of its pieces."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._files = Once(lambda: find_model(settings.embedder, "embedder"))
        self._encoder = Once(lambda: _Encoder(self._files(), torch_backend(settings)))

    @property
    def name(self) -> str:
        return self._settings.embedder

    @property
    def english_only(self) -> bool:
        return is_english_only(self.name)

    @property
    def backend(self) -> str:
        return torch_backend(self._settings).name

    def load(self) -> None:
        """Load the model now. Raises ModelError if it can't be used."""
        self._encoder()

    def embed(self, texts: Sequence[str], run: Run) -> Vectors:
        if not texts:
            return np.zeros((0, self._encoder().dimensions), np.float32)
        model = (_CACHE_FORMAT, self.name, self._files().revision, self.backend)
        keys = {text: cache_key("embedding", model, text) for text in texts}
        vectors: dict[str, Vectors] = {
            text: np.frombuffer(stored, _STORED)
            for text, stored in zip(keys, run.cache.get_many(list(keys.values())), strict=True)
            if stored is not None
        }
        if missing := [text for text in keys if text not in vectors]:
            vectors.update(zip(missing, self._compute(missing, run), strict=True))
            run.cache.set_many({keys[t]: vectors[t].astype(_STORED).tobytes() for t in missing})
            run.count(embedded_texts=len(missing))
        return np.stack([vectors[text] for text in texts])

    def _compute(self, texts: Sequence[str], run: Run) -> Vectors:
        encoder = self._encoder()
        owners, pieces = [], []
        for owner, text in enumerate(texts):
            for piece in split_to_fit(encoder.tokenizer, text, encoder.window):
                owners.append(owner)
                pieces.append(piece)
        lengths = [count_tokens(encoder.tokenizer, piece) + 2 for piece in pieces]
        sums = np.zeros((len(texts), encoder.dimensions), np.float32)
        for batch, vectors in shared_lanes(self._settings).map(
            lambda batch: encoder.encode([pieces[index] for index in batch]),
            batch_by_length(lengths, encoder.batch_tokens),
            run,
        ):
            for index, vector in zip(batch, vectors, strict=True):
                sums[owners[index]] += lengths[index] * vector
        unit: Vectors = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
        return unit


class _Encoder:
    def __init__(self, files: ModelFiles, backend: TorchBackend) -> None:
        self._files = files
        self._backend = backend
        self.batch_tokens = backend.batch_tokens
        with files.loading(), backend.loading():
            from sentence_transformers import SentenceTransformer

            quiet_transformers()
            model = SentenceTransformer(str(files.folder), device="cpu", local_files_only=True)
            self._model = backend.place(model)
            # A static embedding model has a bare tokenizer, and no limit.
            tokenizer = getattr(model.tokenizer, "backend_tokenizer", model.tokenizer)
            self.tokenizer = plain_tokenizer(tokenizer.to_str())
            prompt = model.prompts.get(model.default_prompt_name) or ""
            limit = int(min(model.max_seq_length or 512, 512))
            self.window = limit - len(self.tokenizer.encode(prompt).ids)
            # The first call configures the model's tokenizer, which threads can't do at once.
            self.dimensions = self.encode(["The model works."]).shape[1]

    def encode(self, texts: list[str]) -> Vectors:
        with self._backend.running():
            vectors = self._model.encode(
                texts, batch_size=len(texts), normalize_embeddings=True, show_progress_bar=False
            )
        if not np.isfinite(vectors).all():
            raise self._files.error("gave an embedding that is not a number.")
        return np.asarray(vectors, np.float32)
