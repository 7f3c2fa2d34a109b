"""The models of one process."""

from gauss_uq.models.llm import LLMs
from gauss_uq.models.local import LocalEmbedder, NliJudge
from gauss_uq.models.protocols import Judge
from gauss_uq.schema import JudgeKind
from gauss_uq.settings import Settings


class Models:
    """Every model that the settings name. Each loads or connects when it is first needed."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.embedder = LocalEmbedder(settings)
        self.nli = NliJudge(settings)
        self.llms = LLMs(settings)

    def judge(self, kind: JudgeKind) -> Judge:
        return self.nli if kind == "nli" else self.llms.judge(kind)

    def judge_is_reliable(self, kind: JudgeKind) -> bool:
        """Whether it gets known pairs right. A local judge that doesn't refuses to load."""
        return kind == "nli" or self.llms.judge(kind).is_reliable()

    def load(self) -> None:
        """Load and check the local models now. Raises ModelError."""
        self.embedder.load()
        self.nli.load()

    def close(self) -> None:
        self.llms.close()
