"""The forms in which `Scorer` and the clients take a request or a calibration."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import InvalidFileError, InvalidRequestError
from .calibration import Calibration
from .distributions import as_own
from .parsing import parse_json, parse_model
from .request import ScoreRequest

RequestLike = ScoreRequest | Mapping[str, Any] | None
CalibrationLike = Calibration | str | os.PathLike[str]


def merge_fields(request: RequestLike, fields: Mapping[str, Any]) -> dict[str, Any]:
    """A request's fields, overridden by the keyword arguments that came with it."""
    request = as_own(request)
    if isinstance(request, ScoreRequest):
        request = {name: getattr(request, name) for name in request.model_fields_set}
    if request is None or isinstance(request, Mapping):
        return {name: as_own(value) for name, value in {**(request or {}), **fields}.items()}
    raise InvalidRequestError(
        "Pass a request as a mapping, or its fields by name, as in "
        "`score(response=..., samples=[...])`."
    )


def as_calibration(given: CalibrationLike) -> Calibration:
    """The calibration that was given as an object, or as the path of its file."""
    given = as_own(given)
    return given if isinstance(given, Calibration) else read_calibration(given)


def read_calibration(path: str | os.PathLike[str]) -> Calibration:
    """Read the file that `gauss-uq calibrate` writes."""
    try:
        return parse_model(Calibration, parse_json(Path(path).read_bytes()))
    except OSError as error:
        raise InvalidFileError(f"Can't read the calibration {path}: {error.strerror}.") from None
    except InvalidRequestError as error:
        raise InvalidFileError(f"{path} isn't a calibration file. {error.detail}") from None
