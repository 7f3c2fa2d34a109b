"""A fitted calibration: the file that `gauss-uq calibrate` writes and the service stores."""

import bisect
import hashlib
import math
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ..errors import InvalidRequestError
from .fields import Count, FieldError, Input, Items, Number, Probability, Text
from .scale import Scale


def answers_needed(error_rate: float) -> int:
    """The fewest labelled answers that give a conformal threshold for this rate."""
    return math.ceil(1 / _exact(error_rate)) - 1


def _exact(error_rate: float) -> Fraction:
    if not 0 < error_rate < 1:
        raise InvalidRequestError("`error_rate`: must be above 0 and below 1.", field="error_rate")
    return Fraction(str(error_rate))  # in floats, 0.29 * 100 falls short of 29


class FitConditions(Input):
    """What shifts scores a little. A difference here only warns. Null where it is unknown."""

    references: Count | None = Field(None, description="The usual number of references.")
    generator: Text | None = Field(
        None, description="The model that was sampled.", examples=["Qwen/Qwen3-8B"]
    )
    temperature: Number | None = Field(None, description="Its temperature.", examples=[1.0])
    backend: Text | None = Field(
        None, description="The local models' runtime and precision.", examples=["torch-cpu-fp32"]
    )


class OperatingPoint(Input):
    """What one error rate costs, on the answers that the calibration was fitted to."""

    error_rate: Probability = Field(description="The share of answers that may keep a false fact.")
    threshold: Number | None = Field(description="Facts at or above it go. Null keeps all.")
    share_kept: Probability = Field(description="The share of facts that stay.")


class Calibration(Input):
    """A map from uncertainty to `probability_false`, and the scores behind conformal thresholds.

    `gauss-uq calibrate` fits one to labelled answers and writes it as JSON. Pass it, or the file's
    path, as a request's `calibration`.

    Example:
        calibration = Calibration.model_validate_json(Path("calibration.json").read_text())
        print(calibration.probability_false(0.7), calibration.threshold(error_rate=0.2))
    """

    format_version: Literal[1] = Field(1, description="The version of this format.")
    fingerprint: Text = Field(description="The fingerprint of the scores that it fits.")
    scale: Scale = Field(description="What that fingerprint is a hash of.")
    conditions: FitConditions = Field(description="How the scores were gathered.")
    labels: Literal["supplied", "model-labelled", "mixed"] = Field(
        description="Where the labels came from."
    )
    facts: Count = Field(description="The number of labelled facts.")
    curve: Annotated[Items[tuple[Number, Probability]], Field(min_length=1)] = Field(
        description="Points `[uncertainty, probability_false]`, rising, joined by straight lines."
    )
    lowest_false: Annotated[Items[Number | None], Field(min_length=1)] = Field(
        description="For each answer, the lowest uncertainty of a false fact; null if it has none."
    )
    operating_points: Items[OperatingPoint] = Field([], description="Some error rates' effects.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.fingerprint != self.scale.fingerprint:
            raise FieldError("fingerprint", "doesn't match `scale`; refit, don't edit the file")
        if any(b[0] <= a[0] or b[1] < a[1] for a, b in pairwise(self.curve)):
            raise FieldError("curve", "must rise from each point to the next")
        return self

    @property
    def id(self) -> str:
        """A hash of the content, so that storing it twice gives one id."""
        return "cal_" + hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:24]

    def probability_false(self, uncertainty: float) -> float:
        """The chance that a fact with this uncertainty is false, interpolated along `curve`."""
        right = bisect.bisect(self.curve, uncertainty, key=lambda point: point[0])
        if right in (0, len(self.curve)):
            return self.curve[max(right - 1, 0)][1]
        (x0, y0), (x1, y1) = self.curve[right - 1 : right + 1]
        return y0 + (y1 - y0) * (uncertainty - x0) / (x1 - x0)

    def threshold(self, error_rate: float) -> float:
        """The conformal threshold of Mohri and Hashimoto (2024); infinite if all facts can stay.

        It is the floor(a(n+1))-th smallest of the n values in `lowest_false`.
        """
        answers = len(self.lowest_false)
        rank = math.floor(_exact(error_rate) * (answers + 1))
        if rank == 0:
            raise InvalidRequestError(
                f"`error_rate`: {error_rate:g} needs at least {answers_needed(error_rate)} "
                f"labelled answers, and this calibration has {answers}. "
                "Refit with more, or raise the rate.",
                field="error_rate",
            )
        return sorted(math.inf if low is None else low for low in self.lowest_false)[rank - 1]
