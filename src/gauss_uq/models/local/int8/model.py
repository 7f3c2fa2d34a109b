"""Running an exported model. Needs neither torch nor transformers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from gauss_uq.models.local.tokens import plain_tokenizer

BACKEND = "onnx-cpu-int8"
GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"


class Int8Model:
    """Reads each text alone, so that its output never depends on the rest of a batch."""

    batch_tokens = 96  # small, so that no core idles for long while a job's last batch runs

    def __init__(self, folder: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it keeps a plan for every length it has seen
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH_FILE, options, providers=["CPUExecutionProvider"]
        )
        self._names = [node.name for node in self._session.get_inputs()]
        self.tokenizer = plain_tokenizer((folder / TOKENIZER_FILE).read_text("utf-8"))

    def __call__(self, encodings: Sequence[Encoding]) -> NDArray[np.float32]:
        return np.concatenate([self._run(encoding)[0] for encoding in encodings])

    def with_states(
        self, encodings: Sequence[Encoding]
    ) -> tuple[NDArray[np.float32], list[NDArray[np.float32]]]:
        """For an NLI model: its logits, and each pair's hidden states."""
        logits, states = zip(*map(self._run, encodings), strict=True)
        return np.concatenate(logits), [batch[0] for batch in states]

    def _run(self, encoding: Encoding) -> list[NDArray[np.float32]]:
        columns = {"input_ids": encoding.ids, "token_type_ids": encoding.type_ids}
        inputs = {name: np.array([columns[name]], np.int64) for name in self._names}
        return list(self._session.run(None, inputs))
