"""DeBERTa's attention, with the work that doesn't depend on the text done once.

transformers projects all 512 relative positions in every layer of every call, and scores each
token against all of them. A pair of n tokens needs only the 2n distances that occur in it.
"""

from typing import Any

import torch


def precompute_positions(model: Any, longest: int) -> None:
    """Give a DeBERTa-v3 model the same outputs, faster, for up to `longest` tokens."""
    config = model.config
    is_v3 = (
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and config.relative_attention
        and set(config.pos_att_type) == {"c2p", "p2c"}
    )
    if not is_v3:
        return
    encoder = model.base_model.encoder
    with torch.no_grad():
        embeddings = encoder.get_rel_embedding()
        # buckets[i, j] depends on i − j alone, so one row and one column hold every distance.
        buckets = encoder.get_rel_pos(embeddings.new_zeros(1, longest + 1, 1))[0]
        falling = torch.cat([buckets[1:, 0].flip(0), buckets[0]])
        span = len(embeddings) // 2
        by_distance = embeddings[(falling + span).clamp(0, 2 * span - 1)]
        for layer in encoder.layer:
            kind = _FirstTokenAttention if layer is encoder.layer[-1] else _Attention
            layer.attention.self = kind(layer.attention.self, by_distance)


class _Attention(torch.nn.Module):  # type: ignore[misc]
    """Content-to-content, content-to-position and position-to-content scores (He et al., 2021)."""

    def __init__(self, original: Any, by_distance: Any) -> None:
        """`by_distance` has an embedding for each i − j, from +longest down to −longest."""
        super().__init__()
        self._heads, self._width = original.num_attention_heads, original.attention_head_size
        self._longest = len(by_distance) // 2
        query, key, value = original.query_proj, original.key_proj, original.value_proj
        for parameter in query.parameters():
            parameter.mul_((3 * self._width) ** -0.5)
        self.register_buffer("position_keys", self._split(key(by_distance[None])).contiguous())
        queries = self._split(query(by_distance.flip(0)[None]))
        self.register_buffer("position_queries", queries.contiguous())
        self._set_projections(query, key, value)

    def forward(self, states: Any, mask: Any, *_: Any, **__: Any) -> tuple[Any, None]:
        tokens = states.size(1)
        queries, keys, values = self._split(self.projection(states)).split(self._heads, dim=1)
        near = slice(self._longest - tokens + 1, self._longest + tokens + 1)
        scores = (
            queries @ keys.transpose(2, 3)
            + self._by_token(queries @ self.position_keys[:, :, near].transpose(2, 3), tokens)
            + self._by_token(
                keys @ self.position_queries[:, :, near].transpose(2, 3), tokens
            ).transpose(2, 3)
        )
        return self._mix(scores, mask, values), None

    def _set_projections(self, *layers: Any) -> None:
        """As one layer, since one wide product is quicker than several."""
        weight = torch.cat([layer.weight for layer in layers])
        self.projection = torch.nn.Linear(*weight.T.shape, device="meta")
        self.projection.weight = torch.nn.Parameter(weight)
        self.projection.bias = torch.nn.Parameter(torch.cat([layer.bias for layer in layers]))

    def _mix(self, scores: Any, mask: Any, values: Any) -> Any:
        if not torch.jit.is_tracing():  # an exported model reads one text, with no padding
            scores = scores.masked_fill(~mask.bool(), torch.finfo(scores.dtype).min)
        mixed = (scores.softmax(-1) @ values).transpose(1, 2)
        return mixed.reshape(_batch_size(mixed), -1, self._heads * self._width)

    def _split(self, states: Any) -> Any:
        """From shape (batch, n, heads × width) to (batch, heads, n, width)."""
        heads = int(states.size(2)) // self._width
        return states.view(_batch_size(states), -1, heads, self._width).transpose(1, 2)

    def _by_token(self, scores: Any, tokens: int) -> Any:
        """From shape (…, n, 2n) by distance to (…, n, n) by token: row i starts at n − 1 − i."""
        batch = _batch_size(scores)
        shifted = scores.reshape(batch, self._heads, -1)[..., tokens - 1 : -1]
        return shifted.reshape(batch, self._heads, tokens, -1)[..., :tokens]


class _FirstTokenAttention(_Attention):
    """For the last layer, where the classifier reads only the first token."""

    def forward(self, states: Any, mask: Any, *_: Any, **__: Any) -> tuple[Any, None]:
        keys, values = self._split(self.projection(states)).split(self._heads, dim=1)
        query, tokens = self._split(self.query(states[:, :1])), states.size(1)
        ahead = slice(self._longest, self._longest + tokens)
        behind = self.position_queries[:, :, self._longest - tokens + 1 : self._longest + 1]
        scores = query @ (keys + self.position_keys[:, :, ahead]).transpose(2, 3)
        scores = scores + (keys * behind.flip(2)).sum(-1)[:, :, None]
        return self._mix(scores, mask[:, :, :1], values), None

    def _set_projections(self, *layers: Any) -> None:
        self.query = layers[0]
        super()._set_projections(*layers[1:])


def _batch_size(tensor: Any) -> int:
    """A plain number, so that an exported graph doesn't work it out again in every layer."""
    return int(tensor.size(0))
