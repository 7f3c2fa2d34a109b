"""The `nli` judge."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, tee

import numpy as np
from numpy.typing import NDArray

from gauss_uq.models.local.classifier import Classifier, label_columns, load_torch_classifier
from gauss_uq.models.local.inference_pool import shared_pool
from gauss_uq.models.local.int8.model import Int8Model
from gauss_uq.models.local.known_pairs import known_pairs_missed
from gauss_uq.models.local.model import LocalModel, recall, remember
from gauss_uq.models.local.reader import (
    LogProbabilities,
    ModelInput,
    Output,
    classify,
    combine,
    read_pairs,
)
from gauss_uq.models.local.torch_backend import torch_backend
from gauss_uq.models.local.verdicts import UNRELATED, weigh
from gauss_uq.models.local.word_reader import Projection, WordReading, by_word, read_tokens
from gauss_uq.models.once import Once
from gauss_uq.models.protocols import Findings
from gauss_uq.retrieval.passages import Pair, Passage
from gauss_uq.retrieval.v1.comparisons import Comparison, compare
from gauss_uq.run import Run
from gauss_uq.settings import Settings

_FIRST_GROUP = 2  # pairs
_STORE_EVERY = 64  # pairs; a job that is retried repeats no more than this


class NliJudge(LocalModel):
    """The `PassageJudge` protocol, on a natural language inference model."""

    def __init__(self, settings: Settings, scoring_version: int = 1) -> None:
        super().__init__(settings, "nli_model", settings.nli_model_of(scoring_version))
        self._classifier = Once(self._load)

    def load(self) -> None:
        """Load the model now and try it on known pairs. Raises ModelError if it fails them."""
        self._classifier()

    def judge(self, facts: Passage, references: Sequence[Passage], run: Run) -> Findings:
        to_read, to_keep = tee(compare(facts, references, run))
        with run.timed("judge"):
            readings = self.read((c.pair for row in to_read for c in row if self._reads(c)), run)
            rows = list(to_keep)
            verdicts = np.array([[self._verdict(c, readings) for c in row] for row in rows])
        closest = np.array([[c.closest for c in row] for row in rows], np.int32)
        return Findings(verdicts.swapaxes(0, 1), closest.T)

    def read(self, pairs: Iterable[Pair], run: Run) -> dict[Pair, LogProbabilities]:
        """The model's own opinion of each pair."""
        return self._read("verdict", pairs, classify, combine, run)

    def read_words(
        self, pairs: Iterable[Pair], project: Projection, run: Run
    ) -> dict[Pair, WordReading]:
        """The same, with what the model's inner layers hold at each word of the hypothesis."""
        read = partial(read_tokens, project=project)
        found = self._read(f"words:{project.name}", pairs, read, by_word, run)
        return {pair: WordReading.from_array(flat, pair) for pair, flat in found.items()}

    def _read(
        self,
        kind: str,
        pairs: Iterable[Pair],
        read: Callable[[Classifier, Sequence[ModelInput]], list[Output]],
        join: Callable[[Pair, Sequence[tuple[str, Output]]], NDArray[np.float32]],
        run: Run,
    ) -> dict[Pair, NDArray[np.float32]]:
        label_columns(self._files())  # refuses the wrong kind of model before its int8 trial
        keys: dict[Pair, str] = {}
        readings: dict[Pair, LogProbabilities] = {}

        def uncached(group: Iterable[Pair]) -> list[Pair]:
            new = self._keys(kind, [pair for pair in group if pair not in keys])
            keys.update(new)
            readings.update(recall(new, run))
            if missing := [pair for pair in new if pair not in readings]:
                run.expect("judge", len(missing))
            return missing

        groups = map(uncached, _growing_groups(pairs))
        unstored: dict[str, LogProbabilities] = {}
        pool = shared_pool(self._settings)
        for finished in read_pairs(self._classifier, pool, groups, read, join, run):
            readings.update(finished)
            unstored.update({keys[pair]: reading for pair, reading in finished.items()})
            if len(unstored) >= _STORE_EVERY:
                remember(unstored, run)
                unstored = {}
            run.count(judge_pairs=len(finished))
            run.advance("judge", len(finished))
        remember(unstored, run)
        return readings

    def _reads(self, comparison: Comparison) -> bool:
        return comparison.is_related

    def _verdict(
        self, comparison: Comparison, readings: Mapping[Pair, LogProbabilities]
    ) -> tuple[float, float]:
        return weigh(
            readings[comparison.pair] if self._reads(comparison) else UNRELATED, comparison
        )

    def _load(self) -> Classifier:
        files = self._files()
        label_columns(files)
        with files.loading():
            if copy := self._int8_copy():
                model = Int8Model(copy.folder)
                forwards = model, model.with_states
                classifier = Classifier(files, model.tokenizer, *forwards, model.batch_tokens)
            else:
                classifier, _ = load_torch_classifier(files, torch_backend(self._settings))
            missed = known_pairs_missed(classifier)
        if missed:
            raise files.error(
                f"got {missed} of the judge's known pairs wrong. Check that it is an NLI model "
                "and that `id2label` in its config.json is in the right order."
            )
        return classifier


def _growing_groups(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    """Each is twice the last, so the model starts early and reads while later pairs are chosen."""
    remaining, size = iter(pairs), _FIRST_GROUP
    while group := list(islice(remaining, size)):
        yield group
        size *= 2
