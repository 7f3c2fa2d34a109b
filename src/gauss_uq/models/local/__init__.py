"""The models that run inside gauss-uq. Importing this package loads no model library."""

from gauss_uq.models.local.embedder import LocalEmbedder
from gauss_uq.models.local.judge import NliJudge

__all__ = ["LocalEmbedder", "NliJudge"]
