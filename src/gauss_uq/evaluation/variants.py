"""The settings that one run compares."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gauss_uq.errors import InvalidRequestError
from gauss_uq.evaluation.outcomes import PLAIN_SUPPORT
from gauss_uq.files import Row
from gauss_uq.schema import Options, parse_model

BASE = "base"
SCORES = ("gauss_plus", "gauss", "gen_binary", PLAIN_SUPPORT, "luq", "dis_single", "dis_rating")

_ALIGNED = ("gauss_plus", "gauss")
# For each setting that can be varied: how to read its value, and the scores that it is about.
_SETTINGS: dict[str, tuple[Callable[[str], Any], tuple[str, ...]]] = {
    "alpha": (float, _ALIGNED),
    "similarity_weight": (float, ("gauss_plus",)),
    "smoothing": (float, ("gauss_plus",)),
    "structure": (str, _ALIGNED),
    "embedder": (str, _ALIGNED),
    "anchor": (str, SCORES),
    "samples": (int, SCORES),
    "judge": (str, SCORES),
    "scoring_version": (int, SCORES),
}
_GREEK = {"lambda": "similarity_weight", "beta": "smoothing"}


@dataclass(frozen=True)
class Variant:
    """The base settings, with `changes`."""

    changes: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        shown = (
            f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in self.changes.items()
        )
        return " ".join(shown) or BASE

    @property
    def scores(self) -> list[str]:
        """The scores worth showing again under this variant."""
        moved = {score for name in self.changes for score in _SETTINGS[name][1]}
        return [score for score in SCORES if score in moved or not self.changes]

    def score_name(self, score: str) -> str:
        return f"{score} {self.name}" if self.changes else score

    @property
    def options(self) -> dict[str, Any]:
        return {name: value for name, value in self.changes.items() if name in Options.model_fields}

    def apply(self, row: Row, samples: int | None) -> Row:
        """The row under this variant. `samples` is the base's count, if it has one."""
        samples = self.changes.get("samples", samples)
        row = row if samples is None else row.first_samples(samples)
        own = row.request.get("options", {})
        if not isinstance(own, dict):
            return row
        return replace(row, request=row.request | {"options": own | self.options})


def plan_variants(sweeps: Sequence[str], *, grid: bool = False) -> list[Variant]:
    """The base, then one variant for each value in `NAME=A,B`; with `grid`, each combination."""
    values: dict[str, list[Any]] = {}
    for sweep in sweeps:
        name, found = _read_sweep(sweep)
        values.setdefault(name, []).extend(found)
    if grid and values:
        changes = [dict(zip(values, c, strict=True)) for c in itertools.product(*values.values())]
    else:
        changes = [{name: value} for name in values for value in values[name]]
    return list({variant.name: variant for variant in map(Variant, [{}, *changes])}.values())


def _read_sweep(sweep: str) -> tuple[str, list[Any]]:
    name, _, listed = sweep.partition("=")
    name = name.strip().replace("-", "_")
    name = _GREEK.get(name, name)
    texts = [text.strip() for text in listed.split(",")]
    if name not in _SETTINGS or not all(texts):
        raise InvalidRequestError(
            f"--vary takes NAME=VALUE,VALUE, where NAME is one of {', '.join(_SETTINGS)}."
        )
    try:
        values = [_SETTINGS[name][0](text) for text in texts]
    except ValueError:
        kind = "whole numbers" if _SETTINGS[name][0] is int else "numbers"
        raise InvalidRequestError(f"--vary {name} takes {kind}.") from None
    if name == "samples" and min(values) < 1:
        raise InvalidRequestError("--vary samples takes counts of at least 1.")
    for value in values:
        try:
            parse_model(Options, Variant({name: value}).options)
        except InvalidRequestError as error:
            raise InvalidRequestError(f"--vary {error.detail}") from None
    return name, values
