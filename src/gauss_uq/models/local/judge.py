"""The `nli` judge."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gauss_uq.cache import cache_key
from gauss_uq.models.local.classifier import Classifier, Pair, load_torch_classifier
from gauss_uq.models.local.files import find_model, is_english_only
from gauss_uq.models.local.known_pairs import known_pairs_missed
from gauss_uq.models.local.lanes import shared_lanes
from gauss_uq.models.local.once import Once
from gauss_uq.models.local.reader import LogProbabilities, read_pairs
from gauss_uq.models.local.runtimes import torch_backend
from gauss_uq.models.protocols import Passage
from gauss_uq.run import Run
from gauss_uq.settings import Settings

_CACHE_FORMAT = 1
_STORED = np.dtype("<f8")
_STORE_EVERY = 64  # pairs; a job that is retried repeats no more than this


class NliJudge:
    """The `Judge` protocol, on a natural language inference model."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._files = Once(lambda: find_model(settings.nli_model, "nli_model"))
        self._classifier = Once(self._load)

    @property
    def name(self) -> str:
        return self._settings.nli_model

    @property
    def english_only(self) -> bool:
        return is_english_only(self.name)

    @property
    def backend(self) -> str:
        return torch_backend(self._settings).name

    def load(self) -> None:
        """Load the model now and try it on known pairs. Raises ModelError if it fails them."""
        self._classifier()

    def judge(self, facts: Passage, references: Sequence[Passage], run: Run) -> NDArray[np.float64]:
        pairs = [
            Pair(_premise(reference, vector), fact)
            for fact, vector in zip(facts.statements, facts.vectors, strict=True)
            for reference in references
        ]
        readings = self._read(pairs, run)
        verdicts: NDArray[np.float64] = np.exp(np.array([readings[pair][:2] for pair in pairs]))
        return verdicts.reshape(len(facts.statements), len(references), 2)

    def _read(self, pairs: Sequence[Pair], run: Run) -> dict[Pair, LogProbabilities]:
        model = (_CACHE_FORMAT, self.name, self._files().revision, self.backend)
        keys = {pair: cache_key("verdict", model, *pair) for pair in pairs}
        readings: dict[Pair, LogProbabilities] = {
            pair: np.frombuffer(stored, _STORED)
            for pair, stored in zip(keys, run.cache.get_many(list(keys.values())), strict=True)
            if stored is not None
        }
        missing = [pair for pair in keys if pair not in readings]
        if not missing:
            return readings
        unstored: dict[str, bytes] = {}
        for finished in read_pairs(self._classifier(), shared_lanes(self._settings), missing, run):
            readings.update(finished)
            run.count(judge_pairs=len(finished))
            run.progress("judge", len(readings), len(keys))
            for pair, reading in finished.items():
                if np.isfinite(reading).all():
                    unstored[keys[pair]] = reading.astype(_STORED).tobytes()
            if len(unstored) >= _STORE_EVERY or len(readings) == len(keys):
                run.cache.set_many(unstored)
                unstored = {}
        return readings

    def _load(self) -> Classifier:
        files = self._files()
        classifier = load_torch_classifier(files, torch_backend(self._settings))
        with files.loading():
            missed = known_pairs_missed(classifier)
        if missed:
            raise files.error(
                f"got {missed} of the judge's known pairs wrong. Check that it is an NLI model "
                "and that `id2label` in its config.json is in the right order."
            )
        return classifier


def _premise(reference: Passage, vector: NDArray[np.float32]) -> str:
    closest = np.argsort(-(reference.vectors @ vector), kind="stable")[:2]
    return " ".join(reference.statements[index] for index in sorted(closest))
