"""Percentile intervals from resampling whole answers, since one answer's facts err together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gauss_uq.errors import UndefinedMetricError
from gauss_uq.evaluation import weighted_metrics
from gauss_uq.evaluation.summary import Measure
from gauss_uq.evaluation.weighted_metrics import Floats

MIN_ANSWERS = 10
_MIN_DEFINED = 0.9
_CELLS_AT_ONCE = 100_000  # small enough for the processor's cache


@dataclass(frozen=True)
class Statistic:
    """A value and its resampled values, or the message that says why there is none."""

    value: float | None = None
    resampled: Floats | None = None
    message: str | None = None

    def minus(self, other: "Statistic") -> "Statistic":
        """The paired difference: both sides were measured on the same resamples."""
        if self.value is None or other.value is None:
            return Statistic(message=(self if self.value is None else other).message)
        if self.resampled is None or other.resampled is None:
            return Statistic(self.value - other.value, message=self.message or other.message)
        return Statistic(self.value - other.value, self.resampled - other.resampled)

    def measure(self) -> Measure:
        if self.resampled is None:
            return Measure(value=self.value, message=self.message)
        if np.isfinite(self.resampled).mean() < _MIN_DEFINED:
            message = "No interval: too many resamples leave the metric undefined."
            return Measure(value=self.value, message=message)
        low, high = np.nanpercentile(self.resampled, [2.5, 97.5]).round(12)
        return Measure(value=self.value, interval=(low, high))


class Bootstrap:
    """One seeded set of resamples, shared by every score so that differences are paired."""

    def __init__(self, answers: int, resamples: int, seed: int) -> None:
        drawn = np.random.default_rng(seed).multinomial(answers, [1 / answers] * answers, resamples)
        self._counts = drawn.astype(np.float64)

    def metric(
        self,
        once: Callable[[Floats, Floats], float],
        weighted: Callable[[Floats, Floats, Floats], Floats],
        scores: Floats,
        targets: Floats,
        owners: NDArray[np.intp],
    ) -> Statistic:
        """A metric over items, of which `owners` gives the answers."""
        try:
            value = once(scores, targets)
        except UndefinedMetricError as error:
            return Statistic(message=error.detail)
        return self._resample(value, lambda counts: weighted(scores, targets, counts), owners)

    def mean(self, by_answer: Floats, message: str) -> Statistic:
        """The mean over the answers that aren't NaN; `message` if all are."""
        owners = np.flatnonzero(~np.isnan(by_answer))
        if not owners.size:
            return Statistic(message=message)
        values = by_answer[owners]
        return self._resample(
            float(values.mean()), lambda counts: weighted_metrics.mean(values, counts), owners
        )

    def pooled(
        self, figure: Callable[[Floats], Floats], tallies: Floats, message: str
    ) -> Statistic:
        """A figure of counts that are summed over the answers; `message` if it is NaN."""
        value = float(figure(tallies.sum(axis=0)))
        if np.isnan(value):
            return Statistic(message=message)
        owners = np.arange(len(tallies))
        return self._resample(value, lambda counts: figure(counts @ tallies), owners)

    def _resample(
        self, value: float, of_counts: Callable[[Floats], Floats], owners: NDArray[np.intp]
    ) -> Statistic:
        if np.unique(owners).size < MIN_ANSWERS:
            return Statistic(value, message=f"An interval needs at least {MIN_ANSWERS} answers.")
        step = max(_CELLS_AT_ONCE // owners.size, 1)
        chunks = (self._counts[start : start + step] for start in range(0, len(self._counts), step))
        return Statistic(value, np.concatenate([of_counts(chunk[:, owners]) for chunk in chunks]))
