"""Which scoring version a request gets."""

from typing import TypeVar

from ..errors import CalibrationMismatchError
from .calibration import Calibration
from .options import SCORING_VERSIONS
from .request import ScoreRequest
from .scale import SCORING_VERSION

RequestT = TypeVar("RequestT", bound=ScoreRequest)


def choose_version(asked: int | None, calibration: Calibration | None, default: int) -> int:
    """The version that was asked for, else the calibration's, else the default.

    Raises:
        CalibrationMismatchError: The calibration needs another version, or an unknown one.
    """
    if calibration is None:
        return asked or default
    fitted = calibration.scale.scoring_version
    if fitted not in SCORING_VERSIONS:
        raise CalibrationMismatchError(
            f"`calibration`: it was fitted on scoring version {fitted}, which this release of "
            "gauss-uq doesn't have. Upgrade, or refit it with `gauss-uq calibrate FILE`.",
            field="calibration",
        )
    if asked not in (None, fitted):
        raise CalibrationMismatchError(
            f"`calibration`: it was fitted on scoring version {fitted}, and "
            f"`options.scoring_version` asks for {asked}. Leave that option out, or refit with "
            f"`gauss-uq calibrate FILE --scoring-version {asked}`.",
            field="calibration",
        )
    return fitted


def with_version(request: RequestT, version: int) -> RequestT:
    options = request.options.model_copy(update={"scoring_version": version})
    return request.model_copy(update={"options": options})


def pin_version(
    request: RequestT, calibration: Calibration | None, default: int = SCORING_VERSION
) -> RequestT:
    """The request with its version named, so that every process that plans it agrees."""
    return with_version(
        request, choose_version(request.options.scoring_version, calibration, default)
    )
