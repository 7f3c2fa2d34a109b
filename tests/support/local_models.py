"""The real default models, loaded once for all tests."""

from functools import cache

from gauss_uq.models.local import LocalEmbedder, NliJudge
from gauss_uq.retrieval.passages import Passage
from gauss_uq.run import Run
from gauss_uq.settings import Settings


@cache
def default_embedder():
    return LocalEmbedder(Settings())


@cache
def default_judge():
    return NliJudge(Settings())


def passage(*statements, query=None):
    vectors = default_embedder().embed(statements, Run())
    return Passage(" ".join(statements), statements, vectors, query)
