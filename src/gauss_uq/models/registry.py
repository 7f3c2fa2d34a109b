"""The models of one process."""

import threading
from contextlib import suppress

from gauss_uq.errors import GaussError
from gauss_uq.models.custom_judge import CustomJudge
from gauss_uq.models.llm import LLMs
from gauss_uq.models.local import LocalEmbedder, NliJudge
from gauss_uq.models.protocols import Judge, PassageJudge
from gauss_uq.run import Run
from gauss_uq.schema import JudgeKind
from gauss_uq.settings import Settings

_EARLY_CHECK_SECONDS = 20


class Models:
    """Every model that the settings name. Each loads or connects when it is first needed."""

    def __init__(self, settings: Settings, judge: Judge | None = None) -> None:
        self.settings = settings
        self._custom_judge = None if judge is None else CustomJudge(judge)
        self.embedder = LocalEmbedder(settings)
        self.nli = NliJudge(settings)
        self.llms = LLMs(settings)

    @property
    def custom_judge_name(self) -> str | None:
        return None if self._custom_judge is None else self._custom_judge.name

    def judge(self, kind: JudgeKind) -> PassageJudge:
        """The judge of that kind. A user's own judge takes the place of every kind."""
        if self._custom_judge is not None:
            return self._custom_judge
        return self.nli if kind == "nli" else self.llms.judge(kind)

    def judge_is_reliable(self, kind: JudgeKind, run: Run) -> bool:
        """Whether it gets known pairs right. A local judge that doesn't refuses to load."""
        return kind == "nli" or self.llms.judge(kind).is_reliable(run)

    def load(self) -> None:
        """Load and check the local models now. Raises ModelError."""
        threading.Thread(target=self._check_judge_early, daemon=True).start()
        self.embedder.load()
        self.nli.load()

    def _check_judge_early(self) -> None:
        """Spare the first job the check. If the LLM isn't up yet, that job makes it."""
        if self.settings.has_llm("judge"):
            with suppress(GaussError):
                self.judge_is_reliable(self.settings.usual_judge, Run(timeout=_EARLY_CHECK_SECONDS))

    def close(self) -> None:
        self.llms.close()
