"""The forms in which `Scorer` and the clients take a request, a result or a calibration."""

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from ..errors import InvalidFileError, InvalidRequestError
from .calibration import Calibration
from .fields import Input
from .parsing import parse_json, parse_model
from .request import ScoreRequest

T = TypeVar("T")

RequestLike = ScoreRequest | Mapping[str, Any] | None
CalibrationLike = Calibration | str | os.PathLike[str]

# gauss-uq and gauss-uq-client each install this package, so a program may have two of every class.
_OTHER_PACKAGES = {"gauss_uq.schema", "gauss_uq_client.schema"} - {__package__}


def as_own(value: T, levels: int = 2) -> T:
    """`value` in this distribution's class if it is in the other's, and otherwise unchanged.

    Lists are converted too, `levels` deep. The deepest in a request is `support[fact][sample]`.
    """
    if isinstance(value, list) and levels:
        return cast(T, [as_own(item, levels - 1) for item in value])
    if not isinstance(value, BaseModel):
        return value
    for kind in type(value).__mro__:  # it may be of a user's subclass
        package, _, module = kind.__module__.rpartition(".")
        if package in _OTHER_PACKAGES:
            own = getattr(import_module(f".{module}", __package__), kind.__name__)
            # A request's unset fields must stay unset, so that a preset can still fill them.
            return cast(T, parse_model(own, value.model_dump(exclude_unset=issubclass(own, Input))))
    return value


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
