"""The call forms that `Scorer` and the clients share. Imports no numeric library."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gauss_uq.errors import InvalidFileError, InvalidRequestError
from gauss_uq.pipeline.filter_rule import FilterRule
from gauss_uq.schema import (
    Calibration,
    FilterRequest,
    ScoreRequest,
    parse_json,
    parse_model,
)

RequestLike = ScoreRequest | Mapping[str, Any] | None
CalibrationLike = Calibration | str | os.PathLike[str]


def merge_fields(request: RequestLike, fields: Mapping[str, Any]) -> dict[str, Any]:
    """A request's fields, under the keyword arguments that came with it."""
    if isinstance(request, ScoreRequest):
        return {name: getattr(request, name) for name in request.model_fields_set} | dict(fields)
    if request is None or isinstance(request, Mapping):
        return {**(request or {}), **fields}
    raise InvalidRequestError(
        "Pass a request as a mapping, or its fields by name, as in "
        "`score(response=..., samples=[...])`."
    )


def parse_rule(fields: Mapping[str, Any]) -> tuple[FilterRule, str | None]:
    """The rule and the calibration's id, for filtering a result that is already at hand."""
    # The fields allowed are those that may go with a finished job's id.
    request = parse_model(FilterRequest, {**fields, "job_id": "result"})
    return FilterRule.of(request, None), request.calibration


def read_calibration(path: str | os.PathLike[str]) -> Calibration:
    """Read the file that `gauss-uq calibrate` writes."""
    try:
        return parse_model(Calibration, parse_json(Path(path).read_bytes()))
    except OSError as error:
        raise InvalidFileError(f"Can't read the calibration {path}: {error.strerror}.") from None
    except InvalidRequestError as error:
        raise InvalidFileError(f"{path} isn't a calibration file. {error.detail}") from None
