"""The models of one process."""

import copy
import threading
from contextlib import suppress
from typing import Self

from gauss_uq.errors import GaussError
from gauss_uq.models.custom_judge import CustomJudge
from gauss_uq.models.llm import LLMs
from gauss_uq.models.local import LocalEmbedder, NliJudge
from gauss_uq.models.protocols import Judge, PassageJudge
from gauss_uq.run import Run
from gauss_uq.schema import JudgeKind
from gauss_uq.settings import Settings
from gauss_uq.text import looks_english
from gauss_uq.text.values import find_values

_EARLY_CHECK_SECONDS = 20


class Models:
    """Every model that the settings name. Each loads or connects when it is first needed."""

    def __init__(self, settings: Settings, judge: Judge | None = None) -> None:
        self.settings = settings
        self._custom_judge = None if judge is None else CustomJudge(judge)
        self.embedder = LocalEmbedder(settings)
        self.nli = NliJudge(settings, 1)
        self.nli_v2 = self.nli if settings.nli_model else NliJudge(settings, 2)
        self.llms = LLMs(settings)

    @property
    def custom_judge_name(self) -> str | None:
        return None if self._custom_judge is None else self._custom_judge.name

    def with_embedder(self, name: str) -> Self:
        """The same judges and LLM connections, beside another embedder."""
        other = copy.copy(self)
        other.settings = self.settings.model_copy(update={"embedder": name})
        other.embedder = LocalEmbedder(other.settings)
        return other

    def reader(self, scoring_version: int) -> NliJudge:
        """The NLI model of that version."""
        return self.nli if scoring_version == 1 else self.nli_v2

    def judge(self, kind: JudgeKind, scoring_version: int) -> PassageJudge:
        """The judge of that kind. A user's own judge takes the place of every kind."""
        if self._custom_judge is not None:
            return self._custom_judge
        return self.reader(scoring_version) if kind == "nli" else self.llms.judge(kind)

    def judge_is_reliable(self, kind: JudgeKind, run: Run) -> bool:
        """Whether it gets known pairs right. A local judge that doesn't refuses to load."""
        return kind == "nli" or self.llms.judge(kind).is_reliable(run)

    def load(self) -> None:
        """Load and check the default scoring version's local models now. Raises ModelError."""
        threading.Thread(target=self._check_judge_early, daemon=True).start()
        find_values("1 hour 5 min")  # loads the registry of units, which takes a second
        looks_english("The model is warm.")  # loads the language model
        self.embedder.load()
        self.reader(self.settings.scoring_version).load()

    def _check_judge_early(self) -> None:
        """Spare the first job the check. If the LLM isn't up yet, that job makes it."""
        if self.settings.has_llm("judge"):
            with suppress(GaussError):
                self.judge_is_reliable(self.settings.usual_judge, Run(timeout=_EARLY_CHECK_SECONDS))

    def close(self) -> None:
        self.llms.close()
