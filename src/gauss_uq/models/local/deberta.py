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
            layer.attention.self = _Attention(layer.attention.self, by_distance)


class _Attention(torch.nn.Module):  # type: ignore[misc]
    """Content-to-content, content-to-position and position-to-content scores (He et al., 2021)."""

    def __init__(self, original: Any, by_distance: Any) -> None:
        """`by_distance` has an embedding for each i − j, from +longest down to −longest."""
        super().__init__()
        self.query_proj, self.key_proj = original.query_proj, original.key_proj
        self.value_proj = original.value_proj
        self._heads, self._width = original.num_attention_heads, original.attention_head_size
        self._longest = len(by_distance) // 2
        self._scale = (3 * self._width) ** -0.5
        keys = self._split(self.key_proj(by_distance[None]))
        queries = self._split(self.query_proj(by_distance.flip(0)[None])) * self._scale
        self.register_buffer("position_keys", keys.transpose(2, 3).contiguous())
        self.register_buffer("position_queries", queries.transpose(2, 3).contiguous())

    def forward(self, states: Any, mask: Any, *_: Any, **__: Any) -> tuple[Any, None]:
        tokens = states.size(1)
        queries = self._split(self.query_proj(states)) * self._scale
        keys = self._split(self.key_proj(states))
        near = slice(self._longest - tokens + 1, self._longest + tokens + 1)
        scores = (
            queries @ keys.transpose(2, 3)
            + self._by_token(queries @ self.position_keys[..., near])
            + self._by_token(keys @ self.position_queries[..., near]).transpose(2, 3)
        )
        if not torch.jit.is_tracing():  # an exported model reads one text, with no padding
            scores = scores.masked_fill(~mask.bool(), torch.finfo(scores.dtype).min)
        mixed = scores.softmax(-1) @ self._split(self.value_proj(states))
        return mixed.transpose(1, 2).flatten(2), None

    def _split(self, states: Any) -> Any:
        return states.view(states.size(0), -1, self._heads, self._width).transpose(1, 2)

    def _by_token(self, scores: Any) -> Any:
        """From shape (…, n, 2n) by distance to (…, n, n) by token: row i starts at n − 1 − i."""
        batch, tokens = scores.size(0), scores.size(2)
        shifted = scores.flatten(2)[..., tokens - 1 : -1]
        return shifted.reshape(batch, self._heads, tokens, 2 * tokens - 1)[..., :tokens]
