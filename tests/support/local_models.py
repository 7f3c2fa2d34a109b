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


@cache
def default_reader_v2():
    return NliJudge(Settings(), 2)


def share_models(scorer):
    """Spare the scorer loading its own."""
    models = scorer.models
    models.embedder, models.nli = default_embedder(), default_judge()
    models.nli_v2 = default_reader_v2()


def passage(*statements, query=None):
    vectors = default_embedder().embed(statements, Run())
    return Passage(" ".join(statements), statements, vectors, query)
