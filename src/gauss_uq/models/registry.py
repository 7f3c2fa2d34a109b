"""The models of one process."""

import threading
from contextlib import suppress

from gauss_uq.errors import GaussError
from gauss_uq.models.llm import LLMs
from gauss_uq.models.local import LocalEmbedder, NliJudge
from gauss_uq.models.protocols import Judge
from gauss_uq.run import Run
from gauss_uq.schema import JudgeKind
from gauss_uq.settings import Settings

_EARLY_CHECK_SECONDS = 20


class Models:
    """Every model that the settings name. Each loads or connects when it is first needed."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.embedder = LocalEmbedder(settings)
        self.nli = NliJudge(settings)
        self.llms = LLMs(settings)

    def judge(self, kind: JudgeKind) -> Judge:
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
