"""Objects from the other distribution.

gauss-uq and gauss-uq-client each install this package, so a program with both has two of every
class, and an object of one fails `isinstance` with the other.
"""

from importlib import import_module
from typing import TypeVar, cast

from pydantic import BaseModel

from .fields import Input
from .parsing import parse_model

T = TypeVar("T")

_OTHER_PACKAGES = {"gauss_uq.schema", "gauss_uq_client.schema"} - {__package__}


def as_own(value: T, levels: int = 2) -> T:
    """`value` in this package's class if it is in the other's, and otherwise unchanged.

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
