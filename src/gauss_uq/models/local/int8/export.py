"""Writing a torch model as an ONNX graph whose linear layers multiply 8-bit integers.

ONNX Runtime's own quantizer uses one scale for all the tokens of a batch. A few tokens and
channels hold huge values, which leave the rest only a few levels, and about one verdict in eight
changes. Here each token has its own scale, and outlying channels are first scaled down.

DeBERTa also has a few weights that are hundreds of times the rest, and rounding beside them changes
one verdict in thirty. `is_refined` is for that. It is off for other models, so that the scores of
scoring version 1 stay exactly as they were released.
"""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch

from gauss_uq.models.local.hardware import processor_identity

# Without VNNI, a CPU adds two products in 16 bits, which saturate beyond 2 × 255 × 64.
_LARGEST_WEIGHT, _LARGEST_WITH_VNNI = 64, 127
_EXACT_OUTPUTS = 4  # of a feed-forward block: those with the largest weights stay in fp32


class _Inputs(NamedTuple):
    """For each input channel of a layer: how near it comes to its token's largest, and its mean."""

    peaks: Any
    means: Any


def export_int8(
    model: Any,
    forward: Callable[[dict[str, Any]], Any],
    examples: list[dict[str, Any]],
    path: Path,
    is_refined: bool = False,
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
        for name, inputs in _observe_inputs(layers, forward, examples).items():
            if min(layers[name].weight.shape) >= 64:  # a small head is not worth its error
                model.set_submodule(name, _Int8Linear(layers.pop(name), inputs, is_refined))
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


def _observe_inputs(
    layers: dict[str, Any], forward: Callable[[dict[str, Any]], Any], examples: list[dict[str, Any]]
) -> dict[str, _Inputs]:
    """For each layer that runs."""
    seen: dict[str, list[Any]] = defaultdict(list)

    def observer(name: str) -> Callable[[Any, tuple[Any, ...]], None]:
        return lambda _, inputs: seen[name].append(inputs[0].flatten(0, -2))

    def summarize(tokens: Any) -> _Inputs:
        sizes = tokens.abs()
        peaks = (sizes / sizes.amax(1, keepdim=True).clamp(min=1e-6)).amax(0)
        return _Inputs(peaks, tokens.mean(0))

    hooks = [layer.register_forward_pre_hook(observer(name)) for name, layer in layers.items()]
    for example in examples:
        forward(example)
    for hook in hooks:
        hook.remove()
    return {name: summarize(torch.cat(tokens)) for name, tokens in seen.items()}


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
    def __init__(self, layer: Any, inputs: _Inputs, is_refined: bool) -> None:
        super().__init__()
        weight, means = layer.weight.T, inputs.means
        # The wide side of a feed-forward block is sparse: its peaks move from text to text.
        self._smooths = layer.in_features <= layer.out_features
        self._has_exact_outputs = is_refined and not self._smooths
        if self._smooths:
            excess = (inputs.peaks / inputs.peaks.median().clamp(min=1e-6)).sqrt().clamp(min=1)
            self.register_buffer("smoothing", 1 / excess)
            weight, means = weight * excess[:, None], means / excess
        if self._has_exact_outputs:
            exact = weight.abs().amax(0).topk(_EXACT_OUTPUTS).indices
            self.register_buffer("exact_weight", weight[:, exact].contiguous())
            self.register_buffer("exact_places", torch.eye(layer.out_features)[exact])
            weight = weight.index_fill(1, exact, 0)
        has_vnni = any("vnni" in line for line in processor_identity())
        largest = _LARGEST_WITH_VNNI if is_refined and has_vnni else _LARGEST_WEIGHT
        scales = weight.abs().amax(0).clamp(min=1e-12) / largest
        integers = (weight / scales).round()
        self.register_buffer("integers", integers.to(torch.int8).contiguous())
        self.register_buffer("scales", scales)
        self.bias = layer.bias
        if is_refined:  # the bias makes up for the rounding's mean error
            self.bias = torch.nn.Parameter(layer.bias + means @ (weight - integers * scales))

    def forward(self, tokens: Any) -> Any:
        if self._smooths:
            tokens = tokens * self.smoothing
        sizes = tokens.abs().amax(-1, keepdim=True) + 1e-6
        output = _Int8Product.apply(tokens * (1 / sizes), self.integers, self.scales) * sizes
        if self._has_exact_outputs:
            output = output + tokens @ self.exact_weight @ self.exact_places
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
