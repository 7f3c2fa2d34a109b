"""Embed the facts and the references' sentences, so that each fact's evidence can be found."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from gauss_uq.models.registry import Models
from gauss_uq.pipeline.answers import Answer
from gauss_uq.retrieval.passages import Passage, Vectors
from gauss_uq.run import Run

# Each statement's unit vector.
Embeddings = Mapping[str, Vectors]


def embed(statements: Iterable[str], models: Models, run: Run) -> Embeddings:
    """Embed the statements in one batch, each once however often it comes."""
    distinct = list(dict.fromkeys(statements))
    if not distinct:
        return {}
    with run.stage("embed"):
        return dict(zip(distinct, models.embedder.embed(distinct, run), strict=True))


def vectors_of(statements: Sequence[str], embeddings: Embeddings) -> Vectors:
    """One row for each statement."""
    return np.stack([embeddings[statement] for statement in statements])


def to_passage(
    answer: Answer, statements: Sequence[str], embeddings: Embeddings, query: str | None
) -> Passage:
    """An answer's facts or sentences, as retrieval and the judges take them."""
    text = "\n".join(answer.sentences)
    return Passage(text, tuple(statements), vectors_of(statements, embeddings), query)
