"""Writing a torch model as an ONNX graph whose linear layers multiply 8-bit integers.

ONNX Runtime's own quantizer uses one scale for all the tokens of a batch. A few tokens and
channels hold huge values, which leave the rest only a few levels, and about one verdict in eight
changes. Here each token has its own scale, and outlying channels are first scaled down.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

# Without VNNI, a CPU adds two products in 16 bits, which saturate beyond 2 × 255 × 64.
_LARGEST_WEIGHT = 64


def export_int8(
    model: Any,
    forward: Callable[[dict[str, Any]], Any],
    examples: list[dict[str, Any]],
    path: Path,
) -> None:
    """Write `forward`, which calls `model`, for one text at a time. `model` is changed."""
    layers = {name: x for name, x in model.named_modules() if isinstance(x, torch.nn.Linear)}
    names = list(examples[0])

    class Graph(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, *tensors: Any) -> Any:
            return forward(dict(zip(names, tensors, strict=True)))

    with torch.no_grad():
        for name, peaks in _channel_peaks(layers, forward, examples).items():
            if min(layers[name].weight.shape) >= 64:  # a small head is not worth its error
                model.set_submodule(name, _Int8Linear(layers.pop(name), peaks))
        for name, table in list(model.named_modules()):
            if name.endswith("word_embeddings") and _fits_in_half(table.weight):
                model.set_submodule(name, _HalfEmbedding(table))
        torch.onnx.export(
            Graph().eval(),
            tuple(examples[0].values()),
            str(path),
            input_names=names,
            dynamic_axes={name: {1: "tokens"} for name in names},
            opset_version=17,
            custom_opsets={"com.microsoft": 1},
            dynamo=False,
        )


def _channel_peaks(
    layers: dict[str, Any], forward: Callable[[dict[str, Any]], Any], examples: list[dict[str, Any]]
) -> dict[str, Any]:
    """For each layer that runs, how near each input channel comes to its token's largest."""
    peaks: dict[str, Any] = {}

    def observer(name: str) -> Callable[[Any, tuple[Any, ...]], None]:
        def observe(_: Any, inputs: tuple[Any, ...]) -> None:
            sizes = inputs[0].abs().flatten(0, -2)
            seen = (sizes / sizes.amax(1, keepdim=True).clamp(min=1e-6)).amax(0)
            peaks[name] = torch.maximum(peaks.get(name, seen), seen)

        return observe

    hooks = [layer.register_forward_pre_hook(observer(name)) for name, layer in layers.items()]
    for example in examples:
        forward(example)
    for hook in hooks:
        hook.remove()
    return peaks


def _fits_in_half(weight: Any) -> bool:
    return all(torch.equal(rows, rows.half().float()) for rows in weight.split(4096))


class _HalfEmbedding(torch.nn.Module):  # type: ignore[misc]
    """A table that was published in half precision, stored so: it is most of DeBERTa's memory."""

    def __init__(self, table: Any) -> None:
        super().__init__()
        self.register_buffer("rows", table.weight.half())
        table.weight = None

    def forward(self, ids: Any) -> Any:
        return torch.nn.functional.embedding(ids, self.rows).float()


class _Int8Linear(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, layer: Any, peaks: Any) -> None:
        super().__init__()
        weight = layer.weight.T
        # The wide side of a feed-forward block is sparse: its peaks move from text to text.
        self._smooths = layer.in_features <= layer.out_features
        if self._smooths:
            excess = (peaks / peaks.median().clamp(min=1e-6)).sqrt().clamp(min=1)
            self.register_buffer("smoothing", 1 / excess)
            weight = weight * excess[:, None]
        scales = weight.abs().amax(0).clamp(min=1e-12) / _LARGEST_WEIGHT
        self.register_buffer("integers", (weight / scales).round().to(torch.int8).contiguous())
        self.register_buffer("scales", scales)
        self.bias = layer.bias

    def forward(self, tokens: Any) -> Any:
        if self._smooths:
            tokens = tokens * self.smoothing
        sizes = tokens.abs().amax(-1, keepdim=True) + 1e-6
        output = _Int8Product.apply(tokens * (1 / sizes), self.integers, self.scales) * sizes
        return output if self.bias is None else output + self.bias


class _Int8Product(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(_: Any, tokens: Any, integers: Any, scales: Any) -> Any:
        return tokens @ (integers * scales)

    @staticmethod
    def symbolic(graph: Any, tokens: Any, integers: Any, scales: Any) -> Any:
        product = graph.op("com.microsoft::DynamicQuantizeMatMul", tokens, integers, scales)
        rank = tokens.type().dim()
        return product.setType(tokens.type().with_sizes([None] * rank)) if rank else product
