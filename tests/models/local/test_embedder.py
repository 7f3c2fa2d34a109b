import subprocess
import sys

import numpy as np

from gauss_uq.cache import MemoryCache
from gauss_uq.run import Run
from support.local_models import default_embedder


def embed(*texts, run=None):
    return default_embedder().embed(texts, run or Run())


def test_gives_unit_vectors_that_follow_meaning():
    vectors = embed("A cat sleeps.", "A kitten is napping.", "Interest rates rose.", "")
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > 0.5 > vectors[0] @ vectors[2]


def test_no_texts_give_no_rows():
    assert embed().shape == (0, 384)


def test_the_end_of_a_long_text_counts():
    start = "the kiosks sell postcards and " * 60
    plain, volcanic, volcano = embed(start, start + "a volcano erupts " * 60, "A volcano erupts.")
    assert volcanic @ volcano > plain @ volcano + 0.1


def test_each_text_is_embedded_once():
    cache = MemoryCache()
    first, second = Run(cache=cache), Run(cache=cache)
    before = embed("One.", "Two.", "One.", run=first)
    after = embed("Three.", "Two.", run=second)
    assert (first.usage.embedded_texts, second.usage.embedded_texts) == (2, 1)
    np.testing.assert_array_equal(before[[0, 1]], [before[2], after[1]])


def test_importing_loads_no_model_library():
    code = (
        "import sys, gauss_uq.models.local;"
        "sys.exit(bool({'torch', 'transformers', 'onnxruntime'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
